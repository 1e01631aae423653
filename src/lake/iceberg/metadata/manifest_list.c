#include "lake/iceberg/metadata/manifest_list.h"

#include <inttypes.h>

#include "codec/avro/writer.h"
#include "lake/iceberg/metadata/avro_fields.h"

/* clang-format off */
static const char list_schema[] = SCHEMA_RECORD("manifest_file",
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
    SCHEMA_OPTIONAL(519, "key_metadata", SCHEMA_BYTES));
/* clang-format on */

enum {
    ID_PATH = 500,
    ID_LENGTH = 501,
    ID_SPEC = 502,
    ID_ADDED_SNAPSHOT = 503,
    ID_SEQUENCE = 515,
    ID_MIN_SEQUENCE = 516,
    ID_CONTENT = 517,
    ID_KEY_METADATA = 519,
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

    copy.location = arena_text(&list->locations, manifest->location);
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
    arena_free(&list->locations);
    free(list->manifests.items);
    *list = (ManifestList){0};
}

static void encode_manifest(const Manifest *manifest, Buffer *out)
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
    avro_append_optional(out, true); /* partitions: an empty list */
    avro_append_long(out, 0);
    avro_append_null(out); /* key_metadata */
}

void manifest_list_encode(const ManifestList *list, int64_t snapshot_id, int64_t parent_id,
                          int64_t sequence_number, Buffer *out)
{
    Arena arena = {0};
    const Property header[] = {
        {"snapshot-id", arena_printf(&arena, "%" PRId64, snapshot_id)},
        {"parent-snapshot-id",
         parent_id != 0 ? arena_printf(&arena, "%" PRId64, parent_id) : "null"},
        {"sequence-number", arena_printf(&arena, "%" PRId64, sequence_number)},
        {"format-version", "2"},
    };
    AvroWriter writer;

    avro_writer_start(&writer, out, list_schema, (Properties){header, COUNT_OF(header)});
    for (size_t i = 0; i < list->manifests.count; i++) {
        encode_manifest(&list->manifests.items[i], &writer.block);
        avro_writer_end_record(&writer);
    }
    avro_writer_finish(&writer);
    arena_free(&arena);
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
    manifest.location = field_text(&fields, ID_PATH, &list->locations);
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
