#include <strings.h>

#include "lake/iceberg/metadata/avro_fields.h"
#include "lake/iceberg/metadata/manifest.h"
#include "lake/iceberg/metadata/partition_avro.h"
#include "lake/iceberg/metadata/statistics.h"

enum {
    ID_STATUS = 0,
    ID_SNAPSHOT = 1,
    ID_FILE = 2,
    ID_SEQUENCE = 3,
    ID_FILE_SEQUENCE = 4,
    ID_PATH = 100,
    ID_FORMAT = 101,
    ID_PARTITION = 102,
    ID_ROW_COUNT = 103,
    ID_FILE_BYTES = 104,
    ID_CONTENT = 134,
    ID_EQUALITY_IDS = 135,
    ID_SORT_ORDER = 140,
    ID_FIRST_ROW_ID = 142,
    ID_REFERENCED_FILE = 143,
    ID_CONTENT_OFFSET = 144,
    ID_CONTENT_BYTES = 145,
};

typedef struct {
    const Manifest *manifest;
    const TableShape *shape; /* these two may be NULL */
    const PartitionSpec *spec;
    ManifestVisit *visit;
    void *context;
    Arena arena; /* these two are for one entry */
    Buffer partition;
    int64_t next_row_id;
    int64_t file_counts[ENTRY_STATUS_COUNT];
} ManifestReader;

static void take_equality_ids(FieldReader *fields, Arena *arena, ManifestEntry *entry)
{
    const AvroValue *list = field_of_kind(fields, ID_EQUALITY_IDS, AVRO_ARRAY);

    if (list == NULL)
        return;
    int64_t *ids = ARENA_ARRAY(arena, int64_t, list->count);

    for (size_t i = 0; i < list->count; i++) {
        if (avro_is(&list->items[i], AVRO_LONG))
            ids[i] = list->items[i].number;
        else
            field_reader_fail(fields, ID_EQUALITY_IDS);
    }
    entry->equality_ids = ids;
    entry->equality_id_count = list->count;
}

static void take_target(FieldReader *fields, Arena *arena, ManifestEntry *entry)
{
    LiveFile *file = &entry->file;
    Slice bounded = statistics_sole_target(fields->record);

    if (strcasecmp(entry->format, "puffin") == 0) {
        file->vector.offset = (uint64_t)field_count(fields, ID_CONTENT_OFFSET, INT64_MAX);
        file->vector.bytes = (uint64_t)field_count(fields, ID_CONTENT_BYTES, INT64_MAX);
        if (file->vector.bytes == 0)
            field_reader_fail(fields, ID_CONTENT_BYTES);
        if (entry->referenced_file == NULL)
            field_reader_fail(fields, ID_REFERENCED_FILE);
    }
    file->target = entry->referenced_file;
    if (file->target == NULL && bounded.size > 0)
        file->target = arena_slice_text(arena, bounded);
}

/* In a manifest that has no row ids, not even an entry's own count. */
static void take_row_ids(ManifestReader *reader, FieldReader *fields, LiveFile *file)
{
    file->has_row_ids = reader->manifest->has_row_ids;
    if (!file->has_row_ids || field_optional_count(fields, ID_FIRST_ROW_ID, &file->first_row_id))
        return;
    file->first_row_id = reader->next_row_id;
    if (__builtin_add_overflow(file->first_row_id, file->row_count, &reader->next_row_id))
        field_reader_fail(fields, ID_ROW_COUNT);
}

static void take_place(ManifestReader *reader, FieldReader *fields, LiveFile *file)
{
    reader->partition.size = 0;
    if (!partition_avro_decode(reader->spec, avro_field(fields->record, ID_PARTITION),
                               &reader->partition))
        field_reader_fail(fields, ID_PARTITION);
    file->partition = buffer_slice(&reader->partition);
    if (file->content == CONTENT_DATA)
        file->order =
            table_shape_order_hash(reader->shape, field_number_or(fields, ID_SORT_ORDER, -1));
}

