#include "verify/suspects.h"

#include "base/thread.h"
#include "verify/key_map.h"

enum {
    SIGHTINGS_MAX = 1 << 20, /* to count beyond that takes time, and tells nothing new */
};

typedef struct {
    RowKey key;
    const char *key_text;
    int64_t counts[2];   /* by Side */
    uint64_t balances[]; /* of each column, if the table has a key */
} Suspect;

struct Suspects {
    const Tally *tally;
    size_t balance_count;
    bool has_more;
    Mutex mutex;
    KeyMap map;
};

static size_t suspect_size(const Suspects *suspects)
{
    return sizeof(Suspect) + suspects->balance_count * sizeof(uint64_t);
}

Suspects *suspects_create(Tally *tally, size_t bytes_max)
{
    Suspects *suspects = NEW(Suspects);

    suspects->tally = tally;
    suspects->balance_count = tally->shape->has_key ? tally->shape->schema->count : 0;
    size_t each = suspect_size(suspects) + KEY_TEXT_BYTES_MAX + KEY_MAP_BYTES_PER_KEY;

    suspects->has_more = !tally_choose(tally, MIN_OF(bytes_max / each, SIGHTINGS_MAX));
    mutex_init(&suspects->mutex);
    return suspects;
}

void suspects_free(Suspects *suspects)
{
    if (suspects == NULL)
        return;
    key_map_free(&suspects->map);
    mutex_destroy(&suspects->mutex);
    free(suspects);
}

void suspects_add(void *context, const Sighting *sighting)
{
    Suspects *suspects = context;
    uint64_t sign = sighting->side == SIDE_LAKE ? 1 : UINT64_MAX;

    if (!tally_is_chosen(suspects->tally, sighting->key))
        return;
    mutex_lock(&suspects->mutex);
    Suspect *suspect = key_map_find(&suspects->map, sighting->key);

    if (suspect == NULL) {
        suspect = key_map_add(&suspects->map, sighting->key, suspect_size(suspects));
        suspect->key_text =
            sighting_key_text(sighting, suspects->tally->shape, &suspects->map.arena);
    }
    suspect->counts[sighting->side] += sighting->count;
    for (size_t i = 0; sighting->values != NULL && i < suspects->balance_count; i++)
        suspect->balances[i] += sign * sighting->values[i];
    mutex_unlock(&suspects->mutex);
}

/* It has no rows if the two sides agree. */
static Difference difference_of(const Suspects *suspects, const Suspect *suspect)
{
    int64_t surplus = suspect->counts[SIDE_LAKE] - suspect->counts[SIDE_SOURCE];
    Difference difference = {.kind = DIFFERENCE_CHANGED, .rows = (uint64_t)llabs(surplus)};

    if (surplus < 0)
        difference.kind = DIFFERENCE_MISSING;
    else if (surplus > 0)
        difference.kind = suspect->counts[SIDE_SOURCE] > 0 ? DIFFERENCE_DOUBLED : DIFFERENCE_EXTRA;
    for (size_t i = 0; surplus == 0 && i < suspects->balance_count; i++)
        difference.rows |= suspect->balances[i] != 0;
    return difference;
}

static Difference describe(const Suspects *suspects, const Suspect *suspect, Arena *arena)
{
    const Field *fields = suspects->tally->shape->schema->fields;
    const char **columns = ARENA_ARRAY(arena, const char *, suspects->balance_count);
    Difference difference = difference_of(suspects, suspect);

    difference.key = arena_text(arena, suspect->key_text);
    difference.columns.items = columns;
    for (size_t i = 0; difference.kind == DIFFERENCE_CHANGED && i < suspects->balance_count; i++)
        if (suspect->balances[i] != 0)
            columns[difference.columns.count++] = arena_text(arena, fields[i].name);
    return difference;
}

static int by_key_text(const void *a, const void *b)
{
    return strverscmp((*(const Suspect *const *)a)->key_text,
                      (*(const Suspect *const *)b)->key_text);
}

Differences suspects_judge(const Suspects *suspects, Arena *arena)
{
    Differences differences = {.has_more = suspects->has_more};
    const Suspect **guilty = NEW_ARRAY(const Suspect *, suspects->map.count);
    size_t count = 0;

    for (size_t i = 0; i < suspects->map.slot_count; i++) {
        const Suspect *suspect = (const Suspect *)suspects->map.slots[i];
        Difference difference = suspect ? difference_of(suspects, suspect) : (Difference){0};

        differences.rows[difference.kind] += difference.rows;
        if (difference.rows > 0)
            guilty[count++] = suspect;
    }
    qsort(guilty, count, sizeof(const Suspect *), by_key_text);
    differences.count = MIN_OF(count, DIFFERENCES_LISTED_MAX);
    Difference *listed = ARENA_ARRAY(arena, Difference, differences.count);

    for (size_t i = 0; i < differences.count; i++)
        listed[i] = describe(suspects, guilty[i], arena);
    differences.items = listed;
    free(guilty);
    return differences;
}
