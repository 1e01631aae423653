/* The shortest digits are found by Raffaello Giulietti's method, Schubfach: the float and the two
 * halfway points to its neighbours are scaled by a power of ten, and at most four candidates are
 * left. Postgres never chooses a halfway point itself. libc has no call for this, and
 * trying printf at each length takes twenty times as long. */
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "row/print.h"
#include "row/type.h"

enum {
    POWER_MIN = -292,
    POWER_MAX = 324,
    WIDE_WORDS = 20, /* holds the greatest power, and leaves 128 bits after dividing by any */
    FLOAT_TEXT_MAX = 32,
    PLAIN_EXPONENT_MIN = -4,
};

/* The leading 128 bits of each power of ten, rounded up. */
static Uint128 powers[POWER_MAX - POWER_MIN + 1];
static pthread_once_t powers_once = PTHREAD_ONCE_INIT;

static Uint128 leading_bits(const uint64_t words[WIDE_WORDS], bool is_exact)
{
    size_t top = WIDE_WORDS - 1;

    while (words[top] == 0)
        top--;
    int shift = __builtin_clzll(words[top]);
    Uint128 third = (Uint128)words[top - 2] << shift;
    Uint128 bits = ((Uint128)words[top] << 64 | words[top - 1]) << shift | third >> 64;

    is_exact = is_exact && (uint64_t)third == 0;
    for (size_t i = 0; i < top - 2; i++)
        is_exact = is_exact && words[i] == 0;
    return bits + !is_exact;
}

static void compute_powers(void)
{
    uint64_t rising[WIDE_WORDS] = {[2] = 1};
    uint64_t falling[WIDE_WORDS] = {[WIDE_WORDS - 1] = UINT64_C(1) << 63};

    for (int power = 0; power <= POWER_MAX; power++) {
        Uint128 carry = 0;

        powers[power - POWER_MIN] = leading_bits(rising, true);
        for (size_t i = 0; i < WIDE_WORDS; i++, carry >>= 64) {
            carry += (Uint128)rising[i] * 10;
            rising[i] = (uint64_t)carry;
        }
    }
    for (int power = -1; power >= POWER_MIN; power--) {
        Uint128 rest = 0;

        for (size_t i = WIDE_WORDS; i-- > 0; rest %= 10) {
            rest = rest << 64 | falling[i];
            falling[i] = (uint64_t)(rest / 10);
        }
        powers[power - POWER_MIN] = leading_bits(falling, false);
    }
}

/* The product's leading word, made odd if more than the power's own error was cut off. */
static uint64_t scaled(Uint128 power, uint64_t factor)
{
    Uint128 product = (power >> 64) * factor + ((Uint128)(uint64_t)power * factor >> 64);

    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* Of `bits` times two to the `exponent`. Scaled values are in quarters. */
static Digits shortest(uint64_t bits, int exponent, bool is_closer_below, bool takes_halfway)
{
    /* These multiply by the logarithms of 2 and of 10. */
    int decimal = (exponent * 1262611 - (is_closer_below ? 524031 : 0)) >> 22;
    int shift = exponent + (-decimal * 1741647 >> 19) + 1;
    Uint128 power = powers[-decimal - POWER_MIN];
    bool is_open = !takes_halfway || bits % 2 == 1;
    uint64_t least = scaled(power, (4 * bits - 2 + is_closer_below) << shift) + is_open;
    uint64_t exact = scaled(power, 4 * bits << shift);
    uint64_t most = scaled(power, (4 * bits + 2) << shift) - is_open;
    uint64_t below = exact / 4;
    uint64_t tens = below / 10;

    if (tens > 0 && (least <= 40 * tens) != (40 * tens + 40 <= most))
        return (Digits){tens + (least > 40 * tens), decimal + 1};
    if ((least <= 4 * below) != (4 * below + 4 <= most))
        return (Digits){below + (least > 4 * below), decimal};
    return (Digits){below + (exact % 4 == 3 || (exact % 4 == 2 && below % 2 == 1)), decimal};
}

static Digits digits_of(double size, int precision, int exponent_min, bool takes_halfway)
{
    int exponent;
    double fraction = frexp(size, &exponent);
    int unit = MAX_OF(exponent, exponent_min) - precision;

    CHECK(pthread_once(&powers_once, compute_powers) == 0);
    Digits number = shortest((uint64_t)ldexp(size, -unit), unit,
                             fraction == 0.5 && exponent > exponent_min, takes_halfway);

    for (; number.digits % 10000 == 0; number.exponent += 4)
        number.digits /= 10000;
    for (; number.digits % 10 == 0; number.exponent++)
        number.digits /= 10;
    return number;
}

Digits digits_of_float(float size)
{
    return digits_of(size, FLT_MANT_DIG, FLT_MIN_EXP, true);
}

Digits digits_of_double(double size)
{
    return digits_of(size, DBL_MANT_DIG, DBL_MIN_EXP, true);
}

/* With a point after the first `whole` of `count` digits, unless that is all of them. */
static uint8_t *write_pointed(uint8_t *out, uint64_t digits, size_t count, size_t whole)
{
    if (whole == count)
        return digits_write(out, digits, count);
    uint8_t *end = digits_write(out + 1, digits, count);

    memmove(out, out + 1, whole);
    out[whole] = '.';
    return end;
}

static void print_digits(Buffer *out, Digits number, int plain_digits_max)
{
    size_t count = digits_count(number.digits);
    int leading = (int)count - 1 + number.exponent;
    uint8_t *next = buffer_reserve(out, FLOAT_TEXT_MAX);

    if (leading < PLAIN_EXPONENT_MIN || leading >= plain_digits_max) {
        next = write_pointed(next, number.digits, count, 1);
        *next++ = 'e';
        *next++ = leading < 0 ? '-' : '+';
        next = digits_write(next, (uint64_t)abs(leading), abs(leading) < 100 ? 2 : 3);
    } else if (number.exponent >= 0) {
        next = digits_write(digits_write(next, number.digits, count), 0, (size_t)number.exponent);
    } else {
        size_t whole = (size_t)MAX_OF(leading, 0) + 1;

        next = write_pointed(next, number.digits, whole + (size_t)-number.exponent, whole);
    }
    out->size = (size_t)(next - out->data);
}

/* Prints the sign, and returns whether digits must follow. */
static bool print_start(Buffer *out, double value)
{
    if (signbit(value) && !isnan(value))
        buffer_append_byte(out, '-');
    if (LIKELY(isfinite(value) && value != 0))
        return true;
    buffer_append_text(out, isnan(value) ? "NaN" : value == 0 ? "0" : "Infinity");
    return false;
}

void print_float(Buffer *out, float value, int extra_digits)
{
    if (!print_start(out, value))
        return;
    if (extra_digits > 0)
        print_digits(out, digits_of(fabsf(value), FLT_MANT_DIG, FLT_MIN_EXP, false), FLT_DIG);
    else
        buffer_printf(out, "%.*g", MAX_OF(FLT_DIG + extra_digits, 1), fabsf(value));
}

void print_double(Buffer *out, double value, int extra_digits)
{
    if (!print_start(out, value))
        return;
    if (extra_digits > 0)
        print_digits(out, digits_of(fabs(value), DBL_MANT_DIG, DBL_MIN_EXP, false), DBL_DIG);
    else
        buffer_printf(out, "%.*g", MAX_OF(DBL_DIG + extra_digits, 1), fabs(value));
}
