/* Values from one type to another. */
#ifndef WALBERG_ROW_CAST_H
#define WALBERG_ROW_CAST_H

#include "row/column.h"

/* How a value went into a column. One was appended in any case. */
typedef enum {
    FIT_EXACT,
    FIT_NEAREST,
    FIT_NONE, /* NULL stands for it */
} Fit;

static inline Fit cast_refuse(Column *to)
{
    column_append_absent(to, VALUE_NULL);
    return FIT_NONE;
}

/* Ends a string that was written into the column's values. */
static inline Fit cast_end_written(Column *to)
{
    column_end_value(to);
    return FIT_EXACT;
}

/* Whether every value of `from` has an exact one in `to`: as type_promotes allows, an integer or a
 * decimal in a decimal with room, a date in a timestamp, anything as a string, and so within lists
 * and structs. It also allows an integer as a double, which is exact up to 2^53. */
bool cast_widens(Type from, Type to);

/* For any two types. Absent values stay as they are, and members of structs go by name. */
Fit cast_append(Column *to, const Column *from, size_t row);

/* The same from a string. It takes numbers as number_text_parse does, the booleans of SQL, uuids,
 * and ISO 8601 with a T or a space. A time with no offset is in UTC, and one with an offset is
 * turned into that. A number out of range does not fit, and a float that is only rounded is exact.
 * `text` is valid UTF-8. */
Fit cast_append_text(Column *to, Slice text);

/* The same from a long, to a column of numbers or booleans. */
Fit cast_integer(Column *to, int64_t value);

/* Appends the string that a present value is cast to: as SQL writes it, and JSON for a list or a
 * struct. No two values of a type have the same, NaNs apart. */
void cast_format(const Column *column, size_t row, Buffer *out);

#endif
