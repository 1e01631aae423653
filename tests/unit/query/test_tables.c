/* The cache of fetched files, with a folder for its remote store, and the numbers of tables. */
#include <sys/wait.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/file.h"
#include "query/tables/file_cache.h"
#include "query/tables/oid_registry.h"
#include "row/postgres_oids.h"
#include "support/assertions.h"
#include "support/temporary_folder.h"

enum {
    OBJECT_COUNT = 8,
    OBJECT_BYTES = 1000,
    ROOM = 3,
    NAME_COUNT = 150000, /* about ten pairs of these have the same hash */
};

static char *folder;
static char *cache_path;
static char *locations[OBJECT_COUNT];
static Store *store;
static FileCache *cache;
static Error err;

static int set_up(void **state)
{
    char bytes[OBJECT_BYTES];

    (void)state;
    folder = temporary_folder_create();
    cache_path = text_format("%s/cache", folder);
    ASSERT_SUCCEEDS(store_open(&(StoreOptions){.warehouse = folder}, &store, &err));
    for (int i = 0; i < OBJECT_COUNT; i++) {
        locations[i] = text_format("%s/%d", folder, i);
        memset(bytes, i, sizeof bytes);
        ASSERT_SUCCEEDS(store_put(store, locations[i], slice_make(bytes, sizeof bytes),
                                  STORE_PUT_UNIQUE, &err));
    }
    cache = file_cache_create(store, cache_path, (uint64_t)ROOM * OBJECT_BYTES);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    file_cache_free(cache);
    store_close(store);
    for (int i = 0; i < OBJECT_COUNT; i++)
        free(locations[i]);
    free(cache_path);
    temporary_folder_remove(folder);
    return 0;
}

static bool check_copy(const char *path, int number, Error *failure)
{
    Buffer bytes = {0};
    bool ok = file_read_all(path, OBJECT_BYTES, &bytes, failure) &&
              ((bytes.size == OBJECT_BYTES && bytes.data[OBJECT_BYTES - 1] == number) ||
               error_set(failure, ERROR_FATAL, "%s has other bytes", path));

    buffer_free(&bytes);
    return ok;
}

/* `digits` are the objects' numbers. */
static bool take(const char *digits, CacheLease *lease, Error *failure)
{
    size_t count = strlen(digits);
    Arena arena = {0};
    CacheRequest *requests = ARENA_ARRAY(&arena, CacheRequest, count);
    SqlError refusal = {0};

    for (size_t i = 0; i < count; i++)
        requests[i] = (CacheRequest){locations[digits[i] - '0'], OBJECT_BYTES, NULL};
    bool ok = file_cache_take(cache, requests, count, &arena, lease, &refusal);

    *failure = refusal.error;
    for (size_t i = 0; ok && i < count; i++)
        ok = check_copy(requests[i].path, digits[i] - '0', failure);
    arena_free(&arena);
    return ok;
}

static bool use(const char *digits, Error *failure)
{
    CacheLease lease = {0};
    bool ok = take(digits, &lease, failure);

    cache_lease_end(&lease);
    return ok;
}

static void count_name(void *count, const char *name)
{
    (void)name;
    ++*(size_t *)count;
}

static size_t count_files(void)
{
    size_t count = 0;

    ASSERT_SUCCEEDS(store_list(store, cache_path, count_name, &count, &err));
    return count;
}

static void leased_files_stay_and_others_wait_for_room(void **state)
{
    Errand brief = {.deadline_ms = clock_monotonic_ms() + 100};
    CacheLease lease = {0};

    (void)state;
    ASSERT_SUCCEEDS(take("0101", &lease, &err));
    errand_switch(&brief);
    bool has_room = use("23", &err);

    errand_switch(NULL);
    ASSERT_FAILS(has_room, ERROR_CANCELLED, "");
    ASSERT_SUCCEEDS(store_delete(store, locations[0], &err));
    ASSERT_SUCCEEDS(use("2", &err) && use("3", &err) && use("014", &err));
    cache_lease_end(&lease);
    ASSERT_SUCCEEDS(use("567", &err));
    ASSERT_FAILS(use("0", &err), ERROR_NOT_FOUND, "/0");
    ASSERT_FAILS(use("4567", &err), ERROR_FATAL, "--cache-size");
    assert_int_equal(count_files(), ROOM - 1);
}

static void a_dead_process_holds_nothing(void **state)
{
    CacheLease lease = {0};
    int status;

    (void)state;
    pid_t child = fork();

    /* One file at a time starts no thread. */
    if (child == 0)
        _exit(!(take("0", &lease, &err) && take("1", &lease, &err)));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    ASSERT_SUCCEEDS(use("234", &err));
    assert_int_equal(count_files(), ROOM);
}

static void it_outlasts_its_folder(void **state)
{
    CacheLease lease = {0};

    (void)state;
    ASSERT_SUCCEEDS(take("012", &lease, &err));
    temporary_folder_remove(text_copy(cache_path));
    ASSERT_SUCCEEDS(use("012", &err));
    cache_lease_end(&lease);
}

static bool use_a_pair(void *context, size_t item, Error *failure)
{
    static const char *const pairs[] = {"00", "10", "20", "30", "40", "50", "60", "70"};

    (void)context;
    return use(pairs[item / 4 % COUNT_OF(pairs)], failure);
}

static void threads_get_whole_files(void **state)
{
    Pool *pool = pool_create("test", 5);

    (void)state;
    ASSERT_SUCCEEDS(pool_for_each(pool, 200, use_a_pair, NULL, &err));
    assert_int_equal(count_files(), ROOM);
    pool_free(pool);
}

static int compare_oids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void oids_are_stable_and_distinct(void **state)
{
    OidRegistry *registry = oid_registry_create();
    uint32_t *oids = NEW_ARRAY(uint32_t, NAME_COUNT);
    char name[sizeof "-2147483648"];

    (void)state;
    for (int i = 0; i < 2 * NAME_COUNT; i++) {
        (void)snprintf(name, sizeof name, "%d", i % NAME_COUNT / 2);
        uint32_t oid = oid_registry_get(registry, i % 2 ? OID_OF_TABLE : OID_OF_TYPE, "s", name);

        assert_true(i < NAME_COUNT || oid == oids[i % NAME_COUNT]);
        oids[i % NAME_COUNT] = oid;
    }
    qsort(oids, NAME_COUNT, sizeof *oids, compare_oids);
    for (int i = 0; i < NAME_COUNT; i++)
        assert_in_range(oids[i], i > 0 ? oids[i - 1] + 1 : OID_FIRST_USER, (1 << 30) - 1);
    free(oids);
    oid_registry_free(registry);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_dead_process_holds_nothing),
        TEST(leased_files_stay_and_others_wait_for_room),
        TEST(it_outlasts_its_folder),
        TEST(threads_get_whole_files),
        cmocka_unit_test(oids_are_stable_and_distinct),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
