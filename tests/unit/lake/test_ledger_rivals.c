/* A writer beside other processes, pipelines and engines. */
#include <unistd.h>

#include "base/thread.h"
#include "ledger_rig.h"
#include "support/single_commit.h"

enum {
    PIPELINE_COUNT = 4,
    APPENDS_EACH = 10,
};

static Error err;

static void a_claim_fences_the_earlier_writer(void **state)
{
    Ledger *first = book_create();

    (void)state;
    book_commit(first, "a", "1");
    Ledger *second = book_claim(&book.options);
    size_t avro_count = book_count_files(".avro");

    ASSERT_FAILS(book_try_commit(first, "b", "2", &err), ERROR_DECISION, "at epoch 2");
    ASSERT_FAILS(book_try_commit(first, NULL, "2", &err), ERROR_DECISION, "another process");
    assert_int_equal(book_count_files(".avro"), avro_count);
    book_commit(second, "c", "2");
    book_assert_table("ac", "2");
}

static void two_processes_cannot_claim_one_epoch(void **state)
{
    (void)state;
    book_create();
    Ledger *slow = book_open(&book.options);

    book_claim(&book.options);
    ASSERT_FAILS(ledger_claim(slow, &err), ERROR_RETRY, "another process");
}

static void a_commit_that_leaves_the_same_stamp_still_defeats_a_claim(void **state)
{
    Ledger *writer = book_create();

    (void)state;
    book_commit(writer, "a", "1");
    Ledger *slow = book_open(&book.options);

    book_commit(writer, NULL, "1");
    ASSERT_FAILS(ledger_claim(slow, &err), ERROR_RETRY, "another process");
}

static void the_first_commit_is_a_claim(void **state)
{
    Ledger *first = book_create();
    Ledger *second = book_open(&book.options);
    Ledger *slow = book_open(&book.options);

    (void)state;
    book_commit(second, "a", "1");
    book_commit(second, "b", "2");
    assert_int_equal(ledger_stamp(second).epoch, 2);
    ASSERT_FAILS(book_try_commit(first, "c", "1", &err), ERROR_DECISION, "at epoch 2");
    ASSERT_FAILS(book_try_commit(slow, "c", "1", &err), ERROR_RETRY, "another process");
    book_assert_table("ab", "2");
}

static void a_takeover_keeps_the_rows_and_fences_a_busy_owner(void **state)
{
    Ledger *old = book_create();
    LedgerOptions options = book.options;
    int64_t snapshot_id;

    (void)state;
    options.pipeline = "heir";
    book_commit(old, "a", "1");
    Ledger *heir = book_open(&options);
    Ledger *unclaimed = book_open(&book.options);

    book_commit(old, "b", "2");
    ASSERT_SUCCEEDS(ledger_take_over(heir, (Properties){0}, &err));
    assert_null(ledger_stamp(book_open(&options)).position);
    assert_string_equal(book_files(book_open(&options)), "ab");
    ASSERT_FAILS(ledger_inspect(old, &snapshot_id, &err), ERROR_DECISION, "\"heir\" has taken");
    ASSERT_FAILS(book_try_commit(old, "c", "3", &err), ERROR_DECISION, "\"heir\" has taken");
    ASSERT_FAILS(book_try_commit(unclaimed, "c", "3", &err), ERROR_DECISION, "\"heir\" has taken");
    book_commit(heir, "!d", "9");
    book_assert_table("d", "9");
}

static void a_new_copy_outlasts_a_compaction(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_commit(ledger, "ab", "1");
    book_engine_commit("!cd");
    book_commit(ledger, "!e", "2");
    book_assert_table("e", "2");
    assert_string_equal(book_summary("deleted-data-files"), "2");
    book_engine_commit("!f");
    book_engine_expire();
    book_commit(ledger, "!g", "3");
    book_assert_table("g", "3");
}

