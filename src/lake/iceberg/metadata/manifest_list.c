#include "lake/iceberg/metadata/manifest_list.h"

#include <inttypes.h>

#include "codec/avro/writer.h"
#include "lake/iceberg/metadata/avro_fields.h"
#include "lake/iceberg/metadata/metadata.h"

/* clang-format off */
static const char common_fields[] = SCHEMA_RECORD_START("manifest_file")
    SCHEMA_FIELD(500, "manifest_path", SCHEMA_STRING) ","
    SCHEMA_FIELD(501, "manifest_length", SCHEMA_LONG) ","
    SCHEMA_FIELD(502, "partition_spec_id", SCHEMA_INT) ","
    SCHEMA_FIELD(517, "content", SCHEMA_INT) ","
    SCHEMA_FIELD(515, "sequence_number", SCHEMA_LONG) ","
    SCHEMA_FIELD(516, "min_sequence_number", SCHEMA_LONG) ","
    SCHEMA_FIELD(503, "added_snapshot_id", SCHEMA_LONG) ","
    SCHEMA_FIELD(504, "added_files_count", SCHEMA_INT) ","
    SCHEMA_FIELD(505, "existing_files_count", SCHEMA_INT) ","
    SCHEMA_FIELD(506, "deleted_files_count", SCHEMA_INT) ","
    SCHEMA_FIELD(512, "added_rows_count", SCHEMA_LONG) ","
    SCHEMA_FIELD(513, "existing_rows_count", SCHEMA_LONG) ","
    SCHEMA_FIELD(514, "deleted_rows_count", SCHEMA_LONG) ","
    SCHEMA_OPTIONAL(507, "partitions", SCHEMA_LIST(508, SCHEMA_RECORD("r508",
        SCHEMA_FIELD(509, "contains_null", SCHEMA_BOOLEAN) ","
        SCHEMA_OPTIONAL(518, "contains_nan", SCHEMA_BOOLEAN) ","
        SCHEMA_OPTIONAL(510, "lower_bound", SCHEMA_BYTES) ","
        SCHEMA_OPTIONAL(511, "upper_bound", SCHEMA_BYTES)))) ","
    SCHEMA_OPTIONAL(519, "key_metadata", SCHEMA_BYTES);
static const char row_id_field[] = "," SCHEMA_OPTIONAL(520, "first_row_id", SCHEMA_LONG);
/* clang-format on */

enum {
    ID_PATH = 500,
    ID_LENGTH = 501,
    ID_SPEC = 502,
    ID_ADDED_SNAPSHOT = 503,
    ID_PARTITIONS = 507,
    ID_HAS_NULL = 509,
    ID_LOWER_BOUND = 510,
    ID_UPPER_BOUND = 511,
    ID_SEQUENCE = 515,
    ID_MIN_SEQUENCE = 516,
    ID_CONTENT = 517,
    ID_HAS_NAN = 518,
    ID_KEY_METADATA = 519,
    ID_FIRST_ROW_ID = 520,
};

/* In the order of the schema. */
static const struct {
    EntryStatus status;
    int64_t files_id;
    int64_t rows_id;
} counters[] = {{ENTRY_ADDED, 504, 512}, {ENTRY_EXISTING, 505, 513}, {ENTRY_DELETED, 506, 514}};

void manifest_list_add(ManifestList *list, const Manifest *manifest)
{
    Manifest copy = *manifest;

    copy.location = arena_text(&list->arena, manifest->location);
    copy.partitions = arena_slice(&list->arena, manifest->partitions);
    LIST_PUSH(&list->manifests, copy);
}

void manifest_list_add_live(ManifestList *list, const ManifestList *from)
{
    for (size_t i = 0; i < from->manifests.count; i++)
        if (manifest_has_live_files(&from->manifests.items[i]))
            manifest_list_add(list, &from->manifests.items[i]);
}

void manifest_list_free(ManifestList *list)
{
    arena_free(&list->arena);
    free(list->manifests.items);
    *list = (ManifestList){0};
}

bool manifest_list_give_row_ids(ManifestList *list, int64_t first, int64_t *count)
{
    int64_t next = first;

    for (size_t i = 0; i < list->manifests.count; i++) {
        Manifest *manifest = &list->manifests.items[i];

        if (manifest->holds_deletes || manifest->has_row_ids)
            continue;
        manifest->has_row_ids = true;
        manifest->first_row_id = next;
        if (__builtin_add_overflow(next, manifest->row_counts[ENTRY_ADDED], &next) ||
            __builtin_add_overflow(next, manifest->row_counts[ENTRY_EXISTING], &next))
            return false;
    }
    *count = next - first;
    return true;
}

static void encode_manifest(const Manifest *manifest, bool has_row_ids, Buffer *out)
{
    avro_append_text(out, manifest->location);
    avro_append_long(out, manifest->file_bytes);
    avro_append_long(out, manifest->spec_id);
    avro_append_long(out, manifest->holds_deletes);
    avro_append_long(out, manifest->sequence_number);
    avro_append_long(out, manifest->min_sequence_number);
    avro_append_long(out, manifest->added_snapshot_id);
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        avro_append_long(out, manifest->file_counts[counters[i].status]);
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        avro_append_long(out, manifest->row_counts[counters[i].status]);
    if (avro_append_optional(out, manifest->partitions.size > 0))
        buffer_append_slice(out, manifest->partitions);
    avro_append_null(out); /* key_metadata */
    if (has_row_ids && avro_append_optional(out, manifest->has_row_ids))
        avro_append_long(out, manifest->first_row_id);
}

