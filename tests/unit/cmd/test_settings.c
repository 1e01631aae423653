#include "scene.h"

#include "base/text.h"
#include "base/thread.h"

static void defaults(void **state)
{
    (void)state;
    const Settings *settings = LOAD(.bare = false);
    const PipelineConfig *config = &settings->pipeline;

    assert_string_equal(config->name, "walberg");
    assert_null(config->slot);
    assert_int_equal(config->selection.include.count, 0);
    assert_string_equal(config->namespace_template, "{schema}");
    assert_string_equal(config->table_template, "{table}");
    assert_int_equal(config->name_case, NAME_CASE_KEEP);
    assert_string_equal(config->system_namespace, "_walberg");
    assert_int_equal(config->copy, COPY_INITIAL);
    assert_false(config->once);
    assert_int_equal(config->commit_interval_ms, 10000);
    assert_int_equal(config->memory_bytes, 512 * MIB);
    assert_int_equal(config->target_file_bytes, 128 * MIB);
    assert_int_equal(config->jobs, thread_core_count());
    assert_int_equal(config->copy_jobs, 4);
    assert_int_equal(settings->log_level, LOG_INFO);
    assert_int_equal(settings->log_format, LOG_FORMAT_TEXT);
}

static void a_flag_beats_a_variable_which_beats_the_file(void **state)
{
    (void)state;
    PipelineConfig config =
        PIPELINE(.flags = {"--name", "early", "--name=flag", "--tables", "a.flag"},
                 .variables = {"WALBERG_NAME=variable", "WALBERG_COPY_JOBS=7", "WALBERG_SLOT=",
                               "WALBERG_PORT=tcp://10.0.0.1:80", "WALBERG_TABLE_OPTIONS=x"},
                 .yaml = "name: ${env:UNSET}\ncopy-jobs: 9\nslot: file\ntables: a.file\n");

    assert_string_equal(config.name, "flag");
    assert_int_equal(config.copy_jobs, 7);
    assert_string_equal(config.slot, "file");
    assert_string_equal(scene_join(config.selection.include), "a.flag");
}

static void source_and_warehouse_are_required(void **state)
{
    (void)state;
    REFUSED("--source is required", .bare = true);
    REFUSED("WALBERG_WAREHOUSE", .bare = true, .flags = {"--source", "dbname=shop"});
    REFUSED("--source: the value is empty", .flags = {"--source", ""});
}

static void switches(void **state)
{
    (void)state;
    const char *const words[][2] = {{"once: no", "once: Yes"},
                                    {"once: OFF", "once: on"},
                                    {"once: False", "once: 'true'"},
                                    {"once: 0", "once: 1"}};

    assert_true(PIPELINE(.flags = {"--once"}).once);
    assert_false(PIPELINE(.flags = {"--once=false"}, .variables = {"WALBERG_ONCE=1"}).once);
    for (size_t at = 0; at < COUNT_OF(words); at++) {
        assert_false(PIPELINE(.yaml = words[at][0]).once);
        assert_true(PIPELINE(.yaml = words[at][1]).once);
    }
    REFUSED("--once=false", .flags = {"--once", "false"});
    REFUSED("neither true nor false", .flags = {"--once=maybe"});
}

static void choices(void **state)
{
    (void)state;
    assert_int_equal(PIPELINE(.flags = {"--copy", "Only"}).copy, COPY_ONLY);
    assert_int_equal(PIPELINE(.flags = {"--name-case=lower"}).name_case, NAME_CASE_LOWER);
    assert_int_equal(LOAD(.variables = {"WALBERG_LOG_LEVEL=WARN\r"})->log_level, LOG_WARN);
    assert_string_equal(REFUSAL(.flags = {"--copy", "onlyy"}),
                        "--copy: \"onlyy\": not one of the choices | "
                        "choose from initial, never, only");
}

