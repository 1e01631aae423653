/* Reads field 1 of the input as every type that it may be, in order and by number; and its
 * outline. It also unpacks it. */
#include "codec/parquet/outline.h"
#include "codec/parquet/reader.h"
#include "codec/parquet/unpack.h"
#include "fuzz/codec/parquet_nested.h"

enum {
    BATCH_COUNT_MAX = 8,
    BATCH_ROWS = 300,
    ROW_NUMBER_MAX = 5000,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t input_size;

static bool read_input(void *context, uint64_t offset, void *out, size_t size, Error *err)
{
    const Slice *input = context;

    (void)err;
    CHECK(offset <= input->size && size <= input->size - offset);
    memcpy(out, input->data + offset, size);
    return true;
}

static void check_column(const Column *column, size_t count)
{
    CHECK(column->count == count && column->states.size == count);
    if (column->elements != NULL)
        check_column(column->elements, column_start(column, count));
    for (size_t i = 0; i < column->member_count; i++) {
        check_column(&column->members[i], count);
        for (size_t row = 0; column->absent_count > 0 && row < count; row++)
            CHECK(column_state(column, row) == VALUE_PRESENT ||
                  column_state(&column->members[i], row) == VALUE_NULL);
    }
}

static void check_batch(Batch *batch)
{
    check_column(&batch->columns[0], batch->count);
    batch_clear(batch);
}

static void check_plan(ParquetPlan *plan)
{
    CHECK(plan->bytes <= plan->bytes_max);
    for (size_t i = 0; i < plan->ranges.count; i++)
        CHECK(plan->ranges.items[i].start < plan->ranges.items[i].end &&
              plan->ranges.items[i].end <= input_size);
    free(plan->ranges.items);
}

static void plan_take(const ParquetReader *reader, const uint64_t *rows, size_t count)
{
    ParquetPlan plan = {.bytes_max = input_size / 2};
    Error err;

    parquet_reader_plan_indexes(reader, rows, count, &plan);
    if (parquet_reader_plan_pages(reader, rows, &count, &plan, &err))
        CHECK(count > 0);
    check_plan(&plan);
}

static void scan(ParquetReader *reader, Batch *batch)
{
    ParquetPlan plan = {.bytes_max = input_size / 2};
    bool ok = true;
    Error err;

    CHECK(parquet_reader_plan_next(reader, &plan) <= parquet_reader_row_count(reader));
    check_plan(&plan);
    for (int i = 0; i < BATCH_COUNT_MAX && ok; i++) {
        ok = parquet_reader_next(reader, BATCH_ROWS, batch, &err);
        check_batch(batch);
    }
}

static void take(ParquetReader *reader, Batch *batch)
{
    uint64_t count = MIN_OF(parquet_reader_row_count(reader), (uint64_t)ROW_NUMBER_MAX);
    uint64_t rows[] = {0, 1, count / 2 + 1, count - 1};
    Error err;

    bool ok = parquet_reader_take(reader, &rows[3], 1, batch, &err);

    CHECK(batch->count == (ok ? 1 : 0));
    check_batch(batch);
    if (count > 4) {
        plan_take(reader, rows, COUNT_OF(rows));
        ok = parquet_reader_take(reader, rows, COUNT_OF(rows), batch, &err);
        CHECK(batch->count == (ok ? COUNT_OF(rows) : 0));
        check_batch(batch);
    }
}

static bool read_as(Slice input, Type type, void (*read)(ParquetReader *, Batch *))
{
    Field field = {.name = "c", .type = type, .id = 1};
    Schema schema = {&field, 1};
    ParquetReader *reader;
    Batch batch;
    Error err;

    (void)schema_assign_ids(&schema, 0);
    if (!parquet_reader_open((ParquetSource){read_input, &input, input.size}, &schema, &reader,
                             &err))
        return false;
    parquet_reader_limit_values(reader, 64 * KIB);
    batch_init(&batch, &schema);
    read(reader, &batch);
    batch_free(&batch);
    parquet_reader_free(reader);
    return true;
}

static void read_outline(Slice input)
{
    Arena arena = {0};
    Outline root;
    Error err;

    if (parquet_outline_read(&(ParquetSource){read_input, &input, input.size}, &arena, &root,
                             &err)) {
        const Outline *column = outline_find(&root, 1);

        CHECK(column == NULL || column->id == 1);
    }
    arena_free(&arena);
}

static bool collect(void *context, Slice bytes, Error *err)
{
    (void)err;
    buffer_append_slice(context, bytes);
    return true;
}

static void unpack(Slice input)
{
    ParquetSource source = {read_input, &input, input.size};
    Buffer copy = {0};
    uint64_t foreseen;
    uint64_t written;
    Error err;

    if (parquet_unpack(&source, NULL, MIB, &foreseen, &err) &&
        parquet_unpack(&source, &(ParquetSink){collect, &copy}, MIB, &written, &err))
        CHECK(foreseen == written && written == copy.size);
    buffer_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_size = size;
    unpack(slice_make(data, size));
    read_outline(slice_make(data, size));
    for (TypeKind kind = TYPE_BOOLEAN; kind <= TYPE_BINARY; kind++) {
        for (int is_list = 0; is_list < 2; is_list++) {
            Type type = {.kind = kind, .is_list = is_list};

            if (kind == TYPE_DECIMAL)
                type.precision = size % 2 == 0 ? 9 : DECIMAL_PRECISION_MAX;
            if (read_as(slice_make(data, size), type, scan))
                CHECK(read_as(slice_make(data, size), type, take));
        }
    }
    for (size_t i = 0; i < COUNT_OF(NESTED_TYPES); i++) {
        Arena arena = {0};
        Type type = nested_type(i, &arena);

        if (read_as(slice_make(data, size), type, scan))
            CHECK(read_as(slice_make(data, size), type, take));
        arena_free(&arena);
    }
    return 0;
}
