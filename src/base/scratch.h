/* A file in the cache that has no name, so that deleting the cache takes nothing from it and a
 * crash leaves nothing behind. Only this process reads it. */
#ifndef WALBERG_BASE_SCRATCH_H
#define WALBERG_BASE_SCRATCH_H

#include "base/error.h"
#include "base/slice.h"

/* Set `folder` and leave the rest zeroed. The first bytes make the file. */
typedef struct {
    const char *folder;
    char *description; /* NULL until then */
    int descriptor;
    uint64_t size;
} Scratch;

MUST_CHECK bool scratch_append(Scratch *scratch, Slice bytes, Error *err);
MUST_CHECK bool scratch_read(const Scratch *scratch, uint64_t offset, void *out, size_t size,
                             Error *err);

/* Maps all of it, which is not nothing. The mapping outlives the file: release it with munmap. */
MUST_CHECK bool scratch_map(const Scratch *scratch, Slice *out, Error *err);

/* Gives the disk back for bytes that will not be read again, where the file system can. */
void scratch_forget(const Scratch *scratch, uint64_t offset, uint64_t size);

/* Leaves it empty and good for use. */
void scratch_close(Scratch *scratch);

#endif
