/* What catalog.h promises, on any driver. With no arguments it is the Hadoop catalog on a folder.
 * tests/formats/test_catalog_contract.py gives it KIND WAREHOUSE [URI] for the others. */
#include <inttypes.h>

#include "base/random.h"
#include "base/text.h"
#include "lake/iceberg/catalog/catalog.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "lake/iceberg/metadata/schema_json.h"
#include "support/assertions.h"
#include "support/temporary_folder.h"

enum {
    RACER_COUNT = 6,
    PATIENCE_MS = 60 * 1000,
};

/* Of names. Each catalog takes those up to some degree, and refuses the rest. */
typedef enum {
    NAME_PLAIN,
    NAME_TEXT,
    NAME_BYTES,
} Oddness;

static const struct {
    const char *name;
    Oddness takes;
    bool is_served; /* a server writes its metadata files */
    bool is_atomic;
} drivers[] = {
    [CATALOG_HADOOP] = {"hadoop", .takes = NAME_BYTES},
    [CATALOG_REST] = {"rest", .takes = NAME_TEXT, .is_served = true, .is_atomic = true},
    [CATALOG_GLUE] = {"glue", .takes = NAME_PLAIN},
};

static Field fields[] = {
    {.name = "id", .type.kind = TYPE_LONG, .required = true, .is_key = true},
    {.name = "tags", .type = {TYPE_DECIMAL, 9, 2, .is_list = true}},
};
static const Schema schema = {fields, COUNT_OF(fields)};
static const MetadataUpdate our_property = {.properties = {&(const Property){"ours", "1"}, 1}};

static CatalogOptions options;
static const char *remote_warehouse;
static Patience patience = {.limit_ms = PATIENCE_MS};
static char *folder;
static Store *store;
static Catalog *catalog;
static Catalog *rival;
static TableName table; /* in a namespace that does not exist yet */
static Arena arena;
static LIST(TableMetadata *) kept;
static Error err;

static int set_up(void **state)
{
    (void)state;
    folder = temporary_folder_create();
    StoreOptions store_options = {.warehouse = remote_warehouse != NULL ? remote_warehouse : folder,
                                  .scratch_folder = folder,
                                  .patience = &patience};

    table = (TableName){arena_printf(&arena, "n%016" PRIx64, random_u64()), "t"};
    ASSERT_SUCCEEDS(store_open(&store_options, &store, &err));
    ASSERT_SUCCEEDS(catalog_open(&options, store, &patience, &catalog, &err));
    ASSERT_SUCCEEDS(catalog_open(&options, store, &patience, &rival, &err));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    while (kept.count > 0)
        metadata_free(kept.items[--kept.count]);
    catalog_close(rival);
    catalog_close(catalog);
    store_close(store);
    arena_free(&arena);
    temporary_folder_remove(folder);
    return 0;
}

/* Until the end of the test. */
static TableMetadata *keep(TableMetadata *metadata)
{
    LIST_PUSH(&kept, metadata);
    return metadata;
}

static bool try_create(TableName name, TableMetadata **out, Error *failure)
{
    const Property properties[] = {{"kept", "1"}, {"dropped", "2"}};

    return catalog_create(catalog, name, &schema, (Properties){properties, COUNT_OF(properties)},
                          out, failure);
}

static TableMetadata *create(TableName name)
{
    TableMetadata *metadata;

    ASSERT_SUCCEEDS(try_create(name, &metadata, &err));
    return keep(metadata);
}

/* As another process sees it. */
static TableMetadata *load(TableName name)
{
    TableMetadata *metadata;

    ASSERT_SUCCEEDS(catalog_load(rival, name, &metadata, &err));
    return keep(metadata);
}

static size_t count_listed(TableName name)
{
    TableNames all = {0};
    size_t count = 0;

    ASSERT_SUCCEEDS(catalog_list(rival, &all, &err));
    for (size_t i = 0; i < all.names.count; i++)
        count += text_equal(all.names.items[i].space, name.space) &&
                 text_equal(all.names.items[i].name, name.name);
    table_names_free(&all);
    return count;
}

