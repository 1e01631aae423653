#include "lake/iceberg/metadata/metadata_update.h"

#include <strings.h>

#include "base/clock.h"
#include "base/ids.h"
#include "base/random.h"
#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/schema_json.h"

/* Gives `parent` a shallow copy of its own to change, in place of a part that it shares. */
static json_t *unshare(json_t *parent, const char *key, const char *empty)
{
    json_t *shared = json_object_get(parent, key);
    json_t *own = shared == NULL || json_is_null(shared) ? json_build(empty)
                                                         : memory_require(json_copy(shared));

    json_build_set(parent, key, own);
    return own;
}

TableMetadata *metadata_create(const char *location, const Schema *schema, Properties properties)
{
    char uuid[UUID_TEXT_SIZE];
    int64_t last_id;
    json_t *schema_json = schema_json_create(schema, &last_id);
    json_t *root = json_build("{s:i}", "format-version", ICEBERG_FORMAT_VERSION);

    random_uuid(uuid);
    json_build_set(root, "table-uuid", json_build_text(uuid));
    json_build_set(root, "location", json_build_text(location));
    json_build_set(root, "last-sequence-number", json_integer(0));
    json_build_set(root, "last-updated-ms", json_integer(clock_wall_us() / 1000));
    json_build_set(root, "last-column-id", json_integer(last_id));
    json_build_set(root, "current-schema-id", json_integer(0));
    json_build_set(root, "schemas", json_build("[o]", schema_json));
    json_build_set(root, "default-spec-id", json_integer(0));
    json_build_set(root, "partition-specs", json_build("[{s:i, s:[]}]", "spec-id", 0, "fields"));
    json_build_set(root, "last-partition-id", json_integer(LAST_PARTITION_ID_NONE));
    json_build_set(root, "default-sort-order-id", json_integer(SORT_ORDER_NONE));
    json_build_set(root, "sort-orders",
                   json_build("[{s:i, s:[]}]", "order-id", SORT_ORDER_NONE, "fields"));
    json_build_set_properties(unshare(root, "properties", "{}"), properties);
    json_build_set(root, "current-snapshot-id", json_integer(-1));
    unshare(root, "refs", "{}");
    unshare(root, "snapshots", "[]");
    unshare(root, "snapshot-log", "[]");
    unshare(root, "metadata-log", "[]");

    TableMetadata *metadata;
    Error err;

    CHECK(metadata_from_json(root, &metadata, &err));
    return metadata;
}

static int64_t last_time_ms(const json_t *root, const char *log_key)
{
    const json_t *log = json_object_get(root, log_key);
    const json_t *last = json_array_get(log, MAX_OF(json_array_size(log), 1) - 1);

    return json_integer_value(json_object_get(last, "timestamp-ms"));
}

/* Java refuses a table whose times step back by more than a minute. */
static int64_t clamp_time_ms(const TableMetadata *base, int64_t wanted_ms)
{
    int64_t snapshot_ms = last_time_ms(base->root, "snapshot-log");
    int64_t metadata_ms = last_time_ms(base->root, "metadata-log");

    return MAX_OF(MAX_OF(wanted_ms, base->last_updated_ms), MAX_OF(snapshot_ms, metadata_ms));
}

const json_t *metadata_schema_after(const TableMetadata *base, const MetadataUpdate *update)
{
    return update->schema != NULL ? update->schema->current : base->schema;
}

static bool has_row_ids(const TableMetadata *base, const MetadataUpdate *update)
{
    return (update->arrangement != NULL ? update->arrangement->format_version
                                        : base->format_version) == ICEBERG_FORMAT_VECTORS;
}

json_t *metadata_snapshot_json(const TableMetadata *base, const MetadataUpdate *update)
{
    const NewSnapshot *snapshot = update->snapshot;
    int64_t time_ms = clamp_time_ms(base, update->timestamp_ms);
    json_t *json = json_build("{}");

    json_build_set(json, "sequence-number", json_integer(snapshot->sequence_number));
    json_build_set(json, "snapshot-id", json_integer(snapshot->id));
    if (base->current.id != 0)
        json_build_set(json, "parent-snapshot-id", json_integer(base->current.id));
    json_build_set(json, "timestamp-ms", json_integer(time_ms));
    json_build_set_properties(unshare(json, "summary", "{}"), snapshot->summary);
    json_build_set(json, "manifest-list", json_build_text(snapshot->manifest_list));
    json_build_set(json, "schema-id",
                   json_integer(schema_json_id(metadata_schema_after(base, update))));
    if (has_row_ids(base, update)) {
        json_build_set(json, "first-row-id", json_integer(base->next_row_id));
        json_build_set(json, "added-rows", json_integer(snapshot->row_id_count));
    }
    return json;
}

static void add_snapshot(json_t *root, const TableMetadata *base, const MetadataUpdate *update,
                         int64_t time_ms)
{
    const NewSnapshot *snapshot = update->snapshot;
    json_t *main_ref = unshare(unshare(root, "refs", "{}"), "main", "{}");

    CHECK(snapshot->sequence_number > base->last_sequence_number);
    json_build_set(root, "last-sequence-number", json_integer(snapshot->sequence_number));
    json_build_set(root, "current-snapshot-id", json_integer(snapshot->id));
    if (has_row_ids(base, update))
        json_build_set(root, "next-row-id",
                       json_integer(base->next_row_id + snapshot->row_id_count));
    json_build_set(main_ref, "snapshot-id", json_integer(snapshot->id));
    json_build_set(main_ref, "type", json_build_text("branch"));
    json_build_append(unshare(root, "snapshots", "[]"), metadata_snapshot_json(base, update));
    json_build_append(unshare(root, "snapshot-log", "[]"),
                      json_build("{s:I, s:I}", "timestamp-ms", (json_int_t)time_ms, "snapshot-id",
                                 (json_int_t)snapshot->id));
}

