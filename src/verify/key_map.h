/* Entries that are found by their key. Each is a structure that starts with its RowKey. */
#ifndef WALBERG_VERIFY_KEY_MAP_H
#define WALBERG_VERIFY_KEY_MAP_H

#include "verify/sighting.h"

/* What a key takes beside its entry, at most: that is while the map grows. */
#define KEY_MAP_BYTES_PER_KEY (6 * sizeof(RowKey *))

/* Zeroed is empty. Entries never move. Threads may share it while none adds. */
typedef struct {
    Arena arena;    /* the entries, and whatever else its user puts there */
    RowKey **slots; /* NULL where empty */
    size_t slot_count;
    size_t count;
} KeyMap;

/* NULL if there is none. */
void *key_map_find(const KeyMap *map, RowKey key);

/* Adds a cleared entry for a key that it lacks. */
NEVER_NULL void *key_map_add(KeyMap *map, RowKey key, size_t entry_size);

/* Leaves it empty. */
void key_map_free(KeyMap *map);

#endif
