#include "base/buffer.h"
#include "lake/source_columns.h"
#include "pipeline/column_text.h"
#include "pipeline/schema_changes.h"
#include "support/assertions.h"

enum {
    COLUMNS_MAX = 4
};

/* With no `type` the notes lack it. */
typedef struct {
    const char *name;
    int32_t id;
    uint32_t origin;
    TypeKind kind;
    const char *type;
    bool is_key;
    bool not_null;
    size_t label_count;
} Spec;

typedef struct {
    Spec items[COLUMNS_MAX];
} Specs;

static ColumnSet make_set(Specs specs, Arena *arena)
{
    static const char *const labels[] = {"sad", "o\"k"};
    Schema *schema = ARENA_NEW(arena, Schema);
    SourceColumn noted[COLUMNS_MAX];
    size_t count = 0;

    schema->fields = ARENA_ARRAY(arena, Field, COLUMNS_MAX);
    for (; schema->count < COLUMNS_MAX && specs.items[schema->count].name; schema->count++) {
        Spec spec = specs.items[schema->count];

        schema->fields[schema->count] = (Field){.name = spec.name,
                                                .type = {.kind = spec.kind},
                                                .is_key = spec.is_key,
                                                .id = spec.id,
                                                .origin = spec.origin};
        if (spec.type != NULL)
            noted[count++] = (SourceColumn){spec.name,
                                            "pg_catalog",
                                            spec.type,
                                            spec.label_count > 0 ? 'E' : 'U',
                                            .modifier = -1,
                                            .labels = {labels, spec.label_count},
                                            .not_null = spec.not_null};
    }
    if (count == 0)
        return (ColumnSet){schema, NULL};
    char *notes = source_columns_format((SourceColumns){noted, count});
    ColumnSet set = {schema, arena_text(arena, notes)};

    free(notes);
    return set;
}

static const char *or_dash(const char *text)
{
    return text != NULL ? text : "-";
}

static void assert_changes(Specs before, Specs after, const char *expected)
{
    Arena arena = {0};
    SchemaChanges found = {0};
    SchemaChanges changes = {0};
    Buffer text = {0};

    schema_changes_add_columns(&found, make_set(before, &arena), make_set(after, &arena), "0/1");
    arena_free(&arena);
    schema_changes_move(&found, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        const SchemaChange *change = &changes.items[i];

        assert_string_equal(change->position, "0/1");
        buffer_printf(&text, "%s %s #%d #%d %s > %s\n", schema_change_kind_name(change->kind),
                      or_dash(change->column), change->old_field_id, change->field_id,
                      or_dash(change->old_value), or_dash(change->new_value));
    }
    assert_int_equal(found.count, 0);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    schema_changes_free(&changes);
}

#define SPECS(...) ((Specs){{__VA_ARGS__}})
#define INT(column, field_id, number, ...)                              \
    {                                                                   \
        column, field_id, number, TYPE_INT, .type = "int4", __VA_ARGS__ \
    }

static void columns_are_known_by_their_origins(void **state)
{
    (void)state;
    assert_changes(SPECS(INT("a", 1, 1, .is_key = true), INT("b", 2, 2, ), INT("c", 3, 3, )),
                   SPECS(INT("b", 1, 1, .is_key = true), INT("a", 2, 2, ), INT("c", 4, 4, )),
                   "column-dropped c #0 #3 int4 as int > -\n"
                   "column-renamed b #0 #1 a > b\n"
                   "column-renamed a #0 #2 b > a\n"
                   "column-added c #0 #4 - > int4 as int\n");
}

static void without_origins_they_are_known_by_name(void **state)
{
    (void)state;
    assert_changes(SPECS(INT("a", 1, 0, ), INT("b", 2, 0, )),
                   SPECS(INT("b", 2, 1, ), INT("a", 1, 2, )), "");
}