void manifest_list_encode(const ManifestList *list, const ListHeader *header, Buffer *out)
{
    Arena arena = {0};
    bool has_row_ids = header->format_version == ICEBERG_FORMAT_VECTORS;
    const Property keys[] = {
        {"snapshot-id", arena_printf(&arena, "%" PRId64, header->snapshot_id)},
        {"parent-snapshot-id",
         header->parent_id != 0 ? arena_printf(&arena, "%" PRId64, header->parent_id) : "null"},
        {"sequence-number", arena_printf(&arena, "%" PRId64, header->sequence_number)},
        {"format-version", arena_printf(&arena, "%" PRId64, header->format_version)},
        {"first-row-id", arena_printf(&arena, "%" PRId64, header->first_row_id)},
    };
    const char *schema = arena_printf(&arena, "%s%s" SCHEMA_RECORD_END, common_fields,
                                      has_row_ids ? row_id_field : "");
    AvroWriter writer;

    avro_writer_start(&writer, out, schema, (Properties){keys, COUNT_OF(keys) - !has_row_ids});
    for (size_t i = 0; i < list->manifests.count; i++) {
        encode_manifest(&list->manifests.items[i], has_row_ids, &writer.block);
        avro_writer_end_record(&writer);
    }
    avro_writer_finish(&writer);
    arena_free(&arena);
}

static bool copy_summary(const AvroValue *record, Buffer *out)
{
    FieldReader fields = {.record = record};
    const AvroValue *has_null = field_of_kind(&fields, ID_HAS_NULL, AVRO_BOOLEAN);
    const AvroValue *has_nan = field_of_kind(&fields, ID_HAS_NAN, AVRO_BOOLEAN);

    if (has_null == NULL)
        return false;
    buffer_append_byte(out, has_null->number != 0);
    if (avro_append_optional(out, has_nan != NULL))
        buffer_append_byte(out, has_nan->number != 0);
    for (int64_t id = ID_LOWER_BOUND; id <= ID_UPPER_BOUND; id++) {
        const AvroValue *bound = field_of_kind(&fields, id, AVRO_BYTES);

        if (avro_append_optional(out, bound != NULL))
            avro_append_bytes(out, bound->bytes);
    }
    return !fields.failed;
}

/* Summaries that defy the spec say nothing that we may pass on. */
static Slice copy_summaries(const AvroValue *array, Arena *arena)
{
    Buffer out = {0};
    bool is_known = avro_is(array, AVRO_ARRAY);

    if (is_known && array->count > 0)
        avro_append_long(&out, (int64_t)array->count);
    for (size_t i = 0; is_known && i < array->count; i++)
        is_known = copy_summary(&array->items[i], &out);
    avro_append_long(&out, 0);
    Slice copy = is_known ? arena_slice(arena, buffer_slice(&out)) : (Slice){0};

    buffer_free(&out);
    return copy;
}

/* A list from before a table's upgrade to version 2 has no content and no sequence numbers. */
bool manifest_list_add_record(ManifestList *list, const AvroValue *record, Error *err)
{
    FieldReader fields = {.record = record};
    Manifest manifest = {0};
    int64_t content = field_number_or(&fields, ID_CONTENT, 0);

    if (content != 0 && content != 1)
        field_reader_fail(&fields, ID_CONTENT);
    manifest.holds_deletes = content == 1;
    manifest.location = field_text(&fields, ID_PATH, &list->arena);
    manifest.file_bytes = field_count(&fields, ID_LENGTH, INT64_MAX);
    manifest.spec_id = field_count(&fields, ID_SPEC, INT32_MAX);
    manifest.sequence_number = field_number_or(&fields, ID_SEQUENCE, 0);
    manifest.min_sequence_number = field_number_or(&fields, ID_MIN_SEQUENCE, 0);
    manifest.added_snapshot_id = field_number_or(&fields, ID_ADDED_SNAPSHOT, 0);
    if (manifest.added_snapshot_id == 0)
        field_reader_fail(&fields, ID_ADDED_SNAPSHOT);
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        EntryStatus status = counters[i].status;

        manifest.file_counts[status] = field_count(&fields, counters[i].files_id, INT32_MAX);
        manifest.row_counts[status] = field_count(&fields, counters[i].rows_id, INT64_MAX);
    }
    manifest.partitions = copy_summaries(avro_field(record, ID_PARTITIONS), &list->arena);
    manifest.has_row_ids = !manifest.holds_deletes &&
                           field_optional_count(&fields, ID_FIRST_ROW_ID, &manifest.first_row_id);
    if (!field_reader_check(&fields, err))
        return false;
    if (avro_field(record, ID_KEY_METADATA) != NULL)
        return error_set(err, ERROR_DECISION, "it names an encrypted manifest");
    LIST_PUSH(&list->manifests, manifest);
    return true;
}

static bool decode_manifest(void *list, const AvroValue *record, Error *err)
{
    return manifest_list_add_record(list, record, err);
}

bool manifest_list_decode(Slice bytes, ManifestList *out, Error *err)
{
    return avro_read(bytes, decode_manifest, out, err);
}
