#include "lake/iceberg/rows/deleted_keys.h"

#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/rows/data_writer.h"

bool deleted_keys_suit(const RowShape *shape)
{
    return shape->arrangement.deletes == DELETES_EQUALITY && key_suits_equality(&shape->schema) &&
           terms_follow_key(shape->arrangement.partitioning, &shape->schema);
}

bool deleted_keys_reach(const RowShape *shape, const DataFileList *files)
{
    Buffer spec = {0};
    bool reaches = true;

    partition_start(&spec, shape->arrangement.partitioning, 0);
    for (size_t i = 0; reaches && i < files->count; i++)
        reaches =
            files->items[i]->unsealed != NULL ||
            slice_equal(partition_spec(files->items[i]->facts.partition), buffer_slice(&spec));
    buffer_free(&spec);
    return reaches;
}

bool deleted_keys_write(const TableContext *context, const RowShape *shape, const Batch *batch,
                        const uint32_t *rows, size_t count, DataFileList *out, Error *err)
{
    const KeyCodec *codec = &shape->codec;
    Batch keys = {NEW_ARRAY(Column, codec->fields.count), codec->fields.count, batch->count};
    RowShape key_shape;

    for (size_t i = 0; i < keys.column_count; i++)
        keys.columns[i] = batch->columns[codec->columns[i]];
    row_shape_init(&key_shape, &codec->fields,
                   &(Arrangement){.partitioning = shape->arrangement.partitioning}, codec->seed,
                   &shape->folder);
    key_shape.content = CONTENT_EQUALITY_DELETES;

    DataWriter *writer = data_writer_create(context, &key_shape, NULL);
    bool ok =
        data_writer_append(writer, &keys, rows, count, err) && data_writer_finish(writer, err);

    if (ok)
        (void)data_writer_hand_over(writer, out);
    data_writer_free(writer);
    row_shape_free(&key_shape);
    free(keys.columns);
    return ok;
}
