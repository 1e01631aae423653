/* Puts a nested column together from its leaves. Each leaf is read into a spine, which is a column
 * whose structs have only the member that leads to that leaf. So each tells anew which structs are
 * NULL and how long the lists are, and they must agree. */
#ifndef WALBERG_CODEC_PARQUET_GRAFT_H
#define WALBERG_CODEC_PARQUET_GRAFT_H

#include "codec/parquet/file_schema.h"
#include "row/column.h"

/* `count` rows of a spine from `first` on, which are to be those of a column from `base` on. */
typedef struct {
    size_t first;
    size_t count;
    size_t base;
} GraftRows;

/* Until graft_finish, `out` is only fit for more grafts and for column_truncate. */
MUST_CHECK bool graft_leaf(Column *out, const Leaf *leaf, const Column *spine, GraftRows rows,
                           Error *err);

/* Fills the members that no leaf led to with NULL. */
void graft_finish(Column *out);

#endif
