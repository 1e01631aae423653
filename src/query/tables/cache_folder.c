#include "query/tables/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/file.h"
#include "base/random.h"
#include "base/text.h"

#define CACHE_DRAFT_SUFFIX ".part" /* while a file is being made */
#define LEASE_SUFFIX ".lease"
#define LEASE_BYTES_MAX GIB

enum {
    NAME_DIGITS = 32,
    LOCK_POLL_MS = 2,
    FOLDER_MODE = 0700, /* the files hold the tables' rows */
    FILE_MODE = 0600,
};

typedef struct {
    CacheClaim claim;
    bool is_draft;
    struct timespec used;
} Stored;

/* What the folder holds, while it is locked. */
typedef struct {
    const char *path;
    DIR *folder;
    Buffer claimed; /* CacheClaims */
    LIST(Stored) stored;
} Survey;

static bool fail_in_folder(Error *err, int code, const char *verb, const char *path)
{
    error_system(err, code, "cannot %s %s", verb, path);
    if (code == ENOENT)
        err->kind = ERROR_CONFLICT;
    return false;
}

CacheClaim cache_claim_of(const char *location, uint64_t bytes)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(location, strlen(location), bytes);
    CacheClaim claim = {.bytes = bytes};

    (void)snprintf(claim.name, sizeof claim.name, "%016" PRIx64 "%016" PRIx64, hash.high64,
                   hash.low64);
    return claim;
}

static int by_name(const void *a, const void *b)
{
    return memcmp(((const CacheClaim *)a)->name, ((const CacheClaim *)b)->name, NAME_DIGITS);
}

void cache_claims_sort(CacheClaims *claims)
{
    size_t kept = 0;

    if (claims->count == 0)
        return;
    qsort(claims->items, claims->count, sizeof(CacheClaim), by_name);
    for (size_t i = 0; i < claims->count; i++)
        if (kept == 0 || by_name(&claims->items[i], &claims->items[kept - 1]) != 0)
            claims->items[kept++] = claims->items[i];
    claims->count = kept;
}

uint64_t cache_claims_bytes(CacheClaims claims)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < claims.count; i++)
        if (__builtin_add_overflow(bytes, claims.items[i].bytes, &bytes))
            return UINT64_MAX;
    return bytes;
}

static bool lock(int descriptor, const char *path, Error *err)
{
    while (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return fail_in_folder(err, errno, "lock", path);
        if (!errand_check(err))
            return false;
        clock_sleep_ms(LOCK_POLL_MS);
    }
    return true;
}

static bool is_named(int descriptor, const char *path)
{
    struct stat held;
    struct stat named;

    return fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

/* Opens the draft for writing, once no one else has it. Closing it lets go. */
static bool hold_draft(const char *draft, int *descriptor, Error *err)
{
    for (;;) {
        int opened = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC, FILE_MODE);

        if (opened < 0)
            return fail_in_folder(err, errno, "make", draft);
        bool ok = lock(opened, draft, err);

        /* Its last holder has renamed or removed it, unless that one died. */
        if (ok && is_named(opened, draft)) {
            *descriptor = opened;
            return true;
        }
        close(opened);
        if (!ok || !errand_check(err))
            return false;
    }
}

