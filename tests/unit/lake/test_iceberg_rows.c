/* The Iceberg driver's files and cache: how many there are, and what happens when they are hurt. */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/thread.h"
#include "lake/iceberg/files/file_writer.h"
#include "lake/iceberg/index/key_index.h"
#include "support/single_commit.h"
#include "unit/lake/numbered_rows.h"

#define DELETE_FILES "lake/*-deletes.parquet"
#define ALL_FILES "lake/*.parquet"

static Field fields[] = {KEY_FIELD("id", TYPE_LONG), VALUE_FIELD("a", TYPE_INT)};
static const Schema schema = {fields, COUNT_OF(fields)};

/* Sends the same kind of change for the keys from `first` to `last`. */
static bool try_range(Rig *rig, ChangeKind kind, int32_t first, int32_t last, int32_t value)
{
    ChangeBatch changes;

    changes_init(&changes, &schema);
    for (int32_t key = first; key <= last; key++)
        numbered_change(&changes, kind, ROW(key, value));
    bool ok = table_apply(rig->table, &changes, &rig->report, &rig->err);

    changes_free(&changes);
    return ok;
}

static Rig *start_with_three_rows(void **state)
{
    Rig *rig = *state;

    rig_create(rig, &schema);
    RIG_OK(rig, try_range(rig, CHANGE_INSERT, 1, 3, 1));
    rig_commit(rig);
    rig_reopen(rig);
    return rig;
}

static void a_round_writes_one_delete_file(void **state)
{
    Rig *rig = *state;

    rig_create(rig, &schema);
    for (int32_t first = 1; first < 100; first += 10)
        RIG_OK(rig, try_range(rig, CHANGE_INSERT, first, first + 9, 1));
    rig_commit(rig);
    RIG_OK(rig, try_range(rig, CHANGE_DELETE, 2, 50, CELL_NULL));
    RIG_OK(rig, try_range(rig, CHANGE_DELETE, 51, 99, CELL_NULL));
    rig_commit(rig);
    assert_int_equal(rig_find(rig, DELETE_FILES).count, 1);
    EXPECT_ROWS(rig, ROW(1, 1), ROW(100, 1));
}

static void a_file_emptied_in_its_own_round_is_not_committed(void **state)
{
    Rig *rig = *state;

    rig_create(rig, &schema);
    RIG_OK(rig, try_range(rig, CHANGE_INSERT, 1, 2, 1));
    RIG_OK(rig, try_range(rig, CHANGE_UPDATE, 1, 2, CELL_UNCHANGED));
    rig_commit(rig);
    assert_int_equal(rig_find(rig, ALL_FILES).count, 1);
    EXPECT_ROWS(rig, ROW(1, 1), ROW(2, 1));
}

static void a_load_rolls_files_and_has_one_run(void **state)
{
    Rig *rig = *state;
    Batch batch;

    rig->options.target_file_bytes = 1;
    rig->options.work_bytes = 8 * KIB;
    rig_create(rig, &schema);
    TableLoad *load = table_load_create(rig->table, table_schema(rig->table), &(Arrangement){0});

    batch_init(&batch, &schema);
    for (int32_t key = 1; key <= 1000; key++) {
        numbered_append(&batch, ROW(key, 1));
        if (key % 200 == 0) {
            RIG_OK(rig, table_load_append(load, &batch, &rig->err));
            batch_clear(&batch);
        }
    }
    batch_free(&batch);
    RIG_OK(rig, table_load_finish(load, &rig->err));
    RIG_OK(rig, table_adopt(rig->table, load, &rig->err));
    assert_int_equal(rig_find(rig, ALL_FILES).count, 5);
    assert_int_equal(rig_find(rig, "cache/*").count, 1);
    RIG_OK(rig, try_range(rig, CHANGE_DELETE, 1, 999, CELL_NULL));
    rig_commit(rig);
    EXPECT_ROWS(rig, ROW(1000, 1));
}

static void data_is_read_only_where_the_cache_lacks_it(void **state)
{
    Rig *rig = start_with_three_rows(state);
    const char *data = rig_find(rig, ALL_FILES).items[0];

    assert_int_equal(unlink(data), 0);
    RIG_OK(rig, try_range(rig, CHANGE_UPDATE, 1, 3, 2));
    assert_int_equal(rig->report.missing_rows, 0);

    rig_delete_cache(rig);
    rig_reopen(rig);
    RIG_OK(rig, try_range(rig, CHANGE_INSERT, 4, 4, 2));
    assert_false(try_range(rig, CHANGE_UPDATE, 1, 1, 2));
    rig_expect_error(rig, ERROR_FATAL, strrchr(data, '/'), "restore that file");
}

