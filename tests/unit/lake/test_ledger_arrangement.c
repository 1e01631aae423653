/* Partitions, sort orders, kinds of deletes and format 3, as the ledger reads them back. */
#include <math.h>

#include "lake/iceberg/ledger/live_files.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/manifest_writer.h"
#include "lake/iceberg/metadata/partition.h"
#include "ledger_rig.h"
#include "support/single_commit.h"

static Error err;

static const Term by_id = {.field_id = 1};
static const Term by_bucket = {.field_id = 1, .transform = {TRANSFORM_BUCKET, 8}};

static Slice partition_of(Terms spec, const Scalar *values)
{
    Buffer bytes = {0};

    partition_start(&bytes, spec, 0);
    for (size_t i = 0; i < spec.count; i++)
        partition_add(&bytes, values[i]);
    Slice partition = arena_slice(&book.arena, buffer_slice(&bytes));

    buffer_free(&bytes);
    return partition;
}

static NewFile file_in(const char *letter, const Term *term, int value)
{
    NewFile file = *book_change(letter).files;

    file.partition = partition_of((Terms){term, term != NULL}, &(Scalar){.number = value});
    return file;
}

static bool try_change(Ledger *ledger, FileChange change)
{
    return commit_to_ledger(ledger, &change, &(StampUpdate){.position = "1"}, &err);
}

static FileListing listing_anew(void)
{
    FileListing listing;

    ASSERT_SUCCEEDS(ledger_list_files(book_open(&book.direct), &book.arena, &listing, &err));
    return listing;
}

static LiveFile listed(const char *letter)
{
    FileListing listing = listing_anew();

    for (size_t i = 0; i < listing.count; i++)
        if (text_equal(strrchr(listing.files[i].location, '/') + 1, letter))
            return listing.files[i];
    STOP_TEST("%s is not listed", letter);
}

static const char *stored(const Ledger *ledger, const char *key)
{
    return json_build_string(json_object_get(ledger_metadata(ledger)->root, key), &book.arena);
}

static void merge(Ledger *ledger)
{
    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.keeps_rows = true, .merges_manifests = true}));
}

static void values_of_every_type_survive_promotion_and_merging(void **state)
{
    static const char *const types[][2] = {
        {"boolean"},
        {"int", "long"},
        {"long"},
        {"float", "double"},
        {"double"},
        {"date"},
        {"time"},
        {"timestamp"},
        {"timestamptz"},
        {"uuid"},
        {"string"},
        {"binary"},
        {"decimal(9,2)", "decimal(38,2)"},
    };
    const Scalar uuid = {.bytes = slice_of_text("\xFFsixteen bytes..")};
    const Scalar rows[][COUNT_OF(types)] = {
        {[9] = uuid},
        {{.number = 1},
         {.number = INT32_MIN},
         {.number = INT64_MIN},
         {.real = NAN},
         {.real = -0.0},
         {.number = -1},
         {.number = 1},
         {.number = -1},
         {.number = INT64_MAX},
         uuid,
         {.bytes = slice_of_text("é")},
         {.bytes = slice_make("\0", 1)},
         {.number = -999999999}},
        {{.is_null = true}, [3] = {.real = 1.5}, [9] = {.is_null = true}, [12] = {.number = 128}},
    };
    Field fields[COUNT_OF(types)];
    Term terms[COUNT_OF(types)];
    Schema schema = {fields, COUNT_OF(fields)};
    Arrangement arrangement = {.partitioning = {terms, COUNT_OF(terms)}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        fields[i] = (Field){.name = types[i][0], .id = (int32_t)i + 1};
        terms[i] = (Term){.field_id = fields[i].id};
        ASSERT_SUCCEEDS(type_parse(types[i][0], &fields[i].type, &err));
    }
    book.schema = &schema;
    Ledger *ledger = book_create();
    FileChange change = book_change("abc");

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        ((NewFile *)change.files)[i].partition = partition_of(arrangement.partitioning, rows[i]);
    change.arrangement = &arrangement;
    ASSERT_SUCCEEDS(try_change(ledger, change));
    for (size_t i = 0; i < COUNT_OF(types); i++)
        ASSERT_SUCCEEDS(types[i][1] == NULL || type_parse(types[i][1], &fields[i].type, &err));
    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.schemas = &schema, .schema_count = 1}));
    for (int pass = 0; pass < 2; pass++, merge(ledger))
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            assert_true(slice_equal(listed((char[]){(char)('a' + i), '\0'}).partition,
                                    change.files[i].partition));
}

