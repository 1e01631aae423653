#include "base/text.h"
#include "source/mysql/catalog/choice.h"
#include "source/mysql/table.h"
#include "support/assertions.h"

enum {
    COLUMNS_MAX = 8
};

static Arena arena;

/* From text like "id int; note text", as the catalog gives it. The first column is the key. */
static MyDefinition found(const char *text)
{
    MysqlTokens tokens = mysql_tokens_of_statement(slice_of_text(text));
    MyDefinition definition = {.table = {"shop", "t"},
                               .columns = ARENA_ARRAY(&arena, MyColumn, COLUMNS_MAX)};

    do {
        MyColumn *column = &definition.columns[definition.count++];

        CHECK(mysql_take_name(&tokens, &arena, &column->name) &&
              mysql_type_take(&tokens, &arena, &column->type));
        mysql_type_settle(&column->type);
        column->charset = my_column_holds_text(column) ? "utf8mb4" : NULL;
        column->not_null = definition.count == 1;
        column->key_place = definition.count == 1;
    } while (mysql_take_symbol(&tokens, ';'));
    return definition;
}

static const MyTable *make(const char *text, const MyDefinition *model, TableOptions options)
{
    MyDefinition listed = found(text);
    MyDefinition definition = my_definition_inherit(&listed, model, "7", &arena);

    options.pattern = "shop.t";
    return my_table_make(&definition, &(Selection){.options = &options, .option_count = 1}, 0);
}

static void a_difference_is_told_unless_it_bears_on_no_value(void **state)
{
    static const char *const cases[][3] = {
        {"a int(11); b year(4)", "a int; b year", NULL},
        {"a int; b enum('?x','?')", "a int; b enum('😀x','?')", NULL},
        {"a int; b enum('😀')", "a int; b enum('😁')", "the column b is now enum('😁')"},
        {"a int; b enum('?')", "a int; b enum('é')", "the column b is now enum('é')"},
        {"a int", "a int unsigned", "the column a is now int unsigned"},
        {"a int", "a int; b text", "it has a new column b"},
        {"a int; b text; c int", "a int; c int", "the column b is gone"},
        {"a int; b text", "a int; B text", "its columns were moved or renamed"},
    };
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MyDefinition before = found(cases[i][0]);
        MyDefinition after = found(cases[i][1]);

        if (cases[i][2] == NULL)
            ASSERT_SUCCEEDS(my_definition_match(&before, &after, &err) &&
                            my_definition_match(&after, &before, &err));
        else
            ASSERT_FAILS(my_definition_match(&before, &after, &err), ERROR_CONFLICT, cases[i][2]);
    }
}

static void origins_go_by_name_and_are_never_used_again(void **state)
{
    const MyTable *first = make("id int; Été int; gone int", NULL, (TableOptions){0});
    const MyTable *second = make("id int; éTÉ text", &first->definition, (TableOptions){0});
    const MyTable *third =
        make("id int; gone int; été int", &second->definition, (TableOptions){0});

    (void)state;
    assert_int_equal(third->base.schema.fields[1].origin, 4);
    assert_int_equal(third->base.schema.fields[2].origin, 2);
    assert_string_equal(third->base.identity, "7");
    source_table_release(&first->base);
    source_table_release(&second->base);
    source_table_release(&third->base);
}

static void a_stored_table_keeps_what_its_options_made_of_it(void **state)
{
    const TypeOverride type = {"n", .type.kind = TYPE_STRING};
    const TableOptions options = {
        .key = {(const char *[]){"n"}, 1}, .types = &type, .type_count = 1};
    const MyTable *made = make("id int; n int; e set('a''\\\\','')", NULL, options);
    const MyTable *restored;
    Error err;

    (void)state;
    ASSERT_SUCCEEDS(my_table_restore(made->base.description, 0, &restored, &err));
    assert_true(schema_equal(&restored->base.schema, &made->base.schema));
    assert_true(restored->base.schema.fields[1].is_key && !restored->base.schema.fields[0].is_key);
    assert_int_equal(restored->base.schema.fields[1].type.kind, TYPE_STRING);
    assert_string_equal(restored->definition.columns[2].type.labels.items[0], "a'\\");
    assert_string_equal(restored->base.description.table, made->base.description.table);
    source_table_release(&restored->base);
    source_table_release(&made->base);

    ASSERT_SUCCEEDS(
        my_table_restore((SourceDescription){"{\"version\":9}", NULL}, 0, &restored, &err));
    assert_null(restored);
    ASSERT_FAILS(my_table_restore((SourceDescription){"{\"mysql\":2}", NULL}, 0, &restored, &err),
                 ERROR_DECISION, "newer walberg");
}

static void a_name_that_is_no_unicode_is_refused(void **state)
{
    const MyTable *table = make("id int; `\xED\xA0\x80` int", NULL, (TableOptions){0});

    (void)state;
    ASSERT_HOLDS(table->definition.refusal->message, "cannot mirror shop.t: its name, or one in");
    assert_int_equal(table->base.schema.count, 0);
    source_table_release(&table->base);
}

static void only_a_table_beside_its_original_is_a_working_one(void **state)
{
    static const MyName all[] = {{"other", "u"}, {"shop", "_v"}, {"shop", "t"}};
    static const char *const working[] = {"_t_gho", "_t_ghc",   "_t_del", "_t_20260131235959_del",
                                          "_t_new", "___t_old", "__v_new"};
    static const char *const others[] = {"t_new",  "_u_new",      "_v_new",
                                         "_T_gho", "_t_2026_del", "_t_newer",
                                         "_new",   "__old",       "_20260131235959_del"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(working); i++)
        assert_true(my_choice_is_working_table((MyName){"shop", working[i]}, all, COUNT_OF(all)));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(my_choice_is_working_table((MyName){"shop", others[i]}, all, COUNT_OF(all)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_difference_is_told_unless_it_bears_on_no_value),
        cmocka_unit_test(origins_go_by_name_and_are_never_used_again),
        cmocka_unit_test(a_stored_table_keeps_what_its_options_made_of_it),
        cmocka_unit_test(a_name_that_is_no_unicode_is_refused),
        cmocka_unit_test(only_a_table_beside_its_original_is_a_working_one),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    arena_free(&arena);
    return failures;
}
