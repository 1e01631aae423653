/* Appends a number that is known to fit, in whatever width the column has. */
#ifndef WALBERG_ROW_COLUMN_NUMBER_H
#define WALBERG_ROW_COLUMN_NUMBER_H

#include "row/column.h"

/* Ints, longs and decimals are all two's complement, lowest byte first. */
static inline void column_append_whole(Column *out, Int128 value)
{
    if (out->width == sizeof(int64_t))
        column_append_int64(out, (int64_t)value);
    else if (out->width == sizeof(int32_t))
        column_append_int32(out, (int32_t)value);
    else
        column_append_fixed(out, &value, sizeof value);
}

static inline void column_append_real(Column *out, double value)
{
    if (out->type.kind == TYPE_DOUBLE) {
        column_append_fixed(out, &value, sizeof value);
    } else {
        float narrow = (float)value;

        column_append_fixed(out, &narrow, sizeof narrow);
    }
}

#endif
