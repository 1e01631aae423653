/* The options of COPY TO. */
#ifndef WALBERG_QUERY_SESSION_COPY_OPTIONS_H
#define WALBERG_QUERY_SESSION_COPY_OPTIONS_H

#include "base/arena.h"
#include "query/session/copy_format.h"
#include "query/sql/tree.h"

typedef struct {
    bool is_binary;
    bool has_header;
    CopyFormat format;
    const Tree *force_quote; /* a List of names, an A_Star, or NULL */
} CopyOptions;

/* `list` has DefElem nodes, and the result borrows from it. */
MUST_CHECK bool copy_options_read(const Tree *list, Arena *arena, CopyOptions *out, SqlError *err);

/* Finds the columns that FORCE_QUOTE names. */
MUST_CHECK bool copy_options_fit(CopyOptions *options, const Shape *shape, Arena *arena,
                                 SqlError *err);

#endif
