/* The files of the Hadoop catalog, when they are stale, lost, moved or written by others. */
#include <unistd.h>

#include "lake/iceberg/metadata/metadata_update.h"
#include "ledger_rig.h"

#define HINT book_path("version-hint.text")
#define DRAFT book_path("0a1b2c3d-0000-4000-8000-123456789abc.metadata.json")

static Error err;
static Ledger *opened;

/* Runs once, just before the first put to a location that holds `part`. */
static struct {
    const char *part;
    void (*run)(void);
} interruption;

static void interrupt(void *context, const StoreCall *call)
{
    (void)context;
    if (!text_equal(call->name, "put") || strstr(call->location, interruption.part) == NULL)
        return;
    book.faulty->before_call = NULL;
    interruption.run();
}

static void before_put(const char *part, void (*run)(void))
{
    interruption.part = part;
    interruption.run = run;
    book.faulty->before_call = interrupt;
}

static void move_table_to(const char *name)
{
    assert_int_equal(rename(arena_printf(&book.arena, "%s/public/t", book.folder),
                            arena_printf(&book.arena, "%s/public/%s", book.folder, name)),
                     0);
}

static void a_bad_hint_is_seen_through_and_mended_by_a_claim(void **state)
{
    static const char *const hints[] = {"1", "", "junk", "2\n", "-1", "99999999999999999999", NULL};

    (void)state;
    book_commit(book_create(), "a", "1");
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (hints[i] != NULL)
            book_write(HINT, hints[i]);
        else
            assert_int_equal(unlink(HINT), 0);
        book_assert_table("a", "1");
        assert_true(ledger_needs_repair(book_open(&book.options)));
        assert_false(ledger_needs_repair(book_claim(&book.options)));
        assert_string_equal(book_read(HINT), arena_printf(&book.arena, "%zu", i + 3));
    }
}

static void set_a_property(void)
{
    book_engine_set_property("key", "value");
}

static void a_slow_writer_does_not_set_the_hint_back(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    before_put("version-hint", set_a_property);
    book_commit(ledger, "a", "1");
    assert_string_equal(book_read(HINT), "3");
}

static void a_corrupt_newest_version_is_never_passed_over(void **state)
{
    static const char *const contents[] = {"", "{\"format-version\":2,", "[]", "\x1F\x8B junk",
                                           "{\"format-version\":2,\"location\":\"/\"}"};

    (void)state;
    book_commit(book_create(), "a", "1");
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        book_write(book_version_path(3), contents[i]);
        ASSERT_FAILS(book_try_open(&book.options, &opened, &err), ERROR_FATAL,
                     "v3.metadata.json is corrupt");
        ASSERT_HOLDS(err.hint, "move the folder");
    }
}

static void lost_versions_are_not_taken_for_no_table(void **state)
{
    (void)state;
    book_commit(book_create(), "a", "1");
    for (int64_t version = 2; version > 0; version--) {
        assert_int_equal(unlink(book_version_path(version)), 0);
        ASSERT_FAILS(book_try_open(&book.options, &opened, &err), ERROR_FATAL,
                     "v2.metadata.json is missing");
    }
    book_write(HINT, "junk");
    ASSERT_FAILS(book_try_open(&book.options, &opened, &err), ERROR_FATAL, "are missing");
    ASSERT_FAILS(ledger_create(&book.options, BOOK_TABLE, TABLE_OWNED, book.schema, (Properties){0},
                               &opened, &err),
                 ERROR_CONFLICT, "already");
}

static void a_moved_table_is_refused(void **state)
{
    (void)state;
    book_create();
    move_table_to("u");
    ASSERT_FAILS(ledger_open(&book.options, (TableName){"public", "u"}, TABLE_OWNED, &opened, &err),
                 ERROR_DECISION, "moved or copied");
}

static void run_ahead_and_clean_up(void)
{
    for (int i = 0; i < 3; i++)
        set_a_property();
    book_engine_remove_old_versions();
}

static void a_removed_version_is_not_made_again(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    run_ahead_and_clean_up();
    book_commit(ledger, "a", "1");
    book_assert_table("a", "1");
    assert_int_equal(book_count_files(".metadata.json"), 2);
}

static void a_removed_version_that_is_made_again_does_not_count(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    before_put("v2.metadata.json", run_ahead_and_clean_up);
    book_commit(ledger, "a", "1");
    book_assert_table("a", "1");
    assert_string_equal(book_read(HINT), "5");
}

static void a_gap_after_the_base_does_not_count(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    set_a_property();
    set_a_property();
    assert_int_equal(unlink(book_version_path(2)), 0);
    book_commit(ledger, "a", "1");
    book_assert_table("a", "1");
}

