/* The names and field ids of a file's columns and of what is nested in them, for a reader that goes
 * by names. */
#ifndef WALBERG_CODEC_PARQUET_OUTLINE_H
#define WALBERG_CODEC_PARQUET_OUTLINE_H

#include "codec/parquet/reader.h"

enum {
    OUTLINE_DEPTH_MAX = 128
};

typedef struct Outline {
    const char *name;
    bool has_id;
    int32_t id;
    const struct Outline *children;
    size_t child_count;
} Outline;

/* Gives the root. A corrupt file gives ERROR_FATAL; the source's errors keep their kind. */
MUST_CHECK bool parquet_outline_read(const ParquetSource *source, Arena *arena, Outline *out,
                                     Error *err);

/* The child with that id, or NULL. It looks through the group that lists and maps have in between.
 */
const Outline *outline_find(const Outline *parent, int32_t id);

#endif
