/* One writer and its table. */
#include <unistd.h>

#include "lake/iceberg/ledger/live_files.h"
#include "ledger_rig.h"
#include "support/single_commit.h"

static Error err;
static Ledger *opened;

static void the_stamp_and_the_notes_are_stored(void **state)
{
    const Property notes[] = {{"state", "copying"}, {"kept", "yes"}, {"dropped", "no"}};
    const Property changes[] = {{"state", "streaming"}, {"dropped", NULL}};
    Ledger *ledger;

    (void)state;
    book.options.table_properties = (Properties){&(Property){"team", "data"}, 1};
    ASSERT_SUCCEEDS(ledger_create(&book.options, BOOK_TABLE, TABLE_OWNED, book.schema,
                                  (Properties){notes, 3}, &ledger, &err));
    assert_null(ledger_stamp(ledger).position);
    assert_int_equal(ledger_snapshot_id(ledger), 0);
    ASSERT_SUCCEEDS(commit_to_ledger(ledger, NULL, &(StampUpdate){"0/1", "s", {changes, 2}}, &err));
    ledger_close(ledger);

    ledger = book_claim(&book.options);
    assert_string_equal(ledger_stamp(ledger).owner, "main");
    assert_int_equal(ledger_stamp(ledger).epoch, 2);
    assert_string_equal(ledger_stamp(ledger).position, "0/1");
    assert_string_equal(ledger_stamp(ledger).source, "s");
    assert_string_equal(ledger_note(ledger, "state"), "streaming");
    assert_string_equal(ledger_note(ledger, "kept"), "yes");
    assert_null(ledger_note(ledger, "dropped"));
    ASSERT_HOLDS(book_read(book_version_path(3)), "\"team\":\"data\"");
    assert_string_equal(book_summary("walberg.position"), "0/1");
    assert_string_equal(book_summary("walberg.epoch"), "1");
    assert_string_equal(book_summary("walberg.state"), "absent");
}

static void a_stamp_alone_makes_only_the_first_snapshot(void **state)
{
    Ledger *ledger = book_create();

    (void)state;
    book_commit(ledger, NULL, "1");
    int64_t first = ledger_snapshot_id(ledger);

    book_commit(ledger, NULL, "2");
    assert_int_not_equal(first, 0);
    assert_int_equal(ledger_snapshot_id(ledger), first);
    book_assert_table("", "2");
}

static void a_key_that_iceberg_does_not_allow_is_still_the_key(void **state)
{
    const Field odd_columns[] = {
        {.name = "optional", .type.kind = TYPE_INT, .is_key = true},
        {.name = "\"float\"", .type.kind = TYPE_FLOAT, .required = true, .is_key = true},
        {.name = "list", .type.is_list = true, .required = true, .is_key = true},
    };

    for (size_t i = 0; i < COUNT_OF(odd_columns); i++) {
        book_set_up(state);
        Field fields[] = {book.schema->fields[0], book.schema->fields[1], odd_columns[i]};
        Schema schema = {fields, COUNT_OF(fields)};

        book.schema = &schema;
        ASSERT_SUCCEEDS(schema_match(&schema, ledger_schema(book_create()), &err));
        ASSERT_SUCCEEDS(schema_match(&schema, ledger_schema(book_claim(&book.options)), &err));
        ASSERT_HOLDS(book_read(book_version_path(2)), "\"identifier-field-ids\":[]");
        book_engine_set_property("walberg.key-columns", "[\"other\"]");
        ASSERT_FAILS(book_try_open(&book.options, &opened, &err), ERROR_DECISION, "key-columns");
        book_tear_down(state);
    }
}

