/* Matching is compared with a model that holds each key against each row. */
#include <math.h>

#include "lake/iceberg/files/equality_deletes.h"
#include "lake/iceberg/metadata/partition.h"
#include "support/seeded.h"
#include "unit/lake/file_rig.h"

enum {
    FIELD_NUMBER,
    FIELD_TEXT,
    FIELD_REAL,
    FIELD_COUNT,
    NO_VALUE = -1,
    DATA_COUNT = 6,
    DELETES_COUNT = 8,
};

typedef struct {
    int values[FIELD_COUNT]; /* NO_VALUE also where the file lacks the field */
} Row;

typedef struct {
    LiveFile file;
    unsigned fields; /* a bit for each */
    Row *rows;
    int scope; /* -1 and -2 are for all partitions */
} ModelFile;

static Field table_fields[] = {
    {.name = "number", .type.kind = TYPE_LONG, .id = 1},
    {.name = "text", .type.kind = TYPE_STRING, .id = 2},
    {.name = "real", .type.kind = TYPE_DOUBLE, .id = 3},
};
static const Schema table = {table_fields, FIELD_COUNT};
static uint64_t seed;
static Error err;

static void append_value(Column *column, int value)
{
    static const double reals[] = {0.0, -0.0, NAN, 0.5};
    char text[32] = "";

    if (value == NO_VALUE) {
        column_append_absent(column, VALUE_NULL);
    } else if (column->type.kind == TYPE_STRING) {
        /* Empty ones, short ones, and long ones that differ only at their end. */
        if (value > 0)
            (void)snprintf(text, sizeof text, "%*d", value % 2 * 20, value);
        column_append_bytes(column, slice_of_text(text));
    } else if (column->type.kind == TYPE_INT) {
        column_append_int32(column, -value);
    } else if (column->type.kind == TYPE_LONG) {
        column_append_int64(column, -value);
    } else if (column->type.kind == TYPE_FLOAT) {
        column_append_fixed(column, &(float){(float)reals[value]}, sizeof(float));
    } else {
        column_append_fixed(column, &reals[value], sizeof(double));
    }
}

/* In either order, and perhaps from before their types were promoted. */
static Schema *draw_schema(unsigned fields)
{
    Schema *schema = ARENA_NEW(&shed.arena, Schema);
    bool is_reversed = seeded_draw(&seed, 2);

    schema->fields = ARENA_ARRAY(&shed.arena, Field, FIELD_COUNT);
    for (int i = 0; i < FIELD_COUNT; i++) {
        int which = is_reversed ? FIELD_COUNT - 1 - i : i;
        Field field = table_fields[which];

        if (which != FIELD_TEXT && seeded_draw(&seed, 2))
            field.type.kind = which == FIELD_NUMBER ? TYPE_INT : TYPE_FLOAT;
        if (fields >> which & 1)
            schema->fields[schema->count++] = field;
    }
    return schema;
}

static ModelFile draw_file(Content content, unsigned fields, size_t row_count, size_t spread)
{
    const Schema *schema = draw_schema(fields);
    ModelFile model = {.fields = fields,
                       .rows = ARENA_ARRAY(&shed.arena, Row, row_count),
                       .scope = (int)seeded_draw(&seed, 4) - 2};
    Batch rows;

    batch_init(&rows, schema);
    for (Row *row = model.rows; row < model.rows + row_count; row++) {
        for (int i = 0; i < FIELD_COUNT; i++)
            row->values[i] = fields >> i & 1
                                 ? (int)seeded_draw(&seed, (i == FIELD_REAL ? 4 : spread) + 1) - 1
                                 : NO_VALUE;
        for (size_t i = 0; i < schema->count; i++)
            append_value(&rows.columns[i], row->values[schema->fields[i].id - 1]);
        batch_end_row(&rows);
    }
    model.file = shed_write(content, schema, &rows, 1 + seeded_draw(&seed, 4));
    if (model.scope != -2)
        model.file.partition = model.scope == -1 ? shed_partition(TRANSFORM_VOID, 0)
                                                 : shed_partition(TRANSFORM_IDENTITY, model.scope);
    return model;
}

static bool is_meant(const ModelFile *deletes, const ModelFile *data, const Row *row)
{
    if (deletes->file.sequence_number <= data->file.sequence_number ||
        (deletes->scope >= 0 && deletes->scope != data->scope))
        return false;
    for (const Row *key = deletes->rows; key < deletes->rows + deletes->file.row_count; key++) {
        bool is_same = true;

        for (int i = 0; is_same && i < FIELD_COUNT; i++)
            is_same = !(deletes->fields >> i & 1) || key->values[i] == row->values[i];
        if (is_same)
            return true;
    }
    return false;
}

static void note_row(void *context, DataFile *file, uint32_t row)
{
    (void)context;
    data_file_note_deleted(file, row);
}

