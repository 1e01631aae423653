#include "cmd/remembered.h"
#include "scene.h"

#define NOTE(options) "{\"version\":1,\"options\":{" options "}}"

static const char *note_of(Scene scene, Arena *arena)
{
    return arena_text(arena, scene_load(scene)->pipeline.options);
}

static void options_come_back_as_they_were_meant(void **state)
{
    Arena arena = {0};
    const char *stored = note_of(
        (Scene){.flags = {"--tables=${file:list}", "--table-property=a=${env:A}", "--copy=never",
                          "--source=dbname=shop password=hunter2", "--jobs=3"},
                .variables = {"A=$${env:B} ${"},
                .files = {"list=a.*, b.\"c,d\""},
                .yaml = "table-options: {a.b: {key: [x, y], target: }}"},
        &arena);
    Settings settings = {0};
    const PipelineConfig *config = &settings.pipeline;
    Error err;

    (void)state;
    assert_null(strstr(stored, "hunter2"));
    assert_true(remembered_apply(stored, NOTE(""), DISAGREEMENT_FAILS, &arena, &settings, &err));
    assert_string_equal(scene_join(config->selection.include), "a.*|b.c,d");
    assert_string_equal(scene_join(config->selection.options[0].key), "x|y");
    assert_string_equal(config->table_properties.items[0].value, "$${env:B} ${");
    assert_int_equal(config->copy, COPY_NEVER);
    assert_int_equal(config->jobs, 0);
    arena_free(&arena);
}

static void one_that_is_given_again_must_be_the_same(void **state)
{
    Arena arena = {0};
    const char *stored = note_of((Scene){.flags = {"--tables=a.b"}}, &arena);
    const char *same = note_of((Scene){.flags = {"--copy=initial"}, .yaml = "tables: a.b"}, &arena);
    const char *other = note_of((Scene){.flags = {"--exclude-tables=a.c"}}, &arena);
    Error err;

    (void)state;
    assert_true(remembered_apply(stored, same, DISAGREEMENT_FAILS, &arena, &(Settings){0}, &err));
    assert_false(remembered_apply(stored, other, DISAGREEMENT_FAILS, &arena, &(Settings){0}, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    arena_free(&arena);
}

static void the_shape_of_tables_is_remembered_and_upkeep_may_differ(void **state)
{
    Arena arena = {0};
    const char *stored = note_of(
        (Scene){.flags = {"--mode=both", "--deletes=vector", "--partition=a.b=c",
                          "--partition=*=days(d)", "--sort=a.b=e", "--changes-namespace=raw",
                          "--maintenance=off", "--retain-snapshots=7d", "--target-file-size=1MiB"}},
        &arena);
    const char *given = note_of((Scene){.flags = {"--target-file-size=2MiB"}}, &arena);
    Settings settings = *scene_settings();
    const PipelineConfig *config = &settings.pipeline;
    Error err;

    (void)state;
    assert_true(remembered_apply(stored, given, DISAGREEMENT_FAILS, &arena, &settings, &err));
    assert_int_equal(config->selection.mode, MODE_BOTH);
    assert_int_equal(config->selection.deletes, DELETES_VECTOR);
    assert_string_equal(config->selection.partitionings.items[1].items[0].column, "d");
    assert_string_equal(config->selection.orders.items[0].pattern, "a.b");
    assert_string_equal(config->changes_namespace_template, "raw");
    assert_false(config->is_maintained);
    assert_int_equal(config->retain_snapshots_ms, 604800000);
    assert_int_equal(config->target_file_bytes, 2 * MIB);
    arena_free(&arena);
}

static void a_note_that_sync_did_not_write_is_refused(void **state)
{
    const char *const notes[] = {
        "",
        "{\"version\":2,\"options\":{}}",
        NOTE("\"later-option\":\"x\""),
        NOTE("\"source\":\"dbname=other\""),
        NOTE("\"slot\":\"it's\""),
        NOTE("\"tables\":7"),
        NOTE("\"table-property\":\"a=${env:PATH}\""),
    };
    Arena arena = {0};
    Error err;

    (void)state;
    for (size_t at = 0; at < COUNT_OF(notes); at++) {
        assert_false(remembered_apply(notes[at], NOTE(""), DISAGREEMENT_FAILS, &arena,
                                      &(Settings){0}, &err));
        assert_int_equal(err.kind, ERROR_DECISION);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_come_back_as_they_were_meant),
        cmocka_unit_test(one_that_is_given_again_must_be_the_same),
        cmocka_unit_test(the_shape_of_tables_is_remembered_and_upkeep_may_differ),
        cmocka_unit_test(a_note_that_sync_did_not_write_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
