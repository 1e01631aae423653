#include "lake/iceberg/metadata/avro_fields.h"
#include "lake/iceberg/metadata/manifest.h"

enum {
    ID_STATUS = 0,
    ID_FILE = 2,
    ID_SEQUENCE = 3,
    ID_FILE_SEQUENCE = 4,
    ID_PATH = 100,
    ID_FORMAT = 101,
    ID_ROW_COUNT = 103,
    ID_FILE_BYTES = 104,
    ID_CONTENT = 134,
    ID_EQUALITY_IDS = 135,
    ID_REFERENCED_FILE = 143,
};

typedef struct {
    const Manifest *manifest;
    ManifestVisit *visit;
    void *context;
    Arena arena; /* for one entry */
    int64_t file_counts[ENTRY_STATUS_COUNT];
} ManifestReader;

static void take_equality_ids(FieldReader *fields, Arena *arena, ManifestEntry *entry)
{
    const AvroValue *list = avro_field(fields->record, ID_EQUALITY_IDS);

    if (list == NULL)
        return;
    if (!avro_is(list, AVRO_ARRAY)) {
        field_reader_fail(fields, ID_EQUALITY_IDS);
        return;
    }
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

static bool take_file(ManifestReader *reader, const AvroValue *record, ManifestEntry *entry,
                      Error *err)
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
    return field_reader_check(&fields, err);
}

static bool decode_entry(void *context, const AvroValue *record, Error *err)
{
    ManifestReader *reader = context;
    FieldReader fields = {.record = record};
    int64_t status = field_count(&fields, ID_STATUS, ENTRY_DELETED);
    int64_t inherited = reader->manifest->sequence_number;
    ManifestEntry entry = {0};

    /* Only a new entry inherits, or one from version 1, where every sequence number is 0. */
    if (status == ENTRY_EXISTING && inherited != 0)
        entry.file.sequence_number = field_count(&fields, ID_SEQUENCE, INT64_MAX);
    else
        entry.file.sequence_number = field_number_or(&fields, ID_SEQUENCE, inherited);
    entry.file_sequence_number = field_number_or(
        &fields, ID_FILE_SEQUENCE, status == ENTRY_ADDED ? inherited : entry.file.sequence_number);

    arena_reset(&reader->arena);
    if (!field_reader_check(&fields, err) ||
        !take_file(reader, avro_field(record, ID_FILE), &entry, err))
        return false;
    reader->file_counts[status]++;
    if (status != ENTRY_DELETED)
        reader->visit(reader->context, &entry);
    return true;
}

bool manifest_decode(Slice bytes, const Manifest *manifest, ManifestVisit *visit, void *context,
                     Error *err)
{
    ManifestReader reader = {.manifest = manifest, .visit = visit, .context = context};
    bool ok = avro_read(bytes, decode_entry, &reader, err);

    arena_free(&reader.arena);

    /* An Avro file that is cut at the end of a block looks whole. */
    if (ok && memcmp(reader.file_counts, manifest->file_counts, sizeof reader.file_counts) != 0)
        return error_set(err, ERROR_FATAL, "its entries are not as many as the manifest list says");
    return ok;
}
