#include "query/tables/file_cache.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/file.h"
#include "base/text.h"

#define PIECE_BYTES (8 * MIB)
#define CURE_LARGER "raise --cache-size, or have the query read fewer files"

enum {
    FETCH_THREADS = 16,
    ROOM_WAIT_MS = 10 * 1000, /* for other queries to end */
    ROOM_POLL_MS = 50,
    TAKE_TRIES_MAX = 3, /* the folder can be deleted as we fill it */
};

struct FileCache {
    Store *store;
    char *folder;
    uint64_t bytes_max;
    Pool *pool;
};

typedef struct {
    FileCache *cache;
    const CacheRequest *requests;
} Fetching;

FileCache *file_cache_create(Store *store, const char *folder, uint64_t bytes_max)
{
    FileCache *cache = NEW(FileCache);

    *cache = (FileCache){store, text_copy(folder), bytes_max, pool_create("fetch", FETCH_THREADS)};
    return cache;
}

void file_cache_free(FileCache *cache)
{
    pool_free(cache->pool);
    free(cache->folder);
    free(cache);
}

typedef struct {
    Store *store;
    const CacheRequest *request;
} Download;

static bool download(void *context, int descriptor, const char *draft, Error *err)
{
    const Download *wanted = context;
    const CacheRequest *request = wanted->request;
    uint8_t *piece = memory_resize(NULL, 1, MIN_OF(request->bytes, PIECE_BYTES) + 1);
    bool ok = true;

    for (uint64_t offset = 0; ok && offset < request->bytes; offset += PIECE_BYTES) {
        size_t size = MIN_OF(request->bytes - offset, PIECE_BYTES);

        ok = errand_check(err) &&
             store_read(wanted->store, request->location, offset, piece, size, err) &&
             file_write(descriptor, draft, slice_make(piece, size), err);
    }
    free(piece);
    return ok;
}

static bool fetch_one(void *context, size_t item, Error *err)
{
    const Fetching *fetching = context;
    const CacheRequest *request = &fetching->requests[item];

    return cache_folder_make(request->path, request->bytes, download,
                             &(Download){fetching->cache->store, request}, err);
}

static bool fetch_missing(FileCache *cache, const CacheRequest *requests, size_t count, Error *err)
{
    LIST(CacheRequest) missing = {0};

    for (size_t i = 0; i < count; i++)
        if (!cache_folder_has(requests[i].path, requests[i].bytes))
            LIST_PUSH(&missing, requests[i]);
    bool ok = pool_for_each(cache->pool, missing.count, fetch_one,
                            &(Fetching){cache, missing.items}, err);

    free(missing.items);
    return ok;
}

static bool await_room(const FileCache *cache, CacheClaims claims, CacheLease *lease, SqlError *err)
{
    int64_t until_ms = clock_monotonic_ms() + ROOM_WAIT_MS;

    for (;; clock_sleep_ms(ROOM_POLL_MS)) {
        if (!errand_check(&err->error) ||
            !cache_folder_lease(cache->folder, cache->bytes_max, claims, lease, &err->error))
            return sql_classify(err, SQLSTATE_IO_ERROR);
        if (lease->path != NULL)
            return true;
        if (clock_monotonic_ms() >= until_ms) {
            sql_fail(err, SQLSTATE_DISK_FULL,
                     "the cache is full of files that other queries are reading");
            return sql_hint(err, "try again, or " CURE_LARGER);
        }
    }
}

static bool check_fit(const FileCache *cache, CacheClaims claims, SqlError *err)
{
    uint64_t bytes = cache_claims_bytes(claims);

    if (bytes <= cache->bytes_max)
        return true;
    sql_fail(err, SQLSTATE_DISK_FULL,
             "the query reads %" PRIu64 " bytes of remote files, and --cache-size is %" PRIu64,
             bytes, cache->bytes_max);
    return sql_hint(err, CURE_LARGER);
}

bool file_cache_take(FileCache *cache, CacheRequest *requests, size_t count, Arena *arena,
                     CacheLease *lease, SqlError *err)
{
    CacheClaims claims = {ARENA_ARRAY(arena, CacheClaim, count), count};

    if (count == 0)
        return true;
    for (size_t i = 0; i < count; i++) {
        claims.items[i] = cache_claim_of(requests[i].location, requests[i].bytes);
        requests[i].path = arena_printf(arena, "%s/%s", cache->folder, claims.items[i].name);
    }
    cache_claims_sort(&claims);
    if (!check_fit(cache, claims, err))
        return false;
    for (unsigned tries = 1;; tries++) {
        if (await_room(cache, claims, lease, err) &&
            (fetch_missing(cache, requests, count, &err->error) ||
             sql_classify(err, SQLSTATE_IO_ERROR)))
            return true;
        cache_lease_end(lease);
        if (err->error.kind != ERROR_CONFLICT || tries == TAKE_TRIES_MAX)
            return false;
    }
}
