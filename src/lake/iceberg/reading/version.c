#include "lake/iceberg/reading/version.h"

#include <inttypes.h>

#include "base/text.h"
#include "lake/iceberg/ledger/note_history.h"
#include "lake/iceberg/ledger/stamp_properties.h"
#include "lake/iceberg/metadata/json_text.h"
#include "lake/iceberg/reading/columns.h"
#include "lake/iceberg/reading/reader.h"
#include "lake/source_columns.h"

enum {
    READ_FORMAT_VERSION_MAX = 3,
    /* About what the parsed JSON takes. */
    TABLE_JSON_BYTES = 64 * 1024,
    SNAPSHOT_JSON_BYTES = 4 * 1024,
};

typedef struct {
    TableVersion base;
    TableMetadata *metadata;
    const json_t **stored; /* for each snapshot */
    Specs specs;
} IcebergVersion;

typedef struct {
    TableSnapshot snapshot;
    const json_t *json;
    size_t place;
} Listed;

const TableMetadata *version_metadata(const TableVersion *version)
{
    return ((const IcebergVersion *)version)->metadata;
}

static const json_t *json_of(const TableVersion *version, const TableSnapshot *snapshot)
{
    return ((const IcebergVersion *)version)->stored[snapshot - version->snapshots];
}

static const json_t *part_of(const TableVersion *version, const char *key)
{
    return json_object_get(version_metadata(version)->root, key);
}

static int64_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static int64_t count_at(const json_t *summary, const char *key, int64_t fallback)
{
    const char *text = json_text_at(summary, key);
    int64_t count;

    return text != NULL && text_to_int64(text, &count) && count >= 0 ? count : fallback;
}

/* A new vector repeats the rows of the one that it replaces, and a key may mean any number. */
static int64_t count_deleted(const json_t *summary, int64_t unsaid)
{
    int64_t added = count_at(summary, "added-position-deletes", unsaid);
    int64_t removed = count_at(summary, "removed-position-deletes", 0);

    return added < removed || count_at(summary, "added-equality-deletes", 0) > 0 ? -1
                                                                                 : added - removed;
}

static TableSnapshot snapshot_of(const json_t *json)
{
    const json_t *summary = json_object_get(json, "summary");
    const char *operation = json_text_at(summary, "operation");
    int64_t stored_rows = count_at(summary, "total-records", -1);
    /* A writer that counts leaves out the changes that are 0. */
    int64_t unsaid = stored_rows >= 0 ? 0 : -1;

    return (TableSnapshot){
        .id = number_at(json, "snapshot-id"),
        .parent_id = number_at(json, "parent-snapshot-id"),
        .sequence_number = number_at(json, "sequence-number"),
        .time_ms = number_at(json, "timestamp-ms"),
        .operation = operation != NULL ? operation : "overwrite",
        .file_count = count_at(summary, "total-data-files", -1),
        .stored_rows = stored_rows,
        .delete_file_count = count_at(summary, "total-delete-files", -1),
        .added_rows = count_at(summary, "added-records", unsaid),
        .dropped_rows = count_at(summary, "deleted-records", unsaid),
        .deleted_rows = count_deleted(summary, unsaid),
    };
}

/* A REST server may list them in any order. */
static int oldest_first(const void *a, const void *b)
{
    const Listed *first = a;
    const Listed *second = b;

    if (first->snapshot.sequence_number != second->snapshot.sequence_number)
        return first->snapshot.sequence_number < second->snapshot.sequence_number ? -1 : 1;
    if (first->snapshot.time_ms != second->snapshot.time_ms)
        return first->snapshot.time_ms < second->snapshot.time_ms ? -1 : 1;
    return first->place < second->place ? -1 : 1;
}

static void take_snapshots(IcebergVersion *self)
{
    const json_t *items = part_of(&self->base, "snapshots");
    size_t count = json_array_size(items);
    Listed *listed = NEW_ARRAY(Listed, count);
    TableSnapshot *snapshots = ARENA_ARRAY(&self->base.cached.arena, TableSnapshot, count);

    for (size_t i = 0; i < count; i++)
        listed[i] = (Listed){snapshot_of(json_array_get(items, i)), json_array_get(items, i), i};
    qsort(listed, count, sizeof *listed, oldest_first);
    self->stored = ARENA_ARRAY(&self->base.cached.arena, const json_t *, count);
    for (size_t i = 0; i < count; i++) {
        snapshots[i] = listed[i].snapshot;
        self->stored[i] = listed[i].json;
    }
    self->base.snapshots = snapshots;
    self->base.snapshot_count = count;
    self->base.cached.outside_bytes = TABLE_JSON_BYTES + count * SNAPSHOT_JSON_BYTES;
    free(listed);
}

static bool take_current(TableVersion *version, Error *err)
{
    const json_t *id = part_of(version, "current-snapshot-id");

    if (id == NULL || json_is_null(id) || json_integer_value(id) == -1)
        return true;
    version->current =
        json_is_integer(id) ? version_snapshot(version, json_integer_value(id)) : NULL;
    return version->current != NULL ||
           error_set(err, ERROR_FATAL, "its current snapshot is missing or malformed");
}

