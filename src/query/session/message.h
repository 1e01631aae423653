/* Writes the protocol's messages, and reads the rows that we have written. */
#ifndef WALBERG_QUERY_SESSION_MESSAGE_H
#define WALBERG_QUERY_SESSION_MESSAGE_H

#include "base/buffer.h"
#include "base/reader.h"
#include "query/failure.h"

enum {
    MESSAGE_HEADER_SIZE = 5 /* its kind and its length */
};

/* A column of a RowDescription. */
typedef struct {
    const char *name;
    uint32_t relation_oid;
    int16_t column_number;
    uint32_t oid;
    int16_t length;
    int32_t modifier;
    bool binary;
} ColumnInfo;

/* What a statement returns. Zeroed is no rows at all. */
typedef struct {
    bool has_rows;
    ColumnInfo *columns;
    size_t count;
} Shape;

/* Pass what this returns to message_end, which fills in the length. */
size_t message_begin(Buffer *out, char kind);
void message_end(Buffer *out, size_t start);

void message_u16(Buffer *out, uint16_t value);
void message_u32(Buffer *out, uint32_t value);
void message_text(Buffer *out, const char *text); /* with its NUL */

/* Whole messages. */
void message_empty(Buffer *out, char kind);
void message_shape(Buffer *out, const Shape *shape); /* RowDescription or NoData */
void message_text_row(Buffer *out, const Slice *values, size_t count);

/* An ErrorResponse, or a NoticeResponse if `severity` is WARNING or NOTICE. `query` is the text
 * that the error's position is in, or NULL. */
void message_report(Buffer *out, const char *severity, const SqlError *err, const char *query);

/* Drivers know this error by the routine that Postgres names in it, and prepare again. */
#define MESSAGE_RESULT_CHANGED "cached plan must not change result type"

/* Over the values of a whole DataRow message. */
static inline Reader row_reader(Slice message)
{
    Reader reader = reader_over(message);

    (void)reader_slice(&reader, MESSAGE_HEADER_SIZE + sizeof(uint16_t));
    return reader;
}

/* Reads a value, as a DataRow or a Bind has it. Returns false if it is NULL. */
static inline bool row_value(Reader *reader, Slice *out)
{
    uint32_t size = reader_u32_be(reader);

    *out = reader_slice(reader, size == UINT32_MAX ? 0 : size);
    return size != UINT32_MAX;
}

#endif
