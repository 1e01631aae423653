/* Commits of several tables, through a stand-in for a REST server that misbehaves on cue: it guards
 * only the snapshot, and keeps its tables in the Hadoop catalog. */
#include "lake/iceberg/catalog/catalog_driver.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "ledger_rig.h"

enum {
    TABLE_COUNT = 3
};

typedef enum {
    CUE_NONE,
    CUE_LOSE_REPLY,
    CUE_LOSE_REQUEST,
    CUE_LAND_LATE, /* just before the next request, which then meets a conflict */
    CUE_APPLY_FIRST_ONLY,
    CUE_HAVE_NO_ROUTE,
} Cue;

static struct {
    Catalog catalog;
    bool is_atomic;
    Cue cue;
    bool has_late_request;
    const char *denied; /* the names of the tables that it takes no commit to; may be NULL */
    unsigned request_count;
    Buffer applied; /* the tables' names, in order */
} server;

static const TableName names[TABLE_COUNT] = {{"public", "t"}, {"public", "u"}, {"public", "v"}};
static LedgerOptions options;
static Ledger *ledgers[TABLE_COUNT];
static LedgerCommit requests[TABLE_COUNT];
static Error err;

static bool server_load(Catalog *catalog, TableName name, LoadManner manner, TableMetadata **out,
                        Error *failure)
{
    (void)catalog;
    (void)manner;
    return catalog_load(book.direct.catalog, name, out, failure);
}

static bool server_create(Catalog *catalog, TableName name, const Schema *schema,
                          Properties properties, TableMetadata **out, Error *failure)
{
    (void)catalog;
    return catalog_create(book.direct.catalog, name, schema, properties, out, failure);
}

static bool meets_requirements(const CatalogChange *change)
{
    TableMetadata *current;

    ASSERT_SUCCEEDS(catalog_load(book.direct.catalog, change->name, &current, &err));
    bool meets = catalog_is_same_base(&server.catalog, current, change->base);

    metadata_free(current);
    return meets;
}

static void apply(CatalogChange *changes, size_t count, bool answers)
{
    for (CatalogChange *change = changes; change < changes + count; change++) {
        TableMetadata *current;
        TableMetadata *next;

        ASSERT_SUCCEEDS(catalog_load(book.direct.catalog, change->name, &current, &err));
        ASSERT_SUCCEEDS(catalog_commit(book.direct.catalog, change->name, current, change->update,
                                       &next, &err));
        buffer_append_text(&server.applied, change->name.name);
        metadata_free(current);
        if (answers)
            change->result = next;
        else
            metadata_free(next);
    }
}

static bool server_commit_all(Catalog *catalog, CatalogChange *changes, size_t count,
                              Error *failure)
{
    Cue cue = server.cue;

    (void)catalog;
    server.request_count++;
    for (size_t i = 0; i < count; i++)
        if (server.denied != NULL && strstr(server.denied, changes[i].name.name) != NULL)
            return error_set(failure, ERROR_FATAL, "denied");
    server.cue = CUE_NONE;
    if (server.has_late_request)
        apply(changes, count, false);
    server.has_late_request = cue == CUE_LAND_LATE;
    server.is_atomic &= cue != CUE_HAVE_NO_ROUTE;
    for (size_t i = 0; i < count; i++)
        if (!meets_requirements(&changes[i]))
            return error_set(failure, ERROR_CONFLICT, "the table has changed");
    if (cue == CUE_NONE || cue == CUE_LOSE_REPLY)
        apply(changes, count, cue == CUE_NONE);
    if (cue == CUE_APPLY_FIRST_ONLY)
        apply(changes, 1, false);
    if (cue == CUE_APPLY_FIRST_ONLY || cue == CUE_HAVE_NO_ROUTE)
        return error_set(failure, ERROR_CONFLICT, "refused");
    return cue == CUE_NONE || error_set(failure, ERROR_UNKNOWN, "no reply");
}

static bool server_commit(Catalog *catalog, TableName name, const TableMetadata *base,
                          const MetadataUpdate *update, TableMetadata **out, Error *failure)
{
    CatalogChange change = {name, base, update, NULL};
    bool ok = server_commit_all(catalog, &change, 1, failure);

    *out = change.result;
    return ok;
}

static bool server_is_atomic(const Catalog *catalog)
{
    (void)catalog;
    return server.is_atomic;
}

static bool try_round(const char *const files[TABLE_COUNT], const char *position)
{
    FileChange changes[TABLE_COUNT];
    StampUpdate update = {.position = position, .source = "cluster"};

    for (size_t i = 0; i < TABLE_COUNT; i++) {
        changes[i] = book_change(files[i] != NULL ? files[i] : "");
        requests[i] = (LedgerCommit){ledgers[i], files[i] != NULL ? &changes[i] : NULL, &update,
                                     .stage = (unsigned)i};
    }
    server.request_count = 0;
    server.applied.size = 0;
    return ledger_commit_all(requests, TABLE_COUNT, &err);
}

#define ROUND(position, ...) try_round((const char *const[]){__VA_ARGS__}, position)

static Ledger *open_table(size_t table)
{
    Ledger *ledger;

    ASSERT_SUCCEEDS(ledger_open(&options, names[table], TABLE_OWNED, &ledger, &err));
    LIST_PUSH(&book.ledgers, ledger);
    return ledger;
}

static void assert_tables(const char *files, const char *position)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        Ledger *ledger = open_table(i);

        assert_string_equal(book_files(ledger), files);
        assert_string_equal(ledger_stamp(ledger).position, position);
    }
}

