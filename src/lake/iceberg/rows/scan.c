#include "lake/iceberg/rows/scan.h"

#include "lake/iceberg/files/file_queue.h"
#include "lake/iceberg/files/file_set.h"

typedef struct {
    const TableContext *context;
    Schema schema;
    TableVisit *visit;
    void *visit_context;
    bool wants_more;
    Batch live;
} Scan;

static const Batch *live_rows(Scan *scan, const DataFile *file, const FileReader *reader)
{
    if (file->live_count == file->facts.row_count)
        return &reader->rows;
    batch_clear(&scan->live);
    for (size_t row = 0; row < reader->rows.count; row++)
        if (data_file_is_live(file, (uint32_t)(reader->first_row + row)))
            batch_append_from(&scan->live, &reader->rows, row);
    return &scan->live;
}

static bool scan_file(Scan *scan, const DataFile *file, FileReader *reader, Error *err)
{
    bool ok = true;

    while (ok && scan->wants_more && (ok = file_reader_next(reader, FILE_READ_ROWS, err)) &&
           reader->rows.count > 0) {
        const Batch *rows = live_rows(scan, file, reader);

        if (rows->count > 0)
            scan->wants_more = scan->visit(scan->visit_context, rows);
    }
    return ok;
}

static bool scan_files(Scan *scan, const DataFileList *files, Error *err)
{
    const Schema *schema = &scan->schema;
    FileQueue queue = {.context = scan->context,
                       .ahead_bytes = context_work_bytes(scan->context, WORK_AHEAD),
                       .may_stop_early = true};
    FileReader *reader;
    bool ok = true;

    for (size_t i = 0; i < files->count; i++)
        if (files->items[i]->live_count > 0)
            LIST_PUSH(&queue.reads, (FileRead){.file = &files->items[i]->facts, .schema = schema});
    for (size_t i = 0; ok && scan->wants_more && i < files->count; i++)
        if (files->items[i]->live_count > 0)
            ok = file_queue_next(&queue, &reader, err) &&
                 scan_file(scan, files->items[i], reader, err);
    file_queue_free(&queue);
    return ok;
}

static int newest_first(const void *a, const void *b)
{
    int64_t left = (*(DataFile *const *)a)->facts.sequence_number;
    int64_t right = (*(DataFile *const *)b)->facts.sequence_number;

    return (left < right) - (left > right);
}

bool scan_table(const TableContext *context, TableVisit *visit, void *visit_context, Error *err)
{
    Arena arena = {0};
    Scan scan = {context, ledger_committed_schema(context->ledger, &arena), visit, visit_context,
                 .wants_more = true};
    FileSet set = {0};
    bool ok = file_set_list(&set, context, err) &&
              file_set_read_deletes(&set, context, &scan.schema, err);

    if (set.files.count > 0)
        qsort(set.files.items, set.files.count, sizeof(DataFile *), newest_first);
    batch_init(&scan.live, &scan.schema);
    ok = ok && scan_files(&scan, &set.files, err);
    batch_free(&scan.live);
    file_set_free(&set, context);
    arena_free(&arena);
    return ok;
}
