/* Lays rows out as psql does. It holds a page of them to find the widths, so a long result may
 * widen on the way. No value can drive a terminal. */
#ifndef WALBERG_QUERY_SESSION_ALIGNED_H
#define WALBERG_QUERY_SESSION_ALIGNED_H

#include <stdio.h>

#include "query/session/message.h"

typedef struct AlignedTable AlignedTable;

/* The shape must outlive it. The caller checks `out` for errors. */
AlignedTable *aligned_create(const Shape *shape, FILE *out);

/* `row` is a DataRow in text. */
void aligned_add(AlignedTable *table, Slice row);

/* Prints what is left, and the number of rows. */
void aligned_finish(AlignedTable *table);

/* Takes NULL. */
void aligned_free(AlignedTable *table);

#endif
