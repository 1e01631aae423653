/* Rows on their way to becoming a SELECT. That has one array literal for each column, so the work
 * of parsing and planning it does not grow with the number of rows. */
#ifndef WALBERG_QUERY_CATALOG_GRID_H
#define WALBERG_QUERY_CATALOG_GRID_H

#include "base/buffer.h"

enum {
    GRID_COLUMNS_MAX = 20
};

typedef struct {
    const char *columns;
    Buffer literals[GRID_COLUMNS_MAX];
    size_t width;
    size_t cell_count;
} Grid;

/* `columns` are as in system.h, with no arrays and no expressions. */
Grid grid_make(const char *columns);

/* Each fills the next cell, row by row. NULL text is NULL. */
void grid_text(Grid *grid, const char *text);
void grid_number(Grid *grid, int64_t number);
void grid_letter(Grid *grid, char letter);
void grid_flag(Grid *grid, bool flag);

void grid_append_select(const Grid *grid, Buffer *out);
void grid_free(Grid *grid);

#endif