static TableMetadata *commit(Catalog *through, TableName name, const TableMetadata *base,
                             const MetadataUpdate *update)
{
    TableMetadata *metadata;

    ASSERT_SUCCEEDS(catalog_commit(through, name, base, update, &metadata, &err));
    return keep(metadata);
}

static void assert_conflicts(const TableMetadata *base, const MetadataUpdate *update)
{
    TableMetadata *before = load(table);
    TableMetadata *next;

    ASSERT_FAILS(catalog_commit(catalog, table, base, update, &next, &err), ERROR_CONFLICT, "");
    assert_null(next);
    assert_true(json_equal(load(table)->root, before->root));
}

static MetadataUpdate *snapshot_on(const TableMetadata *base, int64_t id)
{
    static const Property summary = {"operation", "append"};
    NewSnapshot *snapshot = ARENA_NEW(&arena, NewSnapshot);
    MetadataUpdate *update = ARENA_NEW(&arena, MetadataUpdate);
    const char *list = arena_printf(&arena, "%s/metadata/list.avro", base->location);

    *snapshot = (NewSnapshot){id, base->last_sequence_number + 1, list, {&summary, 1}, 0};
    *update = (MetadataUpdate){.snapshot = snapshot};
    return update;
}

static void a_table_is_created_once(void **state)
{
    TableMetadata *other;
    Schema found;

    (void)state;
    ASSERT_SUCCEEDS(catalog_probe(catalog, &err));
    ASSERT_FAILS(catalog_load(catalog, table, &other, &err), ERROR_NOT_FOUND, "");
    TableMetadata *created = create(table);

    ASSERT_FAILS(try_create(table, &other, &err), ERROR_CONFLICT, "");
    ASSERT_FAILS(catalog_load(catalog, (TableName){table.space, "other"}, &other, &err),
                 ERROR_NOT_FOUND, "");
    TableMetadata *loaded = load(table);

    assert_true(json_equal(loaded->root, created->root));
    assert_true(catalog_is_same_base(catalog, loaded, created));
    assert_int_equal(loaded->format_version, ICEBERG_FORMAT_VERSION);
    assert_int_equal(loaded->current.id, 0);
    assert_false(loaded->needs_repair);
    ASSERT_SUCCEEDS(schema_json_parse(loaded->schema, &arena, &found, &err));
    ASSERT_SUCCEEDS(schema_match(&schema, &found, &err));
    assert_int_equal(found.fields[1].id, 2);
    assert_int_equal(found.fields[1].element_id, 3);
}

static void a_commit_applies_its_update_and_leaves_its_base_alone(void **state)
{
    const Property changes[] = {{"added", "\"é\n"}, {"dropped", NULL}, {"never there", NULL}};
    TableMetadata *base = create(table);
    MetadataUpdate *update = snapshot_on(base, INT64_MAX);
    json_t *before = json_deep_copy(base->root);

    (void)state;
    update->properties = (Properties){changes, COUNT_OF(changes)};
    TableMetadata *next = commit(catalog, table, base, update);
    TableMetadata *loaded = load(table);

    assert_true(json_equal(base->root, before));
    assert_true(json_equal(loaded->root, next->root));
    assert_int_equal(loaded->current.id, INT64_MAX);
    assert_int_equal(loaded->last_sequence_number, 1);
    assert_string_equal(metadata_property(loaded, "kept"), "1");
    assert_string_equal(metadata_property(loaded, "added"), "\"é\n");
    assert_null(metadata_property(loaded, "dropped"));

    /* The update's clock stands at 1970. */
    assert_in_range(loaded->last_updated_ms, base->last_updated_ms,
                    drivers[options.kind].is_served ? INT64_MAX : base->last_updated_ms);
    json_decref(before);
}

