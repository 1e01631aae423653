#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "lake/expiry.h"
#include "support/faulty_store.h"
#include "unit/lake/numbered_rows.h"

#define HOUR_MS INT64_C(3600000)
#define NOTICES "*/walberg-expired-*"
#define DATA_FILES "lake/*.parquet"

static Field fields[] = {KEY_FIELD("id", TYPE_LONG), VALUE_FIELD("n", TYPE_LONG)};
static const Schema schema = {fields, COUNT_OF(fields)};

static Field log_fields[] = {VALUE_FIELD("pipeline", TYPE_STRING),
                             VALUE_FIELD("at", TYPE_TIMESTAMPTZ)};
static const Schema log_schema = {log_fields, COUNT_OF(log_fields)};

static const ExpiryRules at_once = {0};
static const ExpiryRules patient = {
    {.removal_delay_ms = HOUR_MS, .orphan_age_ms = HOUR_MS}, NULL, false, NULL, NULL};

/* Each makes one data file. */
static void insert(Rig *rig, int32_t id)
{
    ChangeBatch changes;

    changes_init(&changes, &schema);
    numbered_change(&changes, CHANGE_INSERT, ROW(id, id));
    rig_apply(rig, &changes);
    rig_commit(rig);
    changes_free(&changes);
}

static void replace_all(Rig *rig, int32_t id)
{
    RIG_OK(rig, table_clear(rig->table, &rig->err));
    insert(rig, id);
}

static bool try_expire(Rig *rig, const ExpiryRules *rules, bool is_dry_run, ExpiryReport *report)
{
    Table *guest = NULL;

    /* Files are dated to the next millisecond. */
    clock_sleep_ms(2);
    *report = (ExpiryReport){0};
    if (!lake_open_table(rig->lake, RIG_TABLE, TABLE_GUEST, &guest, &rig->err))
        return false;
    bool ok = table_expire(guest, rules, is_dry_run, report, &rig->err);

    table_close(guest);
    return ok;
}

static ExpiryReport expire(Rig *rig, const ExpiryRules *rules)
{
    ExpiryReport report;

    RIG_OK(rig, try_expire(rig, rules, false, &report));
    return report;
}

static const char *in_table(Rig *rig, const char *path)
{
    return arena_printf(&rig->arena, "%s/lake/public/t/%s", rig->folder, path);
}

static void make_old(const char *path)
{
    assert_int_equal(lutimes(path, (struct timeval[]){{1000, 0}, {1000, 0}}), 0);
}

static const char *plant(Rig *rig, const char *path, const char *text)
{
    const char *whole = in_table(rig, path);

    RIG_OK(rig,
           store_put(rig->options.store, whole, slice_of_text(text), STORE_PUT_UNIQUE, &rig->err));
    make_old(whole);
    return whole;
}

static void make_all_old(Rig *rig)
{
    RigPaths all = rig_find(rig, "lake/*");

    for (size_t i = 0; i < all.count; i++)
        make_old(all.items[i]);
}

static bool exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

static void age_oldest_notice(Rig *rig)
{
    assert_int_equal(
        rename(rig_find(rig, NOTICES).items[0], in_table(rig, "metadata/walberg-expired-1-0.json")),
        0);
}

static void a_file_waits_for_the_last_snapshot_that_had_it(void **state)
{
    Rig *rig = *state;

    rig_create(rig, &schema);
    insert(rig, 1);
    replace_all(rig, 2);
    insert(rig, 3);
    assert_int_equal(expire(rig, &patient).snapshots, 2);
    replace_all(rig, 4);
    make_all_old(rig);
    ExpiryReport report = expire(rig, &patient);

    assert_int_equal(report.snapshots, 1);
    assert_int_equal(report.expired_files.files + report.orphans.files, 0);

    /* The file of row 2 is in the snapshot that has only just expired, too. */
    age_oldest_notice(rig);
    assert_int_equal(expire(rig, &patient).orphans.files, 0);
    assert_int_equal(rig_find(rig, DATA_FILES).count, 3);
    age_oldest_notice(rig);
    assert_int_equal(expire(rig, &patient).orphans.files, 0);
    assert_int_equal(rig_find(rig, DATA_FILES).count, 1);
    assert_int_equal(rig_find(rig, NOTICES).count, 0);
    rig_reopen(rig);
    EXPECT_ROWS(rig, ROW(4, 4));
}