static void files_bring_their_specs_and_only_an_arrangement_moves_the_default(void **state)
{
    Ledger *ledger = book_create();
    const Term both[] = {by_bucket, by_id};
    Term descending = {.field_id = 1, .descends = true, .puts_nulls_last = true};
    Arrangement wanted = {DELETES_EQUALITY, {both, 2}, {&descending, 1}};
    NewFile files[] = {file_in("a", &by_id, 7), file_in("b", NULL, 0), file_in("A", &by_id, 7),
                       file_in("c", &by_bucket, 3)};

    (void)state;
    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.files = files, .count = 3}));
    assert_true(arrangement_equal(ledger_arrangement(book_open(&book.direct)), &(Arrangement){0}));
    assert_int_equal(ledger_counts(ledger).manifests, 3);
    assert_string_equal(book_summary("changed-partition-count"), "2");

    files[3].order = terms_hash(wanted.order);
    ASSERT_SUCCEEDS(
        try_change(ledger, (FileChange){.files = files + 3, .count = 1, .arrangement = &wanted}));
    assert_true(arrangement_equal(ledger_arrangement(book_open(&book.direct)), &wanted));
    ASSERT_HOLDS(stored(ledger, "partition-specs"),
                 "{\"spec-id\":3,\"fields\":[{\"name\":\"id_bucket_8\",\"transform\":\"bucket[8]\","
                 "\"source-id\":1,\"field-id\":1001},{\"name\":\"id_identity\",\"transform\":"
                 "\"identity\",\"source-id\":1,\"field-id\":1000}]}]");

    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.arrangement = &(Arrangement){0}}));
    merge(ledger);
    FileListing listing = listing_anew();

    assert_true(arrangement_equal(&listing.arrangement, &(Arrangement){0}));
    assert_null(metadata_property(ledger_metadata(ledger), DELETES_PROPERTY));
    assert_int_equal(listed("c").order, files[3].order);
    assert_int_equal(listed("a").order, 0);
    assert_true(slice_equal(listed("A").partition, files[0].partition));
    assert_string_equal(listed("A").target, "/a");
}

static void a_spec_that_another_engine_adds_meanwhile_keeps_its_id(void **state)
{
    Ledger *ledger = book_create();
    NewFile file = file_in("a", &by_id, 7);

    (void)state;
    book_engine_set_json(
        "partition-specs",
        "[{\"spec-id\":0,\"fields\":[]},{\"spec-id\":1,\"fields\":[{\"name\":"
        "\"id_identity\",\"transform\":\"void\",\"source-id\":1,\"field-id\":1000}]}]");
    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.files = &file, .count = 1}));
    assert_true(slice_equal(listed("a").partition, file.partition));
    ASSERT_HOLDS(stored(ledger, "partition-specs"), "\"id_identity_2\"");
    assert_int_equal(ledger_metadata(ledger)->last_partition_id, 1001);
    assert_int_equal(book_count_files(".avro"), 2);
}

static void a_column_cannot_take_a_partition_fields_name(void **state)
{
    Ledger *ledger = book_create();
    Schema schema = schema_copy(ledger_schema(ledger), &book.arena);

    (void)state;
    ASSERT_SUCCEEDS(try_change(
        ledger, (FileChange){.arrangement = &(Arrangement){.partitioning = {&by_id, 1}}}));
    schema.fields[1].name = "id_identity";
    ASSERT_FAILS(try_change(ledger, (FileChange){.schemas = &schema, .schema_count = 1}),
                 ERROR_DECISION, "column \"id_identity\"");
    ASSERT_HOLDS(err.hint, "out of the lake");
}

