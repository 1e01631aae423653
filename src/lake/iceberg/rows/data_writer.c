#include "lake/iceberg/rows/data_writer.h"

enum {
    STEP_ROWS_MAX = 8192 /* between looks at the file's size */
};

struct DataWriter {
    const TableContext *context;
    const RowShape *shape;
    RunBuilder *builder;
    FileWriter current;
    uint64_t current_rows; /* 0 while no file is open */
    DataFileList files;
    Run *run;
};

DataWriter *data_writer_create(const TableContext *context, const RowShape *shape,
                               RunBuilder *builder)
{
    DataWriter *writer = NEW(DataWriter);

    writer->context = context;
    writer->shape = shape;
    writer->builder = builder;
    return writer;
}

const RowShape *data_writer_shape(const DataWriter *writer)
{
    return writer->shape;
}

static bool end_file(DataWriter *writer, Error *err)
{
    WrittenFile *written;

    if (writer->current_rows == 0)
        return true;
    writer->current_rows = 0;
    if (!file_writer_finish(&writer->current, &written, err))
        return false;
    LIST_PUSH(&writer->files, data_file_of_written(written));
    return true;
}

static bool append_step(DataWriter *writer, const Batch *batch, const uint32_t *rows, size_t count,
                        Error *err)
{
    const TableContext *context = writer->context;

    if (writer->current_rows + count > DATA_FILE_ROWS_MAX && !end_file(writer, err))
        return false;
    FileRows added = {batch, rows, count, writer->files.count, writer->current_rows};

    /* The keys go first, because that refuses a NULL where Parquet could not write one. */
    if (writer->builder != NULL && !run_builder_add(writer->builder, added, err))
        return false;
    if (writer->current_rows == 0 &&
        !file_writer_open(&writer->current, context, writer->shape->content,
                          &writer->shape->file_schema, err))
        return false;
    writer->current_rows += count;
    if (!file_writer_append(&writer->current, batch, rows, count, err))
        return false;
    return parquet_writer_size(writer->current.parquet) < context->options->target_file_bytes ||
           end_file(writer, err);
}

bool data_writer_append(DataWriter *writer, const Batch *batch, const uint32_t *rows, size_t count,
                        Error *err)
{
    for (size_t done = 0; done < count; done += STEP_ROWS_MAX)
        if (!append_step(writer, batch, rows + done, MIN_OF(count - done, STEP_ROWS_MAX), err))
            return false;
    return true;
}

bool data_writer_append_all(DataWriter *writer, const Batch *batch, Error *err)
{
    return batch->count == 0 || append_step(writer, batch, NULL, batch->count, err);
}

bool data_writer_finish(DataWriter *writer, Error *err)
{
    if (!end_file(writer, err))
        return false;
    bool ok = writer->builder == NULL || writer->files.count == 0 ||
              run_builder_finish(writer->builder, &writer->files, writer->context->cancel,
                                 &writer->run, err);

    run_builder_free(writer->builder);
    writer->builder = NULL;
    return ok;
}

Run *data_writer_hand_over(DataWriter *writer, DataFileList *files)
{
    Run *run = writer->run;

    for (size_t i = 0; i < writer->files.count; i++)
        LIST_PUSH(files, writer->files.items[i]);
    writer->files.count = 0;
    writer->run = NULL;
    return run;
}

void data_writer_free(DataWriter *writer)
{
    file_writer_abort(&writer->current);
    run_builder_free(writer->builder);
    run_remove(writer->run);
    data_files_free(&writer->files, writer->context);
    free(writer);
}
