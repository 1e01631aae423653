/* How many calls the row side makes to a remote store, and whether they overlap. */
#include <unistd.h>

#include "support/seeded.h"
#include "unit/lake/numbered_rows.h"
#include "unit/lake/remote_rig.h"

#define MANIFESTS "*/manifest-*"
#define DELETE_FILES "*-deletes.parquet"
#define ALL_FILES "*.parquet"

enum {
    ROUND_COUNT = 20,
    VALUE_BYTES = 4096,
    LARGE_FILE_ROWS = 3000,
};

static Field fields[] = {KEY_FIELD("id", TYPE_LONG), VALUE_FIELD("value", TYPE_BINARY)};
static const Schema schema = {fields, COUNT_OF(fields)};

/* A key's value, which does not compress. */
static void make_value(int64_t key, uint32_t out[VALUE_BYTES / sizeof(uint32_t)])
{
    uint64_t seed = (uint64_t)key;

    for (size_t i = 0; i < VALUE_BYTES / sizeof(uint32_t); i++)
        out[i] = seeded_draw(&seed, UINT32_MAX);
}

/* Changes every `step`th key below `end`. An update leaves the value unchanged. */
static bool try_change(Rig *rig, ChangeKind kind, int64_t first, int64_t end, int64_t step)
{
    uint32_t value[VALUE_BYTES / sizeof(uint32_t)];
    ChangeBatch changes;

    changes_init(&changes, &schema);
    for (int64_t key = first; key < end; key += step) {
        Column *values = &changes.rows.columns[1];

        column_append_int64(&changes.rows.columns[0], key);
        make_value(key, value);
        if (kind == CHANGE_INSERT)
            column_append_bytes(values, slice_make(value, sizeof value));
        else
            column_append_absent(values, kind == CHANGE_UPDATE ? VALUE_UNCHANGED : VALUE_NULL);
        changes_end_row(&changes, kind);
    }
    bool ok = table_apply(rig->table, &changes, &rig->report, &rig->err);

    changes_free(&changes);
    return ok;
}

static bool count_right_rows(void *count, const Batch *rows)
{
    uint32_t value[VALUE_BYTES / sizeof(uint32_t)];

    for (size_t row = 0; row < rows->count; row++) {
        make_value(column_int64(&rows->columns[0], row), value);
        assert_true(
            slice_equal(column_bytes(&rows->columns[1], row), slice_make(value, sizeof value)));
    }
    *(size_t *)count += rows->count;
    return true;
}

static void expect_row_count(Rig *rig, size_t expected)
{
    size_t count = 0;

    RIG_OK(rig, table_scan(rig->table, count_right_rows, &count, &rig->err));
    assert_int_equal(count, expected);
    assert_int_equal(rig->report.missing_rows, 0);
}

static void watch(const Rig *rig, const char *pattern, size_t meeting_size)
{
    slow_store_watch(rig_slow_store(rig), pattern, meeting_size);
}

static void expect_calls(const Rig *rig, size_t least, size_t most)
{
    assert_false(rig_slow_store(rig)->has_given_up);
    assert_in_range(rig_slow_store(rig)->call_count, least, most);
}

/* Each round leaves a delete file, and a data file whose even key lives. */
static Rig *start_with_small_files(void **state)
{
    Rig *rig = *state;

    rig_create(rig, &schema);
    for (int64_t key = 0; key < 2 * ROUND_COUNT; key += 2) {
        RIG_OK(rig, try_change(rig, CHANGE_INSERT, key, key + 2, 1));
        RIG_OK(rig, try_change(rig, CHANGE_DELETE, key + 1, key + 2, 1));
        rig_commit(rig);
    }
    rig_reopen(rig);
    return rig;
}

/* The file has 12 MB, in several row groups. */
static Rig *start_with_a_large_file(void **state, size_t work_bytes)
{
    Rig *rig = *state;

    rig->options.work_bytes = 8 * MIB;
    rig_create(rig, &schema);
    RIG_OK(rig, try_change(rig, CHANGE_INSERT, 0, LARGE_FILE_ROWS, 1));
    rig_commit(rig);
    rig->options.work_bytes = work_bytes;
    rig_reopen(rig);
    return rig;
}

static void manifests_are_fetched_side_by_side(void **state)
{
    Rig *rig = start_with_small_files(state);

    watch(rig, MANIFESTS, SLOW_STORE_THREADS);
    RIG_OK(rig, try_change(rig, CHANGE_INSERT, 100, 101, 1));
    expect_calls(rig, 2 * ROUND_COUNT, 2 * ROUND_COUNT);
}

