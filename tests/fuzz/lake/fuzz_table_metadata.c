/* The input is a metadata file. If it is accepted, it is used as opening, committing and queries
 * use it. */
#include "base/text.h"
#include "lake/iceberg/files/file_schema.h"
#include "lake/iceberg/ledger/history.h"
#include "lake/iceberg/ledger/note_history.h"
#include "lake/iceberg/ledger/stamp_properties.h"
#include "lake/iceberg/metadata/column_properties.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "lake/iceberg/metadata/schema_json.h"
#include "lake/iceberg/metadata/summary.h"
#include "lake/iceberg/reading/version.h"
#include "store/driver.h"

#define SOURCE_COLUMNS "walberg.source-columns"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input names files, and none of them may be opened. */
static bool find_nothing(Store *store, const char *location, size_t size_max, Buffer *out,
                         Error *err)
{
    (void)store;
    (void)size_max;
    (void)out;
    return error_set(err, ERROR_NOT_FOUND, "%s", location);
}

static void open_table(const TableMetadata *metadata, Arena *arena)
{
    static const StoreDriver empty_driver = {.get = find_nothing};
    Store store = {.driver = &empty_driver};
    StoredStamp stored;
    Lineage lineage;
    Schema schema;
    Error err;

    if (schema_json_parse(metadata->schema, arena, &schema, &err) &&
        schema_json_mark_key_columns(metadata_property(metadata, KEY_COLUMNS_PROPERTY), &schema,
                                     &err))
        CHECK(file_schema_of(&schema, arena).count == schema.count);
    if (stamp_read(metadata, STAMP_PREFIX, &stored, &err))
        CHECK(history_trace(&store, metadata, stored.snapshot_id, stored.sequence_number, &lineage,
                            &err));
}

static void commit_to(TableMetadata *base, Arena *arena)
{
    Properties summary = summary_build(&(ChangeTally){0}, &base->current, &(ManifestList){0},
                                       (Properties){0}, arena);
    NewSnapshot snapshot = {7, base->last_sequence_number + 1, "/list", summary, 0};
    Schema schema = {&(Field){.name = "id", .type.kind = TYPE_LONG, .id = 1}, 1};
    SchemaUpdate columns = schema_update_plan(base, &schema, 1);
    Property note = {SOURCE_COLUMNS, "value"};
    MetadataUpdate update = {
        .timestamp_ms = 1,
        .snapshot = &snapshot,
        .properties = note_history_keep(base, SOURCE_COLUMNS, snapshot.sequence_number,
                                        (Properties){&note, 1}, arena),
        .schema = &columns,
        .expired = &(int64_t){2},
        .expired_count = 1,
    };
    TableMetadata *next = NULL;
    TableMetadata *again = NULL;
    Buffer bytes = {0};
    Error err;

    CHECK(column_properties_follow(base, &schema, &schema, arena).count > 0);
    base->file = text_copy("/v1.metadata.json");
    if (metadata_apply(base, &update, &next, &err)) {
        metadata_serialize(next, &bytes);
        CHECK(metadata_parse(buffer_slice(&bytes), &again, &err));
        CHECK(json_equal(again->root, next->root));
        CHECK(again->current.id == snapshot.id && again->current.parent_id == base->current.id);
    }
    buffer_free(&bytes);
    metadata_free(again);
    metadata_free(next);
    schema_update_free(&columns);
}

/* A table that we accept must still be one once it is arranged anew, and must say so. */
static void arrange(const TableMetadata *base, Arena *arena)
{
    TableShape shape;
    Error err;

    if (!table_shape_read(base, arena, &shape, &err) || shape.schema.count == 0)
        return;
    Term term = {.field_id = shape.schema.fields[0].id};
    Arrangement wanted = {DELETES_VECTOR, {&term, 1}, {&term, 1}};
    ArrangementWish wish = {.schema = &shape.schema, .arrangement = &wanted};
    ArrangementUpdate update;
    TableMetadata *next = NULL;

    if (arrangement_update_plan(base, &shape, &wish, &update, &err) &&
        metadata_apply(base, &(MetadataUpdate){.arrangement = &update}, &next, &err)) {
        bool has_last_id = update.spec_id == INT32_MAX || update.order_id == INT32_MAX;

        CHECK(has_last_id || (table_shape_read(next, arena, &shape, &err) &&
                              terms_equal(shape.arrangement.partitioning, wanted.partitioning)));
    }
    metadata_free(next);
    arrangement_update_free(&update);
}

static void read_for_a_query(Slice bytes, Arena *arena)
{
    TableMetadata *metadata;
    const TableVersion *version;
    TableColumns columns;
    Error err;

    if (!metadata_parse(bytes, &metadata, &err) || !version_create(metadata, &version, &err))
        return;
    const TableSnapshot *snapshots[] = {NULL, version->current,
                                        version_snapshot_at(version, INT64_MAX)};

    for (size_t i = 0; i < COUNT_OF(snapshots); i++) {
        version_stamp(version, snapshots[i], NULL);
        version_source_columns(version, snapshots[i]);
        CHECK(version_columns(version, snapshots[i], arena, &columns, &err) ||
              err.kind == ERROR_FATAL || err.kind == ERROR_DECISION);
    }
    version_spec(version, 0);
    cached_release(version);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    TableMetadata *metadata = NULL;
    Arena arena = {0};
    Error err;

    if (metadata_parse(slice_make(data, size), &metadata, &err) && metadata_is_writable(metadata)) {
        open_table(metadata, &arena);
        commit_to(metadata, &arena);
        arrange(metadata, &arena);
    }
    read_for_a_query(slice_make(data, size), &arena);
    metadata_free(metadata);
    arena_free(&arena);
    return 0;
}
