/* The values of one column, side by side. Appending allocates only when a buffer doubles. */
#ifndef WALBERG_ROW_COLUMN_H
#define WALBERG_ROW_COLUMN_H

#include "base/buffer.h"
#include "row/type.h"

typedef enum {
    VALUE_PRESENT,
    VALUE_NULL,
    VALUE_UNCHANGED, /* an update left it as it was, and the source did not send it */
} ValueState;

/* Offsets have 32 bits. Whoever fills a column hands it on long before that. */
#define COLUMN_BYTES_MAX ((size_t)UINT32_MAX)

typedef struct Column {
    Type type;
    size_t width; /* type_width(type) */
    size_t count;
    size_t absent_count; /* rows that are not VALUE_PRESENT */
    Buffer states;       /* a ValueState a row, one byte each */
    Buffer values;       /* `width` bytes a row, zeroes where absent; or all the strings' bytes */
    Buffer ends; /* of strings and lists: a uint32_t a row, its end in `values` or `elements` */
    struct Column *elements; /* of a list */
    struct Column *members;  /* of a struct: each has its rows, and is NULL where it is absent */
    size_t member_count;
    Arena shape; /* holds the members of a nested `type`, in the outermost column */
} Column;

/* It does not borrow from `type`. But column->type ends with the column. */
void column_init(Column *column, Type type);
void column_free(Column *column);

/* Removes the rows and gives up their memory. */
void column_release(Column *column);

/* Keeps the first `count` rows, and the memory. */
void column_truncate(Column *column, size_t count);

/* The bytes in use. */
size_t column_size(const Column *column);

void column_append_absent(Column *column, ValueState state);

/* `from` is another column of the same type. */
void column_append_from(Column *column, const Column *from, size_t row);
void column_append_span(Column *column, const Column *from, size_t first, size_t count);

/* Ends a struct after the caller has appended one value at most to each member. Those that got none
 * are NULL. To give up a half-written value of any type, call column_truncate with `count`. */
void column_end_struct(Column *column);

/* Ends a string that the caller wrote into `values`, or a list that it wrote into `elements`. */
static inline void column_end_value(Column *column)
{
    size_t end = column->elements ? column->elements->count : column->values.size;
    uint32_t narrow = (uint32_t)end;

    CHECK(end <= COLUMN_BYTES_MAX);
    buffer_append(&column->ends, &narrow, sizeof narrow);
    buffer_append_byte(&column->states, VALUE_PRESENT);
    column->count++;
}

static inline void column_append_bytes(Column *column, Slice bytes)
{
    buffer_append_slice(&column->values, bytes);
    column_end_value(column);
}

/* `width` is the column's, passed in so that the copy has a constant size. */
static inline void column_append_fixed(Column *column, const void *value, size_t width)
{
    buffer_append(&column->values, value, width);
    buffer_append_byte(&column->states, VALUE_PRESENT);
    column->count++;
}

static inline void column_append_int32(Column *column, int32_t value)
{
    column_append_fixed(column, &value, sizeof value);
}

static inline void column_append_int64(Column *column, int64_t value)
{
    column_append_fixed(column, &value, sizeof value);
}

static inline ValueState column_state(const Column *column, size_t row)
{
    return (ValueState)column->states.data[row];
}

/* Where a row ends and starts, in the bytes of a string column or the elements of a list column. */
static inline size_t column_end(const Column *column, size_t row)
{
    uint32_t end;

    memcpy(&end, column->ends.data + row * sizeof end, sizeof end);
    return end;
}

static inline size_t column_start(const Column *column, size_t row)
{
    return row == 0 ? 0 : column_end(column, row - 1);
}

/* The bytes of a value of a primitive type. */
static inline Slice column_bytes(const Column *column, size_t row)
{
    if (column->width > 0)
        return slice_make(column->values.data + row * column->width, column->width);
    size_t start = column_start(column, row);
    size_t size = column_end(column, row) - start;

    return slice_make(size > 0 ? column->values.data + start : NULL, size);
}

static inline int32_t column_int32(const Column *column, size_t row)
{
    int32_t value;

    memcpy(&value, column->values.data + row * sizeof value, sizeof value);
    return value;
}

static inline int64_t column_int64(const Column *column, size_t row)
{
    int64_t value;

    memcpy(&value, column->values.data + row * sizeof value, sizeof value);
    return value;
}

#endif