static void a_corrupt_delete_file_is_named(void **state)
{
    Rig *rig = start_with_three_rows(state);

    RIG_OK(rig, try_range(rig, CHANGE_DELETE, 1, 1, CELL_NULL));
    rig_commit(rig);
    rig_reopen(rig);
    const char *deletes = rig_find(rig, DELETE_FILES).items[0];

    rig_flip_byte(deletes, 40);
    assert_false(try_range(rig, CHANGE_UPDATE, 2, 2, 2));
    rig_expect_error(rig, ERROR_FATAL, strrchr(deletes, '/'), "walberg resync --table");
}

static void a_file_removed_after_another_commit_asks_for_a_retry(void **state)
{
    Rig *rig = start_with_three_rows(state);
    Table *stale = rig->table;

    RIG_OK(rig, try_range(rig, CHANGE_DELETE, 3, 3, CELL_NULL));
    RIG_OK(rig, lake_open_table(rig->lake, RIG_TABLE, TABLE_OWNED, &rig->table, &rig->err));
    RIG_OK(rig, table_claim(rig->table, &rig->err));
    RIG_OK(rig, table_clear(rig->table, &rig->err));
    rig_commit(rig);
    table_close(rig->table);
    rig->table = stale;
    assert_int_equal(unlink(rig_find(rig, ALL_FILES).items[0]), 0);
    assert_false(try_range(rig, CHANGE_UPDATE, 1, 1, CELL_UNCHANGED));
    rig_expect_error(rig, ERROR_RETRY, "has removed", "");
}

/* Commits a delete file as another engine might, with a column that we do not write. */
static void commit_foreign_deletes(Rig *rig, const char *const *paths, const int64_t *positions,
                                   size_t count)
{
    Field columns[] = {{"file_path", {.kind = TYPE_STRING}, .id = FIELD_ID_DELETE_PATH},
                       {"pos", {.kind = TYPE_LONG}, .id = FIELD_ID_DELETE_POSITION},
                       {"more", {.kind = TYPE_LONG}, .id = 1}};
    Schema layout = {columns, COUNT_OF(columns)};
    LedgerOptions options = {.store = rig->options.store, .pipeline = rig->options.pipeline};
    TableContext context = {.options = &rig->options, .work_bytes = rig->options.work_bytes};
    FileWriter writer;
    WrittenFile *file;
    Batch batch;

    batch_init(&batch, &layout);
    for (; batch.count < count; batch_end_row(&batch)) {
        column_append_bytes(&batch.columns[0], slice_of_text(paths[batch.count]));
        column_append_int64(&batch.columns[1], positions[batch.count]);
        column_append_int64(&batch.columns[2], 0);
    }
    RIG_OK(rig,
           catalog_open(&(CatalogOptions){0}, options.store, NULL, &options.catalog, &rig->err));
    RIG_OK(rig, ledger_open(&options, RIG_TABLE, TABLE_OWNED, &context.ledger, &rig->err));
    RIG_OK(rig, ledger_claim(context.ledger, &rig->err));
    RIG_OK(rig, file_writer_open(&writer, &context, CONTENT_POSITION_DELETES, &layout, &rig->err));
    RIG_OK(rig, file_writer_append(&writer, &batch, NULL, count, &rig->err));
    RIG_OK(rig, file_writer_finish(&writer, &file, &rig->err));
    file->entry.first_target = paths[0];
    file->entry.last_target = paths[count - 1];
    RIG_OK(rig, commit_to_ledger(context.ledger, &(FileChange){.files = &file->entry, .count = 1},
                                 &(StampUpdate){"0/F", "source", {0}}, &rig->err));
    written_file_free(file);
    ledger_close(context.ledger);
    catalog_close(options.catalog);
    batch_free(&batch);
    rig_reopen(rig);
}

static const char *first_data_location(Rig *rig)
{
    return arena_printf(&rig->arena, "%s/data%s", table_location(rig->table),
                        strrchr(rig_find(rig, ALL_FILES).items[0], '/'));
}