static void a_dry_run_tells_what_a_real_one_does(void **state)
{
    Rig *rig = *state;
    ExpiryReport foreseen;

    rig_create(rig, &schema);
    for (int32_t id = 1; id <= 4; id++)
        replace_all(rig, id);
    plant(rig, "data/orphan.parquet", "12345");
    size_t count = rig_find(rig, "lake/*").count;

    RIG_OK(rig, try_expire(rig, &at_once, true, &foreseen));
    assert_int_equal(rig_find(rig, "lake/*").count, count);
    ExpiryReport report = expire(rig, &at_once);

    assert_memory_equal(&report, &foreseen, sizeof report);
    assert_int_equal(report.snapshots, 3);
    assert_int_equal(report.orphans.bytes, 5);
    assert_int_equal(rig_find(rig, DATA_FILES).count, 1);
}

static void no_notice_can_harm_the_table_or_a_file_outside_it(void **state)
{
    Rig *rig = *state;
    const char *outside = plant(rig, "../other/metadata/list.avro", "x");

    rig_create(rig, &schema);
    insert(rig, 1);
    const char *own = rig_find(rig, "*/snap-*").items[0];

    plant(rig, "metadata/walberg-expired-1-0.json",
          arena_printf(&rig->arena,
                       "{\"version\":1,\"table-uuid\":\"%s\",\"kept\":[],"
                       "\"expired\":[\"%s\",\"%s\",\"%s\"]}",
                       table_uuid(rig->table), own, outside,
                       in_table(rig, "data/../../other/metadata/list.avro")));
    plant(rig, "metadata/walberg-expired-2-0.json", "{\"vers");
    assert_int_equal(expire(rig, &at_once).expired_files.files, 0);
    assert_true(exists(outside) && exists(own));
    assert_int_equal(rig_find(rig, NOTICES).count, 0);

    plant(rig, "metadata/walberg-expired-3-0.json", "{\"version\":2}");
    assert_false(try_expire(rig, &at_once, false, &(ExpiryReport){0}));
    rig_expect_error(rig, ERROR_DECISION, "later version", "upgrade");
}

static void a_sweep_takes_only_old_orphans_of_its_own(void **state)
{
    static const char *const going[] = {"data/a.parquet",
                                        "data/.gone.parquet.crc",
                                        "data/x=1/y=2/b.orc",
                                        "metadata/c.avro",
                                        "metadata/manifests/d.avro",
                                        "metadata/walberg-1.tmp",
                                        "metadata/0-cut.metadata.json"};
    static const char *const staying[] = {"notes.txt",
                                          "data/_SUCCESS",
                                          "data/.keep",
                                          "metadata/.version-hint.text.crc",
                                          "inner/data/a.parquet",
                                          "data/inner/data/a.parquet",
                                          "data/inner/metadata/v1.metadata.json",
                                          "metadata/data/a.parquet",
                                          "../other/data/a.parquet"};
    Rig *rig = *state;

    rig_create(rig, &schema);
    insert(rig, 1);
    for (size_t i = 0; i < COUNT_OF(going); i++)
        plant(rig, going[i], "x");
    for (size_t i = 0; i < COUNT_OF(staying); i++)
        plant(rig, staying[i], "x");
    assert_int_equal(symlink(in_table(rig, "../other/data"), in_table(rig, "data/link")), 0);
    make_all_old(rig);
    const char *young = plant(rig, "data/young.parquet", "x");
    const char *undated = plant(rig, "data/undated.parquet", "x");

    assert_int_equal(utimes(young, NULL), 0);
    assert_int_equal(utimes(undated, (struct timeval[2]){0}), 0);
    assert_int_equal(expire(rig, &patient).orphans.files, COUNT_OF(going));
    for (size_t i = 0; i < COUNT_OF(staying); i++)
        assert_true(exists(in_table(rig, staying[i])));
    assert_true(exists(young) && exists(undated) && exists(in_table(rig, "data/link")));
    rig_reopen(rig);
    EXPECT_ROWS(rig, ROW(1, 1));
}

