/* Commits that remove files or merge manifests, side commits, and guests. */
#include "base/thread.h"
#include "ledger_rig.h"
#include "support/single_commit.h"

static Error err;

/* As book_change. The files to remove have nothing right but their content and location. */
static FileChange replacing(const char *old, const char *added)
{
    FileChange gone = book_change(old);
    FileChange change = book_change(added);
    LiveFile *removed = ARENA_ARRAY(&book.arena, LiveFile, gone.count);

    for (size_t i = 0; i < gone.count; i++)
        removed[i] = (LiveFile){.content = gone.files[i].content,
                                .location = gone.files[i].location,
                                .sequence_number = 99};
    change.removed = removed;
    change.removed_count = gone.count;
    return change;
}

static bool try_change(Ledger *ledger, FileChange change)
{
    return commit_to_ledger(ledger, &change, &(StampUpdate){.position = "9"}, &err);
}

static Ledger *open_guest(const LedgerOptions *options)
{
    Ledger *guest;

    ASSERT_SUCCEEDS(ledger_open(options, BOOK_TABLE, TABLE_GUEST, &guest, &err));
    LIST_PUSH(&book.ledgers, guest);
    return guest;
}

static bool try_aside(Ledger *ledger, FileChange change)
{
    return ledger_commit_aside(ledger, &(SideCommit){.change = &change}, &err);
}

static void count_read(void *count, const StoreCall *call)
{
    *(int *)count += text_equal(call->name, "get") && strstr(call->location, "/manifest-") != NULL;
}

static void each_change_has_an_honest_label_and_totals(void **state)
{
    static const struct {
        const char *old, *added;
        bool keeps_rows;
        const char *operation, *files, *size, *deletes;
    } steps[] = {
        {"aA", "d", true, "replace", "Bbcd", "400", "10"},
        {"bb", "", false, "delete", "Bcd", "300", "10"},
        {"c", "e", false, "overwrite", "Bde", "300", "10"},
        {"B", "CD", false, "delete", "CDde", "400", "20"},
        {"", "f", false, "append", "CDdef", "500", "20"},
        {"CDdef", "", false, "delete", "", "0", "0"},
    };
    Ledger *ledger = book_create();

    (void)state;
    book_commit(ledger, "abAB", "1");
    book_commit(ledger, "c", "2");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        FileChange change = replacing(steps[i].old, steps[i].added);

        change.keeps_rows = steps[i].keeps_rows;
        book_engine_rewrite_manifests(); /* so that the digest is put to the test */
        book_engine_expire();
        ASSERT_SUCCEEDS(try_change(ledger, change));
        book_assert_table(steps[i].files, "9");
        assert_string_equal(book_summary("operation"), steps[i].operation);
        assert_string_equal(book_summary("total-files-size"), steps[i].size);
        assert_string_equal(book_summary("total-position-deletes"), steps[i].deletes);
        LedgerCounts counts = ledger_counts(ledger);

        assert_int_equal(counts.data_files + counts.delete_files, strlen(steps[i].files));
    }
}

static void equality_deletes_that_become_positions_are_no_replacement(void **state)
{
    Ledger *ledger = book_create();
    FileChange keys = book_change("E");
    FileChange change = replacing("E", "P");

    (void)state;
    book_commit(ledger, "a", "1");
    ((NewFile *)keys.files)->content = CONTENT_EQUALITY_DELETES;
    ((NewFile *)keys.files)->schema = (Schema){ledger_schema(ledger)->fields, 1};
    ASSERT_SUCCEEDS(try_change(ledger, keys));
    ((LiveFile *)change.removed)->content = CONTENT_EQUALITY_DELETES;
    change.keeps_rows = true;
    ASSERT_SUCCEEDS(try_aside(open_guest(&book.direct), change));
    assert_string_equal(book_summary("operation"), "delete");
    assert_string_equal(book_summary("total-equality-deletes"), "0");

    ledger = book_claim(&book.options);
    assert_null(ledger_note(ledger, "altered-by"));
}

static void a_file_that_is_not_live_cannot_be_removed(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_commit(ledger, "ab", "1");
    size_t files = book_count_files(".avro");

    ASSERT_FAILS(try_change(ledger, replacing("ax", "c")), ERROR_RETRY, "/x is no longer");
    ASSERT_FAILS(try_aside(ledger, replacing("ax", "c")), ERROR_CONFLICT, "/x is no longer");
    assert_int_equal(book_count_files(".avro"), files);
    ASSERT_SUCCEEDS(try_change(ledger, replacing("a", "c")));
    book_assert_table("bc", "9");
}

