#include "scene.h"

#include "base/text.h"

static void table_options(void **state)
{
    (void)state;
    Selection selection = PIPELINE(.yaml = "table-options:\n"
                                           "  public.\"Orders\":\n"
                                           "    target: 'raw_{schema}.\"v1.{table}\"'\n"
                                           "    key: [tenant, id]\n"
                                           "    types:\n"
                                           "      total: decimal(18, 4)\n"
                                           "      no: List<Long>\n"
                                           "  '*':\n"
                                           "    target: all\n"
                                           "    key: a, \"b,c\"\n"
                                           "    types:\n"
                                           "  public.later:\n")
                              .selection;
    const TableOptions *first = &selection.options[0];
    const TableOptions *second = &selection.options[1];
    char type[TYPE_TEXT_SIZE];

    assert_int_equal(selection.option_count, 3);
    assert_string_equal(first->pattern, "public.Orders");
    assert_string_equal(first->target_namespace, "raw_{schema}");
    assert_string_equal(first->target_table, "v1.{table}");
    assert_string_equal(scene_join(first->key), "tenant|id");
    assert_int_equal(first->type_count, 2);
    assert_string_equal(type_format(first->types[0].type, type), "decimal(18,4)");
    assert_string_equal(first->types[1].column, "no");
    assert_string_equal(type_format(first->types[1].type, type), "list<long>");
    assert_null(second->target_namespace);
    assert_string_equal(second->target_table, "all");
    assert_string_equal(scene_join(second->key), "a|b,c");
    assert_int_equal(second->type_count, 0);
}

static void bad_table_options(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"orders: {}", "c.yaml:2: orders: not of the form schema.table"},
        {"a.b, c.d: {}", "found a list"},
        {"a.b: x", "expected a map of its options"},
        {"a.b: {tagret: x}", "c.yaml:2: unknown table option \"tagret\" | did you mean target?"},
        {"a.b: {colour: x}", "target, key, types, mode"},
        {"a.b: {mode: insert}",
         "c.yaml:2: mode: \"insert\": not one of the choices | choose from upsert"},
        {"a.b: {deletes: none}", "choose from position, vector, equality, copy-on-write"},
        {"a.b: {partition: bucket(id,16)}", "a comma ends"},
        {"a.b: {sort: {id: desc}}", "expected text, but found a map"},
        {"a.b: {target: a.b.c}", "one dot"},
        {"a.b: {target: .b}", "namespace.table"},
        {"a.b: {target: ''}", "namespace.table"},
        {"a.b: {target: '{x}.b'}", "placeholder"},
        {"a.b: {key: []}", "from 1 to"},
        {"a.b: {key: [a, b, a]}", "twice"},
        {"a.b: {key: [null]}", "in quotes if it is the word null"},
        {"a.b: {types: [a]}", "expected a map of columns"},
        {"a.b: {types: {a: varchar}}", "c.yaml:2: a: \"varchar\": not a type | use boolean"},
        {"a.b: {types: {a: decimal(18,4), b: decimal(18,2)}}", "\"decimal(18,4)\" in quotes"},
        {"a.b: {types: {a: decimal(18,4), b: decimal(18,4)}}", "\"decimal(18,4)\" in quotes"},
    };

    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        char *yaml = text_format("table-options:\n  %s\n", cases[at][0]);

        REFUSED(cases[at][1], .yaml = yaml);
        free(yaml);
    }
}

static void the_ways_to_save_a_file(void **state)
{
    (void)state;
    static const char little_endian[] = "\xFF\xFEn\0a\0m\0e\0:\0 \0n\0o\0\r\0\n\0";
    static const char big_endian[] = "\xFE\xFF\0n\0a\0m\0e\0:\0 \0n\0o";
    const Scene scenes[] = {
        {.yaml = "\xEF\xBB\xBFname: no\r\njobs: 1\r\n"},
        {.yaml = "%YAML 1.2\n---\nname:\tno\t# why not\n...\n"},
        {.yaml = "---\n# nothing\n---\nname: !!str no\n---\n"},
        {.yaml = "{\n\t\"name\": \"no\",\n\t\"once\": true\n}"},
        {.yaml = "slot: &shared no\nname: *shared"},
        {.yaml = "name: |\n  no\n"},
        {.yaml = little_endian, .yaml_size = sizeof little_endian - 1},
        {.yaml = big_endian, .yaml_size = sizeof big_endian - 1},
    };

    for (size_t at = 0; at < COUNT_OF(scenes); at++)
        assert_string_equal(scene_load(scenes[at])->pipeline.name, "no");
}

