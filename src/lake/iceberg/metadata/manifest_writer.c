#include "lake/iceberg/metadata/manifest_writer.h"

#include <inttypes.h>

#include "codec/avro/writer.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/partition_avro.h"
#include "lake/iceberg/metadata/terms_json.h"

#define GROUPED_BYTES_MAX (32 * MIB)

typedef struct {
    EntryStatus status;
    uint64_t row_count;
    int64_t least_sequence_number; /* INT64_MAX if it has no bearing on the manifest's */
    Slice partition;
    Slice bytes;
} Record;

struct ManifestWriter {
    ManifestKind kind;
    bool groups_partitions;
    ManifestSink *sink;
    void *context;
    Buffer scratch; /* for one record */

    LIST(Record) waiting; /* to be grouped */
    Arena waiting_arena;
    size_t waiting_bytes;

    /* The manifest under way, unless `bytes` is empty. */
    Buffer bytes;
    AvroWriter avro;
    Manifest manifest;
    PartitionRanges ranges;
};

ManifestWriter *manifest_writer_create(const ManifestKind *kind, bool groups_partitions,
                                       ManifestSink *sink, void *context)
{
    ManifestWriter *writer = NEW(ManifestWriter);

    writer->kind = *kind;
    writer->groups_partitions = groups_partitions && kind->spec->fields.count > 0;
    writer->sink = sink;
    writer->context = context;
    return writer;
}

static void start_manifest(ManifestWriter *writer)
{
    const ManifestKind *kind = &writer->kind;
    json_t *fields = terms_json_of_spec(kind->spec->terms, &kind->spec->fields);
    Arena arena = {0};
    Buffer schema = {0};
    const Property header[] = {
        {"schema", kind->shape->schema_text},
        {"schema-id", arena_printf(&arena, "%" PRId64, kind->shape->schema_id)},
        {"partition-spec", json_build_string(fields, &arena)},
        {"partition-spec-id", arena_printf(&arena, "%" PRId64, kind->spec->id)},
        {"format-version", arena_printf(&arena, "%" PRId64, kind->shape->format_version)},
        {"content", kind->holds_deletes ? "deletes" : "data"},
    };

    writer->manifest = (Manifest){
        .spec_id = kind->spec->id,
        .holds_deletes = kind->holds_deletes,
        .min_sequence_number = INT64_MAX,
        .added_snapshot_id = kind->snapshot_id,
    };
    manifest_entry_schema(kind, &schema);
    avro_writer_start(&writer->avro, &writer->bytes, buffer_text(&schema),
                      (Properties){header, COUNT_OF(header)});
    buffer_free(&schema);
    arena_free(&arena);
    json_decref(fields);
}

static void finish_manifest(ManifestWriter *writer)
{
    Arena arena = {0};

    avro_writer_finish(&writer->avro);
    writer->manifest.file_bytes = (int64_t)writer->bytes.size;
    writer->manifest.partitions =
        partition_ranges_finish(&writer->ranges, writer->kind.spec, &arena);
    writer->sink(writer->context, &writer->manifest, &writer->bytes);
    writer->bytes = (Buffer){0};
    arena_free(&arena);
}

static void write_record(ManifestWriter *writer, const Record *record)
{
    Manifest *manifest = &writer->manifest;
    int64_t *rows = &manifest->row_counts[record->status];
    PartitionParts parts;

    if (writer->bytes.size == 0)
        start_manifest(writer);
    buffer_append_slice(&writer->avro.block, record->bytes);
    avro_writer_end_record(&writer->avro);

    manifest->file_counts[record->status]++;
    if (__builtin_add_overflow(*rows, record->row_count, rows))
        *rows = INT64_MAX;
    manifest->min_sequence_number =
        MIN_OF(manifest->min_sequence_number, record->least_sequence_number);
    partition_unpack(record->partition, &parts);
    partition_ranges_add(&writer->ranges, writer->kind.spec, parts.values);
    if (writer->bytes.size >= MANIFEST_TARGET_BYTES)
        finish_manifest(writer);
}

static int by_partition(const void *a, const void *b)
{
    return partition_compare(((const Record *)a)->partition, ((const Record *)b)->partition);
}

static void write_waiting(ManifestWriter *writer)
{
    if (writer->waiting.count == 0)
        return;
    qsort(writer->waiting.items, writer->waiting.count, sizeof(Record), by_partition);
    for (size_t i = 0; i < writer->waiting.count; i++)
        write_record(writer, &writer->waiting.items[i]);
    writer->waiting.count = 0;
    writer->waiting_bytes = 0;
    arena_reset(&writer->waiting_arena);
}

/* Its bytes are in the scratch buffer. */
static void take_record(ManifestWriter *writer, EntryStatus status, const LiveFile *file)
{
    bool has_own_number =
        status == ENTRY_EXISTING || (status == ENTRY_ADDED && file->sequence_number != 0);
    Record record = {status, file->row_count, has_own_number ? file->sequence_number : INT64_MAX,
                     file->partition, buffer_slice(&writer->scratch)};

    writer->scratch.size = 0;
    if (!writer->groups_partitions) {
        write_record(writer, &record);
        return;
    }
    record.partition = arena_slice(&writer->waiting_arena, record.partition);
    record.bytes = arena_slice(&writer->waiting_arena, record.bytes);
    LIST_PUSH(&writer->waiting, record);
    writer->waiting_bytes += sizeof record + record.partition.size + record.bytes.size;
    if (writer->waiting_bytes >= GROUPED_BYTES_MAX)
        write_waiting(writer);
}

void manifest_writer_add(ManifestWriter *writer, const NewFile *file, size_t index)
{
    LiveFile entry = new_file_entry(file, index);

    manifest_entry_encode_new(&writer->kind, file, index, &writer->scratch);
    take_record(writer, ENTRY_ADDED, &entry);
}

void manifest_writer_keep(ManifestWriter *writer, const ManifestEntry *entry)
{
    manifest_entry_encode_old(&writer->kind, ENTRY_EXISTING, entry, &writer->scratch);
    take_record(writer, ENTRY_EXISTING, &entry->file);
}

void manifest_writer_remove(ManifestWriter *writer, const ManifestEntry *entry)
{
    manifest_entry_encode_old(&writer->kind, ENTRY_DELETED, entry, &writer->scratch);
    take_record(writer, ENTRY_DELETED, &entry->file);
}

void manifest_writer_finish(ManifestWriter *writer)
{
    write_waiting(writer);
    if (writer->bytes.size > 0)
        finish_manifest(writer);
    free(writer->waiting.items);
    arena_free(&writer->waiting_arena);
    buffer_free(&writer->scratch);
    free(writer);
}
