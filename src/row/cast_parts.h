/* What the files behind cast.h share. */
#ifndef WALBERG_ROW_CAST_PARTS_H
#define WALBERG_ROW_CAST_PARTS_H

#include "row/cast.h"
#include "row/time_scan.h"

static inline Fit cast_fit(bool is_exact)
{
    return is_exact ? FIT_EXACT : FIT_NEAREST;
}

/* cast_number.c. Whole values are ints, longs and unscaled decimals. */
Int128 cast_whole_of(const Column *column, size_t row);
double cast_real_of(const Column *column, size_t row);
Fit cast_number(Column *to, const Column *from, size_t row);
Fit cast_number_text(Column *to, Slice text);

/* cast_time.c, for dates, times and timestamps. */
Moment cast_moment_of(const Column *column, size_t row);
Fit cast_time(Column *to, const Column *from, size_t row);
Fit cast_time_text(Column *to, Slice text);

#endif