static void delete_files_take_one_call_each_side_by_side(void **state)
{
    Rig *rig = start_with_small_files(state);

    watch(rig, DELETE_FILES, ROUND_COUNT);
    RIG_OK(rig, try_change(rig, CHANGE_DELETE, 0, 1, 1));
    expect_calls(rig, ROUND_COUNT, ROUND_COUNT);
    rig_commit(rig);
    expect_row_count(rig, ROUND_COUNT - 1);
}

static void a_warm_table_reads_no_more(void **state)
{
    Rig *rig = start_with_small_files(state);

    watch(rig, ALL_FILES, 0);
    RIG_OK(rig, table_warm(rig->table, false, MIB, &rig->err));
    expect_calls(rig, 0, 0);
    watch(rig, "*", 0);
    RIG_OK(rig, try_change(rig, CHANGE_INSERT, 100, 101, 1));
    expect_calls(rig, 0, 0);
    RIG_OK(rig, table_warm(rig->table, true, MIB, &rig->err));
    expect_calls(rig, ROUND_COUNT, ROUND_COUNT);
    RIG_OK(rig, try_change(rig, CHANGE_DELETE, 0, 1, 1));
    RIG_OK(rig, table_warm(rig->table, true, MIB, &rig->err));
    expect_calls(rig, ROUND_COUNT, ROUND_COUNT);
    rig_commit(rig);
    expect_row_count(rig, ROUND_COUNT);
}

static void warming_leaves_what_it_has_no_room_for(void **state)
{
    Rig *rig = start_with_small_files(state);

    watch(rig, DELETE_FILES, 0);
    RIG_OK(rig, table_warm(rig->table, true, 100, &rig->err));
    expect_calls(rig, 0, 0);
    RIG_OK(rig, try_change(rig, CHANGE_DELETE, 1, 2, 1));
    expect_calls(rig, ROUND_COUNT, ROUND_COUNT);
    assert_int_equal(rig->report.missing_rows, 1);
}

static void values_are_filled_from_many_files_side_by_side(void **state)
{
    Rig *rig = start_with_small_files(state);

    RIG_OK(rig, table_warm(rig->table, true, MIB, &rig->err));
    watch(rig, ALL_FILES, ROUND_COUNT);
    RIG_OK(rig, try_change(rig, CHANGE_UPDATE, 0, 2 * ROUND_COUNT, 2));
    expect_calls(rig, ROUND_COUNT, ROUND_COUNT);
    rig_commit(rig);
    expect_row_count(rig, ROUND_COUNT);
}

static void small_files_are_indexed_side_by_side(void **state)
{
    Rig *rig = start_with_small_files(state);

    rig_delete_cache(rig);
    RIG_OK(rig, table_warm(rig->table, true, MIB, &rig->err));
    watch(rig, ALL_FILES, ROUND_COUNT);
    RIG_OK(rig, try_change(rig, CHANGE_DELETE, 0, 1, 1));
    expect_calls(rig, ROUND_COUNT, ROUND_COUNT);
}

static void scattered_values_cost_a_page_each(void **state)
{
    Rig *rig = start_with_a_large_file(state, 64 * MIB);

    watch(rig, ALL_FILES, 0);
    RIG_OK(rig, try_change(rig, CHANGE_UPDATE, 7, LARGE_FILE_ROWS, LARGE_FILE_ROWS / 5));
    expect_calls(rig, 2, 1 + 2 * 5); /* the tail, then pages and their dictionaries */
    assert_in_range(rig_slow_store(rig)->read_bytes, 1, 3 * MIB);
    rig_commit(rig);
    expect_row_count(rig, LARGE_FILE_ROWS);
}

static void neighbouring_values_share_calls(void **state)
{
    Rig *rig = start_with_a_large_file(state, 128 * MIB);

    watch(rig, ALL_FILES, 0);
    RIG_OK(rig, try_change(rig, CHANGE_UPDATE, 0, LARGE_FILE_ROWS, 3));
    expect_calls(rig, 2, 12);
    rig_commit(rig);
    expect_row_count(rig, LARGE_FILE_ROWS);
}

