#include "lake/iceberg/rows/file_series.h"

#include "lake/iceberg/rows/row_partition.h"

enum {
    /* The rows between two looks at the file's size. */
    STEP_ROWS_MIN = 64,
    STEP_ROWS_MAX = 8192,
    SLACK_SHARE = 32,  /* a file may miss the target by this part of it */
    REMNANT_SHARE = 4, /* a file passes the target by this part of it, if that takes all rows */
};

bool file_series_end_file(FileSeries *series, Error *err)
{
    WrittenFile *written;

    if (series->current_rows == 0)
        return true;
    series->current_rows = 0;
    if (!file_writer_finish(&series->current, &written, err))
        return false;
    written->entry.schema.count = series->shape->schema.count;
    written->entry.order = series->order;
    if (series->partition.size > 0)
        written->entry.partition = arena_slice(&written->arena, buffer_slice(&series->partition));
    LIST_PUSH(&series->files, data_file_of_written(written));
    return true;
}

bool file_series_enter(FileSeries *series, Slice partition, Error *err)
{
    if (slice_equal(partition, buffer_slice(&series->partition)))
        return true;
    if (!file_series_end_file(series, err))
        return false;
    series->partition.size = 0;
    buffer_append_slice(&series->partition, partition);
    return true;
}

static bool takes_remnant(const FileSeries *series, uint64_t size)
{
    uint64_t target = series->context->options->target_file_bytes;
    double growth = (double)series->rows_left_most / (double)series->current_rows;

    return series->rows_left_most > 0 &&
           (double)size * (1 + growth) <= (double)target * (1 + 1.0 / REMNANT_SHARE);
}

/* The size is partly a guess, so that part is compressed before the file is judged. */
static bool end_file_if_full(FileSeries *series, Error *err)
{
    ParquetWriter *parquet = series->current.parquet;
    uint64_t target = series->context->options->target_file_bytes;
    uint64_t size = parquet_writer_size(parquet);

    if (size < target || takes_remnant(series, size))
        return true;
    if (!parquet_writer_end_pages(parquet, err))
        return false;
    size = parquet_writer_size(parquet);
    return size < target - target / SLACK_SHARE || takes_remnant(series, size) ||
           file_series_end_file(series, err);
}

/* `rows` is as parquet_writer_append takes it. */
static bool append_step(FileSeries *series, const Batch *batch, const uint32_t *rows, size_t count,
                        Error *err)
{
    Batch written = {batch->columns, series->schema->count, batch->count};

    if (series->current_rows + count > DATA_FILE_ROWS_MAX && !file_series_end_file(series, err))
        return false;
    FileRows added = {batch, rows, count, series->files.count, series->current_rows};

    /* The keys go first, because that refuses a NULL where Parquet could not write one. */
    if (series->builder != NULL && !run_builder_add(series->builder, added, err))
        return false;
    if (series->current_rows == 0 &&
        !file_writer_open_with(&series->current, series->context, series->shape->content,
                               series->schema, &series->parquet, err))
        return false;
    series->current_rows += count;
    series->rows_left_most -= MIN_OF(series->rows_left_most, count);
    return file_writer_append(&series->current, &written, rows, count, err) &&
           end_file_if_full(series, err);
}

/* As many rows as would fill the file if they did not compress. */
static size_t step_length(const FileSeries *series, RowView view)
{
    uint64_t target = series->context->options->target_file_bytes;
    uint64_t size = series->current_rows > 0 ? parquet_writer_size(series->current.parquet) : 0;
    uint64_t room = MAX_OF(target - MIN_OF(size, target), target / SLACK_SHARE);
    uint64_t fitting = room / (batch_size(view.batch) / view.batch->count);

    return MIN_OF(view.count, MIN_OF(MAX_OF(fitting, STEP_ROWS_MIN), STEP_ROWS_MAX));
}

bool file_series_append(FileSeries *series, RowView view, Error *err)
{
    uint32_t numbers[STEP_ROWS_MAX];

    while (view.count > 0) {
        RowView step = row_view_take(&view, step_length(series, view));
        const uint32_t *rows = step.rows != NULL ? step.rows + step.first : NULL;

        if (rows == NULL && step.first > 0) {
            for (size_t i = 0; i < step.count; i++)
                numbers[i] = (uint32_t)(step.first + i);
            rows = numbers;
        }
        if (!append_step(series, step.batch, rows, step.count, err))
            return false;
    }
    return true;
}

bool file_series_append_all(FileSeries *series, const Batch *batch, Error *err)
{
    return batch->count == 0 || append_step(series, batch, NULL, batch->count, err);
}

bool file_series_append_grouped(FileSeries *series, RowView view, Error *err)
{
    Buffer partition = {0};
    bool ok = true;

    while (ok && view.count > 0) {
        RowView group = row_partition_take(series->shape, &view, &partition);

        ok = context_may_go_on(series->context, err) &&
             file_series_enter(series, buffer_slice(&partition), err) &&
             file_series_append(series, group, err);
    }
    buffer_free(&partition);
    return ok;
}

bool file_series_finish(FileSeries *series, Error *err)
{
    if (!file_series_end_file(series, err))
        return false;
    bool ok = series->builder == NULL || series->files.count == 0 ||
              run_builder_finish(series->builder, &series->files, series->context->cancel,
                                 &series->run, err);

    run_builder_free(series->builder);
    series->builder = NULL;
    return ok;
}

Run *file_series_hand_over(FileSeries *series, DataFileList *files)
{
    Run *run = series->run;

    for (size_t i = 0; i < series->files.count; i++)
        LIST_PUSH(files, series->files.items[i]);
    series->files.count = 0;
    series->run = NULL;
    return run;
}

void file_series_free(FileSeries *series)
{
    file_writer_abort(&series->current);
    run_builder_free(series->builder);
    run_remove(series->run);
    data_files_free(&series->files, series->context);
    buffer_free(&series->partition);
}
