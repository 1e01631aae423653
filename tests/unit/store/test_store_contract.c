/* What store.h promises, for every driver. It runs on a folder, or else on the warehouse in S3 that
 * its argument names, with the endpoint and keys in AWS's variables. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/thread.h"
#include "support/assertions.h"
#include "support/faulty_store.h"
#include "support/temporary_folder.h"

enum {
    RACER_COUNT = 8,
    CROWD_SIZE = 300 /* more than any pool has threads */
};

typedef struct {
    const char *name;
    bool is_roaming;
    bool is_wrapped;
} Driver;

static const char *remote_warehouse;
static const Driver *driver;
static char *folder;
static char *warehouse;
static Store *store;
static Error err;
static char *locations[4]; /* in a folder that does not exist yet */
static char *parent;

static Store *open_store(void)
{
    Store *opened;

    warehouse = remote_warehouse != NULL
                    ? text_format("%s/%016" PRIx64, remote_warehouse, random_u64())
                    : text_copy(folder);
    StoreOptions options = {.warehouse = warehouse,
                            .is_roaming = driver->is_roaming,
                            .upload_bytes = driver->is_roaming ? 4 * MIB : 0,
                            .scratch_folder = folder};

    ASSERT_SUCCEEDS(store_open(&options, &opened, &err));
    return driver->is_wrapped ? &faulty_store_wrap(opened)->store : opened;
}

static int set_up(void **state)
{
    (void)state;
    folder = temporary_folder_create();
    store = open_store();
    parent = text_format("%s/a b+&<c>/%%41é", store_root(store));
    for (size_t i = 0; i < COUNT_OF(locations); i++)
        locations[i] = text_format("%s/%zu", parent, i);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(locations); i++)
        free(locations[i]);
    free(parent);
    store_close(store);
    free(warehouse);
    temporary_folder_remove(folder);
    return 0;
}

static bool put(const char *location, const char *text, StorePut how)
{
    return store_put(store, location, slice_of_text(text), how, &err);
}

static bool await(const char *location)
{
    return store_await(store, (TextList){&location, 1}, &err);
}

static bool upload_text(const char *location, const char *text, Error *failure)
{
    StoreUpload *upload;

    if (!store_upload_open(store, location, &upload, failure))
        return false;
    if (store_upload_write(upload, slice_of_text(text), failure))
        return store_upload_finish(upload, failure);
    store_upload_abort(upload);
    return false;
}

static void assert_object(const char *location, const char *text)
{
    Buffer bytes = {0};

    ASSERT_SUCCEEDS(store_get(store, location, SIZE_MAX, &bytes, &err));
    assert_string_equal(buffer_text(&bytes), text);
    buffer_free(&bytes);
}

static void note_name(void *bits, const char *name)
{
    assert_int_equal(strlen(name), 1);
    *(unsigned *)bits += 1u << (name[0] - '0');
}

/* A bit for each of `locations`. */
static unsigned listed(const char *location)
{
    unsigned bits = 0;

    ASSERT_SUCCEEDS(store_list(store, location, note_name, &bits, &err));
    return bits;
}

static void every_way_of_putting_can_be_read_back(void **state)
{
    (void)state;
    for (StorePut how = STORE_PUT_UNIQUE; how <= STORE_PUT_ADVISORY; how++) {
        const char *text = how == STORE_PUT_ADVISORY ? "" : "text";

        ASSERT_SUCCEEDS(put(locations[how], text, how));
        ASSERT_SUCCEEDS(store_sync(store, locations[how], &err));
        assert_object(locations[how], text);
    }
    assert_int_equal(listed(parent), 0x7);
    assert_int_equal(listed(store_root(store)), 0);
}

static void get_appends_within_its_limit(void **state)
{
    Buffer bytes = {0};

    (void)state;
    ASSERT_SUCCEEDS(put(locations[0], "four", STORE_PUT_UNIQUE));
    buffer_append_text(&bytes, "kept ");
    ASSERT_FAILS(store_get(store, locations[0], 3, &bytes, &err), ERROR_FATAL, "limit");
    ASSERT_SUCCEEDS(store_get(store, locations[0], 4, &bytes, &err));
    assert_string_equal(buffer_text(&bytes), "kept four");
    buffer_free(&bytes);
}

