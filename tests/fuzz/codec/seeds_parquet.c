#include <stdio.h>

#include "base/text.h"
#include "codec/parquet/writer.h"
#include "fuzz/codec/parquet_nested.h"
#include "unit/codec/parquet_forgeries.h"

enum {
    ROW_COUNT = 150
};

static void save(const char *folder, const char *kind, size_t number, Buffer *bytes)
{
    char *path = text_format("%s/%s-%zu", folder, kind, number);
    FILE *file = fopen(path, "wb");

    CHECK(file != NULL && fwrite(bytes->data, 1, bytes->size, file) == bytes->size);
    CHECK(fclose(file) == 0);
    free(path);
    buffer_free(bytes);
}

static bool collect(void *context, Slice bytes, Error *err)
{
    (void)err;
    buffer_append_slice(context, bytes);
    return true;
}

static void append_value(Column *column, size_t row)
{
    uint8_t bytes[sizeof(Int128)] = {row % 2};

    if (row % 7 == 0) {
        column_append_absent(column, VALUE_NULL);
    } else if (column->elements != NULL) {
        for (size_t i = 0; i < row % 3; i++)
            append_value(column->elements, row + i);
        column_end_value(column);
    } else if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++)
            append_value(&column->members[i], row + i + 1);
        column_end_struct(column);
    } else if (column->width > 0) {
        column_append_fixed(column, bytes, column->width);
    } else {
        column_append_bytes(column, slice_make(bytes, 2));
    }
}

/* With no memory to spare the writer makes several pages of these few rows. */
static void write_file(Type type, int32_t id, Buffer *out)
{
    Field field = {.name = "c", .type = type, .id = id};
    Schema schema = {&field, 1};

    (void)schema_assign_ids(&schema, 0);
    ParquetWriter *writer =
        parquet_writer_create(&schema, &(ParquetOptions){0}, (ParquetSink){collect, out});
    Arena arena = {0};
    ParquetSummary summary;
    Batch rows;
    Error err;

    batch_init(&rows, &schema);
    for (; rows.count < ROW_COUNT; batch_end_row(&rows))
        append_value(&rows.columns[0], rows.count);
    CHECK(parquet_writer_append(writer, &rows, NULL, rows.count, &err));
    CHECK(parquet_writer_finish(writer, &arena, &summary, &err));
    parquet_writer_free(writer);
    batch_free(&rows);
    arena_free(&arena);
}

int main(int argc, char **argv)
{
    Buffer bytes = {0};

    CHECK(argc == 2);
    for (size_t i = 0; i < COUNT_OF(FORGERIES); i++) {
        forge(&FORGERIES[i], &bytes);
        save(argv[1], "forged", i, &bytes);
    }
    for (TypeKind kind = TYPE_BOOLEAN; kind <= TYPE_BINARY; kind++) {
        for (int is_list = 0; is_list < 2; is_list++) {
            write_file((Type){kind, kind == TYPE_DECIMAL ? 9 : 0, .is_list = is_list}, 1, &bytes);
            save(argv[1], is_list ? "list" : "flat", kind, &bytes);
        }
    }
    for (size_t i = 0; i < COUNT_OF(NESTED_TYPES); i++) {
        Arena arena = {0};

        write_file(nested_type(i, &arena), 1, &bytes);
        save(argv[1], "nested", i, &bytes);
        arena_free(&arena);
    }
    write_file((Type){.kind = TYPE_INT}, 4, &bytes);
    save(argv[1], "other-column", 0, &bytes);
    return 0;
}
