/* Decimal numbers of any length, taken apart with no loss. Nothing here depends on the locale. */
#ifndef WALBERG_ROW_NUMBER_TEXT_H
#define WALBERG_ROW_NUMBER_TEXT_H

#include "base/slice.h"
#include "row/type.h"

typedef enum {
    NUMBER_FINITE,
    NUMBER_INFINITE,
    NUMBER_NAN,
} NumberKind;

/* A finite one is its digits, as a whole number, times ten to the `exponent`. */
typedef struct {
    NumberKind kind;
    bool is_negative;
    Slice digits;       /* from the first to the last that is not 0; a point may be among them */
    size_t digit_count; /* 0 for zero */
    int64_t exponent;
} NumberText;

/* Takes a sign, digits with a point and an exponent, NaN and Infinity, with spaces around. */
MUST_CHECK bool number_text_parse(Slice text, NumberText *out);

/* `exponent` is at most DECIMAL_PRECISION_MAX. */
Uint128 number_power_of_ten(size_t exponent);

/* The first `count` digits as a whole number. `count` is at most DECIMAL_PRECISION_MAX. */
Uint128 number_text_leading(const NumberText *number, size_t count);

/* The size of a finite number times ten to the `scale`, with halves rounded up as Postgres does.
 * Fails if that has more than DECIMAL_PRECISION_MAX digits before it is rounded. */
MUST_CHECK bool number_text_scale(const NumberText *number, unsigned scale, Uint128 *out,
                                  bool *is_exact);

/* The nearest value, which may be an infinity or zero. */
float number_text_to_float(const NumberText *number);
double number_text_to_double(const NumberText *number);

#endif