static void foreign_deletes_may_repeat_rows_and_name_gone_files(void **state)
{
    Rig *rig = start_with_three_rows(state);
    const char *data = first_data_location(rig);

    commit_foreign_deletes(rig, (const char *[]){"a:/gone.parquet", data, data, data},
                           (int64_t[]){2, 1, 0, 1}, 4);
    EXPECT_ROWS(rig, ROW(3, 1));
    RIG_OK(rig, try_range(rig, CHANGE_UPDATE, 2, 3, 2));
    rig_commit(rig);
    assert_int_equal(rig->report.missing_rows, 1);
    EXPECT_ROWS(rig, ROW(2, 2), ROW(3, 2));
}

static void deletes_do_not_reach_a_later_file(void **state)
{
    Rig *rig = *state;
    LedgerOptions options = {.store = rig->options.store, .pipeline = rig->options.pipeline};
    TableContext context = {.options = &rig->options, .work_bytes = rig->options.work_bytes};
    FileWriter writer;
    WrittenFile *file;
    Ledger *later;
    Batch batch;

    rig_create(rig, &schema);
    batch_init(&batch, &schema);
    numbered_append(&batch, ROW(1, 1));
    RIG_OK(rig,
           catalog_open(&(CatalogOptions){0}, options.store, NULL, &options.catalog, &rig->err));
    RIG_OK(rig, ledger_open(&options, RIG_TABLE, TABLE_OWNED, &context.ledger, &rig->err));
    RIG_OK(rig, file_writer_open(&writer, &context, CONTENT_DATA, ledger_schema(context.ledger),
                                 &rig->err));
    RIG_OK(rig, file_writer_append(&writer, &batch, NULL, 1, &rig->err));
    RIG_OK(rig, file_writer_finish(&writer, &file, &rig->err));
    commit_foreign_deletes(rig, &file->entry.location, (int64_t[]){0}, 1);
    RIG_OK(rig, ledger_open(&options, RIG_TABLE, TABLE_OWNED, &later, &rig->err));
    RIG_OK(rig, ledger_claim(later, &rig->err));
    RIG_OK(rig, commit_to_ledger(later, &(FileChange){.files = &file->entry, .count = 1},
                                 &(StampUpdate){"0/FF", "source", {0}}, &rig->err));
    rig_reopen(rig);
    EXPECT_ROWS(rig, ROW(1, 1));
    written_file_free(file);
    ledger_close(later);
    ledger_close(context.ledger);
    catalog_close(options.catalog);
    batch_free(&batch);
}

static void a_delete_of_no_row_is_corrupt(void **state)
{
    Rig *rig = start_with_three_rows(state);

    commit_foreign_deletes(rig, (const char *[]){first_data_location(rig)}, (int64_t[]){3}, 1);
    assert_false(try_range(rig, CHANGE_UPDATE, 1, 1, 2));
    rig_expect_error(rig, ERROR_FATAL, "has no such row", "walberg resync --table");
}

static void a_corrupt_run_is_one_warning(void **state)
{
    Rig *rig = start_with_three_rows(state);
    const char *run = rig_find(rig, "cache/*.run").items[0];

    rig_flip_byte(run, 8);
    rig_start_log(rig);
    bool ok = try_range(rig, CHANGE_UPDATE, 1, 2, 2);
    const char *log = rig_end_log(rig);

    RIG_OK(rig, ok);
    assert_non_null(strstr(log, run));
    assert_ptr_equal(strchr(log, '\n'), log + strlen(log) - 1);
    assert_int_equal(access(run, F_OK), -1);
    rig_commit(rig);
    EXPECT_ROWS(rig, ROW(1, 2), ROW(2, 2), ROW(3, 1));
}

static void stale_runs_and_drafts_are_removed(void **state)
{
    Rig *rig = start_with_three_rows(state);
    const char *kept = rig_find(rig, "cache/*").items[0];

    RIG_OK(rig, try_range(rig, CHANGE_INSERT, 4, 5, 1));
    assert_int_equal(link(kept, arena_printf(&rig->arena, "%s.tmp", kept)), 0);
    assert_int_equal(link(kept, arena_printf(&rig->arena, "%s.twin.run", kept)), 0);
    rig_reopen(rig);
    assert_int_equal(rig_find(rig, "cache/*").count, 4);
    RIG_OK(rig, try_range(rig, CHANGE_DELETE, 3, 5, CELL_NULL));
    assert_int_equal(rig->report.missing_rows, 2);
    assert_int_equal(rig_find(rig, "cache/*").count, 1);
    rig_reopen(rig);
    RIG_OK(rig, table_clear(rig->table, &rig->err));
    assert_int_equal(rig_find(rig, "cache/*").count, 0);
}

