#include "base/cache.h"
#include "base/pool.h"
#include "support/assertions.h"

#define OBJECT_BYTES MIB
#define ROOM_FOR(count) ((count)*OBJECT_BYTES + OBJECT_BYTES / 2)

typedef struct {
    Cached cached;
    int number;
} Object;

static atomic_int live_count;

static void count_end(Cached *cached)
{
    (void)cached;
    live_count--;
}

static void put(Cache *cache, const char *key, int number, size_t bytes)
{
    Object *object = CACHED_NEW(Object);

    live_count++;
    object->number = number;
    object->cached.outside_bytes = bytes;
    object->cached.clear = count_end;
    cache_put(cache, key, object);
    cached_release(object);
}

/* 0 if there is none. */
static int number_at(Cache *cache, const char *key)
{
    const Object *object = cache_get(cache, key);
    int number = object != NULL ? object->number : 0;

    cached_release(object);
    return number;
}

static void the_least_recently_used_goes_first(void **state)
{
    Cache *cache = cache_create(ROOM_FOR(2));

    (void)state;
    put(cache, "a", 1, OBJECT_BYTES);
    put(cache, "b", 2, OBJECT_BYTES);
    assert_int_equal(number_at(cache, "a"), 1);
    put(cache, "c", 3, OBJECT_BYTES);
    assert_int_equal(number_at(cache, "b"), 0);
    put(cache, "c", 4, OBJECT_BYTES);
    put(cache, "huge", 5, ROOM_FOR(2));
    assert_int_equal(number_at(cache, "huge"), 0);
    assert_int_equal(number_at(cache, "a"), 1);
    assert_int_equal(number_at(cache, "c"), 4);
    assert_int_equal(live_count, 2);
    cache_free(cache);
    assert_int_equal(live_count, 0);
}

static void an_object_lives_while_it_is_held_and_its_arena_counts(void **state)
{
    Cache *cache = cache_create(ROOM_FOR(1));
    Cached *large = CACHED_NEW(Cached);

    (void)state;
    put(cache, "a", 1, OBJECT_BYTES);
    const Object *held = cache_get(cache, "a");

    assert_non_null(arena_alloc(&large->arena, OBJECT_BYTES, 1));
    cache_put(cache, "b", large);
    cached_release(large);
    assert_int_equal(number_at(cache, "a"), 0);
    cache_free(cache);
    assert_int_equal(held->number, 1);
    cached_release(held);
    assert_int_equal(live_count, 0);
}

static bool use_one(void *cache, size_t item, Error *err)
{
    char key[] = {(char)('a' + item % 7), '\0'};
    int found = number_at(cache, key);

    put(cache, key, key[0], OBJECT_BYTES);
    return found == 0 || found == key[0] || error_set(err, ERROR_FATAL, "another key's object");
}

static void threads_share_it(void **state)
{
    Cache *cache = cache_create(ROOM_FOR(4));
    Pool *pool = pool_create("test", 4);
    Error err;

    (void)state;
    ASSERT_SUCCEEDS(pool_for_each(pool, 20000, use_one, cache, &err));
    assert_int_equal(live_count, 4);
    pool_free(pool);
    cache_free(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_recently_used_goes_first),
        cmocka_unit_test(an_object_lives_while_it_is_held_and_its_arena_counts),
        cmocka_unit_test(threads_share_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