static void pipeline_and_slot_names(void **state)
{
    (void)state;
    char name[65] = "";

    memset(name, 'a', 40);
    assert_string_equal(PIPELINE(.flags = {"--name", name}).name, name);
    name[40] = 'a';
    REFUSED("too long", .flags = {"--name", name});
    memset(name, 'a', 63);
    assert_string_equal(PIPELINE(.flags = {"--slot", name}).slot, name);
    name[63] = 'a';
    REFUSED("too long", .flags = {"--slot", name});
    assert_string_equal(PIPELINE(.flags = {"--name", "eu-1_b"}).name, "eu-1_b");
    REFUSED("[a-z0-9_-]", .flags = {"--name", "Shop"});
    REFUSED("[a-z0-9_]", .flags = {"--slot", "eu-1"});
}

static void templates(void **state)
{
    (void)state;
    assert_string_equal(PIPELINE(.flags = {"--table-name", "{schema}_{table}"}).table_template,
                        "{schema}_{table}");
    REFUSED("{schema} and {table}", .flags = {"--namespace", "{shema}"});
    REFUSED("brace", .flags = {"--namespace", "{schema"});
    REFUSED("brace", .flags = {"--namespace", "{schema}}"});
    REFUSED("empty", .flags = {"--table-name="});
    REFUSED("UTF-8", .flags = {"--table-name", "caf\xE9"});
    REFUSED("not a template", .flags = {"--system-namespace", "{schema}"});
}

static const char *tables(const char *text)
{
    return scene_join(PIPELINE(.flags = {"--tables", text}).selection.include);
}

static void table_lists(void **state)
{
    (void)state;
    assert_string_equal(tables(" a.b , c.* ,*,"), "a.b|c.*|*");
    assert_string_equal(tables("a.b\r\nc.Order Details\n"), "a.b|c.Order Details");
    assert_string_equal(tables("public.\"Orders\",\" a\".\"b,\"\"c \" "),
                        "public.Orders| a.b,\"c ");
    assert_string_equal(tables("a.\"b c.d\""), "a.b c.d");
    assert_string_equal(
        scene_join(PIPELINE(.flags = {"--tables=a.b,c.d", "--tables", "e.f"}).selection.include),
        "a.b|c.d|e.f");
    assert_string_equal(
        scene_join(PIPELINE(.yaml = "exclude-tables: [a.b, '*.c']").selection.exclude), "a.b|*.c");
    assert_int_equal(PIPELINE(.flags = {"--exclude-tables="}, .yaml = "exclude-tables: a.b")
                         .selection.exclude.count,
                     0);
}

static void bad_table_lists(void **state)
{
    (void)state;
    REFUSED("item 2: not of the form schema.table | name the schema too",
            .flags = {"--tables", "a.b,orders"});
    REFUSED("schema.table", .flags = {"--tables", "public."});
    REFUSED("schema.table", .flags = {"--tables", ".orders"});
    REFUSED("not closed", .flags = {"--tables", "a.\"b"});
    REFUSED("no comma", .flags = {"--exclude-tables", "a.b c.d"});
    REFUSED("no comma", .flags = {"--exclude-tables", "a.b;c.d"});
    REFUSED("names no table", .flags = {"--tables", ""});
    REFUSED("c.yaml:1: tables: names no table", .yaml = "tables:\n# - a.b\n");
    REFUSED("c.yaml:3: tables: \"c\"", .yaml = "tables:\n- a.b\n- c\n");
}

static void assert_two_properties(Scene scene)
{
    Properties properties = scene_load(scene)->pipeline.table_properties;

    assert_int_equal(properties.count, 2);
    assert_string_equal(properties.items[0].key, "a");
    assert_string_equal(properties.items[0].value, "1, 2");
    assert_string_equal(properties.items[1].key, "b.c");
    assert_string_equal(properties.items[1].value, "x=y");
}

