#include "lake/iceberg/index/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"

enum {
    CREATE_TRIES_MAX = 64 /* someone may delete the folder as we make it */
};

void run_folder_init(RunFolder *folder, const char *cache_folder, const char *table_uuid,
                     uint64_t key_definition)
{
    *folder = (RunFolder){.prefix = text_format("%016" PRIx64 "-", random_u64()),
                          .key_definition = key_definition};
    /* The uuid is text from the lake, and must not lead out of the cache. */
    if (strlen(table_uuid) == UUID_TEXT_SIZE - 1 &&
        strspn(table_uuid, "0123456789abcdefABCDEF-") == UUID_TEXT_SIZE - 1)
        folder->path = text_format("%s/%s", cache_folder, table_uuid);
    else
        folder->path = text_format("%s/%016" PRIx64, cache_folder, key_definition);
}

void run_folder_free(RunFolder *folder)
{
    free(folder->path);
    free(folder->prefix);
}

bool run_folder_blame(Error *err)
{
    if (err->kind == ERROR_NOT_FOUND)
        err->kind = ERROR_FATAL;
    if (err->hint[0] == '\0')
        error_hint(err, "delete the cache folder, or choose another with --cache-dir");
    return error_wrap(err, "keeping the key index in the cache folder (--cache-dir)");
}

static bool create_file(const RunFolder *folder, const char *path, int *descriptor, Error *err)
{
    for (unsigned tries = 0; tries < CREATE_TRIES_MAX; tries++) {
        *descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (*descriptor >= 0)
            return true;
        error_system(err, errno, "cannot make %s", path);
        if (err->kind != ERROR_NOT_FOUND)
            break;
        if (!file_make_folders(folder->path, S_IRWXU, err) && err->kind != ERROR_NOT_FOUND)
            break;
    }
    return run_folder_blame(err);
}

bool run_folder_create(RunFolder *folder, char **path, int *descriptor, Error *err)
{
    char *draft = text_format("%s/%s%016" PRIx64 RUN_DRAFT_SUFFIX, folder->path, folder->prefix,
                              random_u64());

    if (!create_file(folder, draft, descriptor, err)) {
        free(draft);
        return false;
    }
    *path = draft;
    return true;
}

static bool cannot_list(const RunFolder *folder, int code, Error *err)
{
    error_system(err, code, "cannot list %s", folder->path);
    return run_folder_blame(err);
}

bool run_folder_list_earlier(const RunFolder *folder, PathList *paths, Error *err)
{
    DIR *listing = opendir(folder->path);
    const struct dirent *entry;

    if (listing == NULL)
        return errno == ENOENT || cannot_list(folder, errno, err);
    for (errno = 0; (entry = readdir(listing)) != NULL; errno = 0) {
        if (text_starts_with(entry->d_name, folder->prefix))
            continue;
        if (text_matches("*" RUN_SUFFIX, entry->d_name))
            LIST_PUSH(paths, text_format("%s/%s", folder->path, entry->d_name));
        else if (text_matches("*" RUN_DRAFT_SUFFIX, entry->d_name))
            (void)unlinkat(dirfd(listing), entry->d_name, 0);
    }
    int code = errno;

    closedir(listing);
    return code == 0 || code == ENOENT || cannot_list(folder, code, err);
}
