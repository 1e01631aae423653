#include "query/engine/spill.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define SPILL_PREFIX "query-spill-"

enum {
    OPEN_FOLDERS_MAX = 4
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    (void)remove(path);
    return 0;
}

void spill_remove_folder(const char *path)
{
    (void)nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* -1 if it cannot be had. */
static int lock_folder(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

static void remove_abandoned(DIR *listing, const char *scratch_folder)
{
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        if (!text_starts_with(entry->d_name, SPILL_PREFIX))
            continue;
        Spill other = {.path = text_format("%s/%s", scratch_folder, entry->d_name)};

        other.descriptor = lock_folder(other.path);
        if (other.descriptor >= 0)
            spill_close(&other);
        free(other.path);
    }
}

bool spill_open(const char *scratch_folder, Spill *out, Error *err)
{
    *out = (Spill){0};
    if (!file_make_folders(scratch_folder, S_IRWXU, err))
        return false;
    DIR *listing = opendir(scratch_folder);

    if (listing == NULL)
        return error_system(err, errno, "cannot open %s", scratch_folder);
    /* Or another engine could take the new folder for abandoned, just before it is locked. */
    (void)flock(dirfd(listing), LOCK_EX);
    remove_abandoned(listing, scratch_folder);
    char *path = text_format("%s/" SPILL_PREFIX "XXXXXX", scratch_folder);
    bool ok = mkdtemp(path) != NULL ||
              error_system(err, errno, "cannot make a folder in %s", scratch_folder);

    if (ok)
        *out = (Spill){memory_require(realpath(path, NULL)), lock_folder(path)};
    free(path);
    (void)flock(dirfd(listing), LOCK_UN);
    closedir(listing);
    return ok;
}

void spill_close(Spill *spill)
{
    if (spill->path == NULL)
        return;
    spill_remove_folder(spill->path);
    if (spill->descriptor >= 0)
        close(spill->descriptor);
    text_replace(&spill->path, NULL);
}
