#include "query/tables/unpacked.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/pool.h"
#include "base/text.h"
#include "codec/parquet/unpack.h"

#define FILE_BYTES_MIN (256 * KIB) /* a smaller one costs more to open than to decompress */
/* Written between syncs, so that replication's own never wait behind much. */
#define SYNC_BYTES (8 * MIB)

enum {
    USES_MIN = 2,
    /* A query's files may take an eighth of the folder as stored, and half of it unpacked. Larger
     * scans would only push each other out. */
    STORED_SHARES = 8,
    UNPACKED_SHARES = 2,
    RETRY_MS = 10 * 60 * 1000, /* after a copy has failed or been evicted */
    JOBS_MAX = 4096,
    LOWEST_PRIORITY = 19,
};

struct Unpacker {
    Cache *memory;
    char *folder;
    uint64_t folder_bytes_max;
    Pool *pool;
    atomic_size_t job_count;
    atomic_bool is_stopping;
};

/* What is known of one file. Unlike other cached objects it changes, so its members are atomic. */
typedef struct {
    Cached cached;
    atomic_uint uses;
    _Atomic int64_t next_try_ms;
    _Atomic uint64_t copy_bytes; /* 0 until there has been a copy */
} Usage;

typedef struct {
    Unpacker *unpacker;
    Usage *usage;
    char *location;
    char *path;
    uint64_t bytes;
    int input;
    int output;
    const char *draft;
    size_t unsynced_bytes;
} Job;

Unpacker *unpacker_create(Cache *memory, const char *folder, uint64_t folder_bytes_max)
{
    Unpacker *unpacker = NEW(Unpacker);

    unpacker->memory = memory;
    unpacker->folder = text_copy(folder);
    unpacker->folder_bytes_max = folder_bytes_max;
    unpacker->pool = pool_create("unpack", 1);
    return unpacker;
}

void unpacker_free(Unpacker *unpacker)
{
    unpacker->is_stopping = true;
    pool_free(unpacker->pool);
    free(unpacker->folder);
    free(unpacker);
}

static uint64_t copies_bytes_max(const Unpacker *unpacker)
{
    return unpacker->folder_bytes_max / UNPACKED_SHARES;
}

static CacheClaim claim_of(const char *location, uint64_t copy_bytes)
{
    char *name = text_format("unpacked %s", location);
    CacheClaim claim = cache_claim_of(name, copy_bytes);

    free(name);
    return claim;
}

static bool read_input(void *context, uint64_t offset, void *out, size_t size, Error *err)
{
    const Job *job = context;

    if (job->unpacker->is_stopping)
        return error_set(err, ERROR_CANCELLED, "stopping");
    return file_read_at(job->input, job->path, offset, out, size, err);
}

static bool write_output(void *context, Slice bytes, Error *err)
{
    Job *job = context;

    if (job->unsynced_bytes >= SYNC_BYTES) {
        job->unsynced_bytes = 0;
        if (fdatasync(job->output) != 0)
            return error_system(err, errno, "cannot write %s", job->draft);
    }
    job->unsynced_bytes += bytes.size;
    return file_write(job->output, job->draft, bytes, err);
}

static bool fill_copy(void *context, int descriptor, const char *draft, Error *err)
{
    Job *job = context;
    uint64_t bytes;

    job->output = descriptor;
    job->draft = draft;
    return parquet_unpack(&(ParquetSource){read_input, job, job->bytes},
                          &(ParquetSink){write_output, job}, copies_bytes_max(job->unpacker),
                          &bytes, err);
}

static bool make_copy(Job *job, Error *err)
{
    const Unpacker *unpacker = job->unpacker;
    CacheLease lease = {0};
    uint64_t bytes;

    if (!parquet_unpack(&(ParquetSource){read_input, job, job->bytes}, NULL,
                        copies_bytes_max(unpacker), &bytes, err))
        return false;
    CacheClaim claim = claim_of(job->location, bytes);
    char *path = text_format("%s/%s", unpacker->folder, claim.name);
    bool ok = cache_folder_lease(unpacker->folder, unpacker->folder_bytes_max,
                                 (CacheClaims){&claim, 1}, &lease, err) &&
              (lease.path != NULL || error_set(err, ERROR_RETRY, "the cache is full")) &&
              cache_folder_make(path, bytes, fill_copy, job, err);

    if (ok)
        job->usage->copy_bytes = bytes;
    cache_lease_end(&lease);
    free(path);
    return ok;
}

