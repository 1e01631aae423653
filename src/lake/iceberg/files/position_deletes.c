#include "lake/iceberg/files/position_deletes.h"

#include <inttypes.h>

enum {
    /* Each row repeats a path, so few rows make a large batch. */
    READ_ROWS_MAX = 512,
    WRITE_ROWS_MAX = 256,
};

static Field delete_fields[] = {
    {.name = "file_path", .type.kind = TYPE_STRING, .required = true, .id = FIELD_ID_DELETE_PATH},
    {.name = "pos", .type.kind = TYPE_LONG, .required = true, .id = FIELD_ID_DELETE_POSITION},
};
static const Schema delete_schema = {delete_fields, COUNT_OF(delete_fields)};

/* NULL for a file that has left the table, or that readers do not apply the deletes to. */
static DataFile *find_target(const DataFileList *files, const LiveFile *deletes, Slice path)
{
    DataFile *file = data_files_find(files, data_file_id(path));

    return file && live_file_applies_to(deletes, &file->facts) ? file : NULL;
}

static bool visit_rows(const FileReader *reader, const DataFileList *files, PositionVisit *visit,
                       void *context, Error *err)
{
    const Column *paths = &reader->rows.columns[DELETE_COLUMN_PATH];
    DataFile *target = NULL;

    for (size_t row = 0; row < reader->rows.count; row++) {
        int64_t position = column_int64(&reader->rows.columns[DELETE_COLUMN_POSITION], row);

        if (row == 0 || !slice_equal(column_bytes(paths, row), column_bytes(paths, row - 1)))
            target = find_target(files, reader->read.file, column_bytes(paths, row));
        if (target == NULL)
            continue;
        if (position < 0 || (uint64_t)position >= target->facts.row_count) {
            error_set(err, ERROR_FATAL, "it deletes row %" PRId64 " of %s, which has no such row",
                      position, target->facts.location);
            return file_reader_blame(reader, err);
        }
        visit(context, target, (uint32_t)position);
    }
    return true;
}

FileRead position_deletes_plan(const LiveFile *deletes)
{
    return (FileRead){.file = deletes, .schema = &delete_schema};
}

bool position_deletes_read(FileReader *reader, const DataFileList *files, PositionVisit *visit,
                           void *context, Error *err)
{
    bool ok = true;

    while (ok && (ok = file_reader_next(reader, READ_ROWS_MAX, err)) && reader->rows.count > 0)
        ok = visit_rows(reader, files, visit, context, err);
    return ok;
}

static bool write_target(FileWriter *writer, const DataFile *target, Batch *batch, Error *err)
{
    Column *paths = &batch->columns[DELETE_COLUMN_PATH];
    Column *positions = &batch->columns[DELETE_COLUMN_POSITION];
    Slice path = slice_of_text(target->facts.location);
    roaring_uint32_iterator_t iterator;
    uint32_t rows[WRITE_ROWS_MAX];

    batch_clear(batch);
    roaring_init_iterator(target->deleted_in_round, &iterator);
    while ((batch->count = roaring_read_uint32_iterator(&iterator, rows, WRITE_ROWS_MAX)) > 0) {
        /* The paths of the step before serve again. */
        while (paths->count < batch->count)
            column_append_bytes(paths, path);
        column_truncate(paths, batch->count);
        column_truncate(positions, 0);
        for (size_t i = 0; i < batch->count; i++)
            column_append_int64(positions, rows[i]);
        if (!file_writer_append(writer, batch, NULL, batch->count, err))
            return false;
    }
    return true;
}

static int compare_locations(const void *a, const void *b)
{
    return strcmp((*(DataFile *const *)a)->facts.location, (*(DataFile *const *)b)->facts.location);
}

bool position_deletes_write(const TableContext *context, const DataFileList *targets,
                            WrittenFile **out, Error *err)
{
    FileWriter writer;
    Batch batch;
    bool ok = true;

    qsort(targets->items, targets->count, sizeof(DataFile *), compare_locations);
    if (!file_writer_open(&writer, context, CONTENT_POSITION_DELETES, &delete_schema, err))
        return false;
    batch_init(&batch, &delete_schema);
    for (size_t i = 0; ok && i < targets->count; i++)
        ok = write_target(&writer, targets->items[i], &batch, err);
    batch_free(&batch);
    if (!ok) {
        file_writer_abort(&writer);
        return false;
    }
    if (!file_writer_finish(&writer, out, err))
        return false;
    WrittenFile *file = *out;

    file->entry.partition = arena_slice(&file->arena, targets->items[0]->facts.partition);
    file->entry.first_target = arena_text(&file->arena, targets->items[0]->facts.location);
    file->entry.last_target =
        arena_text(&file->arena, targets->items[targets->count - 1]->facts.location);
    return true;
}
