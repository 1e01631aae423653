#include "query/tables/file_outline.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/errand.h"
#include "base/file.h"
#include "base/text.h"
#include "lake/cures.h"

typedef struct {
    int descriptor;
    const char *path;
} OpenFile;

static bool read_bytes(void *context, uint64_t offset, void *out, size_t size, Error *err)
{
    const OpenFile *file = context;

    return file_read_at(file->descriptor, file->path, offset, out, size, err);
}

static bool check_ids(const Outline *root, Error *err)
{
    for (size_t i = 0; i < root->child_count; i++)
        if (root->children[i].has_id)
            return true;
    error_set(err, ERROR_DECISION, "it has no field ids");
    return error_hint(err, CURE_REWRITE);
}

static bool read_outline(const ScanFile *file, const char *path, FileOutline *out, Error *err)
{
    OpenFile opened = {open(path, O_RDONLY | O_CLOEXEC), path};
    ParquetSource source = {read_bytes, &opened, file->bytes};

    if (opened.descriptor < 0)
        return error_system(err, errno, "cannot open %s", path);
    bool ok = parquet_outline_read(&source, &out->cached.arena, &out->root, err) &&
              check_ids(&out->root, err);

    close(opened.descriptor);
    return ok || error_wrap(err, "reading %s", file->location);
}

static bool check_implied(const ScanFile *file, const Outline *root, TableColumns columns,
                          const bool *reads, Error *err)
{
    for (size_t i = 0; i < file->implied_count; i++) {
        for (size_t column = 0; column < columns.count; column++) {
            if (!reads[column] || columns.items[column].id != file->implied_ids[i] ||
                outline_find(root, file->implied_ids[i]) != NULL)
                continue;
            error_set(err, ERROR_DECISION,
                      "%s leaves out the column \"%s\", by which it is partitioned", file->location,
                      columns.items[column].name);
            return error_hint(err, CURE_REWRITE);
        }
    }
    return true;
}

bool file_outline_get(Cache *cache, const ScanFile *file, const char *path, TableColumns columns,
                      const bool *reads, const FileOutline **out, Error *err)
{
    char *key = text_format("outline %s", file->location);
    bool ok = true;

    *out = cache_get(cache, key);
    if (*out == NULL) {
        FileOutline *fresh = CACHED_NEW(FileOutline);

        *out = fresh;
        ok = errand_check(err) && read_outline(file, path, fresh, err);
        if (ok)
            cache_put(cache, key, fresh);
    }
    free(key);
    return ok && check_implied(file, &(*out)->root, columns, reads, err);
}