static void a_folder_that_two_tables_share_is_not_swept(void **state)
{
    Rig *rig = *state;
    Buffer other = {0};
    Table *table;

    rig_create(rig, &schema);
    RIG_OK(rig, lake_create_table(rig->lake, (TableName){"public", "other"}, TABLE_OWNED, &schema,
                                  (Properties){0}, &table, &rig->err));
    table_close(table);
    RIG_OK(rig, file_read_all(in_table(rig, "../other/metadata/v1.metadata.json"), MIB, &other,
                              &rig->err));
    const char *theirs = plant(rig, "data/theirs.parquet", "x");

    assert_int_equal(utimes(plant(rig, "metadata/0-a.metadata.json", buffer_text(&other)), NULL),
                     0);
    assert_false(try_expire(rig, &patient, false, &(ExpiryReport){0}));
    rig_expect_error(rig, ERROR_DECISION, "another table's", "dropped");
    assert_true(exists(theirs));
    buffer_free(&other);
}

static void nothing_goes_while_a_manifest_is_unreadable(void **state)
{
    Rig *rig = *state;

    rig_create(rig, &schema);
    insert(rig, 1);
    RigPaths files = rig_find(rig, "*.avro");

    for (size_t i = 0; i < files.count; i++)
        if (!text_matches("*/snap-*", files.items[i]))
            assert_int_equal(truncate(files.items[i], 100), 0);
    assert_false(try_expire(rig, &at_once, false, &(ExpiryReport){0}));
    rig_expect_error(rig, ERROR_FATAL, ".avro", "");
    assert_int_equal(rig_find(rig, DATA_FILES).count, 1);
}

static void settle(Rig *rig, const ExpiryRules *rules)
{
    while (table_removal_is_due(rig->table, rules) || table_removal_is_under_way(rig->table)) {
        RIG_OK(rig, table_tend_removal(rig->table, rules, &rig->err));
        clock_sleep_ms(1);
    }
}

static void a_sweep_beside_ingest_spares_a_long_copy(void **state)
{
    Rig *rig = *state;
    Batch rows;

    rig_create(rig, &schema);
    batch_init(&rows, &schema);
    numbered_append(&rows, ROW(1, 1));
    TableLoad *load = rig_load(rig, &rows);
    const char *left = plant(rig, "data/01234567-0123-0123-0123-0123456789ab.parquet", "x");

    assert_false(table_removal_is_due(rig->table, &at_once));
    clock_sleep_ms(1100);
    settle(rig, &at_once);
    assert_false(exists(left));
    RIG_OK(rig, table_adopt(rig->table, load, &rig->err));
    rig_commit(rig);
    rig_reopen(rig);
    assert_false(table_removal_is_due(rig->table, &patient));
    EXPECT_ROWS(rig, ROW(1, 1));
    batch_free(&rows);
}

/* Makes one file, of rows that are so many hours old. Negative ones are another pipeline's. */
static void append_aged(Rig *rig, const int *hours, size_t count)
{
    Batch rows;

    batch_init(&rows, &log_schema);
    for (size_t i = 0; i < count; i++) {
        column_append_bytes(&rows.columns[0], slice_of_text(hours[i] < 0 ? "other" : "test"));
        column_append_int64(&rows.columns[1], clock_wall_us() - abs(hours[i]) * HOUR_MS * 1000);
        batch_end_row(&rows);
    }
    RIG_OK(rig, table_adopt(rig->table, rig_load(rig, &rows), &rig->err));
    rig_commit(rig);
    batch_free(&rows);
}

static bool add_count(void *count, const Batch *rows)
{
    *(size_t *)count += rows->count;
    return true;
}

static size_t count_rows(Rig *rig)
{
    size_t count = 0;

    rig_reopen(rig);
    RIG_OK(rig, table_scan(rig->table, add_count, &count, &rig->err));
    return count;
}

