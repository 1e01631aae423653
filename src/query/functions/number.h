/* A numeric while it is worked on: a whole number of units of 10^-scale, or a special value. Most
 * fit 128 bits, and those have a form of their own that needs no memory. */
#ifndef WALBERG_QUERY_FUNCTIONS_NUMBER_H
#define WALBERG_QUERY_FUNCTIONS_NUMBER_H

#include <gmp.h>

#include "base/buffer.h"
#include "query/failure.h"

/* Postgres's limits. */
enum {
    NUMBER_WHOLE_DIGITS_MAX = 131072,
    NUMBER_SCALE_MAX = 16383,
    NUMBER_CHOSEN_SCALE_MAX = 1000, /* of a result that cannot be exact */
    NUMBER_CHOSEN_DIGITS = 16,      /* such a result has at least these */
    NUMBER_GROUP_DIGITS = 4,
};

enum {
    SMALL_DIGITS_MAX = 38
};

typedef __int128 Int128;
typedef unsigned __int128 Uint128;

typedef struct {
    Int128 units;
    int scale;
} SmallNumber;

/* False for all but plain digits that fit. */
MUST_CHECK bool small_read(Slice text, SmallNumber *out);
void small_write(SmallNumber value, Buffer *out);
Int128 small_power_of_ten(int exponent);

/* To a scale that is no lower. False, with no change, if it does not fit. */
MUST_CHECK bool small_widen(SmallNumber *value, int scale);
MUST_CHECK bool small_add(SmallNumber a, SmallNumber b, SmallNumber *out);

typedef enum {
    NUMBER_FINITE,
    NUMBER_INFINITE, /* with units of 1 or -1 */
    NUMBER_NAN,
} NumberKind;

typedef struct {
    NumberKind kind;
    int scale;
    mpz_t units;
} Number;

typedef enum {
    ROUND_NEAREST, /* a half goes away from zero */
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
} Rounding;

void number_init(Number *number);
void number_clear(Number *number);

/* Declares a zero that is freed at the end of its block. */
#define NUMBER(name)                                    \
    Number name __attribute__((cleanup(number_clear))); \
    number_init(&(name))

static inline int number_sign(const Number *number)
{
    return mpz_sgn(number->units);
}

void number_copy(Number *out, const Number *from);
void number_set_small(Number *out, SmallNumber value);

/* Takes all that Postgres takes. */
MUST_CHECK bool number_read(Slice text, Number *out, SqlError *err);
MUST_CHECK bool number_write(const Number *number, Buffer *out, SqlError *err);
bool number_overflows(SqlError *err);

/* A scale below 0 rounds to tens, hundreds and so on, and leaves a scale of 0. */
void number_rescale(Number *number, int scale, Rounding rounding);
void number_align(Number *a, Number *b);

/* These take any kind. `a` and `b` may be changed, but keep their values. */
int number_compare(Number *a, Number *b);
void number_add(Number *sum, Number *b);
void number_multiply(Number *product, const Number *b);

/* Of finite numbers, where `b` is not zero. */
void number_divide(Number *quotient, const Number *b, int scale, Rounding rounding);

/* Postgres keeps groups of four digits, and chooses the scales of results by the first that is not
 * zero. The group before the point has the weight 0. Zero has zeroes here. */
typedef struct {
    int weight;
    int value;
} LeadingGroup;

LeadingGroup small_leading_group(SmallNumber value);
LeadingGroup number_leading_group(const Number *number);

/* Raises a scale to `least`, and keeps it within the limits. */
int number_choose_scale(int wanted, int least);
int number_quotient_scale(LeadingGroup a, LeadingGroup b, int least);

#endif