static int set_up(void **state)
{
    static const CatalogDriver driver = {.load = server_load,
                                         .create = server_create,
                                         .commit = server_commit,
                                         .is_atomic = server_is_atomic,
                                         .commit_all = server_commit_all};

    book_set_up(state);
    memset(&server, 0, sizeof server);
    server.catalog.driver = &driver;
    server.is_atomic = true;
    options = book.options;
    options.catalog = &server.catalog;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        ASSERT_SUCCEEDS(ledger_create(&options, names[i], TABLE_OWNED, book.schema, (Properties){0},
                                      &ledgers[i], &err));
        LIST_PUSH(&book.ledgers, ledgers[i]);
    }
    ASSERT_SUCCEEDS(ROUND("1", "a", "a", "a"));
    return 0;
}

static void a_round_is_one_request_and_leaves_the_snapshots_foretold(void **state)
{
    int64_t foretold[TABLE_COUNT];

    (void)state;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        ledgers[i] = open_table(i);
        foretold[i] = ledger_snapshot_id_after(ledgers[i], i > 0);
    }
    ASSERT_SUCCEEDS(ROUND("2", NULL, "b", "b"));
    assert_int_equal(server.request_count, 1);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        assert_int_equal(ledger_snapshot_id(open_table(i)), foretold[i]);
        assert_int_equal(ledger_stamp(open_table(i)).epoch, 2);
    }
}

static void each_table_takes_the_round_once_whatever_the_server_does(void **state)
{
    char files[] = "abcdef";

    (void)state;
    for (Cue cue = CUE_LOSE_REPLY; cue <= CUE_HAVE_NO_ROUTE; cue++) {
        const char file[] = {files[cue], '\0'};

        server.cue = cue;
        ASSERT_SUCCEEDS(ROUND(file, file, file, file));
        assert_string_equal(buffer_text(&server.applied), "tuv");
        assert_tables(arena_printf(&book.arena, "%.*s", (int)cue + 1, files), file);
    }
    assert_int_equal(server.request_count, 1 + TABLE_COUNT);
}

static void one_compacted_table_keeps_all_from_committing(void **state)
{
    (void)state;
    book_engine_commit("!a");
    size_t avro_count = book_count_files(".avro");

    ASSERT_FAILS(ROUND("2", "B", "b", "b"), ERROR_RETRY, "changed the files of public.t");
    assert_false(requests[0].may_be_made);
    assert_true(requests[0].is_culprit && !requests[1].is_culprit);
    assert_int_equal(book_count_files(".avro"), avro_count);
    assert_tables("a", "1");
}

static void a_refused_request_is_traced_to_its_table(void **state)
{
    (void)state;
    server.denied = "u";
    ASSERT_FAILS(ROUND("2", "b", "b", "b"), ERROR_FATAL, "takes no commit to public.u");
    for (size_t i = 0; i < TABLE_COUNT; i++)
        assert_int_equal(requests[i].is_culprit, i == 1);
    assert_tables("a", "1");
}

static void no_table_is_to_blame_if_all_are_refused(void **state)
{
    (void)state;
    server.denied = "tuv";
    ASSERT_FAILS(ROUND("2", "b", "b", "b"), ERROR_FATAL, "denied");
    for (size_t i = 0; i < TABLE_COUNT; i++)
        assert_false(requests[i].is_culprit);
}

static void a_stage_waits_for_the_one_before(void **state)
{
    (void)state;
    server.is_atomic = false;
    ASSERT_SUCCEEDS(ledger_claim(open_table(1), &err));
    ASSERT_FAILS(ROUND("2", "b", "b", "b"), ERROR_DECISION, "another process has claimed");
    assert_string_equal(buffer_text(&server.applied), "t");
    assert_true(requests[0].may_be_made);
    assert_false(requests[1].may_be_made || requests[2].may_be_made);
}

static void a_claim_fences_even_a_commit_of_properties(void **state)
{
    (void)state;
    ASSERT_SUCCEEDS(ledger_claim(open_table(2), &err));
    ASSERT_FAILS(ROUND("2", NULL, NULL, NULL), ERROR_DECISION, "another process has claimed");
    assert_tables("a", "1");
    assert_int_equal(ledger_stamp(open_table(2)).epoch, 2);
}

/* The property changes the metadata's file, but not what the server checks. */
static void set_property_once(void *is_done, const StoreCall *call)
{
    (void)call;
    if (server.has_late_request && !*(bool *)is_done) {
        *(bool *)is_done = true;
        book_engine_set_property("key", "value");
    }
}

static void a_request_that_may_yet_land_keeps_its_files(void **state)
{
    bool is_done = false;

    (void)state;
    book.faulty->before_call = set_property_once;
    book.faulty->context = &is_done;
    server.cue = CUE_LAND_LATE;
    ASSERT_SUCCEEDS(ROUND("2", "b", "b", "b"));
    book.faulty->before_call = NULL;
    assert_true(is_done);
    assert_tables("ab", "2");
}

static int tear_down(void **state)
{
    buffer_free(&server.applied);
    return book_tear_down(state);
}

#define GROUP_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(a_round_is_one_request_and_leaves_the_snapshots_foretold),
        GROUP_TEST(each_table_takes_the_round_once_whatever_the_server_does),
        GROUP_TEST(one_compacted_table_keeps_all_from_committing),
        GROUP_TEST(a_refused_request_is_traced_to_its_table),
        GROUP_TEST(no_table_is_to_blame_if_all_are_refused),
        GROUP_TEST(a_stage_waits_for_the_one_before),
        GROUP_TEST(a_claim_fences_even_a_commit_of_properties),
        GROUP_TEST(a_request_that_may_yet_land_keeps_its_files),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
