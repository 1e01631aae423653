#include "lake/iceberg/ledger/stamp_properties.h"

#include <inttypes.h>

#include "base/text.h"

typedef enum {
    KEY_OWNER,
    KEY_EPOCH,
    KEY_POSITION,
    KEY_SOURCE,
    KEY_COMMIT_ID, /* this and those below are not in summaries */
    KEY_SNAPSHOT_ID,
    KEY_SEQUENCE_NUMBER,
    KEY_ALTERED_BY,
    KEY_COUNT,
} StampKey;

static const char *const key_names[KEY_COUNT] = {
    [KEY_OWNER] = STAMP_KEY_OWNER,
    [KEY_EPOCH] = "epoch",
    [KEY_POSITION] = STAMP_KEY_POSITION,
    [KEY_SOURCE] = STAMP_KEY_SOURCE,
    [KEY_COMMIT_ID] = "commit-id",
    [KEY_SNAPSHOT_ID] = "snapshot-id",
    [KEY_SEQUENCE_NUMBER] = "sequence-number",
    [KEY_ALTERED_BY] = "altered-by",
};

const char *stamp_prefix(const char *pipeline, TableSharing sharing, Arena *arena)
{
    return sharing != TABLE_SHARED ? STAMP_PREFIX
                                   : arena_printf(arena, STAMP_PREFIX "%s.", pipeline);
}

const char *stamp_read_note(const TableMetadata *metadata, const char *prefix, const char *key)
{
    char *full_key = text_format("%s%s", prefix, key);
    const char *value = metadata_property(metadata, full_key);

    free(full_key);
    return value;
}

static bool read_number(const TableMetadata *metadata, const char *prefix, StampKey key,
                        int64_t most, int64_t *out, Error *err)
{
    const char *text = stamp_read_note(metadata, prefix, key_names[key]);

    if (text == NULL || (text_to_int64(text, out) && *out >= 0 && *out <= most))
        return true;
    error_set(err, ERROR_DECISION, "the property %s%s of the table in %s is not a valid number",
              prefix, key_names[key], metadata->location);
    return error_hint(err, "set it back to what it was, or " CURE_MOVE_AWAY, metadata->location);
}

bool stamp_read(const TableMetadata *metadata, const char *prefix, StoredStamp *out, Error *err)
{
    const char *layout = metadata_property(metadata, STAMP_FORMAT_KEY);

    if (layout != NULL && !text_equal(layout, STAMP_FORMAT_VERSION)) {
        error_set(err, ERROR_DECISION,
                  "the table in %s has " STAMP_FORMAT_KEY
                  " %s, and this walberg knows only " STAMP_FORMAT_VERSION,
                  metadata->location, layout);
        return error_hint(err, "upgrade walberg");
    }
    *out = (StoredStamp){
        .stamp.owner = stamp_read_note(metadata, prefix, key_names[KEY_OWNER]),
        .stamp.position = stamp_read_note(metadata, prefix, key_names[KEY_POSITION]),
        .stamp.source = stamp_read_note(metadata, prefix, key_names[KEY_SOURCE]),
        .commit_id = stamp_read_note(metadata, prefix, key_names[KEY_COMMIT_ID]),
    };
    return read_number(metadata, prefix, KEY_EPOCH, INT64_MAX - 1, &out->stamp.epoch, err) &&
           read_number(metadata, prefix, KEY_SNAPSHOT_ID, INT64_MAX, &out->snapshot_id, err) &&
           read_number(metadata, prefix, KEY_ALTERED_BY, INT64_MAX, &out->altered_by, err) &&
           read_number(metadata, prefix, KEY_SEQUENCE_NUMBER, INT64_MAX, &out->sequence_number,
                       err);
}

bool stamp_equal(const StoredStamp *a, const StoredStamp *b)
{
    return text_equal(a->commit_id, b->commit_id) && a->stamp.epoch == b->stamp.epoch &&
           text_equal(a->stamp.owner, b->stamp.owner) &&
           text_equal(a->stamp.position, b->stamp.position) &&
           text_equal(a->stamp.source, b->stamp.source);
}

static const char *number_text(int64_t number, Arena *arena)
{
    return number != 0 ? arena_printf(arena, "%" PRId64, number) : NULL;
}

static void fill(Property *items, size_t count, const StoredStamp *stored, const char *prefix,
                 Arena *arena)
{
    const char *values[KEY_COUNT] = {
        [KEY_OWNER] = stored->stamp.owner,
        [KEY_EPOCH] = number_text(stored->stamp.epoch, arena),
        [KEY_POSITION] = stored->stamp.position,
        [KEY_SOURCE] = stored->stamp.source,
        [KEY_COMMIT_ID] = stored->commit_id,
        [KEY_SNAPSHOT_ID] = number_text(stored->snapshot_id, arena),
        [KEY_SEQUENCE_NUMBER] = number_text(stored->sequence_number, arena),
        [KEY_ALTERED_BY] = number_text(stored->altered_by, arena),
    };

    for (size_t key = 0; key < count; key++) {
        items[key].key = arena_printf(arena, "%s%s", prefix, key_names[key]);
        items[key].value = arena_optional_text(arena, values[key]);
    }
}

Properties stamp_summary(const Stamp *stamp, const char *prefix, Arena *arena)
{
    Property *items = ARENA_ARRAY(arena, Property, KEY_COMMIT_ID);

    fill(items, KEY_COMMIT_ID, &(StoredStamp){.stamp = *stamp}, prefix, arena);
    return (Properties){items, KEY_COMMIT_ID};
}

Properties stamp_properties(Properties first, const StoredStamp *stored, Properties notes,
                            const char *prefix, Arena *arena)
{
    Property *items = ARENA_ARRAY(arena, Property, first.count + 1 + KEY_COUNT + notes.count);
    size_t count = 0;

    for (size_t i = 0; i < first.count; i++)
        items[count++] = first.items[i];
    items[count++] = (Property){STAMP_FORMAT_KEY, STAMP_FORMAT_VERSION};
    fill(items + count, KEY_COUNT, stored, prefix, arena);
    count += KEY_COUNT;

    for (size_t i = 0; i < notes.count; i++) {
        const Property *note = &notes.items[i];

        for (StampKey key = 0; key < KEY_COUNT; key++)
            CHECK(!text_equal(note->key, key_names[key]));
        items[count].key = arena_printf(arena, "%s%s", prefix, note->key);
        items[count++].value = arena_optional_text(arena, note->value);
    }
    return (Properties){items, count};
}
