/* Rows on their way to becoming a SELECT. That has one array literal for each column, so the work
 * of parsing and planning it does not grow with the number of rows. */
#ifndef WALBERG_QUERY_CATALOG_SHEET_H
#define WALBERG_QUERY_CATALOG_SHEET_H

#include "base/buffer.h"

enum {
    SHEET_COLUMNS_MAX = 20
};

typedef struct {
    const char *columns;
    Buffer literals[SHEET_COLUMNS_MAX];
    size_t width;
    size_t cell_count;
} Sheet;

/* `columns` are as in system.h, with no arrays and no expressions. */
Sheet sheet_make(const char *columns);

/* Each fills the next cell, row by row. NULL text is NULL. */
void sheet_text(Sheet *sheet, const char *text);
void sheet_number(Sheet *sheet, int64_t number);
void sheet_letter(Sheet *sheet, char letter);
void sheet_flag(Sheet *sheet, bool flag);

/* select unnest(ARRAY) as NAME, ... */
void sheet_append_select(const Sheet *sheet, Buffer *out);
void sheet_free(Sheet *sheet);

#endif