static void only_the_owner_can_claim(void **state)
{
    (void)state;
    book_create();
    book.options.pipeline = "other";
    ASSERT_FAILS(ledger_claim(book_open(&book.options), &err), ERROR_DECISION, "pipeline main");
    book_engine_set_json("properties", "{}");
    ASSERT_FAILS(ledger_claim(book_open(&book.options), &err), ERROR_DECISION, "has no owner");
}

static void a_commit_goes_on_while_the_live_files_are_the_same(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_commit(ledger, "aA", "1");
    book_engine_rewrite_manifests();
    book_engine_expire();
    book_engine_set_property("key", "value");
    book_commit(ledger, "b", "2");

    /* One that never listed its files compares them through the manifests. */
    ledger = book_claim(&book.options);
    book_engine_rewrite_manifests();
    book_commit(ledger, "c", "3");
    book_assert_table("Aabc", "3");
}

static void a_compaction_sends_the_writer_back_to_the_start(void **state)
{
    Ledger *ledger = book_create();
    FileListing listing;
    bool stale;

    (void)state;
    book_commit(ledger, "ab", "1");
    ASSERT_SUCCEEDS(ledger_is_stale(ledger, &stale, &err));
    assert_false(stale);
    book_engine_commit("!c");
    book_engine_expire();
    ASSERT_SUCCEEDS(ledger_is_stale(ledger, &stale, &err));
    assert_true(stale);
    ASSERT_FAILS(ledger_list_files(ledger, &book.arena, &listing, &err), ERROR_RETRY, "expired");
    ASSERT_FAILS(book_try_commit(ledger, "A", "2", &err), ERROR_RETRY, "changed the files");
    ASSERT_FAILS(book_try_commit(ledger, NULL, "2", &err), ERROR_RETRY, "changed the files");
    book_assert_table("c", "1");
}

static void a_claim_follows_a_compaction_unless_files_were_listed(void **state)
{
    (void)state;
    book_commit(book_create(), "ab", "1");
    Ledger *listed = book_open(&book.options);
    Ledger *unlisted = book_open(&book.options);

    assert_string_equal(book_files(listed), "ab");
    book_engine_commit("!c");
    ASSERT_FAILS(ledger_claim(listed, &err), ERROR_RETRY, "changed the files");
    ASSERT_SUCCEEDS(ledger_claim(unlisted, &err));
    assert_string_equal(book_files(unlisted), "c");
}

static void altered_columns_stop_the_writer(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_engine_set_json("schemas", "[{\"schema-id\":0,\"fields\":[]}]");
    ASSERT_FAILS(book_try_commit(ledger, "a", "1", &err), ERROR_DECISION, "altered its columns");
}

static void pipelines_share_a_table_and_fence_only_their_own(void **state)
{
    LedgerOptions other_options = book.options;

    (void)state;
    book.sharing = TABLE_SHARED;
    other_options.pipeline = "other";
    Ledger *ours = book_create();

    book_commit(ours, NULL, "0");
    assert_int_equal(ledger_snapshot_id(ours), 0);
    assert_null(ledger_stamp(book_open(&other_options)).owner);
    Ledger *theirs = book_claim(&other_options);

    book_commit(ours, "a", "1");
    book_commit(theirs, "b", "7");
    book_engine_commit("!c");
    book_engine_expire();
    book_commit(ours, "d", "2");
    book_assert_table("cd", "2");
    assert_string_equal(book_summary("walberg.main.position"), "2");
    assert_string_equal(ledger_stamp(book_claim(&other_options)).position, "7");
    ASSERT_FAILS(book_try_commit(theirs, "e", "8", &err), ERROR_DECISION, "another process");
    book_commit(ours, "f", "3");
}

typedef struct {
    Ledger *ledger;
    char name[2];
    bool ok;
    Error err;
} Appender;