static void append_all(json_t *root, const char *key, const json_t *added)
{
    json_t *list = unshare(root, key, "[]");

    for (size_t i = 0; i < json_array_size(added); i++)
        json_build_append(list, json_incref(json_array_get(added, i)));
}

static void set_schema(json_t *root, const SchemaUpdate *update)
{
    append_all(root, "schemas", update->added);
    json_build_set(root, "current-schema-id", json_integer(schema_json_id(update->current)));
    json_build_set(root, "last-column-id", json_integer(update->last_column_id));
}

static void set_arrangement(json_t *root, const TableMetadata *base,
                            const ArrangementUpdate *update)
{
    if (update->format_version != base->format_version) {
        json_build_set(root, "format-version", json_integer(update->format_version));
        json_build_set(root, "next-row-id", json_integer(base->next_row_id));
    }
    append_all(root, "partition-specs", update->added_specs);
    json_build_set(root, "default-spec-id", json_integer(update->spec_id));
    json_build_set(root, "last-partition-id", json_integer(update->last_partition_id));
    append_all(root, "sort-orders", update->added_orders);
    json_build_set(root, "default-sort-order-id", json_integer(update->order_id));
}

bool metadata_update_expires(const MetadataUpdate *update, int64_t snapshot_id)
{
    return ids_hold(update->expired, update->expired_count, snapshot_id);
}

bool metadata_keeps_expired(const TableMetadata *metadata, const MetadataUpdate *update)
{
    for (size_t i = 0; update->expired_count > 0 && i < metadata_snapshot_count(metadata); i++)
        if (metadata_update_expires(update, metadata_snapshot(metadata, i).id))
            return true;
    return false;
}

/* Java also drops the log's entries before a gap. We keep them, so that travel to a time in the
 * thinned past finds the last snapshot that is left from before it. */
static void remove_snapshots(json_t *root, const MetadataUpdate *update)
{
    static const char *const keys[] = {"snapshots", "snapshot-log", "statistics",
                                       "partition-statistics"};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *old = json_object_get(root, keys[i]);

        if (!json_is_array(old))
            continue;
        json_t *kept = json_build("[]");

        for (size_t j = 0; j < json_array_size(old); j++) {
            json_t *item = json_array_get(old, j);

            if (!metadata_update_expires(update,
                                         json_integer_value(json_object_get(item, "snapshot-id"))))
                json_build_append(kept, json_incref(item));
        }
        json_build_set(root, keys[i], kept);
    }
}

static size_t log_limit(const TableMetadata *base)
{
    const char *text = metadata_property(base, METADATA_LOG_PROPERTY);
    int64_t limit;

    if (text == NULL || !text_to_int64(text, &limit))
        return METADATA_LOG_DEFAULT;
    return (size_t)MAX_OF(limit, 1);
}

bool metadata_removes_old_files(const TableMetadata *metadata)
{
    const char *wanted = metadata_property(metadata, REMOVE_OLD_METADATA_PROPERTY);

    return wanted != NULL && strcasecmp(wanted, "true") == 0;
}

/* Where a file that leaves the log is removed, that costs a request, which an idle pipeline should
 * not make each time. Nor may it go while some readers are still sent to it. */
static bool puts_off_trimming(const TableMetadata *base, const MetadataUpdate *update)
{
    bool has_batch = metadata_log_count(base) + 1 >= log_limit(base) + METADATA_LOG_BATCH;

    return metadata_removes_old_files(base) &&
           (base->needs_repair || (update->snapshot == NULL && !has_batch));
}

static void log_base(json_t *root, const TableMetadata *base, const MetadataUpdate *update)
{
    const json_t *old_log = json_object_get(base->root, "metadata-log");
    size_t count = json_array_size(old_log);
    size_t kept = puts_off_trimming(base, update) ? count : log_limit(base) - 1;
    json_t *log = json_build("[]");

    for (size_t i = count - MIN_OF(count, kept); i < count; i++)
        json_build_append(log, json_incref(json_array_get(old_log, i)));
    json_build_append(log,
                      json_build("{s:I, s:o}", "timestamp-ms", (json_int_t)base->last_updated_ms,
                                 "metadata-file", json_build_text(base->file)));
    json_build_set(root, "metadata-log", log);
}

bool metadata_apply(const TableMetadata *base, const MetadataUpdate *update, TableMetadata **out,
                    Error *err)
{
    CHECK(metadata_is_writable(base) && base->file != NULL);
    json_t *root = memory_require(json_copy(base->root));
    int64_t time_ms = clamp_time_ms(base, update->timestamp_ms);

    json_build_set(root, "last-updated-ms", json_integer(time_ms));
    json_build_set_properties(unshare(root, "properties", "{}"), update->properties);
    if (update->schema != NULL)
        set_schema(root, update->schema);
    if (update->arrangement != NULL)
        set_arrangement(root, base, update->arrangement);
    if (update->expired_count > 0)
        remove_snapshots(root, update);
    if (update->snapshot != NULL)
        add_snapshot(root, base, update, time_ms);
    log_base(root, base, update);
    return metadata_from_json(root, out, err) ||
           error_wrap(err, "cannot make the version after %s", base->file);
}
