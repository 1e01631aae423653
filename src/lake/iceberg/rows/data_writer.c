#include "lake/iceberg/rows/data_writer.h"

#include "lake/iceberg/rows/partitioner.h"

struct DataWriter {
    FileSeries series;
    Partitioner *partitioner; /* NULL if the shape has no partitioning */
};

DataWriter *data_writer_create(const TableContext *context, const RowShape *shape,
                               RunBuilder *builder)
{
    DataWriter *writer = NEW(DataWriter);
    size_t memory_bytes = context_work_bytes(context, WORK_PARQUET);

    if (shape->arrangement.partitioning.count > 0)
        memory_bytes /= 2; /* the partitioner gets as much */
    writer->series = (FileSeries){.context = context,
                                  .shape = shape,
                                  .schema = &shape->file_schema,
                                  .parquet = {.memory_bytes = memory_bytes},
                                  .builder = builder};
    if (shape->arrangement.partitioning.count > 0)
        writer->partitioner = partitioner_create(&writer->series, memory_bytes);
    return writer;
}

const RowShape *data_writer_shape(const DataWriter *writer)
{
    return writer->series.shape;
}

bool data_writer_append(DataWriter *writer, const Batch *batch, const uint32_t *rows, size_t count,
                        Error *err)
{
    RowView view = {batch, rows, 0, count};

    if (writer->partitioner != NULL)
        return partitioner_add(writer->partitioner, view, err);
    return file_series_append(&writer->series, view, err);
}

bool data_writer_append_all(DataWriter *writer, const Batch *batch, Error *err)
{
    if (writer->partitioner != NULL)
        return partitioner_add(writer->partitioner, row_view_all(batch), err);
    return file_series_append_all(&writer->series, batch, err);
}

bool data_writer_finish(DataWriter *writer, Error *err)
{
    bool ok = writer->partitioner == NULL || partitioner_flush(writer->partitioner, err);

    partitioner_free(writer->partitioner);
    writer->partitioner = NULL;
    return ok && file_series_finish(&writer->series, err);
}

Run *data_writer_hand_over(DataWriter *writer, DataFileList *files)
{
    return file_series_hand_over(&writer->series, files);
}

void data_writer_free(DataWriter *writer)
{
    partitioner_free(writer->partitioner);
    file_series_free(&writer->series);
    free(writer);
}
