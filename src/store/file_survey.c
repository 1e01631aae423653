#include "store/file_survey.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/errand.h"
#include "base/text.h"

typedef struct {
    size_t root_size; /* with the slash */
    StoreEntryVisit *visit;
    void *context;
} Survey;

static bool walk(const Survey *survey, const char *folder, Error *err);

static int64_t written_ms(const struct stat *status)
{
    int64_t time_ms;

    /* Some file systems give 0 for a time that they do not keep. */
    if (status->st_mtim.tv_sec <= 0 ||
        __builtin_mul_overflow(status->st_mtim.tv_sec, 1000, &time_ms) ||
        __builtin_add_overflow(time_ms, status->st_mtim.tv_nsec / 1000000 + 1, &time_ms))
        return INT64_MAX;
    return time_ms;
}

static bool take(const Survey *survey, const char *folder, const char *name, Error *err)
{
    char *path = text_format("%s/%s", folder, name);
    struct stat status;
    bool ok = lstat(path, &status) == 0 || error_system(err, errno, "cannot look at %s", path);

    if (ok && S_ISDIR(status.st_mode))
        ok = walk(survey, path, err);
    else if (ok && S_ISREG(status.st_mode))
        survey->visit(
            survey->context,
            &(StoreEntry){path + survey->root_size, (uint64_t)status.st_size, written_ms(&status)});
    free(path);
    return ok || err->kind == ERROR_NOT_FOUND; /* it has just been removed */
}

/* The length of a path limits the depth. */
static bool walk(const Survey *survey, const char *folder, Error *err)
{
    DIR *listing = opendir(folder);
    bool ok = true;

    if (listing == NULL)
        return error_system(err, errno, "cannot list %s", folder);
    errno = 0;
    for (const struct dirent *entry; ok && (entry = readdir(listing)) != NULL; errno = 0)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            ok = errand_check(err) && take(survey, folder, entry->d_name, err);
    ok = ok && (errno == 0 || error_system(err, errno, "cannot list %s", folder));
    closedir(listing);
    return ok;
}

bool file_survey(const char *folder, StoreEntryVisit *visit, void *context, Error *err)
{
    return walk(&(Survey){strlen(folder) + 1, visit, context}, folder, err);
}