static void a_cache_that_cannot_be_made_is_a_clear_error(void **state)
{
    Rig *rig = start_with_three_rows(state);

    rig->options.cache_folder = rig_find(rig, ALL_FILES).items[0];
    rig_reopen(rig);
    assert_false(try_range(rig, CHANGE_INSERT, 4, 4, 1));
    rig_expect_error(rig, ERROR_FATAL, "--cache-dir", "another path");
    assert_int_equal(rig_find(rig, ALL_FILES).count, 1);
}

static void a_full_cache_is_a_clear_error(void **state)
{
    Rig *rig = start_with_three_rows(state);
    struct rlimit usual;

    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){128 * KIB, usual.rlim_max}), 0);
    bool ok = try_range(rig, CHANGE_INSERT, 4, 10000, 1);

    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(ok);
    rig_expect_error(rig, ERROR_FATAL, "--cache-dir", "nothing was lost");
    assert_int_equal(rig_find(rig, "cache/*").count, 1);
    assert_int_equal(rig_find(rig, ALL_FILES).count, 1);
}

typedef struct {
    const Rig *rig;
    Flag done;
} Deleter;

static void *keep_deleting(void *argument)
{
    Deleter *deleter = argument;

    while (!flag_wait(&deleter->done, 1))
        rig_delete_cache(deleter->rig);
    return NULL;
}

static void the_cache_may_go_at_any_moment(void **state)
{
    Rig *rig = start_with_three_rows(state);
    Deleter deleter = {.rig = rig};
    bool ok = true;

    RIG_OK(rig, flag_init(&deleter.done, &rig->err));
    Thread thread = thread_start("deleter", keep_deleting, &deleter);

    for (int32_t key = 4; ok && key <= 200; key++)
        ok = try_range(rig, CHANGE_INSERT, key, key, 1) &&
             try_range(rig, CHANGE_UPDATE, 1, 1, CELL_UNCHANGED);
    flag_raise(&deleter.done);
    thread_join(thread);
    flag_destroy(&deleter.done);
    RIG_OK(rig, ok && try_range(rig, CHANGE_DELETE, 2, 200, CELL_NULL));
    rig_commit(rig);
    EXPECT_ROWS(rig, ROW(1, 1));
}

static void indexing_can_be_cancelled(void **state)
{
    Rig *rig = start_with_three_rows(state);

    rig_delete_cache(rig);
    flag_raise(&rig->cancel);
    assert_false(try_range(rig, CHANGE_UPDATE, 1, 1, 2));
    rig_expect_error(rig, ERROR_CANCELLED, "stopped", "");
}

static void the_runs_of_a_table_that_only_grows_are_merged_across_starts(void **state)
{
    const int32_t last = KEY_INDEX_RUNS_MAX + 20;
    Rig *rig = start_with_three_rows(state);

    for (int32_t key = 4; key <= last; key++) {
        RIG_OK(rig, try_range(rig, CHANGE_INSERT, key, key, 1));
        rig_commit(rig);
        rig_reopen(rig);
    }
    assert_in_range(rig_find(rig, "cache/*").count, 1, KEY_INDEX_RUNS_MAX + 8);
    RIG_OK(rig, try_range(rig, CHANGE_DELETE, 2, last, CELL_NULL));
    rig_commit(rig);
    EXPECT_ROWS(rig, ROW(1, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_round_writes_one_delete_file),
        RIG_TEST(a_file_emptied_in_its_own_round_is_not_committed),
        RIG_TEST(a_load_rolls_files_and_has_one_run),
        RIG_TEST(data_is_read_only_where_the_cache_lacks_it),
        RIG_TEST(a_corrupt_delete_file_is_named),
        RIG_TEST(a_file_removed_after_another_commit_asks_for_a_retry),
        RIG_TEST(foreign_deletes_may_repeat_rows_and_name_gone_files),
        RIG_TEST(deletes_do_not_reach_a_later_file),
        RIG_TEST(a_delete_of_no_row_is_corrupt),
        RIG_TEST(a_corrupt_run_is_one_warning),
        RIG_TEST(stale_runs_and_drafts_are_removed),
        RIG_TEST(a_cache_that_cannot_be_made_is_a_clear_error),
        RIG_TEST(a_full_cache_is_a_clear_error),
        RIG_TEST(the_cache_may_go_at_any_moment),
        RIG_TEST(indexing_can_be_cancelled),
        RIG_TEST(the_runs_of_a_table_that_only_grows_are_merged_across_starts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
