#include "unit/codec/parquet_sample.h"

enum {
    RANDOM_FIELDS_MAX = 6,
    RANDOM_DEPTH_MAX = 3,
};

typedef struct {
    uint64_t null_percent;
    uint64_t distinct;
    uint64_t length_max;
} Stretch;

static uint64_t next_random(uint64_t *seed)
{
    uint64_t mixed = *seed += 0x9E3779B97F4A7C15;

    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}

uint64_t sample_below(uint64_t *seed, uint64_t limit)
{
    return next_random(seed) % limit;
}

void sample_append_noise(uint64_t *seed, size_t size, Buffer *out)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = next_random(seed);

        buffer_append(out, &word, MIN_OF(sizeof word, size - done));
    }
}

Schema sample_schema(Arena *arena, const char *const *types, size_t count)
{
    Schema schema = {ARENA_ARRAY(arena, Field, count), count};
    Error err;

    for (size_t i = 0; i < count; i++) {
        Field *field = &schema.fields[i];

        field->name = arena_printf(arena, "c%zu", i + 1);
        field->required = types[i][0] == '!';
        field->id = (int32_t)(i + 1);
        field->element_id = (int32_t)(count + i + 1);
        assert_true(type_parse_nested(types[i] + field->required, arena, &field->type, &err));
    }
    (void)schema_assign_ids(&schema, 0);
    return schema;
}

static const char *random_type(uint64_t *seed, size_t depth, Arena *arena)
{
    static const char *const KINDS[] = {
        "boolean",       "int",           "long",           "float",  "double", "decimal(9,2)",
        "decimal(18,0)", "decimal(19,4)", "decimal(38,10)", "date",   "time",   "timestamp",
        "timestamptz",   "uuid",          "string",         "string", "binary"};
    uint64_t choice = sample_below(seed, depth == 0 ? 6 : 4);

    if (choice > 1 || depth == RANDOM_DEPTH_MAX)
        return KINDS[sample_below(seed, COUNT_OF(KINDS))];
    const char *inner = random_type(seed, depth + 1, arena);

    if (choice == 0)
        return arena_printf(arena, "list<%s>", inner);
    if (sample_below(seed, 4) == 0)
        return arena_printf(arena, "struct<a: %s>", inner);
    return arena_printf(arena, "struct<a: %s, b: %s>", inner, random_type(seed, depth + 1, arena));
}

Schema sample_random_schema(uint64_t *seed, Arena *arena)
{
    const char *types[RANDOM_FIELDS_MAX];
    size_t count = 1 + sample_below(seed, RANDOM_FIELDS_MAX);

    for (size_t i = 0; i < count; i++) {
        const char *mark = sample_below(seed, 4) == 0 ? "!" : "";

        types[i] = arena_printf(arena, "%s%s", mark, random_type(seed, 0, arena));
    }
    return sample_schema(arena, types, count);
}

static void append_string(uint64_t *seed, const Stretch *stretch, Column *column)
{
    static const char *const CHARACTERS[] = {"a", "b", "\x7F", "é", "€", "\xF4\x8F\xBF\xBF"};
    size_t length = sample_below(seed, stretch->length_max);

    if (column->type.kind == TYPE_BINARY) {
        sample_append_noise(seed, length, &column->values);
    } else {
        for (size_t i = 0; i < length; i++)
            buffer_append_text(&column->values,
                               CHARACTERS[sample_below(seed, COUNT_OF(CHARACTERS))]);
    }
    column_end_value(column);
}

static void append_scalar(uint64_t *seed, const Stretch *stretch, Column *column)
{
    uint64_t value_seed = sample_below(seed, stretch->distinct);
    Int128 value = (Int128)((Uint128)next_random(&value_seed) << 64);

    value |= next_random(&value_seed);
    if (column->type.kind == TYPE_BOOLEAN)
        value &= 1;
    if (column->type.kind == TYPE_DECIMAL) {
        Int128 limit = 1;

        for (unsigned digit = 0; digit < column->type.precision; digit++)
            limit *= 10;
        value %= limit;
    }
    if (column->width > 0)
        column_append_fixed(column, &value, column->width);
    else
        append_string(&value_seed, stretch, column);
}

static void append_value(uint64_t *seed, const Stretch *stretch, bool required, Column *column)
{
    if (!required && sample_below(seed, 100) < stretch->null_percent) {
        column_append_absent(column, VALUE_NULL);
    } else if (type_is_primitive(column->type)) {
        append_scalar(seed, stretch, column);
    } else if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++)
            append_value(seed, stretch, false, &column->members[i]);
        column_end_struct(column);
    } else {
        bool is_long = type_depth(column->type) < 3 && sample_below(seed, 200) == 0;
        size_t length = sample_below(seed, !is_long ? 4 : type_is_nested(column->type) ? 300 : 700);

        for (size_t i = 0; i < length; i++)
            append_value(seed, stretch, false, column->elements);
        column_end_value(column);
    }
}

