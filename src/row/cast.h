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

/* Whether every value of `from` has an exact one in `to`: as type_promotes allows, an integer or a
 * decimal in a decimal with room, a date in a timestamp, anything as a string, and so within lists
 * and structs. It also allows long as double, which is exact up to 2^53. */
bool cast_widens(Type from, Type to);

/* For any two types. Absent values stay as they are, and members of structs go by name. */
Fit cast_append(Column *to, const Column *from, size_t row);

#endif