static bool take_file(ManifestReader *reader, const AvroValue *record, bool is_live,
                      ManifestEntry *entry, Error *err)
{
    FieldReader fields = {.record = record};
    int64_t content = field_number_or(&fields, ID_CONTENT, CONTENT_DATA);

    if (content >= CONTENT_DATA && content <= CONTENT_EQUALITY_DELETES &&
        reader->manifest->holds_deletes == (content != CONTENT_DATA))
        entry->file.content = (Content)content;
    else
        field_reader_fail(&fields, ID_CONTENT);
    entry->record = record;
    entry->file.location = field_text(&fields, ID_PATH, &reader->arena);
    entry->format = field_text(&fields, ID_FORMAT, &reader->arena);
    entry->file.row_count = (uint64_t)field_count(&fields, ID_ROW_COUNT, INT64_MAX);
    entry->file.file_bytes = (uint64_t)field_count(&fields, ID_FILE_BYTES, INT64_MAX);
    if (avro_field(record, ID_REFERENCED_FILE) != NULL)
        entry->referenced_file = field_text(&fields, ID_REFERENCED_FILE, &reader->arena);
    take_equality_ids(&fields, &reader->arena, entry);
    if (is_live && content == CONTENT_POSITION_DELETES)
        take_target(&fields, &reader->arena, entry);
    if (is_live && content == CONTENT_DATA)
        take_row_ids(reader, &fields, &entry->file);
    if (is_live && reader->shape != NULL)
        take_place(reader, &fields, &entry->file);
    return field_reader_check(&fields, err);
}

static bool decode_entry(void *context, const AvroValue *record, Error *err)
{
    ManifestReader *reader = context;
    FieldReader fields = {.record = record};
    int64_t status = field_count(&fields, ID_STATUS, ENTRY_DELETED);
    int64_t inherited = reader->manifest->sequence_number;
    ManifestEntry entry = {
        .snapshot_id = field_number_or(&fields, ID_SNAPSHOT, reader->manifest->added_snapshot_id)};

    /* Only a new entry inherits, or one from version 1, where every sequence number is 0. */
    if (status == ENTRY_EXISTING && inherited != 0)
        entry.file.sequence_number = field_count(&fields, ID_SEQUENCE, INT64_MAX);
    else
        entry.file.sequence_number = field_number_or(&fields, ID_SEQUENCE, inherited);
    if (entry.file.sequence_number < 0)
        field_reader_fail(&fields, ID_SEQUENCE);
    entry.file_sequence_number = field_number_or(
        &fields, ID_FILE_SEQUENCE, status == ENTRY_ADDED ? inherited : entry.file.sequence_number);

    arena_reset(&reader->arena);
    if (!field_reader_check(&fields, err) ||
        !take_file(reader, avro_field(record, ID_FILE), status != ENTRY_DELETED, &entry, err))
        return false;
    reader->file_counts[status]++;
    if (status != ENTRY_DELETED)
        reader->visit(reader->context, &entry);
    return true;
}

bool manifest_decode_in(const TableShape *shape, Slice bytes, const Manifest *manifest,
                        ManifestVisit *visit, void *context, Error *err)
{
    ManifestReader reader = {.manifest = manifest,
                             .shape = shape,
                             .visit = visit,
                             .context = context,
                             .next_row_id = manifest->first_row_id};
    bool ok = (shape == NULL || table_shape_spec(shape, manifest->spec_id, &reader.spec, err)) &&
              avro_read(bytes, decode_entry, &reader, err);

    arena_free(&reader.arena);
    buffer_free(&reader.partition);

    /* An Avro file that is cut at the end of a block looks whole. */
    if (ok && memcmp(reader.file_counts, manifest->file_counts, sizeof reader.file_counts) != 0)
        return error_set(err, ERROR_FATAL, "its entries are not as many as the manifest list says");
    return ok;
}

bool manifest_decode(Slice bytes, const Manifest *manifest, ManifestVisit *visit, void *context,
                     Error *err)
{
    return manifest_decode_in(NULL, bytes, manifest, visit, context, err);
}