static void summaries_say_what_was_done(void **state)
{
    static const char *const keys[] = {
        "operation",        "total-records",      "total-data-files",    "total-position-deletes",
        "total-files-size", "deleted-data-files", "removed-delete-files"};
    static const struct {
        const char *change;
        const char *files;
        const char *values[COUNT_OF(keys)];
    } steps[] = {
        {"!ab", "ab", {"append", "20", "2", "0", "200", "absent", "absent"}},
        {"cA", "Aabc", {"overwrite", "30", "3", "10", "400", "absent", "absent"}},
        {"B", "ABabc", {"delete", "30", "3", "20", "500", "absent", "absent"}},
        {"!dC", "Cd", {"overwrite", "10", "1", "10", "200", "3", "2"}},
        {"!", "", {"delete", "0", "0", "0", "0", "1", "1"}},
        {"e", "e", {"append", "10", "1", "0", "100", "absent", "absent"}},
    };
    Ledger *ledger = book_create();

    (void)state;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        book_commit(ledger, steps[i].change, "1");
        assert_string_equal(book_files(ledger), steps[i].files);
        book_assert_table(steps[i].files, "1");
        for (size_t key = 0; key < COUNT_OF(keys); key++)
            assert_string_equal(book_summary(keys[key]), steps[i].values[key]);
    }
}

static void note_manifest_read(void *count, const StoreCall *call)
{
    *(size_t *)count += !call->writes && strstr(call->location, ".avro") != NULL;
}

static void the_calls_of_a_commit_do_not_grow_with_the_table(void **state)
{
    Ledger *ledger = book_create();
    size_t manifest_reads = 0;

    (void)state;
    book.faulty->before_call = note_manifest_read;
    book.faulty->context = &manifest_reads;
    faulty_store_arm(book.faulty, FAULT_NONE, 0);
    book_commit(ledger, "aA", "1");
    uint64_t first_count = book.faulty->call_count;

    book_commit(ledger, "bcdefgBCD", "2");
    book_commit(ledger, "hE", "3");

    /* Each new file costs one call, to see that it is there. */
    assert_int_equal(book.faulty->call_count, 3 * first_count + strlen("bcdefgBCD") - strlen("aA"));
    assert_int_equal(manifest_reads, 0);
}

static void reserved_properties_are_refused(void **state)
{
    static const Property refused[] = {
        {"walberg.owner", "x"},
        {"format-version", "3"},
        {"write.metadata.path", "/x"},
        {"", "x"},
        {"key", "\xFF"},
        {"write.metadata.compression-codec", "lz4"},
    };

    (void)state;
    ASSERT_SUCCEEDS(ledger_check_properties((Properties){&(Property){"comment", "é"}, 1}, &err));
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ASSERT_FAILS(ledger_check_properties((Properties){&refused[i], 1}, &err), ERROR_USAGE,
                     "table property");
}

static void what_another_engine_stores_is_written_back_the_same(void **state)
{
    static const char text[] = "{\"a\\\"\":[-9223372036854775808,0,1e-7,true,null,{},[],\"\"],"
                               "\"b\":\"\\\\ \\n\\u001f\\u007f\\u0085 é😀\"}";
    Ledger *ledger = book_create();
    json_t *given = json_loads(text, 0, NULL);

    (void)state;
    book_engine_set_json("theirs", text);
    book_commit(ledger, "a", "1");
    TableMetadata *metadata = book_metadata();

    assert_true(json_equal(json_object_get(metadata->root, "theirs"), given));
    metadata_free(metadata);
    json_decref(given);
}

#define SPEC_FIELD(id, transform) \
    "{\"source-id\":" #id ",\"field-id\":1000,\"name\":\"p\",\"transform\":\"" transform "\"}"
#define ONLY_SPEC(fields) "[{\"spec-id\":0,\"fields\":[" fields "]}]"
#define FOUR(fields) fields "," fields "," fields "," fields