static void table_properties(void **state)
{
    (void)state;
    assert_two_properties((Scene){.flags = {"--table-property=a=0", "--table-property", "b.c=x=y",
                                            "--table-property", "a = 1, 2"}});
    assert_two_properties((Scene){.variables = {"WALBERG_TABLE_PROPERTY=a=1, 2\nb.c=x=y\n"}});
    assert_two_properties((Scene){.yaml = "table-property:\n  a: 1, 2\n  b.c: x=y\n"});
    assert_two_properties((Scene){.yaml = "table-property:\n- a=1, 2\n- b.c: x=y\n"});
    REFUSED("key=value", .flags = {"--table-property", "a"});
    REFUSED("no key", .flags = {"--table-property", "=a"});
    REFUSED("own state", .flags = {"--table-property", "walberg.owner=me"});
    REFUSED("--catalog-option", .flags = {"--table-property", "s3.secret-access-key=x"});
    REFUSED("--catalog-option", .yaml = "table-property: {token: x}");
    REFUSED("c.yaml:1: format-version", .yaml = "table-property: {format-version: 3}");
}

static void cache_folder(void **state)
{
    (void)state;
    assert_string_equal(PIPELINE(.variables = {"XDG_CACHE_HOME=/c", "HOME=/h"}).cache_folder,
                        "/c/walberg");
    assert_string_equal(PIPELINE(.variables = {"XDG_CACHE_HOME=c", "HOME=/h"}).cache_folder,
                        "/h/.cache/walberg");
    assert_string_equal(PIPELINE(.variables = {"HOME="}).cache_folder, "/home/ann/.cache/walberg");
    assert_string_equal(PIPELINE(.yaml = "cache-dir: ~/c").cache_folder, "/home/ann/c");
    assert_string_equal(PIPELINE(.flags = {"--cache-dir", "~c\xE9"}).cache_folder, "~c\xE9");
    REFUSED("--cache-dir", .bare = true, .flags = {"--source", "dbname=a", "--warehouse", "b"});
}

static void mistaken_flags(void **state)
{
    (void)state;
    REFUSED("\"--comit-interval\" | did you mean --commit-interval?",
            .flags = {"--comit-interval", "1s"});
    REFUSED("did you mean --copy-jobs?", .flags = {"--COPY_JOBS=1"});
    REFUSED("did you mean --source?", .flags = {"-source", "a"});
    REFUSED("did you mean --exclude-tables?", .flags = {"--exclude", "a.b"});
    REFUSED("did you mean --tables?", .flags = {"--table", "a.b"});
    REFUSED("--help lists", .flags = {"--colour", "a"});
    REFUSED("--config", .flags = {"--table-options", "a"});
    REFUSED("--name needs a value", .flags = {"--name"});
    REFUSED("--name needs a value", .flags = {"--name", "--once"});
    REFUSED("argument 4 belongs to no option | --tables takes one",
            .flags = {"--tables", "a.b", "c.d"});
}

static void the_log_format_survives_a_mistake(void **state)
{
    (void)state;
    const Scene scenes[] = {
        {.flags = {"--bad", "--log-format", "json"}},
        {.flags = {"--bad"}, .yaml = "log-format: json"},
        {.flags = {"--jobs=0"}, .variables = {"WALBERG_LOG_FORMAT=json"}},
        {.flags = {"--config=absent", "--log-format=json"}},
        {.yaml = "bad: 1\nlog-format: json"},
    };

    for (size_t at = 0; at < COUNT_OF(scenes); at++) {
        (void)scene_refusal(scenes[at]);
        assert_int_equal(scene_settings()->log_format, LOG_FORMAT_JSON);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults),
        cmocka_unit_test(a_flag_beats_a_variable_which_beats_the_file),
        cmocka_unit_test(source_and_warehouse_are_required),
        cmocka_unit_test(switches),
        cmocka_unit_test(choices),
        cmocka_unit_test(pipeline_and_slot_names),
        cmocka_unit_test(templates),
        cmocka_unit_test(table_lists),
        cmocka_unit_test(bad_table_lists),
        cmocka_unit_test(table_properties),
        cmocka_unit_test(cache_folder),
        cmocka_unit_test(mistaken_flags),
        cmocka_unit_test(the_log_format_survives_a_mistake),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
