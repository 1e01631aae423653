/* A database's numbers of so many digits, as the lake holds them and as Postgres describes them. */
#ifndef WALBERG_ROW_DECIMAL_H
#define WALBERG_ROW_DECIMAL_H

#include "row/type.h"

enum {
    NUMERIC_DIGITS_MAX = 1000, /* of Postgres's precision, and of its scale either way */
    NUMERIC_SCALE_BITS = 11,
};

typedef struct {
    int32_t precision;
    int32_t scale;
} DecimalDigits;

/* A decimal, or a string if none has room. Iceberg's scale is from 0 to the precision. A
 * database's need not be, so the digits that it leaves implied are counted in. */
Type decimal_type(DecimalDigits digits);

/* As pg_attribute.atttypmod; -1 for what Postgres would refuse. */
int32_t decimal_modifier(DecimalDigits digits);

/* The reverse. With no modifier the precision is 0. */
DecimalDigits decimal_digits(int32_t modifier);

#endif
