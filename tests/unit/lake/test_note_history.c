#include "lake/iceberg/ledger/note_history.h"
#include "ledger_rig.h"
#include "support/single_commit.h"

#define KEY "walberg.source-columns"

static void commit(Ledger *ledger, const char *files, const char *value)
{
    FileChange change = book_change(files != NULL ? files : "");
    StampUpdate update = {"1", "cluster", {&(Property){"source-columns", value}, 1}};
    Error err;

    ASSERT_SUCCEEDS(commit_to_ledger(ledger, files != NULL ? &change : NULL, &update, &err));
}

/* Each value is one letter, and the first is that of sequence number 1. */
static void expect_values(const char *letters, size_t kept_count)
{
    TableMetadata *metadata = book_metadata();
    json_t *properties = json_object_get(metadata->root, "properties");
    size_t count = 0;

    for (size_t i = 0; letters[i] != '\0'; i++)
        if (letters[i] != '-')
            assert_int_equal(*note_history_find(metadata, KEY, (int64_t)i + 1), letters[i]);
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        count += strstr(json_object_iter_key(at), KEY ".") != NULL;
    assert_int_equal(count, kept_count);
    metadata_free(metadata);
}

static void each_snapshot_keeps_its_note_until_it_expires(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    commit(ledger, "a", "x");
    commit(ledger, NULL, "A");
    commit(ledger, "b", "A");
    expect_values("AA", 0);
    commit(ledger, "c", "y");
    commit(ledger, NULL, "B");
    expect_values("AAB", 1);
    commit(ledger, "d", "B");
    commit(ledger, NULL, "C");
    commit(ledger, "e", "A");
    expect_values("AABCA", 3);
    book_engine_expire();
    commit(ledger, "f", "D");
    expect_values("----AD", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {BOOK_TEST(each_snapshot_keeps_its_note_until_it_expires)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
