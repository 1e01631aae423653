/* Rollbacks are noticed, and maintenance is not taken for one. */
#include "ledger_rig.h"
#include "table_rig.h"

static Error err;
static Ledger *writer;
static int64_t older_id;

static int set_up(void **state)
{
    book_set_up(state);
    writer = book_create();
    book_commit(writer, "a", "1");
    older_id = ledger_snapshot_id(writer);
    book_commit(writer, "b", "2");
    return 0;
}

static bool history_is_whole(void)
{
    return ledger_check_history(book_open(&book.options), &err);
}

static void maintain(void)
{
    book_engine_commit("!c");
    book_engine_rewrite_manifests();
    book_engine_commit("!d");
    book_engine_expire();
}

static void maintenance_raises_no_alarm(void **state)
{
    (void)state;
    maintain();
    ASSERT_SUCCEEDS(history_is_whole());
    book_engine_remove_old_versions();
    ASSERT_SUCCEEDS(history_is_whole());
}

static void a_rollback_is_noticed_until_it_is_undone(void **state)
{
    (void)state;
    book_engine_roll_back(older_id);
    ASSERT_FAILS(history_is_whole(), ERROR_GAP, "rolled back");
    ASSERT_FAILS(book_try_commit(writer, "c", "3", &err), ERROR_GAP, "rolled back");
    book_engine_roll_back(ledger_snapshot_id(writer));
    ASSERT_SUCCEEDS(history_is_whole());
    book_engine_roll_back(-1);
    ASSERT_FAILS(history_is_whole(), ERROR_GAP, "rolled back");
}

static void a_rollback_is_noticed_after_maintenance(void **state)
{
    (void)state;
    book_engine_roll_back(older_id);
    maintain();
    ASSERT_FAILS(history_is_whole(), ERROR_GAP, "rolled back");
}

static void one_compaction_needs_no_earlier_metadata(void **state)
{
    (void)state;
    book_engine_roll_back(older_id);
    book_engine_commit("!c");
    book_engine_expire();
    book_engine_remove_old_versions();
    ASSERT_FAILS(history_is_whole(), ERROR_GAP, "rolled back");
}

static void a_claim_notices_a_rollback_since_the_opening(void **state)
{
    Ledger *ledger = book_open(&book.options);

    (void)state;
    book_engine_roll_back(older_id);
    ASSERT_FAILS(ledger_claim(ledger, &err), ERROR_GAP, "rolled back");
}

static void only_a_new_copy_clears_a_rollback(void **state)
{
    (void)state;
    book_engine_roll_back(older_id);
    Ledger *ledger = book_claim(&book.options);

    ASSERT_FAILS(history_is_whole(), ERROR_GAP, "rolled back");
    ASSERT_FAILS(book_try_commit(ledger, NULL, "3", &err), ERROR_GAP, "rolled back");
    /* Notes can be stored, and hide nothing. */
    book_commit(ledger, NULL, ledger_stamp(ledger).position);
    ASSERT_FAILS(history_is_whole(), ERROR_GAP, "rolled back");
    book_commit(ledger, "!c", "3");
    ASSERT_SUCCEEDS(ledger_check_history(ledger, &err));
    ASSERT_SUCCEEDS(history_is_whole());
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, book_tear_down)

static void a_long_history_is_one_warning(void **state)
{
    Ledger *ledger = book_create();
    Rig rig = {.folder = book.folder};
    Buffer snapshots = {0};

    (void)state;
    for (int i = 0; i < 999; i++)
        buffer_append_text(&snapshots, i == 0 ? "[{}" : ",{}");
    buffer_append_text(&snapshots, "]");
    book_engine_set_json("snapshots", buffer_text(&snapshots));
    rig_start_log(&rig);
    book_commit(ledger, "a", "1");
    book_commit(ledger, "b", "2");
    book_commit(book_claim(&book.options), "c", "3");
    const char *log = rig_end_log(&rig);

    ASSERT_HOLDS(log, "2 manifests and 1001 snapshots");
    ASSERT_HOLDS(log, "walberg maintain");
    assert_ptr_equal(strchr(log, '\n'), log + strlen(log) - 1);
    buffer_free(&snapshots);
    arena_free(&rig.arena);
}

static void a_file_too_large_to_read_back_is_refused(void **state)
{
    (void)state;
    book_create();
    TableMetadata *metadata = book_metadata();

    ASSERT_SUCCEEDS(metadata_check_size(metadata, METADATA_BYTES_MAX, &err));
    ASSERT_FAILS(metadata_check_size(metadata, METADATA_BYTES_MAX + 1, &err), ERROR_FATAL,
                 "1024 MiB");
    ASSERT_HOLDS(err.hint, "walberg maintain");
    metadata_free(metadata);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(maintenance_raises_no_alarm),
        TEST(a_rollback_is_noticed_until_it_is_undone),
        TEST(a_rollback_is_noticed_after_maintenance),
        TEST(one_compaction_needs_no_earlier_metadata),
        TEST(a_claim_notices_a_rollback_since_the_opening),
        TEST(only_a_new_copy_clears_a_rollback),
        BOOK_TEST(a_long_history_is_one_warning),
        BOOK_TEST(a_file_too_large_to_read_back_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
