#include <inttypes.h>

#include "lake/iceberg/metadata/avro_fields.h"
#include "lake/iceberg/metadata/bounds.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/manifest.h"
#include "lake/iceberg/metadata/schema_json.h"

/* clang-format off */
static const char entry_schema[] = SCHEMA_RECORD("manifest_entry",
    SCHEMA_FIELD(0, "status", SCHEMA_INT) ","
    SCHEMA_OPTIONAL(1, "snapshot_id", SCHEMA_LONG) ","
    SCHEMA_OPTIONAL(3, "sequence_number", SCHEMA_LONG) ","
    SCHEMA_OPTIONAL(4, "file_sequence_number", SCHEMA_LONG) ","
    SCHEMA_FIELD(2, "data_file", SCHEMA_RECORD("r2",
        SCHEMA_FIELD(134, "content", SCHEMA_INT) ","
        SCHEMA_FIELD(100, "file_path", SCHEMA_STRING) ","
        SCHEMA_FIELD(101, "file_format", SCHEMA_STRING) ","
        SCHEMA_FIELD(102, "partition", SCHEMA_RECORD("r102", "")) ","
        SCHEMA_FIELD(103, "record_count", SCHEMA_LONG) ","
        SCHEMA_FIELD(104, "file_size_in_bytes", SCHEMA_LONG) ","
        SCHEMA_OPTIONAL(108, "column_sizes", SCHEMA_MAP(117, 118, SCHEMA_LONG)) ","
        SCHEMA_OPTIONAL(109, "value_counts", SCHEMA_MAP(119, 120, SCHEMA_LONG)) ","
        SCHEMA_OPTIONAL(110, "null_value_counts", SCHEMA_MAP(121, 122, SCHEMA_LONG)) ","
        SCHEMA_OPTIONAL(137, "nan_value_counts", SCHEMA_MAP(138, 139, SCHEMA_LONG)) ","
        SCHEMA_OPTIONAL(125, "lower_bounds", SCHEMA_MAP(126, 127, SCHEMA_BYTES)) ","
        SCHEMA_OPTIONAL(128, "upper_bounds", SCHEMA_MAP(129, 130, SCHEMA_BYTES)) ","
        SCHEMA_OPTIONAL(131, "key_metadata", SCHEMA_BYTES) ","
        SCHEMA_OPTIONAL(132, "split_offsets", SCHEMA_LIST(133, SCHEMA_LONG)) ","
        SCHEMA_OPTIONAL(135, "equality_ids", SCHEMA_LIST(136, SCHEMA_INT)) ","
        SCHEMA_OPTIONAL(140, "sort_order_id", SCHEMA_INT) ","
        SCHEMA_OPTIONAL(143, "referenced_data_file", SCHEMA_STRING))));
/* clang-format on */

/* The maps from a column's id to a statistic, in the order of the schema. */
typedef enum {
    MAP_SIZES,
    MAP_VALUES,
    MAP_NULLS,
    MAP_NANS,
    MAP_LOWER,
    MAP_UPPER,
    MAP_COUNT,
} MapKind;

typedef struct {
    Buffer pairs;
    int64_t count;
} StatisticMap;

static void put_count(StatisticMap *map, int32_t id, uint64_t count)
{
    avro_append_long(&map->pairs, id);
    avro_append_long(&map->pairs, (int64_t)count);
    map->count++;
}

static void put_bound(StatisticMap *map, int32_t id, Slice bound)
{
    avro_append_long(&map->pairs, id);
    avro_append_bytes(&map->pairs, bound);
    map->count++;
}

/* The file holds the field as `stored`. */
static void describe_column(StatisticMap *maps, const Field *field, Type stored,
                            const ParquetColumnSummary *column, uint64_t row_count)
{
    Type type = field->type;

    put_count(&maps[MAP_SIZES], type.is_list ? field->element_id : field->id, column->stored_bytes);
    if (type.is_list)
        return;
    put_count(&maps[MAP_VALUES], field->id, row_count);
    put_count(&maps[MAP_NULLS], field->id, column->null_count);

    /* Told that a file holds only NaN, Java skips it for `x > 5`, which in SQL a NaN satisfies. */
    if ((type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE) && column->nan_count < row_count)
        put_count(&maps[MAP_NANS], field->id, column->nan_count);

    Bounds bounds = bounds_promote(bounds_of_column(stored, column), stored, type);

    if (bounds.lower.is_known) {
        put_bound(&maps[MAP_LOWER], field->id, slice_make(bounds.lower.bytes, bounds.lower.size));
        put_bound(&maps[MAP_UPPER], field->id, slice_make(bounds.upper.bytes, bounds.upper.size));
    }
}

/* By the table's schema, which may have moved on since the file was written. */
static void describe_data(StatisticMap *maps, const Schema *schema, const NewFile *file)
{
    for (size_t i = 0; i < file->schema.count; i++) {
        const Field *stored = &file->schema.fields[i];
        bool is_in_place = i < schema->count && schema->fields[i].id == stored->id;
        const Field *field = is_in_place ? &schema->fields[i] : schema_find_id(schema, stored->id);

        if (field != NULL)
            describe_column(maps, field, stored->type, &file->summary.columns[i],
                            file->summary.row_count);
    }
}