static void equality_deletes_keep_a_column_that_was_dropped(void **state)
{
    Ledger *ledger = book_create();
    NewFile keys = file_in("E", NULL, 0);
    Schema rest = {ledger_schema(ledger)->fields + 1, 1};

    (void)state;
    keys.content = CONTENT_EQUALITY_DELETES;
    keys.schema = (Schema){ledger_schema(ledger)->fields, 1};
    ASSERT_SUCCEEDS(try_change(
        ledger, (FileChange){.files = &keys,
                             .count = 1,
                             .arrangement = &(Arrangement){DELETES_EQUALITY, {0}, {&by_id, 1}}}));
    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.schemas = &rest, .schema_count = 1}));
    merge(ledger);
    LiveFile found = listed("E");

    assert_true(schema_equal(
        &found.keys, &(Schema){&(Field){.name = "id", .type.kind = TYPE_LONG, .id = 1}, 1}));
    assert_int_equal(ledger_metadata(ledger)->order_id, 0);
}

static void equality_deletes_of_a_partition_do_not_outlive_its_column(void **state)
{
    Ledger *ledger = book_create();
    NewFile keys = file_in("E", &by_id, 7);
    Schema rest = {ledger_schema(ledger)->fields + 1, 1};
    FileChange drop = {.schemas = &rest, .schema_count = 1};

    (void)state;
    keys.content = CONTENT_EQUALITY_DELETES;
    keys.schema = (Schema){ledger_schema(ledger)->fields, 1};
    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.files = &keys, .count = 1}));
    ASSERT_FAILS(try_change(ledger, drop), ERROR_DECISION, "a column that is gone");
    drop.removes_all = true;
    ASSERT_SUCCEEDS(try_change(ledger, drop));
}

static NewFile puffin(const char *letter, const NewVector *vectors, size_t count)
{
    return (NewFile){.location = book_change(letter).files->location,
                     .summary.file_bytes = 500,
                     .vectors = vectors,
                     .vector_count = count};
}

static void format_3_gives_each_row_an_id_for_good_and_takes_only_vectors(void **state)
{
    Ledger *ledger = book_create();
    const NewVector vectors[] = {{"/a", {0}, 2, {4, 40}}, {"/b", {0}, 3, {44, 50}}};
    NewFile first = puffin("V", vectors, 2);
    NewFile second = puffin("W", vectors, 1);

    (void)state;
    book_commit(ledger, "ab", "1");
    assert_false(listed("a").has_row_ids);
    book_engine_set_property(DELETES_PROPERTY, "vector");
    assert_int_equal(listing_anew().arrangement.deletes, DELETES_POSITION);
    ASSERT_SUCCEEDS(
        try_change(ledger, (FileChange){.files = &first,
                                        .count = 1,
                                        .arrangement = &(Arrangement){.deletes = DELETES_VECTOR}}));
    assert_string_equal(book_summary("added-dvs"), "2");
    assert_string_equal(book_summary("added-position-delete-files"), "absent");
    book_commit(ledger, "c", "1");
    LiveFile old = new_file_entry(&first, 0);

    book_engine_rewrite_manifests();
    ASSERT_SUCCEEDS(try_change(
        ledger, (FileChange){.files = &second, .count = 1, .removed = &old, .removed_count = 1}));
    ASSERT_SUCCEEDS(try_change(ledger, (FileChange){.arrangement = &(Arrangement){0}}));
    merge(ledger);
    assert_string_equal(book_summary("total-position-deletes"), "5");
    assert_string_equal(book_summary("total-files-size"), "390");
    assert_string_equal(listed("V").target, "/b");
    assert_int_equal(listed("V").vector.offset, 44);
    assert_int_equal(listed("W").vector.bytes, 40);
    assert_int_equal(listed("a").first_row_id, 0);
    assert_int_equal(listed("b").first_row_id, 10);
    assert_int_equal(listed("c").first_row_id, 20);
    assert_int_equal(ledger_format_version(book_open(&book.direct)), 3);
    ASSERT_FAILS(book_try_commit(ledger, "A", "2", &err), ERROR_RETRY, "format version 3");
}

