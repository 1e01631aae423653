/* A write is durable once three things are synced: the file, its entry in its folder, and the entry
 * of each folder that was made for it. An object that must appear all at once is written and synced
 * as a draft first. A kill can leave that file behind; a failure does not. */
#include "store/file_store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "base/thread.h"
#include "store/driver.h"
#include "store/file_location.h"
#include "store/file_survey.h"

/* The disk starts on an upload after each of these, so that the sync at its end is short. */
#define WRITEBACK_STEP (4 * MIB)

/* Not hidden, or other engines would never remove one as an orphan. */
#define DRAFT_PREFIX "walberg-"
#define DRAFT_SUFFIX ".tmp"

#define FILE_MODE 0666 /* the umask narrows these */
#define FOLDER_MODE 0777

typedef struct {
    Store store;
    char *root;
    Mutex making_folders; /* held until the new folders are synced */
} FileStore;

typedef struct {
    StoreUpload upload;
    char *path;
    int descriptor;
    uint64_t size;
    uint64_t size_started; /* what the disk has been told to write */
} FileUpload;

static bool to_path(const char *location, const char **path, Error *err)
{
    *path = file_location_path(location);
    if (*path != NULL)
        return true;
    error_set(err, ERROR_FATAL, "%s is not a local file", location);
    return error_hint(err, "keep all files of a table in the warehouse folder");
}

/* With the slash. All paths here are absolute. */
static int folder_size(const char *path)
{
    return (int)(strrchr(path, '/') - path) + 1;
}

static bool sync_entry(const char *path, Error *err)
{
    char *folder = text_format("%.*s", folder_size(path), path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* EINVAL comes from file systems that have no folders to sync. */
    bool ok = (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) ||
              error_system(err, errno, "cannot sync the folder %s", folder);

    if (descriptor >= 0)
        close(descriptor);
    free(folder);
    return ok;
}

static bool make_folder_for(const char *path, Error *err)
{
    char *folder = text_format("%.*s", MAX_OF(folder_size(path) - 1, 1), path);
    int code = mkdir(folder, FOLDER_MODE) == 0 ? 0 : errno;
    bool ok = true;

    if (code == ENOENT) {
        ok = make_folder_for(folder, err);
        code = !ok || mkdir(folder, FOLDER_MODE) == 0 ? 0 : errno;
    }
    if (ok && code == 0)
        ok = sync_entry(folder, err);
    else if (ok && code != EEXIST)
        ok = error_system(err, code, "cannot make the folder %s", folder);
    free(folder);
    return ok;
}

static bool create_file(FileStore *self, const char *path, int *descriptor, Error *err)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;

    *descriptor = open(path, flags, FILE_MODE);
    int code = *descriptor >= 0 ? 0 : errno;

    /* Also when the folder was there: another thread may have made it and not yet synced it. */
    mutex_lock(&self->making_folders);
    bool ok = code != ENOENT || make_folder_for(path, err);
    mutex_unlock(&self->making_folders);

    if (ok && code == ENOENT) {
        *descriptor = open(path, flags, FILE_MODE);
        code = *descriptor >= 0 ? 0 : errno;
    }
    if (ok && code != 0)
        ok = error_system(err, code, "cannot create %s", path);
    if (!ok && err->kind == ERROR_NOT_FOUND) {
        err->kind = ERROR_FATAL;
        error_hint(err, "check that no symbolic link in that path is broken");
    }
    return ok;
}

/* Closes the file, which is removed unless `ok` and it can be synced. */
static bool end_file(bool ok, int descriptor, const char *path, Error *err)
{
    if (ok && fdatasync(descriptor) != 0)
        ok = error_system(err, errno, "cannot sync %s", path);
    if (close(descriptor) != 0 && ok)
        ok = error_system(err, errno, "cannot write %s", path);
    if (!ok)
        (void)unlink(path);
    return ok;
}

static bool write_file(FileStore *self, const char *path, Slice bytes, Error *err)
{
    int descriptor;

    return create_file(self, path, &descriptor, err) &&
           end_file(file_write(descriptor, path, bytes, err), descriptor, path, err);
}

static bool sync_entry_or_remove(const char *path, Error *err)
{
    if (sync_entry(path, err))
        return true;
    (void)unlink(path);
    return false;
}

/* Hadoop keeps a checksum beside each file that it writes, and refuses a file that no longer
 * matches it. It does not mind one that is missing. */
static void remove_checksum(const char *path)
{
    char *checksum = text_format("%.*s.%s.crc", folder_size(path), path, path + folder_size(path));

    (void)unlink(checksum);
    free(checksum);
}