static void read_gives_exactly_its_range(void **state)
{
    char part[4] = "";

    (void)state;
    ASSERT_SUCCEEDS(put(locations[0], "abcdef", STORE_PUT_UNIQUE));
    ASSERT_SUCCEEDS(store_read(store, locations[0], 3, part, 3, &err));
    assert_string_equal(part, "def");
    ASSERT_SUCCEEDS(store_read(store, locations[0], 0, NULL, 0, &err));
    ASSERT_FAILS(store_read(store, locations[0], 4, part, 3, &err), ERROR_FATAL, "shorter");
    ASSERT_FAILS(store_read(store, locations[0], UINT64_MAX, part, 3, &err), ERROR_FATAL,
                 "shorter");
}

static void a_missing_object_is_not_found(void **state)
{
    Buffer bytes = {0};
    bool holds;

    (void)state;
    ASSERT_FAILS(store_get(store, locations[0], 9, &bytes, &err), ERROR_NOT_FOUND, "é/0");
    ASSERT_FAILS(store_read(store, locations[0], 0, NULL, 0, &err), ERROR_NOT_FOUND, "é/0");
    ASSERT_FAILS(await(locations[0]), ERROR_NOT_FOUND, "é/0");
    ASSERT_FAILS(store_holds(store, locations[0], 9, (StoreDigest){0}, &holds, &err),
                 ERROR_NOT_FOUND, "é/0");
    if (remote_warehouse == NULL)
        ASSERT_FAILS(store_sync(store, locations[0], &err), ERROR_NOT_FOUND, "é/0");
    ASSERT_SUCCEEDS(store_delete(store, locations[0], &err));
    assert_int_equal(listed(parent), 0);
    buffer_free(&bytes);
}

static void only_a_replacement_changes_an_object(void **state)
{
    (void)state;
    ASSERT_SUCCEEDS(put(locations[0], "first", STORE_PUT_IF_ABSENT));
    ASSERT_FAILS(put(locations[0], "second", STORE_PUT_IF_ABSENT), ERROR_CONFLICT, "é/0");
    assert_object(locations[0], "first");
    ASSERT_SUCCEEDS(put(locations[0], "3", STORE_PUT_ADVISORY));
    assert_object(locations[0], "3");
    ASSERT_SUCCEEDS(store_delete(store, locations[0], &err));
    assert_int_equal(listed(parent), 0);
}

typedef struct {
    char text[2];
    bool won;
    Error err;
} Racer;

static void *race(void *argument)
{
    Racer *racer = argument;

    racer->won = store_put(store, locations[0], slice_of_text(racer->text), STORE_PUT_IF_ABSENT,
                           &racer->err);
    return NULL;
}

static void one_of_several_racers_creates_an_object(void **state)
{
    Racer racers[RACER_COUNT] = {0};
    Thread threads[RACER_COUNT];
    size_t winners = 0;

    (void)state;
    for (size_t i = 0; i < RACER_COUNT; i++) {
        racers[i].text[0] = (char)('a' + i);
        threads[i] = thread_start("racer", race, &racers[i]);
    }
    for (size_t i = 0; i < RACER_COUNT; i++) {
        thread_join(threads[i]);
        winners += racers[i].won;
        if (racers[i].won)
            assert_object(locations[0], racers[i].text);
        else
            assert_int_equal(racers[i].err.kind, ERROR_CONFLICT);
    }
    assert_int_equal(winners, 1);
}

static void many_objects_go_in_one_call(void **state)
{
    char *elsewhere = text_format("%s/other/0", store_root(store));
    const StoreObject objects[] = {
        {locations[0], slice_of_text("a")},
        {locations[1], slice_of_text("b")},
        {elsewhere, slice_of_text("c")},
    };

    (void)state;
    ASSERT_SUCCEEDS(store_put_many(store, objects, 0, &err));
    ASSERT_SUCCEEDS(store_put_many(store, objects, COUNT_OF(objects), &err));
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        assert_object(objects[i].location, (const char *)objects[i].bytes.data);
    free(elsewhere);
}

static void an_upload_joins_its_parts(void **state)
{
    const size_t part_size = 3 * MIB + 1;
    uint8_t *part = NEW_ARRAY(uint8_t, part_size);
    StoreUpload *upload;
    char seam[3] = "";

    (void)state;
    ASSERT_SUCCEEDS(store_upload_open(store, locations[0], &upload, &err));
    for (int letter = 'a'; letter <= 'c'; letter++) {
        memset(part, letter, part_size);
        ASSERT_SUCCEEDS(store_upload_write(upload, slice_make(part, part_size), &err));
    }
    ASSERT_SUCCEEDS(store_upload_finish(upload, &err));
    ASSERT_SUCCEEDS(store_read(store, locations[0], 2 * part_size - 1, seam, 2, &err));
    assert_string_equal(seam, "bc");
    ASSERT_SUCCEEDS(store_read(store, locations[0], 3 * part_size - 1, seam, 1, &err));
    ASSERT_FAILS(store_read(store, locations[0], 3 * part_size, seam, 1, &err), ERROR_FATAL, "");
    free(part);
}

