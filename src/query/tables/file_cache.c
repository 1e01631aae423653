#include "query/tables/file_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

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

FileCache *file_cache_create(Store *store, const char *cache_folder, uint64_t bytes_max)
{
    FileCache *cache = NEW(FileCache);

    *cache = (FileCache){store, text_format("%s/objects", cache_folder), bytes_max,
                         pool_create("fetch", FETCH_THREADS)};
    return cache;
}

void file_cache_free(FileCache *cache)
{
    pool_free(cache->pool);
    free(cache->folder);
    free(cache);
}

/* Also marks it as used, by its time of access: DuckDB reads a modified file's footer anew. */
static bool is_present(const CacheRequest *request)
{
    static const struct timespec times[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    struct stat status;

    return stat(request->path, &status) == 0 && (uint64_t)status.st_size == request->bytes &&
           utimensat(AT_FDCWD, request->path, times, 0) == 0;
}

static bool download(Store *store, const CacheRequest *request, int descriptor, const char *draft,
                     Error *err)
{
    uint8_t *piece = memory_resize(NULL, 1, MIN_OF(request->bytes, PIECE_BYTES) + 1);
    bool ok = ftruncate(descriptor, 0) == 0 || error_system(err, errno, "cannot write %s", draft);

    for (uint64_t offset = 0; ok && offset < request->bytes; offset += PIECE_BYTES) {
        size_t size = MIN_OF(request->bytes - offset, PIECE_BYTES);

        ok = errand_check(err) && store_read(store, request->location, offset, piece, size, err) &&
             file_write(descriptor, draft, slice_make(piece, size), err);
    }
    free(piece);

    /* Or a power cut could leave a file of the right size with the wrong bytes. */
    return ok && (fdatasync(descriptor) == 0 || error_system(err, errno, "cannot write %s", draft));
}

static bool publish(const char *draft, const char *path, Error *err)
{
    return rename(draft, path) == 0 || cache_folder_fail(err, errno, "make", path);
}

/* Whoever holds the draft fetches it, and the others then find it done. */
static bool fetch_one(void *context, size_t item, Error *err)
{
    const Fetching *fetching = context;
    const CacheRequest *request = &fetching->requests[item];

    if (is_present(request))
        return true;
    char *draft = text_format("%s" CACHE_DRAFT_SUFFIX, request->path);
    int descriptor = -1;
    bool ok = cache_folder_hold_draft(draft, &descriptor, err);
    bool is_published = false;

    if (ok && !is_present(request)) {
        ok = download(fetching->cache->store, request, descriptor, draft, err) &&
             publish(draft, request->path, err);
        is_published = ok;
    }
    if (descriptor >= 0 && !is_published)
        (void)unlink(draft);
    if (descriptor >= 0)
        close(descriptor);
    free(draft);
    return ok;
}

static bool fetch_missing(FileCache *cache, const CacheRequest *requests, size_t count, Error *err)
{
    LIST(CacheRequest) missing = {0};

    for (size_t i = 0; i < count; i++)
        if (!is_present(&requests[i]))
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
