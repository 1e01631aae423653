#include "base/buffer.h"
#include "lake/format.h"
#include "pipeline/layout.h"
#include "support/assertions.h"

enum {
    COLUMNS_MAX = 4
};

typedef struct {
    Field fields[COLUMNS_MAX];
} Columns;

/* A lake table that only gives out ids. */
typedef struct {
    Table base;
    int32_t last_id;
} Numbering;

#define COLUMNS(...) ((Columns){{__VA_ARGS__}})
#define OF(column, number, ...)                                         \
    {                                                                   \
        .name = column, .type = {.kind = __VA_ARGS__}, .origin = number \
    }
#define INT(column, number) OF(column, number, TYPE_INT)
#define TAGS(column, number, kind) OF(column, number, kind, .is_list = true)
#define FIRST COLUMNS(INT("a", 1), INT("b", 3), TAGS("c", 4, TYPE_INT))

static void assign_ids(Table *table, Schema *schema)
{
    Numbering *numbering = (Numbering *)table;

    numbering->last_id = schema_assign_ids(schema, numbering->last_id);
}

static const Format numbering_format = {.assign_ids = assign_ids};

static SourceTable *version_of(const char *identity, Columns columns)
{
    SourceTable *source = source_table_create(sizeof *source);
    Schema schema = {columns.fields, 0};

    while (schema.count < COLUMNS_MAX && columns.fields[schema.count].name != NULL)
        schema.count++;
    source->identity = identity;
    source->schema = schema_copy(&schema, &source->arena);
    source->description.table = "described";
    source->label = "public.t";
    return source;
}

/* New ids count on from `last_id`. With -1 there is no table. */
static const Layout *follow(const Layout *before, const char *identity, Columns columns,
                            int32_t last_id)
{
    SourceTable *source = version_of(identity, columns);
    Numbering table = {.base.format = &numbering_format, .last_id = last_id};
    const Layout *layout = layout_follow(before, source, last_id < 0 ? NULL : &table.base);

    source_table_release(source);
    return layout;
}

static const Layout *read_back(const Schema *schema, const Layout *stored)
{
    return layout_read(schema, NULL, stored->description, stored->fields);
}

/* Releases the layout. An element's id follows a slash. */
static void assert_ids(const Layout *layout, const char *expected)
{
    Buffer text = {0};

    for (size_t i = 0; i < layout->schema.count; i++) {
        const Field *field = &layout->schema.fields[i];

        buffer_printf(&text, "%s%s=%d", i > 0 ? " " : "", field->name, field->id);
        if (field->type.is_list)
            buffer_printf(&text, "/%d", field->element_id);
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    layout_release(layout);
}

static void a_column_keeps_its_field_where_its_type_allows(void **state)
{
    const struct {
        const char *identity;
        Columns columns;
        const char *expected;
    } cases[] = {
        {"t", FIRST, "a=1 b=2 c=3/4"},
        {"t", COLUMNS(INT("b", 1), INT("a", 3)), "b=1 a=2"},
        {"t", COLUMNS(INT("a", 1), INT("b", 5)), "a=1 b=11"},
        {"t", COLUMNS(INT("a", 1), INT("late", 2), INT("b", 3)), "a=1 late=11 b=2"},
        {"t", COLUMNS(OF("a", 1, TYPE_LONG), TAGS("c", 4, TYPE_LONG)), "a=1 c=3/4"},
        {"t", COLUMNS(OF("a", 1, TYPE_STRING), TAGS("b", 3, TYPE_INT), INT("c", 4)),
         "a=11 b=12/14 c=13"},
        {"another", COLUMNS(INT("b", 1), INT("x", 2), INT("a", 3)), "b=2 x=11 a=1"},
    };
    const Layout *first = follow(NULL, "t", FIRST, 0);
    const Layout *stored = read_back(&first->schema, first);

    (void)state;
    assert_true(layout_equal(first, stored));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ids(follow(first, cases[i].identity, cases[i].columns, 10), cases[i].expected);
        assert_ids(follow(stored, cases[i].identity, cases[i].columns, 10), cases[i].expected);
    }
    layout_release(stored);
    layout_release(first);
}

static void a_new_table_is_noted_before_it_has_ids(void **state)
{
    const Layout *planned = follow(NULL, "t", FIRST, -1);
    const Layout *made = follow(NULL, "t", FIRST, 0);
    const Layout *stored = read_back(&made->schema, planned);

    (void)state;
    assert_false(layout_equal(planned, made));
    assert_ids(follow(stored, "t", COLUMNS(INT("b", 1), INT("a", 3)), 10), "b=1 a=2");
    assert_ids(planned, "a=0 b=0 c=0/0");
    layout_release(stored);
    layout_release(made);
}

static void assert_no_origins(const Layout *layout)
{
    assert_null(layout->identity);
    for (size_t i = 0; i < layout->schema.count; i++)
        assert_int_equal(layout->schema.fields[i].origin, 0);
    layout_release(layout);
}

static void columns_that_another_has_altered_have_no_origins(void **state)
{
    const Layout *first = follow(NULL, "t", FIRST, 0);
    Arena arena = {0};
    Schema altered[5];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(altered); i++)
        altered[i] = schema_copy(&first->schema, &arena);
    altered[0].fields[1].name = "renamed";
    altered[1].fields[1].type.kind = TYPE_LONG;
    altered[2].fields[1].id = 9;
    altered[3].fields[1].is_key = true;
    altered[4].count--;
    for (size_t i = 0; i < COUNT_OF(altered); i++)
        assert_no_origins(read_back(&altered[i], first));
    arena_free(&arena);
    layout_release(first);
}

