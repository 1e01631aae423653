#include "lake/iceberg/ledger/note_history.h"

#include <inttypes.h>

#include "base/text.h"

#define UNTIL ".until-"

typedef struct {
    const char *key;
    int64_t until;
} Era;

typedef LIST(Era) Eras;

static int oldest_first(const void *a, const void *b)
{
    int64_t left = ((const Era *)a)->until;
    int64_t right = ((const Era *)b)->until;

    return (left > right) - (left < right);
}

static Eras list_eras(const TableMetadata *metadata, const char *key)
{
    json_t *properties = json_object_get(metadata->root, "properties");
    char *prefix = text_format("%s" UNTIL, key);
    Eras eras = {0};

    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at)) {
        Era era = {.key = json_object_iter_key(at)};

        if (text_starts_with(era.key, prefix) &&
            text_to_int64(era.key + strlen(prefix), &era.until))
            LIST_PUSH(&eras, era);
    }
    if (eras.count > 0)
        qsort(eras.items, eras.count, sizeof(Era), oldest_first);
    free(prefix);
    return eras;
}

static bool has_snapshot(const TableMetadata *metadata, int64_t after, int64_t until)
{
    for (size_t i = 0; i < metadata_snapshot_count(metadata); i++) {
        int64_t number = metadata_snapshot(metadata, i).sequence_number;

        if (number > after && number <= until)
            return true;
    }
    return false;
}

Properties note_history_keep(const TableMetadata *base, const char *key, int64_t sequence_number,
                             Properties properties, Arena *arena)
{
    const char *old = metadata_property(base, key);
    const char *value = properties_get(properties, key);

    if (old == NULL || value == NULL || text_equal(old, value))
        return properties;
    Eras eras = list_eras(base, key);
    Property *items = ARENA_ARRAY(arena, Property, properties.count + eras.count + 1);
    size_t count = properties.count;
    int64_t after = INT64_MIN;

    memcpy(items, properties.items, count * sizeof *items);
    for (size_t i = 0; i < eras.count; after = eras.items[i++].until)
        if (!has_snapshot(base, after, eras.items[i].until))
            items[count++] = (Property){arena_text(arena, eras.items[i].key), NULL};
    if (has_snapshot(base, after, sequence_number - 1))
        items[count++] =
            (Property){arena_printf(arena, "%s" UNTIL "%" PRId64, key, sequence_number - 1),
                       arena_text(arena, old)};
    free(eras.items);
    return (Properties){items, count};
}

const char *note_history_find(const TableMetadata *metadata, const char *key,
                              int64_t sequence_number)
{
    Eras eras = list_eras(metadata, key);

    for (size_t i = eras.count; i > 0 && eras.items[i - 1].until >= sequence_number; i--)
        key = eras.items[i - 1].key;
    free(eras.items);
    return metadata_property(metadata, key);
}