static Stretch random_stretch(uint64_t *seed)
{
    static const uint64_t NULL_PERCENTS[] = {0, 0, 0, 2, 50, 100};
    static const uint64_t DISTINCT[] = {1, 3, 40, 600, UINT64_MAX};
    static const uint64_t LENGTHS[] = {2, 12, 12, 150};
    Stretch stretch;

    stretch.null_percent = NULL_PERCENTS[sample_below(seed, COUNT_OF(NULL_PERCENTS))];
    stretch.distinct = DISTINCT[sample_below(seed, COUNT_OF(DISTINCT))];
    stretch.length_max = LENGTHS[sample_below(seed, COUNT_OF(LENGTHS))];
    return stretch;
}

Batch sample_rows(uint64_t *seed, const Schema *schema, size_t count)
{
    Batch batch;

    batch_init(&batch, schema);
    for (size_t i = 0; i < schema->count; i++) {
        Stretch stretch = random_stretch(seed);

        for (size_t row = 0; row < count; row++) {
            if (sample_below(seed, count) < 2)
                stretch = random_stretch(seed);
            append_value(seed, &stretch, schema->fields[i].required, &batch.columns[i]);
        }
    }
    batch.count = count;
    return batch;
}

static bool count_call(SampleFile *file, Error *err)
{
    return ++file->call_count != file->failing_call || error_set(err, ERROR_RETRY, "a fault");
}

static bool write_bytes(void *context, Slice bytes, Error *err)
{
    SampleFile *file = context;

    buffer_append_slice(&file->bytes, bytes);
    return count_call(file, err);
}

static bool read_bytes(void *context, uint64_t offset, void *out, size_t size, Error *err)
{
    SampleFile *file = context;

    assert_true(size > 0 && offset + size <= file->bytes.size);
    if (!count_call(file, err))
        return false;
    memcpy(out, file->bytes.data + offset, size);
    file->bytes_read += size;
    return true;
}

ParquetSink sample_sink(SampleFile *file)
{
    return (ParquetSink){write_bytes, file};
}

ParquetSource sample_source(SampleFile *file)
{
    return (ParquetSource){read_bytes, file, file->bytes.size};
}

SampleFile sample_write(const Schema *schema, const Batch *rows, size_t memory_bytes)
{
    SampleFile file = {0};
    ParquetWriter *writer = parquet_writer_create(
        schema, &(ParquetOptions){.memory_bytes = memory_bytes}, sample_sink(&file));
    Error err;

    assert_true(parquet_writer_append(writer, rows, NULL, rows->count, &err));
    assert_true(parquet_writer_finish(writer, &file.arena, &file.summary, &err));
    parquet_writer_free(writer);
    file.call_count = 0;
    return file;
}

ParquetReader *sample_open(SampleFile *file, const Schema *schema)
{
    ParquetReader *reader;
    Error err;

    if (!parquet_reader_open(sample_source(file), schema, &reader, &err))
        fail_msg("%s", err.message);
    return reader;
}

bool sample_read(SampleFile *file, const Schema *schema, size_t rows_max, Batch *out, Error *err)
{
    ParquetReader *reader;
    size_t before;
    bool ok;

    if (!parquet_reader_open(sample_source(file), schema, &reader, err))
        return false;
    do {
        before = out->count;
        ok = parquet_reader_next(reader, rows_max, out, err);
        assert_in_range(out->count - before, 0, ok ? rows_max : 0);
        for (size_t i = 0; i < out->column_count; i++)
            assert_int_equal(out->columns[i].count, out->count);
    } while (out->count > before);
    parquet_reader_free(reader);
    return ok;
}

void sample_free(SampleFile *file)
{
    buffer_free(&file->bytes);
    arena_free(&file->arena);
}

static void assert_same_column(const Column *actual, const Column *expected)
{
    assert_int_equal(actual->count, expected->count);
    assert_int_equal(actual->absent_count, expected->absent_count);
    assert_true(slice_equal(buffer_slice(&actual->states), buffer_slice(&expected->states)));
    assert_true(slice_equal(buffer_slice(&actual->ends), buffer_slice(&expected->ends)));
    assert_true(slice_equal(buffer_slice(&actual->values), buffer_slice(&expected->values)));
    if (expected->elements != NULL)
        assert_same_column(actual->elements, expected->elements);
    for (size_t i = 0; i < expected->member_count; i++)
        assert_same_column(&actual->members[i], &expected->members[i]);
}

void assert_same_rows(const Batch *actual, const Batch *expected)
{
    assert_int_equal(actual->count, expected->count);
    for (size_t i = 0; i < expected->column_count; i++)
        assert_same_column(&actual->columns[i], &expected->columns[i]);
}

void assert_error_says(const Error *err, const char *words)
{
    if (strstr(err->message, words) == NULL)
        fail_msg("\"%s\" does not say \"%s\"", err->message, words);
    assert_int_equal(err->kind, ERROR_FATAL);
}