static bool check_versions(const TableMetadata *metadata, Error *err)
{
    const char *layout = metadata_property(metadata, STAMP_FORMAT_KEY);

    if (metadata->format_version < 1 || metadata->format_version > READ_FORMAT_VERSION_MAX)
        error_set(err, ERROR_DECISION, "it has Iceberg format version %" PRId64,
                  metadata->format_version);
    else if (layout != NULL && !text_equal(layout, STAMP_FORMAT_VERSION))
        error_set(err, ERROR_DECISION, "it has " STAMP_FORMAT_KEY " %s", layout);
    else
        return true;
    return error_hint(err, "upgrade walberg");
}

static void clear_version(Cached *cached)
{
    metadata_free(((IcebergVersion *)cached)->metadata);
}

bool version_create(TableMetadata *metadata, const TableVersion **out, Error *err)
{
    IcebergVersion *self = CACHED_NEW(IcebergVersion);
    const char *uuid = json_text_at(metadata->root, "table-uuid");

    self->metadata = metadata;
    self->base.cached.clear = clear_version;
    self->base.format = &iceberg_read_format;
    self->base.uuid = uuid != NULL ? uuid : "";
    self->base.location = metadata->location;
    self->specs = specs_parse(metadata->root, &self->base.cached.arena);
    take_snapshots(self);
    if (!check_versions(metadata, err) || !take_current(&self->base, err)) {
        cached_release(self);
        return false;
    }
    *out = &self->base;
    return true;
}

Snapshot version_stored_snapshot(const TableVersion *version, const TableSnapshot *snapshot)
{
    const json_t *json = json_of(version, snapshot);

    return (Snapshot){snapshot->id, snapshot->parent_id, snapshot->sequence_number,
                      json_text_at(json, "manifest-list"), json_object_get(json, "summary")};
}

static const json_t *find_numbered(const json_t *items, const char *key, int64_t id)
{
    for (size_t i = 0; i < json_array_size(items); i++)
        if (number_at(json_array_get(items, i), key) == id)
            return json_array_get(items, i);
    return NULL;
}

const PartitionSpec *version_spec(const TableVersion *version, int64_t spec_id)
{
    return specs_find(((const IcebergVersion *)version)->specs, spec_id);
}

const TableSnapshot *version_find_at(const TableVersion *version, int64_t time_ms)
{
    const json_t *log = part_of(version, "snapshot-log");

    for (size_t i = json_array_size(log); i > 0; i--) {
        const json_t *entry = json_array_get(log, i - 1);

        if (number_at(entry, "timestamp-ms") <= time_ms)
            return version_snapshot(version, number_at(entry, "snapshot-id"));
    }
    /* The log is optional. */
    bool has_current = version->current != NULL && version->current->time_ms <= time_ms;

    return json_array_size(log) == 0 && has_current ? version->current : NULL;
}

static const char *read_key(const json_t *keys, const char *pipeline, const char *key)
{
    Arena arena = {0};
    const char *prefix = stamp_prefix(pipeline, pipeline ? TABLE_SHARED : TABLE_OWNED, &arena);
    const char *value = json_text_at(keys, arena_printf(&arena, "%s%s", prefix, key));

    arena_free(&arena);
    return value;
}

const char *version_read_note(const TableVersion *version, const char *pipeline, const char *key)
{
    return read_key(part_of(version, "properties"), pipeline, key);
}

const char *version_read_source_columns(const TableVersion *version, const TableSnapshot *snapshot)
{
    return note_history_find(version_metadata(version), STAMP_PREFIX NOTE_SOURCE_COLUMNS,
                             snapshot != NULL ? snapshot->sequence_number : INT64_MAX);
}

Stamp version_read_stamp(const TableVersion *version, const TableSnapshot *snapshot,
                         const char *pipeline)
{
    const json_t *keys = snapshot != NULL ? json_object_get(json_of(version, snapshot), "summary")
                                          : part_of(version, "properties");

    return (Stamp){.owner = read_key(keys, pipeline, STAMP_KEY_OWNER),
                   .position = read_key(keys, pipeline, STAMP_KEY_POSITION),
                   .source = read_key(keys, pipeline, STAMP_KEY_SOURCE)};
}

bool version_read_columns(const TableVersion *version, const TableSnapshot *snapshot, Arena *arena,
                          TableColumns *out, Error *err)
{
    const json_t *id = snapshot ? json_object_get(json_of(version, snapshot), "schema-id") : NULL;
    const json_t *schemas = part_of(version, "schemas");

    if (!json_is_integer(id))
        id = part_of(version, "current-schema-id");
    const json_t *schema = schemas != NULL
                               ? find_numbered(schemas, "schema-id", json_integer_value(id))
                               : part_of(version, "schema");

    return columns_parse(schema, arena, out, err);
}