static void a_compactions_files_keep_an_older_sequence_number(void **state)
{
    Ledger *ledger = book_create();
    FileChange change = replacing("a", "c");
    FileListing listing;

    (void)state;
    book_commit(ledger, "a", "1");
    book_commit(ledger, "A", "2");
    ((NewFile *)change.files)->sequence_number = 1;
    ASSERT_SUCCEEDS(try_change(ledger, change));
    book_engine_rewrite_manifests();
    book_commit(ledger, NULL, "10");
    ASSERT_SUCCEEDS(ledger_list_files(ledger, &book.arena, &listing, &err));
    assert_int_equal(listing.sequence_number, 4);
    assert_int_equal(listing.count, 2);
    for (size_t i = 0; i < listing.count; i++)
        assert_int_equal(listing.files[i].sequence_number, 1 + listing.files[i].content);
}

static void manifests_are_merged_only_if_asked_and_seldom_read(void **state)
{
    Ledger *ledger = book_create();
    int reading_commits = 0;
    int reads = 0;

    (void)state;
    for (int name = 'a'; name <= 'h'; name++)
        book_commit(ledger, (char[]){(char)name, '\0'}, "1");
    assert_int_equal(ledger_counts(ledger).manifests, 8);

    book.options.merges_manifests = true;
    ledger = book_open(&book.options);
    assert_string_equal(book_files(ledger), "abcdefgh");
    book.faulty->before_call = count_read;
    book.faulty->context = &reads;
    for (int name = 'i'; name <= 'w'; name++, reads = 0) {
        book_commit(ledger, (char[]){(char)name, '\0'}, "2");
        reading_commits += reads > 0;
        assert_in_range(ledger_counts(ledger).manifests, 1, 5);
        assert_string_equal(book_summary("operation"), "append");
    }
    assert_int_equal(reading_commits, 3);

    /* The next merge is due, and the manifests that it knows are gone. */
    book_engine_rewrite_manifests();
    book_engine_expire();
    book_commit(ledger, "x", "3");
    book_commit(ledger, "y", "4");
    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.keeps_rows = true, .merges_manifests = true}));
    assert_int_equal(ledger_counts(ledger).manifests, 1);
    book_assert_table("abcdefghijklmnopqrstuvwxy", "9");
}

static void a_guest_leaves_the_stamp_alone_and_is_tried_once(void **state)
{
    Ledger *owner = book_create();

    (void)state;
    book_commit(owner, "ab", "1");
    Ledger *guest = open_guest(&book.direct);
    FileChange change = replacing("ab", "d");
    SideCommit commit = {.change = &change};

    assert_string_equal(ledger_stamp(guest).owner, "main");
    book_commit(owner, "c", "2");
    size_t files = book_count_files(".avro");

    ASSERT_FAILS(ledger_commit_aside(guest, &commit, &err), ERROR_CONFLICT, "someone else");
    assert_false(commit.may_be_made);
    assert_int_equal(book_count_files(".avro"), files);
    ASSERT_SUCCEEDS(ledger_refresh(guest, &err));
    assert_string_equal(ledger_stamp(guest).position, "2");
    ASSERT_SUCCEEDS(ledger_commit_aside(guest, &commit, &err));
    assert_true(commit.may_be_made);
    assert_true(json_equal(json_object_get(ledger_metadata(guest)->root, "properties"),
                           json_object_get(ledger_metadata(owner)->root, "properties")));
    assert_string_equal(book_summary("walberg.position"), "absent");

    ASSERT_FAILS(ledger_refresh(owner, &err), ERROR_RETRY, "changed the files");
    assert_string_equal(book_files(owner), "abc");
    book_assert_table("cd", "2");
}

static void expiry_takes_a_snapshots_log_entry_and_statistics_but_none_with_a_ref(void **state)
{
    Ledger *ledger = book_create();
    int64_t ids[4];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        book_commit(ledger, (char[]){(char)('a' + i), '\0'}, "1");
        ids[i] = ledger_snapshot_id(ledger);
    }
    book_engine_set_json("statistics",
                         arena_printf(&book.arena, "[{\"snapshot-id\":%jd},{\"snapshot-id\":%jd}]",
                                      (intmax_t)ids[0], (intmax_t)ids[2]));
    book_engine_set_json(
        "refs", arena_printf(&book.arena, "{\"kept\":{\"snapshot-id\":%jd}}", (intmax_t)ids[0]));
    ASSERT_SUCCEEDS(ledger_refresh(ledger, &err));
    ASSERT_FAILS(
        ledger_commit_aside(ledger, &(SideCommit){.expired = ids, .expired_count = 2}, &err),
        ERROR_CONFLICT, "the ref kept");
    ASSERT_SUCCEEDS(
        ledger_commit_aside(ledger, &(SideCommit){.expired = ids + 1, .expired_count = 2}, &err));

    static const char *const lists[] = {"snapshots", "snapshot-log", "statistics"};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *list = json_object_get(ledger_metadata(ledger)->root, lists[i]);

        assert_int_equal(json_array_size(list), i < 2 ? 2 : 1);
        assert_int_equal(
            json_integer_value(json_object_get(json_array_get(list, 0), "snapshot-id")), ids[0]);
    }
    book_commit(ledger, "e", "2");
    book_assert_table("abcde", "2");
}