static void what_a_commit_gives_is_the_base_of_the_next(void **state)
{
    TableMetadata *base = create(table);

    (void)state;
    for (int64_t id = 1; id <= 3; id++) {
        base = commit(catalog, table, base, snapshot_on(base, id));
        base = commit(catalog, table, base, &our_property);
        assert_true(catalog_is_same_base(catalog, load(table), base));
    }
    TableMetadata *loaded = load(table);

    assert_int_equal(metadata_snapshot_count(loaded), 3);
    assert_int_equal(loaded->current.parent_id, 2);
    assert_int_equal(loaded->current.sequence_number, 3);
}

static void one_commit_arranges_a_table_and_removes_snapshots(void **state)
{
    TableMetadata *base = create(table);
    Term term = {.field_id = 1, .transform = {TRANSFORM_BUCKET, 4}};
    Arrangement wanted = {DELETES_VECTOR, {&term, 1}, {&term, 1}};
    TableShape shape;
    ArrangementWish wish = {.schema = &shape.schema, .arrangement = &wanted};
    ArrangementUpdate arrangement;

    (void)state;
    for (int64_t id = 1; id <= 3; id++)
        base = commit(catalog, table, base, snapshot_on(base, id));
    MetadataUpdate *update = snapshot_on(base, 4);

    ASSERT_SUCCEEDS(table_shape_read(base, &arena, &shape, &err));
    ASSERT_SUCCEEDS(arrangement_update_plan(base, &shape, &wish, &arrangement, &err));
    ((NewSnapshot *)update->snapshot)->row_id_count = 7;
    update->arrangement = &arrangement;
    update->expired = (int64_t[]){1, 2};
    update->expired_count = 2;
    commit(catalog, table, base, update);
    arrangement_update_free(&arrangement);
    TableMetadata *loaded = load(table);

    ASSERT_SUCCEEDS(table_shape_read(loaded, &arena, &shape, &err));
    assert_true(terms_equal(shape.arrangement.partitioning, wanted.partitioning));
    assert_true(terms_equal(shape.arrangement.order, wanted.order));
    assert_int_equal(loaded->format_version, ICEBERG_FORMAT_VECTORS);
    assert_int_equal(loaded->next_row_id, 7);
    assert_int_equal(metadata_snapshot_count(loaded), 2);
    assert_true(metadata_has_snapshot(loaded, 3));
}

static void a_rivals_snapshot_makes_any_commit_conflict(void **state)
{
    TableMetadata *base = create(table);

    (void)state;
    for (int64_t id = 1; id <= 2; id++) {
        TableMetadata *theirs = commit(rival, table, load(table), snapshot_on(base, id));

        assert_false(catalog_is_same_base(catalog, theirs, base));
        assert_conflicts(base, snapshot_on(base, 9));
        assert_conflicts(base, &our_property);
        base = theirs;
    }
}

static void a_rivals_property_is_never_lost(void **state)
{
    const MetadataUpdate update = {.properties = {&(Property){"theirs", "1"}, 1}};
    TableMetadata *base = create(table);
    TableMetadata *theirs = commit(rival, table, load(table), &update);
    bool is_guarded = catalog_guards_properties(catalog);

    (void)state;
    assert_int_equal(catalog_is_same_base(catalog, theirs, base), !is_guarded);
    if (is_guarded)
        assert_conflicts(base, &our_property);
    commit(catalog, table, is_guarded ? theirs : base, &our_property);
    assert_non_null(metadata_property(load(table), "theirs"));
    assert_non_null(metadata_property(load(table), "ours"));
}

typedef struct {
    const TableMetadata *base; /* NULL to create the table */
    const MetadataUpdate *update;
    TableMetadata *result;
} Racer;