static void an_upgrade_by_another_engine_stops_only_an_owner(void **state)
{
    for (TableSharing sharing = TABLE_OWNED; sharing <= TABLE_SHARED; sharing++) {
        book_set_up(state);
        book.sharing = sharing;
        Ledger *ledger = book_create();

        book_commit(ledger, "a", "1");
        book_engine_set_json("next-row-id", "100");
        book_engine_set_json("format-version", "3");
        if (sharing == TABLE_OWNED) {
            ASSERT_FAILS(book_try_commit(ledger, "b", "2", &err), ERROR_RETRY, "format version");
            ledger = book_open(&book.options);
        }
        book_commit(ledger, "b", "2");
        assert_int_equal(listed("b").first_row_id, 100);
        assert_int_equal(listed("a").first_row_id, 110);
        book_tear_down(state);
    }
}

/* Their locations are long and random, so that the entries do not compress. */
static void thousands_of_partitions_fill_manifests_of_a_bounded_size(void **state)
{
    enum {
        COUNT = 6000,
        NAME_BYTES = 2000
    };
    Ledger *ledger = book_create();
    NewVector *vectors = ARENA_ARRAY(&book.arena, NewVector, COUNT);
    NewFile file = puffin("V", vectors, COUNT);
    ManifestList list = {0};
    unsigned seed = 1;

    (void)state;
    for (size_t i = 0; i < COUNT; i++) {
        char *name = ARENA_ARRAY(&book.arena, char, NAME_BYTES + 1);
        Scalar value = {.number = i * 7919 % COUNT};

        for (size_t j = 0; j < NAME_BYTES; j++)
            name[j] = (char)(1 + rand_r(&seed) % 127);
        vectors[i] = (NewVector){name, partition_of((Terms){&by_id, 1}, &value), 1, {i, 1}};
    }
    ASSERT_SUCCEEDS(
        try_change(ledger, (FileChange){.files = &file,
                                        .count = 1,
                                        .arrangement = &(Arrangement){.deletes = DELETES_VECTOR},
                                        .keeps_rows = true,
                                        .merges_manifests = true}));
    assert_string_equal(book_summary("changed-partition-count"), "6000");
    ASSERT_SUCCEEDS(live_files_read_list(book.direct.store, ledger_metadata(ledger), &list, &err));
    assert_int_equal(list.manifests.count, 2);
    assert_in_range(list.manifests.items[0].file_bytes, MANIFEST_TARGET_BYTES, 9 * MIB);
    manifest_list_free(&list);
    FileListing listing = listing_anew();

    assert_int_equal(listing.count, COUNT);
    for (size_t i = 1; i < COUNT; i++)
        assert_true(partition_compare(listing.files[i - 1].partition, listing.files[i].partition) <
                    0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOOK_TEST(values_of_every_type_survive_promotion_and_merging),
        BOOK_TEST(files_bring_their_specs_and_only_an_arrangement_moves_the_default),
        BOOK_TEST(a_spec_that_another_engine_adds_meanwhile_keeps_its_id),
        BOOK_TEST(a_column_cannot_take_a_partition_fields_name),
        BOOK_TEST(equality_deletes_keep_a_column_that_was_dropped),
        BOOK_TEST(equality_deletes_of_a_partition_do_not_outlive_its_column),
        BOOK_TEST(format_3_gives_each_row_an_id_for_good_and_takes_only_vectors),
        cmocka_unit_test(an_upgrade_by_another_engine_stops_only_an_owner),
        BOOK_TEST(thousands_of_partitions_fill_manifests_of_a_bounded_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
