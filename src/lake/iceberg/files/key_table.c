#include "lake/iceberg/files/key_table.h"

#include "base/random.h"

#define MIXER UINT64_C(0x9E3779B97F4A7C15)

enum {
    SLOTS_MIN = 1024, /* so that the sieve of a few keys lets almost nothing through */
    SLOTS_FOR_TWO_KEYS = 3,
};

void key_table_init(KeyTable *table, uint64_t key_count, size_t bytes_max)
{
    size_t affordable = bytes_max / (sizeof(KeySlot) + 1);
    size_t wanted = (MIN_OF(key_count, affordable) / 2 + 1) * SLOTS_FOR_TWO_KEYS;
    size_t count = MAX_OF(MIN_OF(wanted, affordable), SLOTS_MIN);

    *table =
        (KeyTable){NEW_ARRAY(KeySlot, count), NEW_ARRAY(uint8_t, count), count, 0, random_u64()};
}

void key_table_free(KeyTable *table)
{
    free(table->slots);
    free(table->sieve);
}

void key_table_clear(KeyTable *table)
{
    memset(table->slots, 0, table->slot_count * sizeof(KeySlot));
    memset(table->sieve, 0, table->slot_count);
    table->count = 0;
}

bool key_table_is_full(const KeyTable *table)
{
    return table->count >= table->slot_count / SLOTS_FOR_TWO_KEYS * 2;
}

static inline uint64_t mix(uint64_t value)
{
    Uint128 product = (Uint128)value * MIXER;

    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The key's bit in the sieve. The search for its slot starts at that of the bit's byte. */
static inline size_t place_of(const KeyTable *table, Key key, uint32_t scope)
{
    uint64_t hash = mix(mix(mix(key.high ^ table->seed) ^ key.low) + scope);

    return (size_t)((Uint128)hash * (table->slot_count * 8) >> 64);
}

/* The key's slot, or the empty one that it would get. */
static inline KeySlot *search(const KeyTable *table, size_t place, Key key, uint32_t scope)
{
    for (size_t at = place / 8;; at = at + 1 < table->slot_count ? at + 1 : 0) {
        KeySlot *slot = &table->slots[at];

        if (slot->value == 0 || (key_equal(slot->key, key) && slot->scope == scope))
            return slot;
    }
}

void key_table_put(KeyTable *table, KeySlot slot)
{
    size_t place = place_of(table, slot.key, slot.scope);
    KeySlot *found = search(table, place, slot.key, slot.scope);

    table->count += found->value == 0;
    table->sieve[place / 8] |= (uint8_t)(1 << place % 8);
    *found = slot;
}

size_t key_table_find(const KeyTable *table, uint32_t scope, const KeyEntry *entries, size_t count,
                      KeyEntry *out)
{
    const KeyTable copy = *table; /* which writing to `out` cannot change */
    size_t found = 0;

    for (const KeyEntry *entry = entries; entry < entries + count; entry++) {
        size_t place = place_of(&copy, entry->key, scope);

        if (LIKELY((copy.sieve[place / 8] >> place % 8 & 1) == 0))
            continue;
        uint32_t value = search(&copy, place, entry->key, scope)->value;

        if (value != 0)
            out[found++] = (KeyEntry){entry->key, value, entry->row};
    }
    return found;
}