static bool run_racer(void *racers, size_t item, Error *failure)
{
    Racer *racer = &((Racer *)racers)[item];
    bool has_won = racer->base == NULL ? try_create(table, &racer->result, failure)
                                       : catalog_commit(catalog, table, racer->base, racer->update,
                                                        &racer->result, failure);

    /* A server may fail a loser with a 500, which leaves it in doubt. */
    return has_won || failure->kind == ERROR_CONFLICT ||
           (failure->kind == ERROR_UNKNOWN && drivers[options.kind].is_served);
}

static TableMetadata *winner_of_race(const TableMetadata *base)
{
    Racer racers[RACER_COUNT] = {0};
    Pool *pool = pool_create("racer", RACER_COUNT);
    TableMetadata *winner = NULL;

    for (size_t i = 0; base != NULL && i < RACER_COUNT; i++)
        racers[i] = (Racer){base, snapshot_on(base, (int64_t)i + 1), NULL};
    bool ok = pool_for_each(pool, RACER_COUNT, run_racer, racers, &err);

    pool_free(pool);
    ASSERT_SUCCEEDS(ok);
    for (size_t i = 0; i < RACER_COUNT; i++) {
        if (racers[i].result == NULL)
            continue;
        assert_null(winner);
        winner = keep(racers[i].result);
    }
    if (winner == NULL)
        STOP_TEST("nobody has won");
    assert_true(json_equal(load(table)->root, winner->root));
    return winner;
}

static void one_of_several_racers_wins(void **state)
{
    (void)state;
    assert_int_equal(metadata_snapshot_count(winner_of_race(winner_of_race(NULL))), 1);
}

static void several_tables_commit_all_or_not_at_all(void **state)
{
    CatalogChange changes[] = {{.name = table}, {.name = {table.space, "second"}}};

    (void)state;
    assert_int_equal(catalog_is_atomic(catalog), drivers[options.kind].is_atomic);
    if (!catalog_is_atomic(catalog))
        return;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        changes[i].base = create(changes[i].name);
        changes[i].update = snapshot_on(changes[i].base, 2);
    }
    CatalogChange *last = &changes[1];
    TableMetadata *theirs = commit(rival, last->name, last->base, snapshot_on(last->base, 1));

    ASSERT_FAILS(catalog_commit_all(catalog, changes, COUNT_OF(changes), &err), ERROR_CONFLICT, "");
    assert_null(changes[0].result);
    assert_int_equal(load(table)->current.id, 0);
    assert_true(catalog_is_atomic(catalog));

    *last = (CatalogChange){last->name, theirs, snapshot_on(theirs, 2), NULL};
    ASSERT_SUCCEEDS(catalog_commit_all(catalog, changes, COUNT_OF(changes), &err));
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        TableMetadata *result = keep(changes[i].result);

        assert_int_equal(result->current.id, 2);
        assert_true(catalog_is_same_base(catalog, load(changes[i].name), result));
        commit(catalog, changes[i].name, result, snapshot_on(result, 3));
    }
}