/* By its time of access, since DuckDB reads a modified file's footer anew. */
bool cache_folder_has(const char *path, uint64_t bytes)
{
    static const struct timespec times[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    struct stat status;

    return stat(path, &status) == 0 && (uint64_t)status.st_size == bytes &&
           utimensat(AT_FDCWD, path, times, 0) == 0;
}

bool cache_folder_make(const char *path, uint64_t bytes, CacheFill *fill, void *context, Error *err)
{
    if (cache_folder_has(path, bytes))
        return true;
    char *draft = text_format("%s" CACHE_DRAFT_SUFFIX, path);
    int descriptor = -1;
    bool ok = hold_draft(draft, &descriptor, err);
    bool is_published = false;

    /* Without the sync, a power cut could leave a file of the right size with the wrong bytes. */
    if (ok && !cache_folder_has(path, bytes)) {
        ok =
            (ftruncate(descriptor, 0) == 0 || error_system(err, errno, "cannot write %s", draft)) &&
            fill(context, descriptor, draft, err) &&
            (fdatasync(descriptor) == 0 || error_system(err, errno, "cannot write %s", draft)) &&
            (rename(draft, path) == 0 || fail_in_folder(err, errno, "make", path));
        is_published = ok;
    }
    if (descriptor >= 0 && !is_published)
        (void)unlink(draft);
    if (descriptor >= 0)
        close(descriptor);
    free(draft);
    return ok;
}

static bool read_lease(Survey *survey, const char *name, Error *err)
{
    char *path = text_format("%s/%s", survey->path, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = true;

    if (descriptor >= 0 && flock(descriptor, LOCK_SH | LOCK_NB) == 0)
        (void)unlink(path);
    else
        ok = file_read_all(path, LEASE_BYTES_MAX, &survey->claimed, err) ||
             err->kind == ERROR_NOT_FOUND;
    survey->claimed.size -= survey->claimed.size % sizeof(CacheClaim);
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return ok;
}

/* What we have not named is left alone. */
static void note_file(Survey *survey, const char *name)
{
    struct stat status;

    if (strspn(name, "0123456789abcdef") != NAME_DIGITS)
        return;
    Stored stored = {.is_draft = text_equal(name + NAME_DIGITS, CACHE_DRAFT_SUFFIX)};

    if ((!stored.is_draft && name[NAME_DIGITS] != '\0') ||
        fstatat(dirfd(survey->folder), name, &status, 0) != 0)
        return;
    memcpy(stored.claim.name, name, NAME_DIGITS);
    stored.claim.bytes = (uint64_t)status.st_size;
    stored.used = status.st_atim;
    LIST_PUSH(&survey->stored, stored);
}

static bool look_around(Survey *survey, Error *err)
{
    bool ok = true;

    for (const struct dirent *entry; ok && (entry = readdir(survey->folder)) != NULL;) {
        if (text_matches("*" LEASE_SUFFIX, entry->d_name))
            ok = read_lease(survey, entry->d_name, err);
        else
            note_file(survey, entry->d_name);
    }
    return ok;
}

static int last_used_first(const void *a, const void *b)
{
    struct timespec first = ((const Stored *)a)->used;
    struct timespec second = ((const Stored *)b)->used;

    if (first.tv_sec != second.tv_sec)
        return first.tv_sec > second.tv_sec ? -1 : 1;
    return (first.tv_nsec < second.tv_nsec) - (first.tv_nsec > second.tv_nsec);
}

static void evict(Survey *survey, CacheClaims claimed, uint64_t room)
{
    bool is_full = false;

    if (survey->stored.count > 0)
        qsort(survey->stored.items, survey->stored.count, sizeof(Stored), last_used_first);
    for (size_t i = 0; i < survey->stored.count; i++) {
        const Stored *stored = &survey->stored.items[i];
        char name[CACHE_NAME_SIZE + sizeof CACHE_DRAFT_SUFFIX];

        if (bsearch(&stored->claim, claimed.items, claimed.count, sizeof(CacheClaim), by_name))
            continue;
        is_full |= !stored->is_draft && stored->claim.bytes > room;
        if (!stored->is_draft && !is_full) {
            room -= stored->claim.bytes;
            continue;
        }
        (void)snprintf(name, sizeof name, "%s%s", stored->claim.name,
                       stored->is_draft ? CACHE_DRAFT_SUFFIX : "");
        (void)unlinkat(dirfd(survey->folder), name, 0);
    }
}

static bool make_room(Survey *survey, uint64_t bytes_max, CacheClaims claims, bool *has_room,
                      Error *err)
{
    buffer_append(&survey->claimed, claims.items, claims.count * sizeof(CacheClaim));
    if (!look_around(survey, err))
        return false;
    CacheClaims claimed = {(CacheClaim *)survey->claimed.data,
                           survey->claimed.size / sizeof(CacheClaim)};

    cache_claims_sort(&claimed);
    *has_room = cache_claims_bytes(claimed) <= bytes_max;
    if (*has_room)
        evict(survey, claimed, bytes_max - cache_claims_bytes(claimed));
    return true;
}

static bool has_all(DIR *folder, CacheClaims claims)
{
    for (size_t i = 0; i < claims.count; i++)
        if (faccessat(dirfd(folder), claims.items[i].name, F_OK, 0) != 0)
            return false;
    return true;
}

static bool write_lease(const char *folder, CacheClaims claims, CacheLease *out, Error *err)
{
    char *path = text_format("%s/%016" PRIx64 LEASE_SUFFIX, folder, random_u64());
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);

    if (descriptor < 0) {
        fail_in_folder(err, errno, "make", path);
        free(path);
        return false;
    }
    *out = (CacheLease){path, descriptor};
    return lock(descriptor, path, err) &&
           file_write(descriptor, path, slice_make(claims.items, claims.count * sizeof(CacheClaim)),
                      err);
}

bool cache_folder_lease(const char *folder, uint64_t bytes_max, CacheClaims claims, CacheLease *out,
                        Error *err)
{
    if (!file_make_folders(folder, FOLDER_MODE, err))
        return false;
    Survey survey = {.path = folder, .folder = opendir(folder)};
    bool has_room = true;

    if (survey.folder == NULL)
        return fail_in_folder(err, errno, "open", folder);
    bool ok =
        lock(dirfd(survey.folder), folder, err) &&
        (has_all(survey.folder, claims) || make_room(&survey, bytes_max, claims, &has_room, err)) &&
        (!has_room || write_lease(folder, claims, out, err));

    closedir(survey.folder);
    buffer_free(&survey.claimed);
    free(survey.stored.items);
    return ok;
}

void cache_lease_end(CacheLease *lease)
{
    if (lease->path == NULL)
        return;
    (void)unlink(lease->path);
    close(lease->descriptor);
    free(lease->path);
    *lease = (CacheLease){0};
}