static void move_table_away(void)
{
    move_table_to("away");
}

static void a_table_that_is_moved_away_is_not_brought_back(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    before_put("v2.metadata.json", move_table_away);
    ASSERT_FAILS(book_try_commit(ledger, "a", "1", &err), ERROR_UNKNOWN, "dropped or moved");
    ASSERT_FAILS(book_try_open(&book.options, &opened, &err), ERROR_NOT_FOUND, "");
}

static void a_table_that_took_the_place_of_ours_is_left_alone(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    move_table_away();
    book_create();
    ASSERT_FAILS(book_try_commit(ledger, "a", "1", &err), ERROR_DECISION, "replaced");
    assert_int_equal(book_count_files(""), 2);
}

static void gzip_versions_are_read_and_written(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_engine_set_property("write.metadata.compression-codec", "GZIP");
    book_commit(ledger, "a", "1");
    assert_int_equal(book_count_files(".gz.metadata.json"), 2);
    assert_int_equal(book_count_files(".metadata.json"), 3);
    assert_int_equal(rename(book_path("v3.gz.metadata.json"), book_path("v3.metadata.json.gz")), 0);
    book_assert_table("a", "1");
}

static void what_others_wrote_is_kept(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_engine_set_json("unheard-of", "{\"id\":9223372036854775807,\"text\":\"\\u00e9\"}");
    book_engine_set_json("refs", "{\"main\":{\"min-snapshots-to-keep\":7},\"tag\":{}}");
    book_engine_set_json("last-updated-ms", "4000000000000");
    book_commit(ledger, "a", "1");

    const char *text = book_read(book_version_path(5));

    ASSERT_HOLDS(text, "\"unheard-of\":{\"id\":9223372036854775807,\"text\":\"é\"}");
    ASSERT_HOLDS(text, "\"main\":{\"min-snapshots-to-keep\":7,\"snapshot-id\":");
    ASSERT_HOLDS(text, "\"tag\":{}");
    ASSERT_HOLDS(text, "\"snapshot-log\":[{\"timestamp-ms\":4000000000000,");
}

static void the_metadata_log_keeps_the_newest_files(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    for (int i = 0; i < METADATA_LOG_DEFAULT + 1; i++)
        book_commit(ledger, NULL, "1");
    book_commit(ledger, "a", "1");
    TableMetadata *metadata = book_metadata();

    assert_int_equal(metadata_log_count(metadata), METADATA_LOG_DEFAULT);
    ASSERT_HOLDS(metadata_log_file(metadata, 0), "/v3.metadata.json");
    ASSERT_HOLDS(metadata_log_file(metadata, METADATA_LOG_DEFAULT - 1), "/v102.metadata.json");
    metadata_free(metadata);
    assert_int_equal(book_count_files(".metadata.json"), METADATA_LOG_DEFAULT + 1);
    assert_int_equal(access(book_version_path(3), F_OK), 0);

    book_engine_set_property(REMOVE_OLD_METADATA_PROPERTY, "false");
    size_t kept = book_count_files(".metadata.json");

    book_commit(ledger, NULL, "1");
    assert_int_equal(book_count_files(".metadata.json"), kept + 1);
}

/* Leaves another engine's next version as a draft, as if that had just found the name free. */
static void start_rival_commit(int64_t version)
{
    set_a_property();
    assert_int_equal(rename(book_version_path(version), DRAFT), 0);
    book_write(HINT, arena_printf(&book.arena, "%d", (int)version - 1));
}

static void rename_draft_when_awaited(void *context, const StoreCall *call)
{
    (void)context;
    if (strstr(call->location, DRAFT) != NULL)
        assert_int_equal(rename(DRAFT, book_version_path(2)), 0);
}

static void a_commit_that_a_rival_renames_over_is_made_again(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    start_rival_commit(2);
    book.faulty->before_call = rename_draft_when_awaited;
    book_commit(ledger, "a", "1");
    assert_int_equal(access(DRAFT, F_OK), -1);
    ASSERT_HOLDS(book_read(book_version_path(3)), "\"key\":\"value\"");
    book_assert_table("a", "1");
}

static void a_stale_draft_is_waited_for_once_and_its_late_rename_is_noticed(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_commit(ledger, "a", "1");
    start_rival_commit(3);
    book_commit(ledger, NULL, "2");
    assert_int_equal(link(DRAFT, book_path("copy")), 0);
    assert_int_equal(rename(book_path("copy"), book_version_path(3)), 0);
    ASSERT_FAILS(book_try_commit(ledger, "b", "3", &err), ERROR_GAP, "overwritten");

    book.faulty->before_call = rename_draft_when_awaited;
    book_commit(book_claim(&book.options), "b", "3");
    assert_int_equal(access(DRAFT, F_OK), 0);
}

