#include "lake/iceberg/expiry/trim.h"

#include "lake/iceberg/expiry/dates.h"
#include "lake/iceberg/files/file_queue.h"
#include "lake/iceberg/upkeep/aside.h"

enum {
    COMMIT_TRIES_MAX = 16,
    SPOILED_MAX = 8,
};

static bool is_datable(const Trim *trim, const Batch *rows, size_t row)
{
    return column_state(&rows->columns[trim->date_column], row) == VALUE_PRESENT &&
           (trim->signed_by == NULL ||
            slice_is(column_bytes(&rows->columns[trim->signature_column], row), trim->pipeline));
}

static bool keeps_row(const void *context, const Batch *rows, size_t row)
{
    const Trim *trim = context;

    return !is_datable(trim, rows, row) ||
           column_int64(&rows->columns[trim->date_column], row) >= trim->before_us;
}

/* NULL if it fails. */
static const Field *find_column(const Schema *schema, const char *name, TypeKind kind,
                                size_t *place, Error *err)
{
    const Field *field = schema_find(schema, name);

    if (field == NULL || field->type.kind != kind || field->type.is_list) {
        error_format(err, ERROR_DECISION, "its column %s is not as walberg makes it", name);
        error_format_hint(err, "undo the change to that column");
        return NULL;
    }
    *place = (size_t)(field - schema->fields);
    return field;
}

static void take(Trim *trim, Compaction *compaction, DataFile *file, uint64_t dropped_count)
{
    if (dropped_count == 0)
        return;
    trim->dropped_count += dropped_count;
    LIST_PUSH(&compaction->choice.inputs, file);
    if (dropped_count == file->facts.row_count)
        data_file_note_emptied(file);
}

static bool read_file(Trim *trim, Compaction *compaction, DataFile *file, FileReader *reader,
                      Error *err)
{
    RowFilter filter = compaction->filter;
    const Batch *rows = &reader->rows;
    uint64_t dropped_count = 0;
    bool ok;

    while ((ok = context_may_go_on(&compaction->context, err) &&
                 file_reader_next(reader, FILE_READ_ROWS, err)) &&
           rows->count > 0) {
        for (size_t row = 0; row < rows->count; row++) {
            if (!filter.keeps(filter.context, rows, row))
                dropped_count++;
            else if (trim->dated_by != NULL && is_datable(trim, rows, row))
                trim->oldest_us =
                    MIN_OF(trim->oldest_us, column_int64(&rows->columns[trim->date_column], row));
        }
    }
    if (ok)
        take(trim, compaction, file, dropped_count);
    return ok;
}

static bool read_files(Trim *trim, Compaction *compaction, const DataFileList *files, Error *err)
{
    const TableContext *context = &compaction->context;
    FileQueue queue = {.context = context, .ahead_bytes = context_work_bytes(context, WORK_AHEAD)};
    FileReader *reader;
    bool ok = true;

    for (size_t i = 0; i < files->count; i++)
        LIST_PUSH(&queue.reads,
                  (FileRead){.file = &files->items[i]->facts, .schema = &compaction->set.schema});
    for (size_t i = 0; ok && i < files->count; i++)
        ok = file_queue_next(&queue, &reader, err) &&
             read_file(trim, compaction, files->items[i], reader, err);
    file_queue_free(&queue);
    return ok;
}

/* Adds to `unclear` the files whose bounds do not settle it. */
static bool choose_by_dates(Trim *trim, Compaction *compaction, DataFileList *unclear, Error *err)
{
    const FileSet *set = &compaction->set;
    FileDates dates = {0};
    const Field *date =
        find_column(&set->schema, trim->dated_by, TYPE_TIMESTAMPTZ, &trim->date_column, err);
    bool ok = date != NULL &&
              (trim->signed_by == NULL || find_column(&set->schema, trim->signed_by, TYPE_STRING,
                                                      &trim->signature_column, err) != NULL) &&
              file_dates_read(trim->site, date->id, &dates, err);

    for (size_t i = 0; ok && i < set->files.count; i++) {
        DataFile *file = set->files.items[i];
        DateRange range = file_dates_find(&dates, file->id);

        if (range.least_us >= trim->before_us)
            trim->oldest_us = MIN_OF(trim->oldest_us, range.least_us);
        else if (range.most_us < trim->before_us && trim->signed_by == NULL)
            take(trim, compaction, file, file->facts.row_count);
        else
            LIST_PUSH(unclear, file);
    }
    free(dates.items);
    return ok;
}

bool trim_choose(Trim *trim, Compaction *compaction, Error *err)
{
    bool is_dated = trim->dated_by != NULL;
    DataFileList unclear = {0};

    trim->dropped_count = 0;
    trim->oldest_us = INT64_MAX;
    compaction->filter = is_dated ? (RowFilter){keeps_row, trim} : trim->filter;
    compaction->drops_rows = true;
    bool ok = file_set_list(&compaction->set, &compaction->context, err) &&
              (!is_dated || choose_by_dates(trim, compaction, &unclear, err)) &&
              read_files(trim, compaction, is_dated ? &unclear : &compaction->set.files, err);

    data_files_sort(&compaction->set.files);
    data_files_group(&compaction->choice.inputs);
    free(unclear.items);
    return ok;
}

static bool trim_once(Trim *trim, const TableRows *rows, bool is_dry_run, bool *is_done, Error *err)
{
    Compaction compaction = {.context = *table_rows_context(rows), .rows = rows};
    Aside aside = {.compaction = &compaction,
                   .tries_max = COMMIT_TRIES_MAX,
                   .listed_id = ledger_snapshot_id(compaction.context.ledger)};
    bool ok = trim_choose(trim, &compaction, err);

    *is_done = is_dry_run || trim->dropped_count == 0;
    ok = ok && (*is_done || (compaction_run(&compaction, err) && aside_commit(&aside, err)));
    *is_done |= aside.is_made;
    compaction_free(&compaction, aside.may_be_made);
    return ok;
}

bool trim_now(Trim *trim, const TableRows *rows, bool is_dry_run, Error *err)
{
    for (unsigned tries = 0; tries < SPOILED_MAX; tries++) {
        bool is_done;

        if (!trim_once(trim, rows, is_dry_run, &is_done, err))
            return error_wrap(err, "dropping old rows");
        if (is_done)
            return true;
    }
    error_set(err, ERROR_RETRY, "other writers keep changing the files that have old rows");
    return error_hint(err, "try again when the table is less busy");
}
