/* Postgres's numeric, on text. Each function takes what numeric's input takes, and appends the
 * result as Postgres prints it, with Postgres's scale. */
#ifndef WALBERG_QUERY_FUNCTIONS_NUMERIC_H
#define WALBERG_QUERY_FUNCTIONS_NUMERIC_H

#include "query/functions/number.h"

typedef bool NumericUnary(Slice a, Buffer *out, SqlError *err);
typedef bool NumericBinary(Slice a, Slice b, Buffer *out, SqlError *err);

NumericUnary numeric_normalize, numeric_negate, numeric_trim_scale;
NumericBinary numeric_add, numeric_subtract, numeric_multiply, numeric_divide, numeric_modulo;
NumericBinary numeric_divide_whole, numeric_gcd, numeric_lcm;

/* Bytes that sort as the numbers do, and are equal for 1.0 and 1.00. None starts another. */
NumericUnary numeric_key;

bool numeric_round(Slice a, int64_t scale, Rounding rounding, Buffer *out, SqlError *err);

/* The cast to numeric(precision, scale). */
bool numeric_fit(Slice a, int precision, int scale, Buffer *out, SqlError *err);

/* With that many significant digits. */
bool numeric_of_double(double value, int digits, Buffer *out, SqlError *err);

/* Errors that other numbers share. */
bool fail_division_by_zero(SqlError *err);
MUST_CHECK bool check_buckets(int64_t count, bool has_bounds, SqlError *err);

/* numeric_power.c */
NumericUnary numeric_sqrt, numeric_exp, numeric_ln;
NumericBinary numeric_log, numeric_power;
void number_square_root(Number *number, int scale);

/* numeric_sum.c. Zeroed is empty. */
typedef struct {
    SmallNumber small;
    Number *rest; /* what did not fit there; may be NULL */
    bool has_value;
} NumericSum;

MUST_CHECK bool numeric_sum_add(NumericSum *sum, Slice a, SqlError *err);
void numeric_sum_merge(NumericSum *sum, const NumericSum *other);
MUST_CHECK bool numeric_sum_write(const NumericSum *sum, Buffer *out, SqlError *err);
void numeric_sum_free(NumericSum *sum);

/* The variance of `count` numbers, or its root. A sample has at least two. */
typedef struct {
    int64_t count;
    Slice sum;
    Slice sum_of_squares;
    bool is_sample;
    bool takes_root;
} Spread;

bool numeric_spread(Spread spread, Buffer *out, SqlError *err);

#endif
