/* Puffin files of deletion vectors. A manifest says where each vector is, so only other readers
 * need the footer. */
#ifndef WALBERG_CODEC_PUFFIN_H
#define WALBERG_CODEC_PUFFIN_H

#include <roaring/roaring.h>

#include "base/buffer.h"
#include "base/error.h"

/* Zeroed is a file with no bytes yet. Each call appends the file's next bytes to `out`. */
typedef struct {
    uint64_t size; /* so far */
    Buffer blobs;  /* their part of the footer */
} PuffinWriter;

/* Adds a vector of the deleted rows of the data file at `target`. Returns its offset; it ends at
 * the writer's new size. */
uint64_t puffin_add_vector(PuffinWriter *writer, const char *target, const roaring_bitmap_t *rows,
                           Buffer *out);

/* There is at least one vector. */
void puffin_finish(PuffinWriter *writer, Buffer *out);

void puffin_writer_free(PuffinWriter *writer);

/* The caller frees the bitmap. A blob that is corrupt, or has a row past 32 bits, is ERROR_FATAL.
 */
MUST_CHECK bool puffin_parse_vector(Slice blob, roaring_bitmap_t **out, Error *err);

#endif