static void a_new_field_id_is_told_with_the_old(void **state)
{
    (void)state;
    assert_changes(SPECS(INT("a", 1, 1, ), INT("b", 2, 2, ), INT("c", 3, 3, )),
                   SPECS({"a", 1, 1, TYPE_LONG, .type = "int8"},
                         {"b", 4, 2, TYPE_STRING, .type = "text"},
                         {"c", 3, 3, TYPE_INT, .type = "int2"}),
                   "type-changed a #0 #1 int4 as int > int8 as long\n"
                   "type-changed b #2 #4 int4 as int > text as string\n"
                   "type-changed c #0 #3 int4 as int > int2 as int\n");
}

static void notes_on_one_side_alone_are_no_change(void **state)
{
    (void)state;
    assert_changes(SPECS({"a", 1, 1, .kind = TYPE_INT}, {"b", 2, 2, .kind = TYPE_FLOAT}),
                   SPECS(INT("a", 1, 1, .not_null = true), {"b", 2, 2, .kind = TYPE_DOUBLE}),
                   "type-changed b #0 #2 float > double\n");
}

static void nullability_labels_and_keys_are_compared(void **state)
{
    (void)state;
    assert_changes(
        SPECS(INT("a", 1, 1, .is_key = true), {"m", 2, 2, TYPE_STRING, "e", .label_count = 1}),
        SPECS(INT("a", 1, 1, .is_key = true, .not_null = true),
              {"m", 2, 2, TYPE_STRING, "e", .is_key = true, .label_count = 2}),
        "nullability-changed a #0 #1 nullable > not null\n"
        "labels-changed m #0 #2 [\"sad\"] > [\"sad\", \"o\\\"k\"]\n"
        "key-changed - #0 #0 [\"a\"] > [\"a\", \"m\"]\n");
    assert_changes(SPECS(INT("a", 1, 1, .is_key = true)), SPECS(INT("a", 1, 1, )),
                   "key-changed - #0 #0 [\"a\"] > []\n");
}

/* The modifiers are pg_attribute's for those declarations. */
static void types_are_written_as_they_are_declared(void **state)
{
    static const struct {
        const char *space;
        const char *type;
        int32_t modifier;
        bool is_array;
        const char *expected;
    } cases[] = {
        {"pg_catalog", "varchar", 24, true, "varchar(20)[] as string"},
        {"pg_catalog", "numeric", 655366, false, "numeric(10,2) as string"},
        {"pg_catalog", "numeric", 329730, false, "numeric(5,-2) as string"},
        {"pg_catalog", "timestamp", 0, false, "timestamp(0) as string"},
        {"pg_catalog", "interval", 2147418115, false, "interval(3) as string"},
        {"pg_catalog", "interval", 327679, false, "interval year as string"},
        {"pg_catalog", "interval", 470286338, false, "interval day to second(2) as string"},
        {"shop", "varchar", 24, false, "shop.varchar(24) as string"},
    };
    const Field field = {.type = {.kind = TYPE_STRING}};
    Arena arena = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SourceColumn source = {.type_schema = cases[i].space,
                               .type_name = cases[i].type,
                               .is_array = cases[i].is_array,
                               .modifier = cases[i].modifier};

        assert_string_equal(column_text_type(&field, &source, &arena), cases[i].expected);
    }
    arena_free(&arena);
}

static void a_cause_that_was_cut_short_is_made_valid(void **state)
{
    SchemaChanges changes = {0};

    (void)state;
    schema_changes_add_table(&changes, SCHEMA_TABLE_BLOCKED, NULL, "caf\xC3");
    assert_string_equal(changes.items[0].detail, "caf\xEF\xBF\xBD");
    schema_changes_free(&changes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_known_by_their_origins),
        cmocka_unit_test(without_origins_they_are_known_by_name),
        cmocka_unit_test(a_new_field_id_is_told_with_the_old),
        cmocka_unit_test(notes_on_one_side_alone_are_no_change),
        cmocka_unit_test(nullability_labels_and_keys_are_compared),
        cmocka_unit_test(types_are_written_as_they_are_declared),
        cmocka_unit_test(a_cause_that_was_cut_short_is_made_valid),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
