#include "unit/lake/file_rig.h"

#include "lake/iceberg/metadata/partition.h"
#include "support/temporary_folder.h"

Shed shed;
static Error err;

int shed_set_up(void **state)
{
    Store *store;

    (void)state;
    shed = (Shed){.folder = temporary_folder_create()};
    ASSERT_SUCCEEDS(store_open(&(StoreOptions){.warehouse = shed.folder}, &store, &err));
    shed.store = slow_store_wrap(store);
    shed.options.store = &shed.store->store;
    shed.context = (TableContext){.options = &shed.options, .work_bytes = 8 * MIB};
    return 0;
}

int shed_tear_down(void **state)
{
    (void)state;
    store_close(shed.options.store);
    arena_free(&shed.arena);
    temporary_folder_remove(shed.folder);
    return 0;
}

LiveFile shed_put(Content content, Slice bytes, int64_t sequence_number)
{
    const char *path = arena_printf(&shed.arena, "%s/%u-%s", shed.folder, shed.file_count++,
                                    content == CONTENT_DATA ? "data" : "deletes");
    FILE *file = fopen(path, "wb");

    CHECK(file != NULL && fwrite(bytes.data, 1, bytes.size, file) == bytes.size);
    CHECK(fclose(file) == 0);
    return (LiveFile){.content = content,
                      .location = path,
                      .file_bytes = bytes.size,
                      .sequence_number = sequence_number};
}

static bool append(void *buffer, Slice bytes, Error *failure)
{
    (void)failure;
    buffer_append_slice(buffer, bytes);
    return true;
}

LiveFile shed_write(Content content, const Schema *schema, Batch *rows, int64_t sequence_number)
{
    Buffer bytes = {0};
    ParquetWriter *writer = parquet_writer_create(schema, &(ParquetOptions){.memory_bytes = MIB},
                                                  (ParquetSink){append, &bytes});
    ParquetSummary summary;

    ASSERT_SUCCEEDS(parquet_writer_append(writer, rows, NULL, rows->count, &err));
    ASSERT_SUCCEEDS(parquet_writer_finish(writer, &shed.arena, &summary, &err));
    LiveFile file = shed_put(content, buffer_slice(&bytes), sequence_number);

    file.row_count = rows->count;
    if (content == CONTENT_EQUALITY_DELETES)
        file.keys = *schema;
    parquet_writer_free(writer);
    batch_free(rows);
    buffer_free(&bytes);
    return file;
}

Slice shed_partition(TransformKind kind, int value)
{
    Buffer bytes = {0};

    partition_start(&bytes, (Terms){&(Term){.field_id = 99, .transform.kind = kind}, 1}, 0);
    partition_add(&bytes, (Scalar){.is_null = kind == TRANSFORM_VOID, .number = value});
    Slice partition = arena_slice(&shed.arena, buffer_slice(&bytes));

    buffer_free(&bytes);
    return partition;
}