/* Returns how many rows were deleted. */
static size_t assert_matches(const ModelFile *data, size_t data_count, const ModelFile *deletes,
                             size_t count)
{
    const LiveFile *files[DELETES_COUNT];
    DataFileList targets = {0};
    size_t deleted_count = 0;

    for (size_t i = 0; i < count; i++)
        files[i] = &deletes[i].file;
    for (size_t i = 0; i < data_count; i++)
        LIST_PUSH(&targets, data_file_create(&data[i].file));
    ASSERT_SUCCEEDS(equality_deletes_match(&shed.context, &table, files, count, &targets, note_row,
                                           NULL, &err));
    for (size_t i = 0; i < targets.count; i++) {
        for (uint32_t row = 0; row < data[i].file.row_count; row++) {
            bool is_deleted = false;

            for (size_t j = 0; !is_deleted && j < count; j++)
                is_deleted = is_meant(&deletes[j], &data[i], &data[i].rows[row]);
            assert_int_equal(data_file_is_live(targets.items[i], row), !is_deleted);
            deleted_count += is_deleted;
        }
    }
    data_files_free(&targets, &shed.context);
    return deleted_count;
}

static void any_mixture_of_keys_scopes_and_ages_matches_exactly(void **state)
{
    ModelFile data[DATA_COUNT];
    ModelFile deletes[DELETES_COUNT];
    size_t deleted_count = 0;

    (void)state;
    seed = seeded_start();
    for (int round = 0; round < 40; round++) {
        for (size_t i = 0; i < DATA_COUNT; i++)
            data[i] = draw_file(CONTENT_DATA, i == 0 ? 1 + seeded_draw(&seed, 6) : 7, 60, 8);
        for (size_t i = 0; i < DELETES_COUNT; i++)
            deletes[i] = draw_file(CONTENT_EQUALITY_DELETES, 1 + seeded_draw(&seed, 7),
                                   1 + seeded_draw(&seed, 4), 8);
        deleted_count += assert_matches(data, DATA_COUNT, deletes, DELETES_COUNT);
    }
    assert_in_range(deleted_count, 40 * DATA_COUNT * 60 / 20, 40 * DATA_COUNT * 60 / 2);
}

/* It is for all partitions. */
static ModelFile draw_aged(Content content, size_t row_count, int64_t sequence_number)
{
    ModelFile model = draw_file(content, 1 << FIELD_NUMBER, row_count, 9000);

    model.file.sequence_number = sequence_number;
    model.file.partition = (Slice){0};
    model.scope = -2;
    return model;
}

static void keys_that_do_not_fit_take_several_passes(void **state)
{
    (void)state;
    seed = seeded_start();
    ModelFile data[] = {draw_aged(CONTENT_DATA, 4500, 1), draw_aged(CONTENT_DATA, 500, 2)};
    ModelFile deletes[] = {draw_aged(CONTENT_EQUALITY_DELETES, 1000, 3),
                           draw_aged(CONTENT_EQUALITY_DELETES, 4200, 2)};

    slow_store_watch(shed.store, "*-data", 0);
    assert_true(assert_matches(data, 2, deletes, 2) > 0);
    assert_int_equal(shed.store->call_count, 2);
    shed.context.work_bytes = 64 * KIB;
    slow_store_watch(shed.store, data[0].file.location, 0);
    assert_true(assert_matches(data, 2, deletes, 2) > 0);
    assert_true(shed.store->call_count > 4);
}

static void files_that_nothing_applies_to_are_not_read(void **state)
{
    (void)state;
    ModelFile data[] = {draw_aged(CONTENT_DATA, 5, 2), draw_aged(CONTENT_DATA, 5, 1)};
    ModelFile deletes[] = {draw_aged(CONTENT_EQUALITY_DELETES, 5, 1),
                           draw_aged(CONTENT_EQUALITY_DELETES, 5, 3)};

    deletes[1].file.partition = shed_partition(TRANSFORM_IDENTITY, deletes[1].scope = 1);
    assert_int_equal(assert_matches(data, 2, deletes, 2), 0);
    assert_int_equal(shed.store->call_count, 0);
}

static bool try_match(const LiveFile *data, const LiveFile *deletes)
{
    DataFileList targets = {0};

    LIST_PUSH(&targets, data_file_create(data));
    bool ok =
        equality_deletes_match(&shed.context, &table, &deletes, 1, &targets, note_row, NULL, &err);

    data_files_free(&targets, &shed.context);
    return ok;
}

static void a_file_that_cannot_be_read_is_named(void **state)
{
    (void)state;
    LiveFile data = draw_aged(CONTENT_DATA, 5, 1).file;
    LiveFile deletes = draw_aged(CONTENT_EQUALITY_DELETES, 5, 2).file;
    Buffer partition = {0};

    data.file_bytes--;
    ASSERT_FAILS(try_match(&data, &deletes), ERROR_FATAL, data.location);
    assert_int_equal(remove(deletes.location), 0);
    ASSERT_FAILS(try_match(&data, &deletes), ERROR_NOT_FOUND, deletes.location);

    data = draw_file(CONTENT_DATA, 1 << FIELD_TEXT, 5, 8).file;
    deletes = draw_aged(CONTENT_EQUALITY_DELETES, 5, 9).file;
    partition_start(&partition, (Terms){&(Term){.field_id = 1}, 1}, 0);
    partition_add(&partition, (Scalar){.number = 7});
    data.partition = buffer_slice(&partition);
    ASSERT_FAILS(try_match(&data, &deletes), ERROR_DECISION, "leaves out the column \"number\"");
    buffer_free(&partition);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHED_TEST(any_mixture_of_keys_scopes_and_ages_matches_exactly),
        SHED_TEST(keys_that_do_not_fit_take_several_passes),
        SHED_TEST(files_that_nothing_applies_to_are_not_read),
        SHED_TEST(a_file_that_cannot_be_read_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
