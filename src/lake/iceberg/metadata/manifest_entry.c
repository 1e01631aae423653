#include "lake/iceberg/metadata/manifest_entry.h"

#include "codec/avro/writer.h"
#include "lake/iceberg/metadata/avro_fields.h"
#include "lake/iceberg/metadata/partition_avro.h"
#include "lake/iceberg/metadata/statistics.h"

/* clang-format off */
static const char before_partition[] = SCHEMA_RECORD_START("manifest_entry")
    SCHEMA_FIELD(0, "status", SCHEMA_INT) ","
    SCHEMA_OPTIONAL(1, "snapshot_id", SCHEMA_LONG) ","
    SCHEMA_OPTIONAL(3, "sequence_number", SCHEMA_LONG) ","
    SCHEMA_OPTIONAL(4, "file_sequence_number", SCHEMA_LONG) ","
    SCHEMA_NESTED_START(2, "data_file")
        SCHEMA_FIELD(134, "content", SCHEMA_INT) ","
        SCHEMA_FIELD(100, "file_path", SCHEMA_STRING) ","
        SCHEMA_FIELD(101, "file_format", SCHEMA_STRING) ","
        SCHEMA_NESTED_START(102, "partition");
static const char after_partition[] = SCHEMA_NESTED_END ","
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
        SCHEMA_OPTIONAL(140, "sort_order_id", SCHEMA_INT) ",";
static const char last_of_format_2[] =
        SCHEMA_OPTIONAL(143, "referenced_data_file", SCHEMA_STRING);
static const char last_of_format_3[] =
        SCHEMA_OPTIONAL(142, "first_row_id", SCHEMA_LONG) ","
        SCHEMA_OPTIONAL(143, "referenced_data_file", SCHEMA_STRING) ","
        SCHEMA_OPTIONAL(144, "content_offset", SCHEMA_LONG) ","
        SCHEMA_OPTIONAL(145, "content_size_in_bytes", SCHEMA_LONG);
/* clang-format on */

enum {
    ID_KEY_METADATA = 131,
    ID_SPLIT_OFFSETS = 132,
    ID_SORT_ORDER = 140,
};

static bool is_format_3(const ManifestKind *kind)
{
    return kind->shape->format_version == ICEBERG_FORMAT_VECTORS;
}

void manifest_entry_schema(const ManifestKind *kind, Buffer *out)
{
    buffer_append_text(out, before_partition);
    partition_avro_schema(kind->spec, out);
    buffer_append_text(out, after_partition);
    buffer_append_text(out, is_format_3(kind) ? last_of_format_3 : last_of_format_2);
    buffer_append_text(out, SCHEMA_NESTED_END SCHEMA_RECORD_END);
}

static void append_number_if(Buffer *out, bool is_present, int64_t number)
{
    if (avro_append_optional(out, is_present))
        avro_append_long(out, number);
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

/* All that comes before the statistics. */
static void append_head(const ManifestKind *kind, EntryStatus status, const ManifestEntry *entry,
                        Buffer *out)
{
    const LiveFile *file = &entry->file;
    PartitionParts parts;

    CHECK(kind->holds_deletes == (file->content != CONTENT_DATA));
    avro_append_long(out, status);
    append_number_if(out, true, status == ENTRY_EXISTING ? entry->snapshot_id : kind->snapshot_id);
    append_number_if(out, status != ENTRY_ADDED || file->sequence_number != 0,
                     file->sequence_number);
    append_number_if(out, status != ENTRY_ADDED, entry->file_sequence_number);

    avro_append_long(out, file->content);
    avro_append_text(out, file->location);
    avro_append_text(out, entry->format);
    partition_unpack(file->partition, &parts);
    CHECK(parts.count >= kind->spec->fields.count);
    partition_avro_encode(kind->spec, parts.values, out);
    avro_append_long(out, (int64_t)file->row_count);
    avro_append_long(out, (int64_t)file->file_bytes);
}

/* All that comes after the split offsets. `order_id` is negative if there is none. */
static void append_tail(const ManifestKind *kind, const ManifestEntry *entry, int64_t order_id,
                        Buffer *out)
{
    const LiveFile *file = &entry->file;

    append_numbers(out, entry->equality_ids, entry->equality_id_count);
    append_number_if(out, order_id >= 0 && order_id <= INT32_MAX, order_id);
    if (is_format_3(kind))
        append_number_if(out, file->has_row_ids, file->first_row_id);
    if (avro_append_optional(out, entry->referenced_file != NULL))
        avro_append_text(out, entry->referenced_file);
    if (is_format_3(kind)) {
        append_number_if(out, live_file_is_vector(file), (int64_t)file->vector.offset);
        append_number_if(out, live_file_is_vector(file), (int64_t)file->vector.bytes);
    }
}

void manifest_entry_encode_new(const ManifestKind *kind, const NewFile *file, size_t index,
                               Buffer *out)
{
    ManifestEntry entry = {.file = new_file_entry(file, index)};
    bool is_vector = live_file_is_vector(&entry.file);
    int64_t *ids = NULL;

    CHECK(is_format_3(kind) || !is_vector);
    entry.format = is_vector ? "PUFFIN" : "PARQUET";
    entry.referenced_file = entry.file.target;
    if (entry.file.content == CONTENT_EQUALITY_DELETES) {
        entry.equality_ids = ids = NEW_ARRAY(int64_t, file->schema.count);
        for (; entry.equality_id_count < file->schema.count; entry.equality_id_count++)
            ids[entry.equality_id_count] = file->schema.fields[entry.equality_id_count].id;
    }
    append_head(kind, ENTRY_ADDED, &entry, out);
    if (is_vector)
        statistics_copy(NULL, out);
    else
        statistics_of_file(&kind->shape->schema, file, out);
    avro_append_null(out); /* key_metadata */
    append_numbers(out, (const int64_t *)file->summary.group_offsets,
                   is_vector ? 0 : file->summary.group_count);
    append_tail(kind, &entry,
                entry.file.order != 0 ? table_shape_order_id(kind->shape, entry.file.order) : -1,
                out);
    free(ids);
}

/* They only help to split the file, so a list that defies the spec is left out. */
static void copy_split_offsets(const AvroValue *list, Buffer *out)
{
    bool is_valid = avro_is(list, AVRO_ARRAY) && list->count > 0;

    for (size_t i = 0; is_valid && i < list->count; i++)
        is_valid = avro_is(&list->items[i], AVRO_LONG);
    if (!avro_append_optional(out, is_valid))
        return;
    avro_append_long(out, (int64_t)list->count);
    for (size_t i = 0; i < list->count; i++)
        avro_append_long(out, list->items[i].number);
    avro_append_long(out, 0);
}

void manifest_entry_encode_old(const ManifestKind *kind, EntryStatus status,
                               const ManifestEntry *entry, Buffer *out)
{
    FieldReader fields = {.record = status == ENTRY_EXISTING ? entry->record : NULL};
    const AvroValue *key = field_of_kind(&fields, ID_KEY_METADATA, AVRO_BYTES);

    append_head(kind, status, entry, out);
    statistics_copy(fields.record, out);
    if (avro_append_optional(out, key != NULL))
        avro_append_bytes(out, key->bytes);
    copy_split_offsets(avro_field(fields.record, ID_SPLIT_OFFSETS), out);
    append_tail(kind, entry, field_number_or(&fields, ID_SORT_ORDER, -1), out);
}