static void run_job(void *argument)
{
    Job *job = argument;
    Error err;

    (void)setpriority(PRIO_PROCESS, (id_t)gettid(), LOWEST_PRIORITY);
    job->input = open(job->path, O_RDONLY | O_CLOEXEC);
    if ((job->input >= 0 || error_system(&err, errno, "cannot open it")) && make_copy(job, &err))
        log_debug("unpacked %s", job->location);
    else
        log_debug("%s stays packed: %s", job->location, err.message);
    if (job->input >= 0)
        close(job->input);
    job->unpacker->job_count--;
    cached_release(job->usage);
    free(job->location);
    free(job->path);
    free(job);
}

static void ask_for_copy(Unpacker *unpacker, Usage *usage, const UnpackRequest *request)
{
    int64_t now_ms = clock_monotonic_ms();
    int64_t due_ms = usage->next_try_ms;

    if (++usage->uses < USES_MIN || now_ms < due_ms || unpacker->job_count >= JOBS_MAX ||
        !atomic_compare_exchange_strong(&usage->next_try_ms, &due_ms, now_ms + RETRY_MS))
        return;
    Job *job = NEW(Job);

    cached_hold(usage);
    *job = (Job){unpacker, usage, text_copy(request->location), text_copy(request->path),
                 .bytes = request->bytes};
    unpacker->job_count++;
    pool_submit(unpacker->pool, run_job, job);
}

static Usage *hold_usage(Cache *memory, const char *location)
{
    char *key = text_format("usage %s", location);
    Usage *usage = (Usage *)cache_get(memory, key);

    if (usage == NULL) {
        usage = CACHED_NEW(Usage);
        cache_put(memory, key, usage);
    }
    free(key);
    return usage;
}

/* Leaves `claim` zeroed unless the file has a copy of at most `room` bytes. */
static void find_copy(Unpacker *unpacker, UnpackRequest *request, uint64_t room, Arena *arena,
                      CacheClaim *claim)
{
    Usage *usage = hold_usage(unpacker->memory, request->location);
    CacheClaim wanted = claim_of(request->location, usage->copy_bytes);
    const char *path = arena_printf(arena, "%s/%s", unpacker->folder, wanted.name);

    if (wanted.bytes <= room && cache_folder_has(path, wanted.bytes)) {
        request->copy = path;
        *claim = wanted;
    } else if (wanted.bytes <= room) {
        ask_for_copy(unpacker, usage, request);
    }
    cached_release(usage);
}

void unpacker_take(Unpacker *unpacker, UnpackRequest *requests, size_t count, Arena *arena,
                   CacheLease *lease)
{
    CacheClaim *found = ARENA_ARRAY(arena, CacheClaim, count);
    CacheClaims claims = {ARENA_ARRAY(arena, CacheClaim, count), 0};
    uint64_t room = copies_bytes_max(unpacker);
    uint64_t stored_bytes = 0;
    Error err;

    for (size_t i = 0; i < count; i++)
        stored_bytes += requests[i].bytes;
    for (size_t i = 0; i < count && stored_bytes <= unpacker->folder_bytes_max / STORED_SHARES;
         i++) {
        if (requests[i].bytes >= FILE_BYTES_MIN)
            find_copy(unpacker, &requests[i], room, arena, &found[i]);
        if (requests[i].copy != NULL)
            claims.items[claims.count++] = found[i];
        room -= found[i].bytes;
    }
    cache_claims_sort(&claims);
    bool is_held =
        claims.count > 0 &&
        cache_folder_lease(unpacker->folder, unpacker->folder_bytes_max, claims, lease, &err) &&
        lease->path != NULL;

    /* One may have been evicted before the lease was there. */
    for (size_t i = 0; i < count; i++)
        if (requests[i].copy != NULL &&
            !(is_held && cache_folder_has(requests[i].copy, found[i].bytes)))
            requests[i].copy = NULL;
}