/* Whatever became of it, the ledger goes on, and files are kept if the table names them. */
static bool fail_side_commit(FaultMode mode, uint64_t call, bool has_change)
{
    Ledger *ledger = book_create();

    book_commit(ledger, "a", "1");
    int64_t first = ledger_snapshot_id(ledger);

    book_commit(ledger, "b", "2");
    FileChange change = replacing("a", "c");
    SideCommit commit = {has_change ? &change : NULL, &first, 1, {&(Property){"k", "v"}, 1}, false};

    faulty_store_arm(book.faulty, mode, call);
    bool ok = ledger_commit_aside(ledger, &commit, &err);
    bool is_reached = book.faulty->call_count >= call;
    const TableMetadata *found = ledger_metadata(book_open(&book.direct));
    bool is_made = metadata_property(found, "k") != NULL;

    faulty_store_arm(book.faulty, FAULT_NONE, 0);
    assert_int_equal(metadata_has_snapshot(found, first), !is_made);
    assert_int_equal(ok, is_made);
    assert_true(commit.may_be_made || !is_made);
    book_commit(ledger, "d", "3");
    book_assert_table(is_made && has_change ? "bcd" : "abd", "3");
    return is_reached;
}

static void each_call_of_a_side_commit_fails(void **state)
{
    for (unsigned kind = 0; kind < 4; kind++) {
        uint64_t call = 0;

        for (bool is_reached = true; is_reached; book_tear_down(state)) {
            book_set_up(state);
            book.sharing = kind / 2 == kind % 2 ? TABLE_OWNED : TABLE_SHARED;
            is_reached = fail_side_commit(kind % 2 ? FAULT_LOST : FAULT_FAIL, ++call, kind / 2);
        }
        assert_true(call > 5);
    }
}

typedef struct {
    Ledger *ledger;
    atomic_bool is_done;
    size_t mismatches;
} Lister;

/* Each commit adds one file and one column. */
static void *list_on(void *argument)
{
    Lister *lister = argument;

    while (!lister->is_done) {
        Arena arena = {0};
        FileListing listing;
        Error failure;

        CHECK(ledger_list_files(lister->ledger, &arena, &listing, &failure));
        lister->mismatches += listing.count != (size_t)listing.sequence_number ||
                              listing.schema.count != 2 + listing.count;
        arena_free(&arena);
    }
    return NULL;
}

static void a_listing_beside_commits_is_of_one_snapshot(void **state)
{
    enum {
        COMMITS = 24
    };
    Field fields[2 + COMMITS];

    (void)state;
    book.options.merges_manifests = true;
    Lister lister = {.ledger = book_create()};
    Schema schema = {memcpy(fields, ledger_schema(lister.ledger)->fields, 2 * sizeof(Field)), 2};
    Thread thread = thread_start("lister", list_on, &lister);

    for (int i = 0; i < COMMITS; i++) {
        const char *name = arena_printf(&book.arena, "%c", 'a' + i);
        FileChange change = book_change(name);

        fields[schema.count++] = (Field){.name = name, .type.kind = TYPE_INT};
        ledger_assign_ids(lister.ledger, &schema);
        change.schemas = &schema;
        change.schema_count = 1;
        CHECK(try_change(lister.ledger, change));
    }
    lister.is_done = true;
    thread_join(thread);
    assert_int_equal(lister.mismatches, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOOK_TEST(each_change_has_an_honest_label_and_totals),
        BOOK_TEST(equality_deletes_that_become_positions_are_no_replacement),
        BOOK_TEST(a_file_that_is_not_live_cannot_be_removed),
        BOOK_TEST(a_compactions_files_keep_an_older_sequence_number),
        BOOK_TEST(manifests_are_merged_only_if_asked_and_seldom_read),
        BOOK_TEST(a_guest_leaves_the_stamp_alone_and_is_tried_once),
        BOOK_TEST(expiry_takes_a_snapshots_log_entry_and_statistics_but_none_with_a_ref),
        cmocka_unit_test(each_call_of_a_side_commit_fails),
        BOOK_TEST(a_listing_beside_commits_is_of_one_snapshot),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