static void an_aborted_upload_leaves_nothing(void **state)
{
    StoreUpload *upload;

    (void)state;
    ASSERT_SUCCEEDS(store_upload_open(store, locations[0], &upload, &err));
    ASSERT_SUCCEEDS(store_upload_write(upload, slice_of_text("part"), &err));
    store_upload_abort(upload);
    store_upload_abort(NULL);
    assert_int_equal(listed(parent), 0);
}

static void an_empty_object_exists(void **state)
{
    char byte;

    (void)state;
    ASSERT_SUCCEEDS(upload_text(locations[0], "", &err));
    ASSERT_SUCCEEDS(store_read(store, locations[0], 0, NULL, 0, &err));
    ASSERT_FAILS(store_read(store, locations[0], 0, &byte, 1, &err), ERROR_FATAL, "shorter");
    assert_object(locations[0], "");
}

static void a_deleted_upload_is_gone(void **state)
{
    (void)state;
    ASSERT_SUCCEEDS(upload_text(locations[0], "gone", &err));
    ASSERT_SUCCEEDS(upload_text(locations[1], "kept", &err));
    ASSERT_SUCCEEDS(store_delete(store, locations[0], &err));
    ASSERT_FAILS(await(locations[0]), ERROR_NOT_FOUND, "é/0");
    ASSERT_SUCCEEDS(await(locations[1]));
    ASSERT_SUCCEEDS(await(locations[1]));
    assert_int_equal(listed(parent), 0x2);
}

static void many_objects_are_deleted_in_one_call(void **state)
{
    const char *const *all = (const char *const *)locations;

    (void)state;
    ASSERT_SUCCEEDS(put(locations[0], "put", STORE_PUT_UNIQUE));
    ASSERT_SUCCEEDS(upload_text(locations[1], "uploaded", &err));
    ASSERT_SUCCEEDS(put(locations[3], "kept", STORE_PUT_UNIQUE));
    ASSERT_SUCCEEDS(store_delete_many(store, (TextList){0}, &err));
    ASSERT_SUCCEEDS(store_delete_many(store, (TextList){all, 3}, &err));
    assert_int_equal(listed(parent), 0x8);
}

static void a_digest_tells_the_bytes(void **state)
{
    StoreDigest digest = store_digest_of(slice_of_text("first"));
    bool holds = false;

    (void)state;
    ASSERT_SUCCEEDS(put(locations[0], "first", STORE_PUT_UNIQUE));
    ASSERT_SUCCEEDS(store_holds(store, locations[0], 9, digest, &holds, &err));
    assert_true(holds);
    ASSERT_SUCCEEDS(put(locations[0], "other", STORE_PUT_ADVISORY));
    ASSERT_SUCCEEDS(store_holds(store, locations[0], 9, digest, &holds, &err));
    assert_false(holds);
}

static void join_name(void *names, const char *name)
{
    buffer_printf(names, "[%s]", name);
}

static void assert_range(NameRange range, const char *expected)
{
    Buffer names = {0};

    ASSERT_SUCCEEDS(store_list_range(store, parent, range, join_name, &names, &err));
    assert_string_equal(buffer_text(&names), expected);
    buffer_free(&names);
}

static void a_range_of_names_is_listed_as_they_were_written(void **state)
{
    static const char *const names[] = {"a b", "a%20b", "a+b", "v1.x", "v10.x", "v2/x", "è", "é"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *location = text_format("%s/%s", parent, names[i]);

        ASSERT_SUCCEEDS(put(location, "", STORE_PUT_UNIQUE));
        free(location);
    }
    assert_range((NameRange){NULL, "a%20b"}, "[a b]");
    assert_range((NameRange){"a b", "a+b"}, "[a%20b]");
    assert_range((NameRange){"a%20b", "b"}, "[a+b]");
    assert_range((NameRange){"v1", "v1/"}, "[v1.x]");
    assert_range((NameRange){"v1.x", "w"}, "[v10.x]");
    assert_range((NameRange){"è", "ê"}, "[é]");
    assert_range((NameRange){"è", NULL}, "[é]");
    assert_range((NameRange){"w", "v"}, "");
}

static bool upload_and_await(void *context, size_t item, Error *failure)
{
    char *location = text_format("%s/%zu", parent, item);
    bool ok = upload_text(location, "text", failure) &&
              store_await(store, (TextList){(const char *const *)&location, 1}, failure);

    (void)context;
    free(location);
    return ok;
}

