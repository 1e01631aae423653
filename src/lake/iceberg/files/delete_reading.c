#include "lake/iceberg/files/delete_reading.h"

#include "lake/iceberg/files/equality_deletes.h"
#include "lake/iceberg/files/file_queue.h"
#include "lake/iceberg/files/position_deletes.h"
#include "lake/iceberg/files/vector_deletes.h"

typedef struct {
    const DeleteReading *reading;
    DeleteFile *deletes;
} Noting;

static void note_row(void *context, DataFile *file, uint32_t row)
{
    const Noting *noting = context;
    const DeleteReading *reading = noting->reading;

    if (reading->visit != NULL)
        reading->visit(reading->visit_context, noting->deletes, file, row);
    data_file_note_deleted(file, row);
}

static bool read_positions(const DeleteReading *reading, const DeleteFileList *deletes, Error *err)
{
    FileQueue queue = {.context = reading->context, .ahead_bytes = reading->ahead_bytes};
    FileReader *reader;
    bool ok = true;

    if (queue.ahead_bytes == 0)
        queue.ahead_bytes = context_work_bytes(reading->context, WORK_AHEAD);
    for (size_t i = 0; i < deletes->count; i++)
        LIST_PUSH(&queue.reads, position_deletes_plan(&deletes->items[i]->facts));
    for (size_t i = 0; ok && i < deletes->count; i++)
        ok = file_queue_next(&queue, &reader, err) &&
             position_deletes_read(reader, reading->files, note_row,
                                   &(Noting){reading, deletes->items[i]}, err);
    file_queue_free(&queue);
    return ok;
}

bool deletes_read(const DeleteReading *reading, const DeleteFileList *deletes, Error *err)
{
    const TableContext *context = reading->context;
    DeleteFileList positions = {0};
    LIST(const LiveFile *) vectors = {0};
    LIST(const LiveFile *) equalities = {0};

    for (size_t i = 0; i < deletes->count; i++) {
        DeleteFile *file = deletes->items[i];

        if (delete_file_is_equality(file))
            LIST_PUSH(&equalities, &file->facts);
        else if (live_file_is_vector(&file->facts))
            LIST_PUSH(&vectors, &file->facts);
        else
            LIST_PUSH(&positions, file);
    }
    bool ok = read_positions(reading, &positions, err) &&
              (vectors.count == 0 ||
               vector_deletes_read(context, vectors.items, vectors.count, reading->files, err)) &&
              (equalities.count == 0 ||
               equality_deletes_match(context, reading->schema, equalities.items, equalities.count,
                                      reading->files, note_row, &(Noting){reading, NULL}, err));

    free(positions.items);
    free(vectors.items);
    free(equalities.items);
    return ok;
}
