/* With one encoder thread, tables still wait for a remote store side by side. */
#include "pipeline/encoder.h"
#include "support/assertions.h"
#include "support/single_commit.h"
#include "support/slow_store.h"
#include "support/temporary_folder.h"

enum {
    TABLE_COUNT = 12
};

static Field fields[] = {{.name = "id", .type.kind = TYPE_LONG, .required = true, .is_key = true}};
static const Schema schema = {fields, COUNT_OF(fields)};

typedef struct {
    char *folder;
    SlowStore *store;
    PipelineConfig config;
    LakeOptions options;
    Patience patience;
    Session session;
} Scene;

static void add_change(ChangeBatch *changes, ChangeKind kind, int64_t key)
{
    column_append_int64(&changes->rows.columns[0], key);
    changes_end_row(changes, kind);
}

/* Leaves the keys 2 and 3, and a delete file. */
static void make_table(Lake *lake, Mirror *mirror)
{
    ChangeBatch changes;
    TableDelta *delta;
    Table *table;
    Error err;

    ASSERT_SUCCEEDS(
        lake_create_table(lake, mirror->name, TABLE_OWNED, &schema, (Properties){0}, &table, &err));
    for (int step = 0; step < 2; step++) {
        changes_init(&changes, &schema);
        for (int64_t key = 1; key <= (step == 0 ? 3 : 1); key++)
            add_change(&changes, step == 0 ? CHANGE_INSERT : CHANGE_DELETE, key);
        ASSERT_SUCCEEDS(table_apply(table, &changes, &(ApplyReport){0}, &err));
        changes_free(&changes);
    }
    ASSERT_SUCCEEDS(table_seal(table, &delta, &err));
    ASSERT_SUCCEEDS(commit_to_table(lake, table, delta,
                                    &(StampUpdate){.position = "0/1", .source = "s"}, &err));
    table_delta_free(delta);
    table_close(table);
    ASSERT_SUCCEEDS(lake_open_table(lake, mirror->name, TABLE_OWNED, &mirror->table, &err));
    mirror->stored.layout =
        layout_read(table_schema(mirror->table), table_arrangement(mirror->table),
                    (SourceDescription){0}, NULL);
}

static int set_up(void **state)
{
    Scene *scene = *state = NEW(Scene);
    Session *session = &scene->session;
    Store *store;
    Error err;

    scene->folder = temporary_folder_create();
    ASSERT_SUCCEEDS(store_open(&(StoreOptions){.warehouse = scene->folder}, &store, &err));
    scene->store = slow_store_wrap(store);
    scene->config = (PipelineConfig){.memory_bytes = 256 * MIB, .jobs = 1, .copy_jobs = 1};
    *session = (Session){.config = &scene->config, .budget = budget_make(&scene->config, true)};
    ASSERT_SUCCEEDS(fault_init(&session->fault, &scene->patience, &err));
    scene->options =
        (LakeOptions){.store = &scene->store->store,
                      .pipeline = "test",
                      .cache_folder = arena_printf(&session->arena, "%s/cache", scene->folder),
                      .target_file_bytes = MIB,
                      .work_bytes = session->budget.work_bytes,
                      .background = pool_create("background", 1)};
    ASSERT_SUCCEEDS(lake_open(&scene->options, &session->lake, &err));
    lake_set_cancel(session->lake, &session->fault.raised);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        TableName name = {"public", arena_printf(&session->arena, "t%zu", i)};

        make_table(session->lake,
                   session_add_mirror(session, "public.t", (LakeNames){.mirror = name}));
    }
    return 0;
}

static int tear_down(void **state)
{
    Scene *scene = *state;

    for (size_t i = 0; i < TABLE_COUNT; i++)
        mirror_free(scene->session.mirrors.items[i]);
    free(scene->session.mirrors.items);
    lake_close(scene->session.lake);
    pool_free(scene->options.background);
    fault_destroy(&scene->session.fault);
    arena_free(&scene->session.arena);
    store_close(&scene->store->store);
    temporary_folder_remove(scene->folder);
    free(scene);
    return 0;
}

/* Gives each table a batch for each of the kinds, and frees the encoder while they are queued. */
static bool encode(Scene *scene, const ChangeKind *kinds, size_t count, Error *err)
{
    Encoder *encoder = encoder_create(&scene->session);
    Round *round = round_create();
    ChangeBatch changes;

    for (size_t i = 0; i < TABLE_COUNT; i++)
        encoder_evolve(encoder, round, i, scene->session.mirrors.items[i]->stored.layout, NULL,
                       NULL, true);
    for (size_t i = 0; i < count * TABLE_COUNT; i++) {
        ChangeKind kind = kinds[i / TABLE_COUNT];

        changes_init(&changes, &schema);
        if (kind == CHANGE_TRUNCATE)
            changes_append_truncate(&changes);
        else
            add_change(&changes, kind, kind == CHANGE_INSERT ? 4 : 2);
        encoder_apply(encoder, round, i % TABLE_COUNT, &changes);
    }
    encoder_free(encoder);
    round_free(round);
    return fault_check(&scene->session.fault, err);
}

/* A table has two manifests, so these calls meet only if all tables wait at once. */
static void manifests_are_read_off_the_encoder_thread(void **state)
{
    Scene *scene = *state;
    Error err;

    slow_store_watch(scene->store, "*", 2 * TABLE_COUNT);
    ASSERT_SUCCEEDS(encode(scene, (ChangeKind[]){CHANGE_INSERT}, 1, &err));
    assert_false(scene->store->has_given_up);
    assert_int_equal(scene->store->call_count, 2 * TABLE_COUNT);
}

static void so_are_the_deletes_that_a_later_batch_needs(void **state)
{
    Scene *scene = *state;
    Error err;

    slow_store_watch(scene->store, "*-deletes.parquet", TABLE_COUNT);
    ASSERT_SUCCEEDS(encode(scene, (ChangeKind[]){CHANGE_INSERT, CHANGE_DELETE}, 2, &err));
    assert_false(scene->store->has_given_up);
    assert_int_equal(scene->store->call_count, TABLE_COUNT);
}

static void a_truncated_table_is_not_read(void **state)
{
    Scene *scene = *state;
    Error err;

    slow_store_watch(scene->store, "*", 0);
    ASSERT_SUCCEEDS(encode(scene, (ChangeKind[]){CHANGE_TRUNCATE, CHANGE_INSERT}, 2, &err));
    assert_int_equal(scene->store->call_count, 0);
}

static void a_failure_to_warm_is_the_sessions_fault(void **state)
{
    Scene *scene = *state;
    Error err;

    temporary_folder_remove(text_format("%s/public/t3/data", scene->folder));
    ASSERT_FAILS(encode(scene, (ChangeKind[]){CHANGE_DELETE}, 1, &err), ERROR_FATAL,
                 "writing public.t: reading");
}

#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(manifests_are_read_off_the_encoder_thread),
        SCENE_TEST(so_are_the_deletes_that_a_later_batch_needs),
        SCENE_TEST(a_truncated_table_is_not_read),
        SCENE_TEST(a_failure_to_warm_is_the_sessions_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