static void nothing_means_unset(void **state)
{
    (void)state;
    const char *const files[] = {"", "# later\n", "---\n", "name:", "name: ~", "name: null", "{}"};

    for (size_t at = 0; at < COUNT_OF(files); at++)
        assert_string_equal(PIPELINE(.yaml = files[at]).name, "walberg");
    assert_string_equal(PIPELINE(.yaml = "name: 'null'").name, "null");
}

static void a_mistake_gets_its_line_and_cure(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"commit_interval: 1s", "did you mean commit-interval?"},
        {"Name: a", "did you mean name?"},
        {"jobs: 2", "jobs: this key is also on line 1"},
        {"config: other.yaml", "cannot name another"},
        {"---\nname: a", "second document"},
        {"\tname: a", "use spaces"},
        {"name: caf\xE9 au lait", "UTF-8"},
        {"name:\xC2\xA0x", "no-break space"},
        {"```", "Markdown"},
        {"name: \"a\\0\"", "NUL"},
        {"name: !env NAME", "tags"},
        {"<<: {name: a}", "merge keys"},
        {"[a]: b", "a key is a list"},
        {"name: [a]", "expected one value, but found a list"},
        {"name: 'a", "close the quote"},
        {"cache-dir: \"C:\\lake\"", "single quotes"},
        {"namespace: {schema}", "quotes"},
        {"table-name: {schema}_{table}", "braces"},
        {"tables: [${env:A}]", "braces"},
        {"tables: *.x", "starts with *"},
        {"tables: *", "starts with *"},
        {"tables: *x", "starts with *"},
        {"tables: &x [*x]", "no anchor"},
        {"tables: [[[[[[[[[[[[[[[[[[[[", "too deeply"},
        {"commit-interval: 10", "\"10\": a duration needs a unit"},
    };

    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        char *yaml = text_format("jobs: 1\n%s", cases[at][0]);
        const char *message = REFUSAL(.yaml = yaml);

        assert_holds(message, "c.yaml:2: ");
        assert_holds(message, cases[at][1]);
        free(yaml);
    }
    REFUSED("c.yaml:1: expected a map of options, but found text", .yaml = "name=a");
    REFUSED("no-break space", .yaml = "name:\xC2\xA0x\nslot: b");
    REFUSED("cannot open absent.yaml", .flags = {"--config", "absent.yaml"});
}

static void aliases_cannot_blow_up(void **state)
{
    (void)state;
    Buffer yaml = {0};

    buffer_append_text(&yaml, "k0: &a0 [x, x]\n");
    for (int level = 1; level < 64; level++)
        buffer_printf(&yaml, "k%d: &a%d [*a%d, *a%d]\n", level, level, level - 1, level - 1);
    REFUSED("too large", .yaml = buffer_text(&yaml));
    buffer_free(&yaml);
}

static void a_file_may_name_many_tables(void **state)
{
    (void)state;
    enum {
        TABLES = 20000
    };
    Buffer yaml = {0};

    buffer_append_text(&yaml, "table-options:\n  a.first: &shared {key: [id]}\n");
    for (int number = 1; number < TABLES; number++)
        buffer_printf(&yaml, "  a.t%d: *shared\n", number);
    Selection selection = PIPELINE(.yaml = buffer_text(&yaml)).selection;

    assert_int_equal(selection.option_count, TABLES);
    assert_string_equal(selection.options[TABLES - 1].pattern, "a.t19999");
    assert_string_equal(scene_join(selection.options[TABLES - 1].key), "id");
    buffer_free(&yaml);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_options),
        cmocka_unit_test(bad_table_options),
        cmocka_unit_test(the_ways_to_save_a_file),
        cmocka_unit_test(nothing_means_unset),
        cmocka_unit_test(a_mistake_gets_its_line_and_cure),
        cmocka_unit_test(aliases_cannot_blow_up),
        cmocka_unit_test(a_file_may_name_many_tables),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