static void count_name(void *count, const char *name)
{
    (void)name;
    ++*(size_t *)count;
}

static void tasks_that_wait_for_uploads_do_not_starve_them(void **state)
{
    size_t task_count = remote_warehouse != NULL && !driver->is_wrapped ? CROWD_SIZE : RACER_COUNT;
    size_t count = 0;

    (void)state;
    ASSERT_SUCCEEDS(store_for_each(store, task_count, upload_and_await, NULL, &err));
    ASSERT_SUCCEEDS(store_list(store, parent, count_name, &count, &err));
    assert_int_equal(count, task_count);
}

typedef struct {
    int64_t started_ms;
    uint64_t bytes;
} Surveyed;

static void note_entry(void *context, const StoreEntry *entry)
{
    Surveyed *surveyed = context;

    assert_string_equal(entry->path, entry->bytes == 1 ? "0" : "x=1/y/.hidden");
    /* The kernel dates files by a clock that lags by up to a tick. */
    assert_in_range(entry->written_ms, surveyed->started_ms - 20, clock_wall_us() / 1000 + 1001);
    surveyed->bytes += entry->bytes;
}

static void a_survey_gives_sizes_and_ages_at_any_depth(void **state)
{
    Surveyed surveyed = {.started_ms = clock_wall_us() / 1000};
    char *deep = text_format("%s/x=1/y/.hidden", parent);
    char *beside = text_format("%s2/0", parent);

    (void)state;
    ASSERT_SUCCEEDS(store_survey(store, parent, note_entry, &surveyed, &err));
    ASSERT_SUCCEEDS(put(locations[0], "1", STORE_PUT_UNIQUE) && put(deep, "22", STORE_PUT_UNIQUE) &&
                    put(beside, "4444", STORE_PUT_UNIQUE));
    ASSERT_SUCCEEDS(store_survey(store, parent, note_entry, &surveyed, &err));
    assert_int_equal(surveyed.bytes, 3);
    free(deep);
    free(beside);
}

static void a_probe_leaves_nothing(void **state)
{
    size_t count = 0;

    (void)state;
    ASSERT_SUCCEEDS(store_probe(store, &err));
    ASSERT_SUCCEEDS(store_list(store, store_root(store), count_name, &count, &err));
    assert_int_equal(count, 0);
}

/* Every other grant has no keys. */
static bool grant_and_put(void *context, size_t item, Error *failure)
{
    const Property keys[] = {{"s3.access-key-id", getenv("AWS_ACCESS_KEY_ID")},
                             {"s3.secret-access-key", getenv("AWS_SECRET_ACCESS_KEY")}};
    StoreGrant grant = {.prefix = parent, .properties = {keys, item % 2 * COUNT_OF(keys)}};

    (void)context;
    return store_grant(store, &grant, failure) && upload_and_await(NULL, item, failure);
}

static void a_grant_is_replaced_while_it_is_used(void **state)
{
    (void)state;
    ASSERT_SUCCEEDS(store_for_each(store, (size_t)4 * RACER_COUNT, grant_and_put, NULL, &err));
    store_revoke_grants(store);
    assert_object(locations[0], "text");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    static const Driver drivers[] = {{.name = "plain"},
                                     {.name = "roaming", .is_roaming = true},
                                     {.name = "faulty", .is_wrapped = true}};
    const struct CMUnitTest tests[] = {
        TEST(every_way_of_putting_can_be_read_back),
        TEST(get_appends_within_its_limit),
        TEST(read_gives_exactly_its_range),
        TEST(a_missing_object_is_not_found),
        TEST(only_a_replacement_changes_an_object),
        TEST(one_of_several_racers_creates_an_object),
        TEST(many_objects_go_in_one_call),
        TEST(an_upload_joins_its_parts),
        TEST(an_aborted_upload_leaves_nothing),
        TEST(an_empty_object_exists),
        TEST(a_deleted_upload_is_gone),
        TEST(many_objects_are_deleted_in_one_call),
        TEST(a_digest_tells_the_bytes),
        TEST(a_range_of_names_is_listed_as_they_were_written),
        TEST(tasks_that_wait_for_uploads_do_not_starve_them),
        TEST(a_survey_gives_sizes_and_ages_at_any_depth),
        TEST(a_probe_leaves_nothing),
        TEST(a_grant_is_replaced_while_it_is_used),
    };
    int failures = 0;

    remote_warehouse = argc > 1 ? argv[1] : NULL;
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        driver = &drivers[i];
        failures += cmocka_run_group_tests_name(driver->name, tests, NULL, NULL);
    }
    return failures != 0;
}