/* Readers tell which data files the deletes are for by these bounds, so they are never cut. */
static void describe_deletes(StatisticMap *maps, const NewFile *file)
{
    put_bound(&maps[MAP_LOWER], FIELD_ID_DELETE_PATH, slice_of_text(file->first_target));
    put_bound(&maps[MAP_UPPER], FIELD_ID_DELETE_PATH, slice_of_text(file->last_target));
}

/* Releases the maps. */
static void append_maps(Buffer *out, StatisticMap *maps)
{
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        if (avro_append_optional(out, maps[kind].count > 0)) {
            avro_append_long(out, maps[kind].count);
            buffer_append_slice(out, buffer_slice(&maps[kind].pairs));
            avro_append_long(out, 0);
        }
        buffer_free(&maps[kind].pairs);
    }
}

static void append_numbers(Buffer *out, const int64_t *numbers, size_t count)
{
    if (!avro_append_optional(out, count > 0))
        return;
    avro_append_long(out, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        avro_append_long(out, numbers[i]);
    avro_append_long(out, 0);
}

static void append_entry(ManifestWriter *writer, EntryStatus status, const ManifestEntry *entry,
                         StatisticMap *maps, const ParquetSummary *groups)
{
    Buffer *out = &writer->avro.block;
    const LiveFile *file = &entry->file;
    int64_t *rows = &writer->manifest.row_counts[status];

    CHECK(writer->manifest.holds_deletes == (file->content != CONTENT_DATA));
    avro_append_long(out, status);
    avro_append_optional(out, true);
    avro_append_long(out, writer->manifest.added_snapshot_id);
    if (avro_append_optional(out, status != ENTRY_ADDED))
        avro_append_long(out, file->sequence_number);
    if (avro_append_optional(out, status != ENTRY_ADDED))
        avro_append_long(out, entry->file_sequence_number);

    avro_append_long(out, file->content);
    avro_append_text(out, file->location);
    avro_append_text(out, entry->format);
    avro_append_long(out, (int64_t)file->row_count);
    avro_append_long(out, (int64_t)file->file_bytes);
    append_maps(out, maps);
    avro_append_null(out); /* key_metadata */
    append_numbers(out, (const int64_t *)groups->group_offsets, groups->group_count);
    append_numbers(out, entry->equality_ids, entry->equality_id_count);
    avro_append_null(out); /* sort_order_id */
    if (avro_append_optional(out, entry->referenced_file != NULL))
        avro_append_text(out, entry->referenced_file);
    avro_writer_end_record(&writer->avro);

    writer->manifest.file_counts[status]++;
    if (__builtin_add_overflow(*rows, file->row_count, rows))
        *rows = INT64_MAX;
}

void manifest_writer_start(ManifestWriter *writer, const TableMetadata *table,
                           const ManifestSchema *schema, int64_t snapshot_id, bool holds_deletes,
                           Buffer *out)
{
    Arena arena = {0};
    Buffer schema_text = {0};

    CHECK(out->size == 0);
    json_build_dump(schema->json, &schema_text);
    const Property header[] = {
        {"schema", buffer_text(&schema_text)},
        {"schema-id", arena_printf(&arena, "%" PRId64, schema_json_id(schema->json))},
        {"partition-spec", "[]"},
        {"partition-spec-id", arena_printf(&arena, "%" PRId64, table->spec_id)},
        {"format-version", "2"},
        {"content", holds_deletes ? "deletes" : "data"},
    };

    writer->schema = &schema->fields;
    writer->manifest = (Manifest){
        .spec_id = table->spec_id,
        .holds_deletes = holds_deletes,
        .added_snapshot_id = snapshot_id,
    };
    avro_writer_start(&writer->avro, out, entry_schema, (Properties){header, COUNT_OF(header)});
    buffer_free(&schema_text);
    arena_free(&arena);
}

void manifest_writer_add(ManifestWriter *writer, const NewFile *file)
{
    const ParquetSummary *summary = &file->summary;
    StatisticMap maps[MAP_COUNT] = {0};
    ManifestEntry entry = {
        .file = {.content = file->content,
                 .location = file->location,
                 .row_count = summary->row_count,
                 .file_bytes = summary->file_bytes},
        .format = "PARQUET",
    };

    if (file->content == CONTENT_DATA) {
        describe_data(maps, writer->schema, file);
    } else {
        CHECK(file->content == CONTENT_POSITION_DELETES);
        describe_deletes(maps, file);
        if (strcmp(file->first_target, file->last_target) == 0)
            entry.referenced_file = file->first_target;
    }
    append_entry(writer, ENTRY_ADDED, &entry, maps, summary);
}

void manifest_writer_remove(ManifestWriter *writer, const ManifestEntry *entry)
{
    StatisticMap no_maps[MAP_COUNT] = {0};

    append_entry(writer, ENTRY_DELETED, entry, no_maps, &(ParquetSummary){0});
}

Manifest manifest_writer_finish(ManifestWriter *writer)
{
    avro_writer_finish(&writer->avro);
    writer->manifest.file_bytes = (int64_t)writer->avro.out->size;
    return writer->manifest;
}