static void *append_files(void *argument)
{
    static const ParquetColumnSummary columns[2];
    Appender *appender = argument;

    appender->ok = true;
    for (int i = 0; appender->ok && i < APPENDS_EACH; i++) {
        char *location = book_data_file((char[]){appender->name[0], (char)('0' + i), '\0'});
        NewFile file = {.location = location, .summary.columns = columns};

        appender->ok = commit_to_ledger(appender->ledger, &(FileChange){.files = &file, .count = 1},
                                        &(StampUpdate){.position = location}, &appender->err);
        free(location);
    }
    return NULL;
}

static void racing_pipelines_lose_and_double_nothing(void **state)
{
    Appender appenders[PIPELINE_COUNT] = {0};
    Thread threads[PIPELINE_COUNT];
    LedgerOptions options = book.options;

    (void)state;
    book.sharing = TABLE_SHARED;
    book_create();
    for (size_t i = 0; i < PIPELINE_COUNT; i++) {
        appenders[i].name[0] = (char)('a' + i);
        options.pipeline = appenders[i].name;
        appenders[i].ledger = book_claim(&options);
    }
    for (size_t i = 0; i < PIPELINE_COUNT; i++)
        threads[i] = thread_start("appender", append_files, &appenders[i]);
    for (size_t i = 0; i < PIPELINE_COUNT; i++)
        thread_join(threads[i]);
    for (size_t i = 0; i < PIPELINE_COUNT; i++) {
        err = appenders[i].err;
        ASSERT_SUCCEEDS(appenders[i].ok);
    }
    Ledger *reader = book_open(&book.direct);

    assert_string_equal(book_files(reader), "aaaaaaaaaabbbbbbbbbbccccccccccdddddddddd");
    assert_false(ledger_needs_repair(reader));
    assert_int_equal(book_count_files(".avro"), 2 * PIPELINE_COUNT * APPENDS_EACH);
}

static void commit_before_each_version(void *context, const StoreCall *call)
{
    (void)context;
    if (text_equal(call->name, "put") && strstr(call->location, ".metadata.json") != NULL)
        book_engine_set_property("key", "value");
}

static void endless_conflicts_end_in_an_error(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book.faulty->before_call = commit_before_each_version;
    ASSERT_FAILS(book_try_commit(ledger, "a", "1", &err), ERROR_RETRY, "");
    assert_int_equal(book_count_files(".avro"), 0);
}

static void remove_orphan(void *path, const StoreCall *call)
{
    if (text_equal(call->name, "put"))
        (void)unlink(path);
}

static void a_file_that_was_removed_as_an_orphan_is_not_committed(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_commit(ledger, "a", "1");
    book.faulty->context = book_data_file("c");
    book.faulty->before_call = remove_orphan;
    ASSERT_FAILS(book_try_commit(ledger, "bc", "2", &err), ERROR_RETRY,
                 "removed before it could be committed");
    free(book.faulty->context);
    book_assert_table("a", "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOOK_TEST(a_claim_fences_the_earlier_writer),
        BOOK_TEST(two_processes_cannot_claim_one_epoch),
        BOOK_TEST(a_commit_that_leaves_the_same_stamp_still_defeats_a_claim),
        BOOK_TEST(the_first_commit_is_a_claim),
        BOOK_TEST(a_takeover_keeps_the_rows_and_fences_a_busy_owner),
        BOOK_TEST(a_new_copy_outlasts_a_compaction),
        BOOK_TEST(only_the_owner_can_claim),
        BOOK_TEST(a_commit_goes_on_while_the_live_files_are_the_same),
        BOOK_TEST(a_compaction_sends_the_writer_back_to_the_start),
        BOOK_TEST(a_claim_follows_a_compaction_unless_files_were_listed),
        BOOK_TEST(altered_columns_stop_the_writer),
        BOOK_TEST(pipelines_share_a_table_and_fence_only_their_own),
        BOOK_TEST(racing_pipelines_lose_and_double_nothing),
        BOOK_TEST(endless_conflicts_end_in_an_error),
        BOOK_TEST(a_file_that_was_removed_as_an_orphan_is_not_committed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
