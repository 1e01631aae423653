#include "verify/key_map.h"

enum {
    SLOTS_MIN = 16
};

/* That of the key, or else the empty one where it would go. */
static RowKey **find_slot(const KeyMap *map, RowKey key)
{
    for (uint64_t at = key.low;; at++) {
        RowKey **slot = &map->slots[at & (map->slot_count - 1)];

        if (*slot == NULL || ((*slot)->low == key.low && (*slot)->high == key.high))
            return slot;
    }
}

void *key_map_find(const KeyMap *map, RowKey key)
{
    return map->count > 0 ? *find_slot(map, key) : NULL;
}

static void grow(KeyMap *map)
{
    RowKey **old = map->slots;
    size_t old_count = map->slot_count;

    map->slot_count = MAX_OF(2 * old_count, SLOTS_MIN);
    map->slots = NEW_ARRAY(RowKey *, map->slot_count);
    for (size_t i = 0; i < old_count; i++)
        if (old[i] != NULL)
            *find_slot(map, *old[i]) = old[i];
    free(old);
}

void *key_map_add(KeyMap *map, RowKey key, size_t entry_size)
{
    RowKey *entry = arena_alloc(&map->arena, 1, entry_size);

    if (2 * ++map->count > map->slot_count)
        grow(map);
    *entry = key;
    *find_slot(map, key) = entry;
    return entry;
}

void key_map_free(KeyMap *map)
{
    arena_free(&map->arena);
    free(map->slots);
    *map = (KeyMap){0};
}
