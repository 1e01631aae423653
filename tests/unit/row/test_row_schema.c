#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "row/schema.h"

static Field fields[] = {
    {.name = "id", .type = {.kind = TYPE_INT}, .required = true, .is_key = true, .id = 1},
    {.name = "total", .type = {TYPE_DECIMAL, 9, .scale = 2}, .id = 2},
};
static const Schema original = {fields, COUNT_OF(fields)};

static void expect_change(const Schema *before, const Schema *after, const char *message)
{
    Error err;

    assert_false(schema_match(before, after, &err));
    assert_int_equal(err.kind, ERROR_DECISION);
    assert_string_equal(err.message, message);
}

static void a_copy_owns_its_names_and_matches_whatever_its_ids(void **state)
{
    (void)state;
    Arena arena = {0};
    Schema copy = schema_copy(&original, &arena);
    Error err;

    assert_ptr_not_equal(copy.fields[0].name, fields[0].name);
    assert_ptr_equal(schema_find(&copy, "total"), &copy.fields[1]);
    assert_null(schema_find(&copy, "Total"));
    copy.fields[1].id = 7;
    assert_true(schema_match(&original, &copy, &err));
    assert_true(schema_has_key(&copy));
    copy.fields[0].is_key = false;
    assert_false(schema_has_key(&copy));
    arena_free(&arena);
}

static void the_first_difference_is_named(void **state)
{
    (void)state;
    Arena arena = {0};
    Schema changed = schema_copy(&original, &arena);
    Schema shorter = {fields, 1};

    expect_change(&shorter, &original, "column \"total\" is new");
    expect_change(&original, &shorter, "column \"total\" is gone");
    changed.fields[1].type.scale = 3;
    expect_change(&original, &changed, "column \"total\" was decimal(9,2) and is now decimal(9,3)");
    changed.fields[1].name = "sum";
    expect_change(&original, &changed, "column \"sum\" stands where \"total\" was");
    changed.fields[0].required = false;
    expect_change(&original, &changed, "column \"id\" may now be NULL");
    changed.fields[0].is_key = false;
    expect_change(&original, &changed, "column \"id\" is no longer part of the key");
    arena_free(&arena);
}

static void only_icebergs_promotions_are_allowed(void **state)
{
    static const struct {
        const char *from;
        const char *to;
        bool promotes;
    } cases[] = {
        {"string", "string", true},
        {"int", "long", true},
        {"long", "int", false},
        {"float", "double", true},
        {"int", "double", false},
        {"date", "timestamp", false},
        {"decimal(9,2)", "decimal(38,2)", true},
        {"decimal(9,2)", "decimal(8,2)", false},
        {"decimal(9,2)", "decimal(10,3)", false},
        {"list<int>", "list<long>", true},
        {"int", "list<int>", false},
        {"string", "binary", false},
    };
    Type from = {0};
    Type to = {0};
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(type_parse(cases[i].from, &from, &err) && type_parse(cases[i].to, &to, &err));
        assert_int_equal(type_promotes(from, to), cases[i].promotes);
    }
}

static void a_schema_evolves_only_if_its_rows_still_fit(void **state)
{
    Field next[] = {fields[0], fields[1]};
    Schema after = {next, COUNT_OF(next)};

    (void)state;
    next[0].type.kind = TYPE_LONG;
    next[1].id = 3;
    assert_true(schema_evolves(&original, &after));
    assert_false(schema_evolves(&after, &original));
    assert_false(schema_evolves(&original, &(Schema){&next[1], 1}));
    next[1].required = true;
    assert_false(schema_evolves(&original, &after));
    next[1].id = 2;
    assert_false(schema_evolves(&original, &after));
    next[1] = fields[1];
    next[1].is_key = true;
    assert_false(schema_evolves(&original, &after));
}

static Schema one_column(const char *type, Arena *arena)
{
    Schema schema = {ARENA_NEW(arena, Field), 1};
    Error err;

    schema.fields[0].name = "c";
    assert_true(type_parse_nested(type, arena, &schema.fields[0].type, &err));
    return schema;
}

static void members_evolve_by_name_and_keep_their_ids(void **state)
{
    static const char *const misfits[] = {"struct<a: int>", "struct<a: string, b: list<list<int>>>",
                                          "struct<a: int, b: list<int>>",
                                          "list<struct<a: int, b: list<list<int>>>>"};
    Arena arena = {0};
    Schema before = one_column("struct<a: int, b: list<list<int>>>", &arena);
    Schema after = one_column("struct<b: list<list<long>>, c: list<int>, a: long>", &arena);
    Field *members = after.fields[0].type.members->fields;

    (void)state;
    assert_int_equal(schema_assign_ids(&before, 0), 5);
    field_carry_ids(after.fields, before.fields);
    assert_false(schema_has_ids(&after));
    assert_int_equal(schema_assign_ids(&after, 10), 12);
    assert_true(schema_has_ids(&after));
    assert_true(members[0].id == 3 && members[1].id == 11 && members[2].id == 2);
    assert_true(field_element(members).id == 4 && field_element(members).element_id == 5);
    assert_true(schema_evolves(&before, &after) && !schema_evolves(&after, &before));
    for (size_t i = 0; i < COUNT_OF(misfits); i++)
        assert_false(
            type_promotes(before.fields->type, one_column(misfits[i], &arena).fields->type));

    Schema copy = schema_copy(&after, &arena);

    assert_true(schema_equal(&copy, &after));
    members[2].id = 13;
    assert_false(schema_equal(&copy, &after) || schema_evolves(&before, &after));
    /* A column that starts anew shares no id with the one before it. */
    after.fields[0].id = 0;
    assert_int_equal(schema_assign_ids(&after, 13), 13 + 7);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_owns_its_names_and_matches_whatever_its_ids),
        cmocka_unit_test(the_first_difference_is_named),
        cmocka_unit_test(only_icebergs_promotions_are_allowed),
        cmocka_unit_test(a_schema_evolves_only_if_its_rows_still_fit),
        cmocka_unit_test(members_evolve_by_name_and_keep_their_ids),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
