/* Lays rows out as psql does. It holds a page of them to find the widths, so a long result may
 * widen on the way. No value can drive a terminal. */
#ifndef WALBERG_QUERY_SESSION_GRID_H
#define WALBERG_QUERY_SESSION_GRID_H

#include <stdio.h>

#include "query/session/message.h"

typedef struct Grid Grid;

/* The shape must outlive it. The caller checks `out` for errors. */
Grid *grid_create(const Shape *shape, FILE *out);

/* `row` is a DataRow in text. */
void grid_add(Grid *grid, Slice row);

/* Prints what is left, and the number of rows. */
void grid_finish(Grid *grid);

/* Takes NULL. */
void grid_free(Grid *grid);

#endif