static void values_are_filled_with_less_room_than_a_page(void **state)
{
    Rig *rig = start_with_a_large_file(state, 512 * KIB);

    RIG_OK(rig, try_change(rig, CHANGE_UPDATE, 0, LARGE_FILE_ROWS, 7));
    rig_commit(rig);
    expect_row_count(rig, LARGE_FILE_ROWS);
}

static void a_large_file_is_scanned_in_few_calls(void **state)
{
    Rig *rig = start_with_a_large_file(state, 128 * MIB);

    watch(rig, ALL_FILES, 0);
    expect_row_count(rig, LARGE_FILE_ROWS);
    expect_calls(rig, 2, 8);
    assert_in_range(rig_slow_store(rig)->read_bytes, 1, 13 * MIB);
}

static void indexing_fetches_the_keys_alone(void **state)
{
    Rig *rig = start_with_a_large_file(state, 64 * MIB);

    rig_delete_cache(rig);
    watch(rig, ALL_FILES, 0);
    RIG_OK(rig, try_change(rig, CHANGE_DELETE, 0, LARGE_FILE_ROWS, 2));
    assert_in_range(rig_slow_store(rig)->read_bytes, 1, MIB);
    rig_commit(rig);
    expect_row_count(rig, LARGE_FILE_ROWS / 2);
}

static bool want_no_more(void *context, const Batch *rows)
{
    (void)context;
    (void)rows;
    return false;
}

static void a_scan_that_stops_early_reads_one_data_file(void **state)
{
    Rig *rig = start_with_small_files(state);

    watch(rig, ALL_FILES, 0);
    RIG_OK(rig, table_scan(rig->table, want_no_more, NULL, &rig->err));
    expect_calls(rig, ROUND_COUNT + 1, ROUND_COUNT + 1);
}

static void a_lost_file_among_many_is_named(void **state)
{
    Rig *rig = start_with_small_files(state);
    const char *lost = rig_find(rig, "lake/" DELETE_FILES).items[ROUND_COUNT / 2];

    assert_int_equal(unlink(lost), 0);
    assert_false(table_warm(rig->table, true, MIB, &rig->err));
    rig_expect_error(rig, ERROR_FATAL, strrchr(lost, '/'), "restore that file");
    assert_false(try_change(rig, CHANGE_INSERT, 100, 101, 1));
}

/* The first removal is held up until the table has closed. */
static void unused_files_go_together_and_nobody_waits(void **state)
{
    Rig *rig = *state;
    TableDelta *delta;

    rig_create(rig, &schema);
    watch(rig, ALL_FILES, SIZE_MAX);
    for (int64_t key = 0; key < ROUND_COUNT; key++)
        RIG_OK(rig, try_change(rig, CHANGE_INSERT, key, key + 1, 1));
    RIG_OK(rig, try_change(rig, CHANGE_DELETE, 0, ROUND_COUNT / 2, 1));
    RIG_OK(rig, table_seal(rig->table, &delta, &rig->err));
    RIG_OK(rig, try_change(rig, CHANGE_INSERT, 100, 101, 1));
    table_delta_free(delta);
    table_close(rig->table);
    rig->table = NULL;
    slow_store_release(rig_slow_store(rig));
    lake_close(rig->lake);
    rig->lake = NULL;
    expect_calls(rig, 1, 2);
    assert_int_equal(rig_find(rig, "lake/" ALL_FILES).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REMOTE_RIG_TEST(manifests_are_fetched_side_by_side),
        REMOTE_RIG_TEST(delete_files_take_one_call_each_side_by_side),
        REMOTE_RIG_TEST(a_warm_table_reads_no_more),
        REMOTE_RIG_TEST(warming_leaves_what_it_has_no_room_for),
        REMOTE_RIG_TEST(values_are_filled_from_many_files_side_by_side),
        REMOTE_RIG_TEST(small_files_are_indexed_side_by_side),
        REMOTE_RIG_TEST(scattered_values_cost_a_page_each),
        REMOTE_RIG_TEST(neighbouring_values_share_calls),
        REMOTE_RIG_TEST(values_are_filled_with_less_room_than_a_page),
        REMOTE_RIG_TEST(a_large_file_is_scanned_in_few_calls),
        REMOTE_RIG_TEST(indexing_fetches_the_keys_alone),
        REMOTE_RIG_TEST(a_scan_that_stops_early_reads_one_data_file),
        REMOTE_RIG_TEST(a_lost_file_among_many_is_named),
        REMOTE_RIG_TEST(unused_files_go_together_and_nobody_waits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