static void a_base_that_another_version_has_replaced_is_not_built_on(void **state)
{
    (void)state;
    book_create();
    set_a_property();
    Ledger *ledger = book_open(&book.options);

    assert_int_equal(unlink(book_version_path(2)), 0);
    book_write(HINT, "1");
    book_engine_set_property("key", "other");
    ASSERT_SUCCEEDS(ledger_claim(ledger, &err));
    ASSERT_HOLDS(book_read(book_version_path(3)), "\"key\":\"other\"");
}

static void a_property_sets_the_length_of_the_metadata_log(void **state)
{
    Ledger *ledger = book_create();
    Property wrong = {METADATA_LOG_PROPERTY, "few"};

    (void)state;
    for (int i = 0; i < 5; i++)
        book_commit(ledger, NULL, "1");
    book_engine_set_property(METADATA_LOG_PROPERTY, "2");
    book_commit(ledger, "a", "1");
    TableMetadata *metadata = book_metadata();

    assert_int_equal(metadata_log_count(metadata), 2);
    metadata_free(metadata);
    assert_int_equal(book_count_files(".metadata.json"), 3);
    ASSERT_FAILS(ledger_check_properties((Properties){&wrong, 1}, &err), ERROR_USAGE, "a number");
}

static Buffer calls;

static void note_call(void *context, const StoreCall *call)
{
    (void)context;
    buffer_printf(&calls, "%s ", call->name);
}

static const char *take_calls(void)
{
    const char *text = arena_text(&book.arena, buffer_text(&calls));

    buffer_free(&calls);
    return text;
}

/* Frees `base`. */
static TableMetadata *commit_nothing(TableMetadata *base)
{
    TableMetadata *next;

    ASSERT_SUCCEEDS(
        catalog_commit(book.options.catalog, BOOK_TABLE, base, &(MetadataUpdate){0}, &next, &err));
    metadata_free(base);
    return next;
}

static void a_load_and_a_commit_make_few_calls(void **state)
{
    TableMetadata *metadata;

    (void)state;
    book_create();
    book.faulty->before_call = note_call;
    ASSERT_SUCCEEDS(catalog_load(book.options.catalog, BOOK_TABLE, &metadata, &err));
    assert_string_equal(take_calls(), "get list sync get ");
    metadata = commit_nothing(metadata);
    assert_string_equal(take_calls(), "list get list put list get get put get list ");
    metadata_free(commit_nothing(metadata));
    assert_string_equal(take_calls(), "get list put list get get put get list ");
}

static void idle_commits_remove_old_versions_in_batches(void **state)
{
    size_t removals = 0;

    (void)state;
    book_create();
    book_engine_set_property(METADATA_LOG_PROPERTY, "2");
    TableMetadata *metadata = book_metadata();

    book.faulty->before_call = note_call;
    for (int i = 0; i < METADATA_LOG_BATCH + 5; i++) {
        metadata = commit_nothing(metadata);
        removals += strstr(take_calls(), "delete") != NULL;
        assert_in_range(metadata_log_count(metadata), 2, 1 + METADATA_LOG_BATCH);
        assert_int_equal(book_count_files(".metadata.json"), metadata_log_count(metadata) + 1);
    }
    assert_int_equal(removals, 1);
    metadata_free(metadata);
}

static void fail_at_the_hint(void *context, const StoreCall *call)
{
    (void)context;
    if (call->writes && strstr(call->location, "version-hint") != NULL) {
        book.faulty->mode = FAULT_FAIL;
        book.faulty->fault_at = call->number;
        book.faulty->before_call = NULL;
    }
}

static void a_commit_that_is_cut_short_leaves_no_old_version_behind(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_engine_set_property(METADATA_LOG_PROPERTY, "1");
    for (int i = 0; i < 3; i++)
        book_commit(ledger, NULL, "1");
    book.faulty->before_call = fail_at_the_hint;
    book_commit(ledger, "a", "1");
    assert_int_equal(book_count_files(".metadata.json"), 2);
}