static void tables_of_another_shape_are_refused(void **state)
{
    static const char *const shapes[][3] = {
        {"format-version", "4", "format version 4"},
        {"partition-specs", ONLY_SPEC(SPEC_FIELD(1, "zorder")), "does not know"},
        {"partition-specs", ONLY_SPEC(SPEC_FIELD(1, "bucket[0]")), "does not know"},
        {"partition-specs", ONLY_SPEC(SPEC_FIELD(1, "day")), "fits none"},
        {"partition-specs", ONLY_SPEC(SPEC_FIELD(9, "identity")), "fits none"},
        {"partition-specs", ONLY_SPEC(FOUR(SPEC_FIELD(1, "void"))), "malformed field"},
        {"partition-specs", ONLY_SPEC(FOUR(FOUR(SPEC_FIELD(1, "void"))) "," SPEC_FIELD(1, "void")),
         "more than 16 fields"},
        {"schemas",
         "[{\"schema-id\":0,\"fields\":[{\"id\":1,\"name\":\"f\",\"required\":false,"
         "\"type\":\"int\",\"initial-default\":7}]}]",
         "\"f\" has an initial default"},
        {"schemas",
         "[{\"schema-id\":0,\"fields\":[{\"id\":1,\"name\":\"f\",\"required\":false,"
         "\"type\":\"fixed[3]\"}]}]",
         "column \"f\""},
    };

    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        const char *const *shape = shapes[i / 2];
        bool is_foreign = i % 2 == 1;

        book_set_up(state);
        Ledger *ledger = book_create();

        if (is_foreign)
            book_engine_set_json("properties", "{}");
        book_engine_set_json(shape[0], shape[1]);
        ASSERT_FAILS(book_try_open(&book.options, &opened, &err), ERROR_DECISION, shape[2]);
        assert_int_equal(strstr(err.message, "has no owner") != NULL, is_foreign);
        ASSERT_HOLDS(err.hint, "out of the lake");
        ASSERT_FAILS(book_try_commit(ledger, "a", "1", &err), ERROR_DECISION, shape[2]);
        book_tear_down(state);
    }
}

static void a_stamp_that_we_cannot_read_is_refused(void **state)
{
    (void)state;
    book_create();
    book_engine_set_property("walberg.epoch", "9223372036854775807");
    ASSERT_FAILS(book_try_open(&book.options, &opened, &err), ERROR_DECISION, "walberg.epoch");
    book_engine_set_property("walberg.format-version", "2");
    ASSERT_FAILS(book_try_open(&book.options, &opened, &err), ERROR_DECISION, "format-version 2");
    ASSERT_HOLDS(err.hint, "upgrade");
}

static bool open_and_list(void)
{
    FileListing listing;

    return book_try_open(&book.options, &opened, &err) &&
           ledger_list_files(opened, &book.arena, &listing, &err);
}

/* Every cut, the one at the end of the Avro header among them. */
static void assert_damage_is_named(const char *location)
{
    const char *path = location + strlen("file://");
    Buffer bytes = {0};

    ASSERT_SUCCEEDS(store_get(book.direct.store, path, SIZE_MAX, &bytes, &err));
    for (size_t size = bytes.size; size > 0;
         size -= bytes.size - size < 300 ? 1 : MIN_OF(size, 97)) {
        assert_int_equal(truncate(path, (off_t)size - 1), 0);
        ASSERT_FAILS(open_and_list(), ERROR_FATAL, path);
        ASSERT_HOLDS(err.hint, "restore that file");
    }
    assert_int_equal(unlink(path), 0);
    ASSERT_FAILS(open_and_list(), ERROR_FATAL, path);
    ASSERT_HOLDS(err.hint, "restore that file");
    buffer_free(&bytes);
}

static void damaged_manifests_and_lists_are_named(void **state)
{
    ManifestList list = {0};

    (void)state;
    book_commit(book_create(), "a", "1");
    TableMetadata *metadata = book_metadata();

    ASSERT_SUCCEEDS(live_files_read_list(book.direct.store, metadata, &list, &err));
    assert_damage_is_named(list.manifests.items[0].location);
    assert_damage_is_named(metadata->current.manifest_list);
    manifest_list_free(&list);
    metadata_free(metadata);
}

static void a_new_table_asks_other_engines_for_small_pages(void **state)
{
    (void)state;
    book_create();
    ASSERT_HOLDS(book_read(book_version_path(1)), "row-group-check-min-record-count\":\"1\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOOK_TEST(the_stamp_and_the_notes_are_stored),
        BOOK_TEST(a_stamp_alone_makes_only_the_first_snapshot),
        cmocka_unit_test(a_key_that_iceberg_does_not_allow_is_still_the_key),
        BOOK_TEST(summaries_say_what_was_done),
        BOOK_TEST(the_calls_of_a_commit_do_not_grow_with_the_table),
        BOOK_TEST(reserved_properties_are_refused),
        BOOK_TEST(what_another_engine_stores_is_written_back_the_same),
        cmocka_unit_test(tables_of_another_shape_are_refused),
        BOOK_TEST(a_stamp_that_we_cannot_read_is_refused),
        BOOK_TEST(damaged_manifests_and_lists_are_named),
        BOOK_TEST(a_new_table_asks_other_engines_for_small_pages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