/* A column would else take the field of another, or lose its own. */
static void nor_have_those_of_a_damaged_note(void **state)
{
    static const char *const edits[][2] = {
        {"\"version\":1", "\"version\":2"},
        {"\"table\":\"t\"", "\"table\":7"},
        {"[1,3,4]", "[1,3]"},
        {"[1,3,4]", "[1,3,3]"},
        {"[1,3,4]", "[1,0,4]"},
        {"[1,3,4]", "[1,\"3\",4]"},
        {"[1,3,4]", "[1,4294967297,4]"},
        {"[1,2,3]", "null"},
        {"}", ""},
    };
    const Layout *first = follow(NULL, "t", FIRST, 0);
    Arena arena = {0};

    (void)state;
    assert_no_origins(layout_read(&first->schema, NULL, (SourceDescription){0}, NULL));
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        ASSERT_HOLDS(first->fields, edits[i][0]);
        const char *place = strstr(first->fields, edits[i][0]);
        const char *note = arena_printf(&arena, "%.*s%s%s", (int)(place - first->fields),
                                        first->fields, edits[i][1], place + strlen(edits[i][0]));

        assert_no_origins(layout_read(&first->schema, NULL, first->description, note));
    }
    arena_free(&arena);
    layout_release(first);
}

static void changes_are_listed_by_origin_within_one_source_table(void **state)
{
    static const struct {
        const char *identity;
        size_t count;
    } cases[] = {{"t", 2}, {"another", 0}};
    const Layout *first = follow(NULL, "t", COLUMNS(INT("a", 1), INT("b", 2)), 0);

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Layout *next = follow(first, cases[i].identity, COLUMNS(INT("b", 1), INT("a", 2)), 2);
        SchemaChanges changes = {0};

        layout_list_changes(first, next, "0/1", &changes);
        assert_false(layout_equal(first, next));
        assert_int_equal(changes.count, cases[i].count);
        for (size_t change = 0; change < changes.count; change++)
            assert_int_equal(changes.items[change].kind, SCHEMA_COLUMN_RENAMED);
        schema_changes_free(&changes);
        layout_release(next);
    }
    layout_release(first);
}

/* Of a table that is partitioned by day(at). It takes `source` over. */
static const Layout *evolve(const Layout *before, SourceTable *source, const char **cause)
{
    const NamedTerms by_day = {"public.t", &(NamedTerm){"at", .transform.kind = TRANSFORM_DAY}, 1};
    Numbering table = {.base.format = &numbering_format, .last_id = 10};
    const Layout *layout = layout_evolve(before, source, &table.base,
                                         &(Selection){.partitionings = {&by_day, 1}}, cause);

    source_table_release(source);
    return layout;
}

static void new_types_and_initial_values_need_a_recast(void **state)
{
    const Field at = OF("at", 2, TYPE_DATE);
    const struct {
        Columns columns;
        bool is_log_only;
        bool recasts;
        int32_t partition_id;
    } cases[] = {
        {COLUMNS(OF("a", 1, TYPE_LONG), at, INT("empty", 4)), false, false, 2},
        {COLUMNS(INT("a", 1), at, INT("filled", 3)), false, true, 2},
        {COLUMNS(OF("a", 1, TYPE_DOUBLE), at), false, true, 2},
        {COLUMNS(INT("a", 1), OF("at", 2, TYPE_TIMESTAMP)), false, true, 11},
        {COLUMNS(INT("a", 1), OF("at", 2, TYPE_STRING)), false, true, 0},
        {COLUMNS(INT("a", 1)), true, true, 0},
    };
    const Layout *plain = follow(NULL, "t", COLUMNS(INT("a", 1), at), 0);
    const char *cause = NULL;
    const Layout *first = evolve(plain, version_of("t", COLUMNS(INT("a", 1), at)), &cause);
    Column seven;

    (void)state;
    column_init(&seven, (Type){.kind = TYPE_INT});
    column_append_int32(&seven, 7);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SourceTable *source = version_of("t", cases[i].columns);

        source->is_log_only = cases[i].is_log_only;
        source_table_add_initial(source, 1, &seven, 0);
        source_table_add_initial(source, 3, &seven, 0);
        const Layout *next = evolve(first, source, &cause);

        assert_int_equal(layout_recasts(first, next), cases[i].recasts);
        assert_int_equal(layout_source_of(first, next, 0).id, 1);
        assert_null(layout_source_of(first, next, 0).value);
        assert_int_equal(next->partitioned_by.count, cases[i].partition_id != 0);
        if (cases[i].partition_id != 0)
            assert_int_equal(next->partitioned_by.items[0], cases[i].partition_id);
        layout_release(next);
    }
    assert_null(evolve(first, version_of("t", COLUMNS(INT("a", 1))), &cause));
    ASSERT_HOLDS(cause, "partitioned by");
    column_free(&seven);
    layout_release(first);
    layout_release(plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_keeps_its_field_where_its_type_allows),
        cmocka_unit_test(a_new_table_is_noted_before_it_has_ids),
        cmocka_unit_test(columns_that_another_has_altered_have_no_origins),
        cmocka_unit_test(nor_have_those_of_a_damaged_note),
        cmocka_unit_test(changes_are_listed_by_origin_within_one_source_table),
        cmocka_unit_test(new_types_and_initial_values_need_a_recast),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