static void old_rows_go_and_whole_files_go_unread(void **state)
{
    ExpiryRules rules = {{.changes_ms = 10 * HOUR_MS}, .dated_by = "at"};
    Rig *rig = *state;

    rig_create(rig, &log_schema);
    append_aged(rig, (int[]){30, 20}, 2);
    assert_int_equal(truncate(rig_find(rig, DATA_FILES).items[0], 1), 0);
    append_aged(rig, (int[]){15, 5, 12}, 3);
    append_aged(rig, (int[]){1}, 1);
    assert_int_equal(expire(rig, &rules).rows, 4);
    assert_int_equal(count_rows(rig), 2);
    assert_int_equal(rig_find(rig, DATA_FILES).count, 2);
    assert_int_equal(expire(rig, &rules).rows, 0);
}

static void other_pipelines_rows_stay(void **state)
{
    ExpiryRules rules = {{.changes_ms = 10 * HOUR_MS}, .dated_by = "at", .signed_by = "pipeline"};
    Rig *rig = *state;

    rig->sharing = TABLE_SHARED;
    rig_create(rig, &log_schema);
    append_aged(rig, (int[]){30, -20}, 2);
    append_aged(rig, (int[]){-30}, 1);
    assert_int_equal(expire(rig, &rules).rows, 1);
    assert_int_equal(count_rows(rig), 2);
}

static bool chosen_call_writes;

static void note_chosen_call(void *faulty, const StoreCall *call)
{
    if (call->number == ((FaultyStore *)faulty)->fault_at)
        chosen_call_writes = call->writes;
}

/* Returns whether the fault was reached. */
static bool survives_fault(FaultMode mode, uint64_t call)
{
    ExpiryRules rules = {{.changes_ms = 10 * HOUR_MS}, .dated_by = "at"};
    void *state;

    rig_setup(&state);
    Rig *rig = state;
    FaultyStore *faulty = faulty_store_wrap(rig->options.store);

    faulty->before_call = note_chosen_call;
    faulty->context = faulty;
    rig->options.store = &faulty->store;
    rig_create(rig, &log_schema);
    append_aged(rig, (int[]){30, 2}, 2);
    append_aged(rig, (int[]){1}, 1);
    plant(rig, "data/orphan.parquet", "x");
    faulty_store_arm(faulty, mode, call);
    bool ok = try_expire(rig, &rules, false, &(ExpiryReport){0});
    bool is_reached = faulty->call_count >= call;

    assert_true(ok || is_reached);
    faulty_store_arm(faulty, FAULT_NONE, 0);
    assert_in_range(count_rows(rig), 2, 3);
    RIG_OK(rig, table_check_history(rig->table, &rig->err));
    expire(rig, &rules);
    assert_int_equal(count_rows(rig), 2);
    assert_int_equal(rig_find(rig, DATA_FILES).count, 2);
    assert_int_equal(rig_find(rig, "*/snap-*").count, 1);
    assert_int_equal(rig_find(rig, NOTICES).count, 0);
    rig_teardown(&state);
    return is_reached;
}

static void any_call_may_fail_and_the_next_run_ends_the_work(void **state)
{
    uint64_t call = 1;

    (void)state;
    for (; survives_fault(FAULT_FAIL, call); call++)
        if (chosen_call_writes)
            assert_true(survives_fault(FAULT_LOST, call));
    assert_true(call > 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_file_waits_for_the_last_snapshot_that_had_it),
        RIG_TEST(a_dry_run_tells_what_a_real_one_does),
        RIG_TEST(no_notice_can_harm_the_table_or_a_file_outside_it),
        RIG_TEST(a_sweep_takes_only_old_orphans_of_its_own),
        RIG_TEST(a_folder_that_two_tables_share_is_not_swept),
        RIG_TEST(nothing_goes_while_a_manifest_is_unreadable),
        RIG_TEST(a_sweep_beside_ingest_spares_a_long_copy),
        RIG_TEST(old_rows_go_and_whole_files_go_unread),
        RIG_TEST(other_pipelines_rows_stay),
        cmocka_unit_test(any_call_may_fail_and_the_next_run_ends_the_work),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