static void an_odd_name_is_a_table_of_its_own_or_is_refused(void **state)
{
    static const struct {
        TableName name;
        Oddness oddness;
    } cases[] = {
        {{"a", "b"}, NAME_PLAIN},       {{"a", "metadata"}, NAME_PLAIN},
        {{"a", "data"}, NAME_PLAIN},    {{"tables", "tables"}, NAME_PLAIN},
        {{"a", "B"}, NAME_TEXT},        {{"a", "é"}, NAME_TEXT},
        {{"a", "b?"}, NAME_TEXT},       {{"a", "b#"}, NAME_TEXT},
        {{"a", "b c"}, NAME_TEXT},      {{"a", "b+c"}, NAME_TEXT},
        {{"a", "b%20c"}, NAME_TEXT},    {{"a", "b~2Fc"}, NAME_TEXT},
        {{"a", "b;\"&=\\"}, NAME_TEXT}, {{"a b+%41é", "c"}, NAME_TEXT},
        {{"a.b", "c"}, NAME_TEXT},      {{"a", "b.c"}, NAME_TEXT},
        {{"a", "b/c"}, NAME_BYTES},     {{"a/b", "c"}, NAME_BYTES},
        {{"..", ".."}, NAME_BYTES},     {{".", "."}, NAME_BYTES},
        {{"a", "b\xFF"}, NAME_BYTES},   {{"a\037b", "c"}, NAME_BYTES},
    };
    TableMetadata *created[COUNT_OF(cases)] = {0};
    TableMetadata *none;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (cases[i].oddness <= drivers[options.kind].takes) {
            created[i] = create(cases[i].name);
            continue;
        }
        ASSERT_FAILS(try_create(cases[i].name, &none, &err), ERROR_USAGE, "");
        ASSERT_FAILS(catalog_load(catalog, cases[i].name, &none, &err), ERROR_USAGE, "");
        ASSERT_HOLDS(err.hint, "target");
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (created[i] == NULL)
            continue;
        TableMetadata *next = commit(catalog, cases[i].name, load(cases[i].name), &our_property);

        assert_string_equal(next->uuid, created[i]->uuid);
        assert_true(text_starts_with(next->location, store_root(store)));
        assert_null(strstr(next->location, "/.."));
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_true(created[earlier] == NULL ||
                        !text_equal(created[earlier]->location, next->location));
        assert_int_equal(count_listed(cases[i].name), 1);
    }
}

static void a_table_is_listed_once_it_exists(void **state)
{
    TableName other = {table.space, "u"};

    (void)state;
    assert_int_equal(count_listed(table), 0);
    create(table);
    create(other);
    assert_int_equal(count_listed(table), 1);
    assert_int_equal(count_listed(other), 1);
}

static const TableMetadata *peek(const TableMetadata *known)
{
    TableMetadata *metadata;

    ASSERT_SUCCEEDS(catalog_peek(rival, table, known, &metadata, &err));
    return metadata != NULL ? keep(metadata) : known;
}

static void a_peek_sees_every_commit(void **state)
{
    TableMetadata *next;

    (void)state;
    ASSERT_FAILS(catalog_peek(rival, table, NULL, &next, &err), ERROR_NOT_FOUND, "");
    next = create(table);
    const TableMetadata *seen = peek(NULL);

    for (int64_t id = 1; id <= 2; id++) {
        next = commit(catalog, table, next, snapshot_on(next, id));
        seen = peek(seen);
        assert_int_equal(seen->current.id, id);
        assert_true(drivers[options.kind].is_served || peek(seen) == seen);
    }
    if (options.kind != CATALOG_HADOOP)
        return;

    /* A crash can leave the hint behind. */
    const char *hint = arena_printf(&arena, "%s/metadata/version-hint.text", seen->location);

    commit(catalog, table, next, snapshot_on(next, 3));
    ASSERT_SUCCEEDS(store_put(store, hint, slice_of_text("3"), STORE_PUT_ADVISORY, &err));
    assert_int_equal(peek(seen)->current.id, 3);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_table_is_created_once),
        TEST(a_commit_applies_its_update_and_leaves_its_base_alone),
        TEST(what_a_commit_gives_is_the_base_of_the_next),
        TEST(one_commit_arranges_a_table_and_removes_snapshots),
        TEST(a_rivals_snapshot_makes_any_commit_conflict),
        TEST(a_rivals_property_is_never_lost),
        TEST(one_of_several_racers_wins),
        TEST(several_tables_commit_all_or_not_at_all),
        TEST(an_odd_name_is_a_table_of_its_own_or_is_refused),
        TEST(a_table_is_listed_once_it_exists),
        TEST(a_peek_sees_every_commit),
    };

    if (argc > 2) {
        while (!text_equal(drivers[options.kind].name, argv[1]))
            CHECK(++options.kind < COUNT_OF(drivers));
        remote_warehouse = argv[2];
        options.uri = argv[3];
    }
    int failures = cmocka_run_group_tests_name(drivers[options.kind].name, tests, NULL, NULL);

    free(kept.items);
    return failures != 0;
}