static bool rename_if_absent(const char *from, const char *to, Error *err)
{
    int code = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ? 0 : errno;

    if (code == EINVAL || code == ENOSYS) {
        struct stat status;

        /* NFS lacks that flag, and may report a link that it made as failed. */
        code = link(from, to) == 0 ? 0 : errno;
        if (code != 0 && stat(from, &status) == 0 && status.st_nlink > 1)
            code = 0;
        (void)unlink(from);
    }
    if (code == EEXIST)
        return error_set(err, ERROR_CONFLICT, "%s exists already", to);
    if (code != 0) {
        error_system(err, code, "cannot create %s", to);
        err->kind = code == EIO ? ERROR_UNKNOWN : ERROR_FATAL;
        return false;
    }
    remove_checksum(to);
    return true;
}

static bool rename_over(const char *from, const char *to, Error *err)
{
    remove_checksum(to);
    if (rename(from, to) == 0)
        return true;
    int code = errno;

    error_system(err, code, "cannot replace %s", to);
    err->kind = code == EIO ? ERROR_UNKNOWN : ERROR_FATAL;
    return false;
}

static bool put_whole(FileStore *self, const char *path, Slice bytes, StorePut how, Error *err)
{
    char *draft = text_format("%.*s" DRAFT_PREFIX "%016" PRIx64 DRAFT_SUFFIX, folder_size(path),
                              path, random_u64());
    bool ok = write_file(self, draft, bytes, err) &&
              (how == STORE_PUT_IF_ABSENT ? rename_if_absent(draft, path, err)
                                          : rename_over(draft, path, err));

    if (!ok)
        (void)unlink(draft);
    free(draft);
    if (!ok || how == STORE_PUT_ADVISORY || sync_entry(path, err))
        return ok;
    err->kind = ERROR_UNKNOWN;
    return false;
}

static bool file_store_put(Store *store, const char *location, Slice bytes, StorePut how,
                           Error *err)
{
    FileStore *self = (FileStore *)store;
    const char *path;

    if (!to_path(location, &path, err))
        return false;
    if (how == STORE_PUT_UNIQUE)
        return write_file(self, path, bytes, err) && sync_entry_or_remove(path, err);
    return put_whole(self, path, bytes, how, err);
}

static bool share_folder(const char *a, const char *b)
{
    return folder_size(a) == folder_size(b) && memcmp(a, b, (size_t)folder_size(a)) == 0;
}

/* One sync of a folder serves a run of objects in it. */
static bool file_store_put_many(Store *store, const StoreObject *objects, size_t count, Error *err)
{
    const char *previous = NULL;

    for (size_t i = 0; i < count; i++) {
        const char *path;

        if (!to_path(objects[i].location, &path, err) ||
            !write_file((FileStore *)store, path, objects[i].bytes, err))
            return false;
        if (previous != NULL && !share_folder(previous, path) && !sync_entry(previous, err))
            return false;
        previous = path;
    }
    return previous == NULL || sync_entry(previous, err);
}

static bool file_store_upload_open(Store *store, const char *location, StoreUpload **out,
                                   Error *err)
{
    const char *path;
    int descriptor;

    if (!to_path(location, &path, err) || !create_file((FileStore *)store, path, &descriptor, err))
        return false;
    FileUpload *self = NEW(FileUpload);

    *self = (FileUpload){.upload = {store}, .path = text_copy(path), .descriptor = descriptor};
    *out = &self->upload;
    return true;
}

static bool file_store_upload_write(StoreUpload *upload, Slice bytes, Error *err)
{
    FileUpload *self = (FileUpload *)upload;

    if (!file_write(self->descriptor, self->path, bytes, err))
        return false;
    self->size += bytes.size;

    /* Whole steps only: a page that is still being filled would be written twice. */
    uint64_t end = self->size - self->size % WRITEBACK_STEP;

    if (end > self->size_started) {
        /* It only gives the disk a head start. The final sync reports any fault. */
        (void)sync_file_range(self->descriptor, (off_t)self->size_started,
                              (off_t)(end - self->size_started), SYNC_FILE_RANGE_WRITE);
        self->size_started = end;
    }
    return true;
}

static bool file_store_upload_finish(StoreUpload *upload, Error *err)
{
    FileUpload *self = (FileUpload *)upload;
    bool ok =
        end_file(true, self->descriptor, self->path, err) && sync_entry_or_remove(self->path, err);

    free(self->path);
    free(self);
    return ok;
}

static void file_store_upload_abort(StoreUpload *upload)
{
    FileUpload *self = (FileUpload *)upload;

    close(self->descriptor);
    (void)unlink(self->path);
    free(self->path);
    free(self);
}

static bool file_store_get(Store *store, const char *location, size_t size_max, Buffer *out,
                           Error *err)
{
    const char *path;

    (void)store;
    return to_path(location, &path, err) && file_read_all(path, size_max, out, err);
}

