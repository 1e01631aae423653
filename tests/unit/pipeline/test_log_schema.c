#include "pipeline/log_schema.h"
#include "support/assertions.h"

static Field fields[] = {
    {.name = "id", .type.kind = TYPE_LONG, .required = true, .is_key = true, .id = 1},
    {.name = "_SEQ", .type.kind = TYPE_INT, .id = 2},
    {.name = "_SEQ_", .type.kind = TYPE_INT, .id = 3},
    {.name = "note", .type.kind = TYPE_STRING, .id = 4},
};
static const Schema source = {fields, COUNT_OF(fields)};

static Schema make_log(Arena *arena)
{
    Schema table = log_schema_of_rows(NULL, &source, arena);

    (void)schema_assign_ids(&table, 0);
    return table;
}

static const char *name_at(const Schema *table, size_t column)
{
    return table->fields[LOG_OWN_COLUMNS + column].name;
}

static void the_source_s_columns_come_back(void **state)
{
    Arena arena = {0};
    Schema table = make_log(&arena);
    Schema read = log_schema_read(&table, log_schema_format_note(&source, &arena), &arena);

    (void)state;
    assert_true(log_schema_is_intact(&table));
    assert_false(table.fields[LOG_OWN_COLUMNS].required);
    assert_string_equal(name_at(&table, 1), "_SEQ__");
    assert_string_equal(name_at(&table, 2), "_SEQ_");
    assert_true(schema_equal(&read, &source));
    arena_free(&arena);
}

static void a_note_never_names_another_column(void **state)
{
    Arena arena = {0};
    Schema table = make_log(&arena);

    (void)state;
    table.fields[LOG_OWN_COLUMNS + 3].name = "other";
    Schema read = log_schema_read(&table, log_schema_format_note(&source, &arena), &arena);

    assert_string_equal(read.fields[3].name, "other");
    table.fields[LOG_SEQ].name = "number";
    assert_false(log_schema_is_intact(&table));
    arena_free(&arena);
}

static Schema evolve_to(const Schema *table, const char *name, int32_t id, Arena *arena)
{
    Field field = {.name = name, .type.kind = TYPE_LONG, .id = id};
    Schema rows = log_schema_of_rows(table, &(Schema){&field, 1}, arena);
    Schema next = log_schema_evolve(table, &rows, arena);

    assert_true(schema_evolves(table, &next) && schema_evolves(&rows, &next));
    return next;
}

static void a_former_column_keeps_its_name_until_that_is_wanted(void **state)
{
    Arena arena = {0};
    Schema table = make_log(&arena);

    (void)state;
    table = evolve_to(&table, "note", 20, &arena);
    assert_string_equal(schema_find_id(&table, 4)->name, "note__4");
    table = evolve_to(&table, "renamed", 20, &arena);
    assert_string_equal(schema_find_id(&table, 4)->name, "note__4");
    table = evolve_to(&table, "note__4", 20, &arena);
    assert_string_equal(schema_find_id(&table, 4)->name, "note__4__4");
    assert_int_equal(table.count, LOG_OWN_COLUMNS + source.count + 1);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_source_s_columns_come_back),
        cmocka_unit_test(a_note_never_names_another_column),
        cmocka_unit_test(a_former_column_keeps_its_name_until_that_is_wanted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
