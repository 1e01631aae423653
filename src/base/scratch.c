#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static bool blame(Error *err)
{
    if (err->kind == ERROR_NOT_FOUND)
        err->kind = ERROR_FATAL;
    if (err->hint[0] == '\0')
        error_hint(err, "choose another cache folder with --cache-dir");
    return error_wrap(err, "sorting rows in the cache folder (--cache-dir)");
}

bool scratch_append(Scratch *scratch, Slice bytes, Error *err)
{
    if (scratch->description == NULL) {
        if (!file_open_scratch(scratch->folder, &scratch->descriptor, err))
            return blame(err);
        scratch->description = text_format("a temporary file in %s", scratch->folder);
    }
    scratch->size += bytes.size;
    return file_write(scratch->descriptor, scratch->description, bytes, err) || blame(err);
}

bool scratch_read(const Scratch *scratch, uint64_t offset, void *out, size_t size, Error *err)
{
    return file_read_at(scratch->descriptor, scratch->description, offset, out, size, err) ||
           blame(err);
}

bool scratch_map(const Scratch *scratch, Slice *out, Error *err)
{
    void *bytes = mmap(NULL, scratch->size, PROT_READ, MAP_SHARED, scratch->descriptor, 0);

    if (bytes == MAP_FAILED) {
        error_system(err, errno, "cannot map %s", scratch->description);
        return blame(err);
    }
    *out = slice_make(bytes, scratch->size);
    return true;
}

void scratch_forget(const Scratch *scratch, uint64_t offset, uint64_t size)
{
    (void)fallocate(scratch->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                    (off_t)size);
}

void scratch_close(Scratch *scratch)
{
    if (scratch->description != NULL)
        close(scratch->descriptor);
    free(scratch->description);
    *scratch = (Scratch){.folder = scratch->folder};
}
