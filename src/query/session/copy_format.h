/* The text and CSV formats of COPY. */
#ifndef WALBERG_QUERY_SESSION_COPY_FORMAT_H
#define WALBERG_QUERY_SESSION_COPY_FORMAT_H

#include "query/session/message.h"

typedef struct {
    bool is_csv;
    char delimiter;
    char quote;
    char escape;
    const char *null;
    const bool *forces_quote; /* for each column; may be NULL */
    /* copy_format_finish fills these. */
    size_t null_size;
    bool is_special[UINT8_MAX + 1];
} CopyFormat;

/* With Postgres's defaults. */
CopyFormat copy_format_of(bool is_csv);

/* Call it again after any change. */
void copy_format_finish(CopyFormat *format);

/* Each appends a line. `row` is a DataRow with `count` values in text. */
void copy_format_header(const CopyFormat *format, const Shape *shape, Buffer *out);
void copy_format_row(const CopyFormat *format, Slice row, size_t count, Buffer *out);

#endif