static void the_version_that_a_stale_hint_names_is_not_removed(void **state)
{
    NewSnapshot snapshot = {.id = 1, .sequence_number = 1, .manifest_list = "/list"};
    TableMetadata *next;

    (void)state;
    book_create();
    book_engine_set_property(METADATA_LOG_PROPERTY, "1");
    book_write(HINT, "1");
    TableMetadata *base = book_metadata();

    book.faulty->before_call = fail_at_the_hint;
    ASSERT_FAILS(catalog_commit(book.options.catalog, BOOK_TABLE, base,
                                &(MetadataUpdate){.snapshot = &snapshot}, &next, &err),
                 ERROR_UNKNOWN, "injected");
    assert_int_equal(access(book_version_path(1), F_OK), 0);
    metadata_free(base);
}

static void the_log_cannot_have_other_files_removed(void **state)
{
    Ledger *ledger = book_create();
    const char *victims[] = {book_path("../v1.metadata.json"), book_path("v1.avro"),
                             book_path("v1.metadata.json.bak")};

    (void)state;
    book_engine_set_property(METADATA_LOG_PROPERTY, "1");
    for (size_t i = 0; i < COUNT_OF(victims); i++) {
        book_write(victims[i], "");
        book_engine_set_json(
            "metadata-log",
            arena_printf(&book.arena, "[{\"metadata-file\":\"%s\"},7]", victims[i]));
        book_commit(ledger, (char[]){(char)('a' + i), '\0'}, "1");
        assert_int_equal(access(victims[i], F_OK), 0);
    }
}

static void a_base_that_a_rival_renames_over_is_not_built_on(void **state)
{
    TableMetadata *next;

    (void)state;
    book_create();
    start_rival_commit(2);
    assert_int_equal(rename(DRAFT, book_path("unseen")), 0);
    book_engine_set_property("key", "other");
    assert_int_equal(rename(book_path("unseen"), DRAFT), 0);
    TableMetadata *base = book_metadata();

    book.faulty->before_call = rename_draft_when_awaited;
    ASSERT_FAILS(
        catalog_commit(book.options.catalog, BOOK_TABLE, base, &(MetadataUpdate){0}, &next, &err),
        ERROR_CONFLICT, "someone else");
    assert_int_equal(access(book_version_path(3), F_OK), -1);
    metadata_free(base);
}

static void a_hint_for_a_version_that_is_long_gone_is_put_right(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    before_put("version-hint", run_ahead_and_clean_up);
    book_commit(ledger, "a", "1");
    assert_string_equal(book_read(HINT), "5");
    book_assert_table("a", "1");
}

static void a_rival_of_another_spelling_is_not_shadowed(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_engine_set_property("write.metadata.compression-codec", "gzip");
    book_commit(ledger, "a", "1");
    assert_int_equal(access(book_version_path(2), F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOOK_TEST(a_bad_hint_is_seen_through_and_mended_by_a_claim),
        BOOK_TEST(a_slow_writer_does_not_set_the_hint_back),
        BOOK_TEST(a_corrupt_newest_version_is_never_passed_over),
        BOOK_TEST(lost_versions_are_not_taken_for_no_table),
        BOOK_TEST(a_moved_table_is_refused),
        BOOK_TEST(a_removed_version_is_not_made_again),
        BOOK_TEST(a_removed_version_that_is_made_again_does_not_count),
        BOOK_TEST(a_gap_after_the_base_does_not_count),
        BOOK_TEST(a_table_that_is_moved_away_is_not_brought_back),
        BOOK_TEST(a_table_that_took_the_place_of_ours_is_left_alone),
        BOOK_TEST(gzip_versions_are_read_and_written),
        BOOK_TEST(what_others_wrote_is_kept),
        BOOK_TEST(the_metadata_log_keeps_the_newest_files),
        BOOK_TEST(a_commit_that_a_rival_renames_over_is_made_again),
        BOOK_TEST(a_stale_draft_is_waited_for_once_and_its_late_rename_is_noticed),
        BOOK_TEST(a_base_that_another_version_has_replaced_is_not_built_on),
        BOOK_TEST(a_property_sets_the_length_of_the_metadata_log),
        BOOK_TEST(a_load_and_a_commit_make_few_calls),
        BOOK_TEST(idle_commits_remove_old_versions_in_batches),
        BOOK_TEST(a_commit_that_is_cut_short_leaves_no_old_version_behind),
        BOOK_TEST(the_version_that_a_stale_hint_names_is_not_removed),
        BOOK_TEST(the_log_cannot_have_other_files_removed),
        BOOK_TEST(a_base_that_a_rival_renames_over_is_not_built_on),
        BOOK_TEST(a_hint_for_a_version_that_is_long_gone_is_put_right),
        BOOK_TEST(a_rival_of_another_spelling_is_not_shadowed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
