/* A hash table of keys that has a fixed size. Most keys that are looked for are not in it. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_KEY_TABLE_H
#define WALBERG_LAKE_ICEBERG_FILES_KEY_TABLE_H

#include "lake/iceberg/index/key.h"

/* Equal keys of different scopes have nothing to do with each other. */
typedef struct {
    Key key;
    uint32_t scope;
    uint32_t value; /* 0 in an empty slot */
} KeySlot;

typedef struct {
    KeySlot *slots;
    uint8_t *sieve; /* eight bits a slot, which stay in the processor's cache for longer */
    size_t slot_count;
    size_t count;
    uint64_t seed;
} KeyTable;

/* With room for that many keys, as far as the bytes allow, and for at least one. */
void key_table_init(KeyTable *table, uint64_t key_count, size_t bytes_max);
void key_table_free(KeyTable *table);
void key_table_clear(KeyTable *table);

bool key_table_is_full(const KeyTable *table);

/* It is not full. The value replaces any that the key has. */
void key_table_put(KeyTable *table, KeySlot slot);

/* Copies those of `entries` whose keys it has in that scope, each with the value as its `file`.
 * Returns their number. */
size_t key_table_find(const KeyTable *table, uint32_t scope, const KeyEntry *entries, size_t count,
                      KeyEntry *out);

#endif