static bool open_location(const char *location, const char **path, int *descriptor, Error *err)
{
    if (!to_path(location, path, err))
        return false;
    *descriptor = open(*path, O_RDONLY | O_CLOEXEC);
    return *descriptor >= 0 || error_system(err, errno, "cannot open %s", *path);
}

static bool file_store_read(Store *store, const char *location, uint64_t offset, void *out,
                            size_t size, Error *err)
{
    const char *path;
    int descriptor;

    (void)store;
    if (!open_location(location, &path, &descriptor, err))
        return false;
    bool ok = file_read_at(descriptor, path, offset, out, size, err);
    close(descriptor);
    return ok;
}

static bool file_store_sync(Store *store, const char *location, Error *err)
{
    const char *path;
    int descriptor;

    (void)store;
    if (!open_location(location, &path, &descriptor, err))
        return false;
    bool ok = fdatasync(descriptor) == 0 || error_system(err, errno, "cannot sync %s", path);

    close(descriptor);
    return ok && sync_entry(path, err);
}

static bool file_store_remove(Store *store, const char *location, Error *err)
{
    const char *path;

    (void)store;
    if (!to_path(location, &path, err))
        return false;
    if (unlink(path) != 0)
        return error_system(err, errno, "cannot remove %s", path);
    remove_checksum(path);
    return true;
}

/* Hidden files are Hadoop's checksums. */
static bool is_object(DIR *folder, const struct dirent *entry)
{
    struct stat status;

    if (entry->d_name[0] == '.' || text_matches(DRAFT_PREFIX "*" DRAFT_SUFFIX, entry->d_name))
        return false;
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK)
        return entry->d_type == DT_REG;
    return fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode);
}

static bool is_folder(DIR *folder, const struct dirent *entry)
{
    struct stat status;

    return !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..") &&
           fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

static bool list_entries(const char *location, bool (*is_wanted)(DIR *, const struct dirent *),
                         StoreVisit *visit, void *context, Error *err)
{
    const char *path;

    if (!to_path(location, &path, err))
        return false;
    DIR *folder = opendir(path);

    if (folder == NULL)
        return error_system(err, errno, "cannot list %s", path);
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL; errno = 0)
        if (is_wanted(folder, entry))
            visit(context, entry->d_name);
    bool ok = errno == 0 || error_system(err, errno, "cannot list %s", path);

    closedir(folder);
    return ok;
}

static bool file_store_list(Store *store, const char *location, NameRange range, StoreVisit *visit,
                            void *context, Error *err)
{
    (void)store;
    (void)range;
    return list_entries(location, is_object, visit, context, err);
}

static bool file_store_list_folders(Store *store, const char *location, StoreVisit *visit,
                                    void *context, Error *err)
{
    (void)store;
    return list_entries(location, is_folder, visit, context, err);
}

static bool file_store_survey(Store *store, const char *folder, StoreEntryVisit *visit,
                              void *context, Error *err)
{
    const char *path;

    (void)store;
    return to_path(folder, &path, err) && file_survey(path, visit, context, err);
}

/* By inode, so that a symbolic link or a bind mount leads to the same table. */
static bool file_store_same_location(const Store *store, const char *a, const char *b)
{
    const char *path_a = file_location_path(a);
    const char *path_b = file_location_path(b);
    struct stat status_a;
    struct stat status_b;

    (void)store;
    if (path_a == NULL || path_b == NULL)
        return false;
    return strcmp(path_a, path_b) == 0 ||
           (stat(path_a, &status_a) == 0 && stat(path_b, &status_b) == 0 &&
            status_a.st_dev == status_b.st_dev && status_a.st_ino == status_b.st_ino);
}

static void file_store_close(Store *store)
{
    FileStore *self = (FileStore *)store;

    mutex_destroy(&self->making_folders);
    free(self->root);
    free(self);
}

static const StoreDriver file_driver = {
    .close = file_store_close,
    .same_location = file_store_same_location,
    .get = file_store_get,
    .read = file_store_read,
    .put = file_store_put,
    .put_many = file_store_put_many,
    .upload_open = file_store_upload_open,
    .upload_write = file_store_upload_write,
    .upload_finish = file_store_upload_finish,
    .upload_abort = file_store_upload_abort,
    .sync = file_store_sync,
    .remove = file_store_remove,
    .list = file_store_list,
    .list_folders = file_store_list_folders,
    .survey = file_store_survey,
};

bool file_store_open(const char *warehouse, Store **out, Error *err)
{
    char *root = NULL;

    if (warehouse != NULL && !file_location_of_warehouse(warehouse, &root, err))
        return false;
    FileStore *self = NEW(FileStore);

    self->store = (Store){.driver = &file_driver, .root = root};
    self->root = root;
    mutex_init(&self->making_folders);
    *out = &self->store;
    return true;
}
