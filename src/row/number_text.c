#include "row/number_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* No text has this many digits, so a larger exponent means the same: too large or too small. */
#define EXPONENT_MAX (INT64_C(1) << 40)

enum {
    UINT64_DIGITS = 19,
    /* A point halfway between two doubles has at most 767 digits, so later ones cannot matter. */
    ROUNDING_DIGITS_MAX = 800,
    PLAIN_TEXT_SIZE = ROUNDING_DIGITS_MAX + sizeof "1e-9223372036854775808",
};

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static Slice after(Slice text, size_t count)
{
    return slice_make(text.data + count, text.size - count);
}

static Slice trimmed(Slice text)
{
    while (text.size > 0 && text.data[text.size - 1] == ' ')
        text.size--;
    while (text.size > 0 && text.data[0] == ' ')
        text = after(text, 1);
    return text;
}

/* Returns whether it was a minus. */
static bool take_sign(Slice *text)
{
    if (text->size == 0 || (text->data[0] != '-' && text->data[0] != '+'))
        return false;
    bool is_minus = text->data[0] == '-';

    *text = after(*text, 1);
    return is_minus;
}

/* `word` is of lower-case letters, and `text` may have them in either case. */
static bool spells(Slice text, const char *word)
{
    if (text.size != strlen(word))
        return false;
    for (size_t i = 0; i < text.size; i++)
        if ((text.data[i] | 0x20) != word[i])
            return false;
    return true;
}

static bool parse_exponent(Slice text, int64_t *out)
{
    if ((text.data[0] | 0x20) != 'e')
        return false;
    text = after(text, 1);
    bool is_negative = take_sign(&text);
    int64_t size = 0;

    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i]))
            return false;
        size = MIN_OF(size * 10 + (text.data[i] - '0'), EXPONENT_MAX);
    }
    *out = is_negative ? -size : size;
    return text.size > 0;
}

static size_t skip_digits(Slice text, size_t at)
{
    while (at < text.size && is_digit(text.data[at]))
        at++;
    return at;
}

static bool parse_finite(Slice text, NumberText *out)
{
    size_t point = skip_digits(text, 0);
    bool has_point = point < text.size && text.data[point] == '.';
    size_t end = has_point ? skip_digits(text, point + 1) : point;
    size_t start = 0;
    int64_t exponent = 0;

    if (end == (has_point ? 1 : 0))
        return false;
    if (end < text.size && !parse_exponent(after(text, end), &exponent))
        return false;
    while (start < end && text.data[start] <= '0') /* the point sorts before the digits */
        start++;
    while (start < end && text.data[end - 1] <= '0')
        end--;
    if (start == end)
        return true;
    out->digits = slice_make(text.data + start, end - start);
    out->digit_count = end - start - (start < point && point < end);
    out->exponent = exponent + (int64_t)point - (int64_t)end + (end > point);
    return true;
}

bool number_text_parse(Slice text, NumberText *out)
{
    text = trimmed(text);
    *out = (NumberText){.is_negative = take_sign(&text)};
    if (LIKELY(parse_finite(text, out)))
        return true;
    out->kind = spells(text, "nan") ? NUMBER_NAN : NUMBER_INFINITE;
    return out->kind == NUMBER_NAN || spells(text, "infinity") || spells(text, "inf");
}

Uint128 number_power_of_ten(size_t exponent)
{
    static const uint64_t powers[UINT64_DIGITS + 1] = {
        1,
        10,
        100,
        1000,
        10000,
        100000,
        1000000,
        10000000,
        100000000,
        1000000000,
        10000000000,
        100000000000,
        1000000000000,
        10000000000000,
        100000000000000,
        1000000000000000,
        10000000000000000,
        100000000000000000,
        1000000000000000000,
        10000000000000000000U,
    };

    CHECK(exponent <= DECIMAL_PRECISION_MAX);
    if (exponent <= UINT64_DIGITS)
        return powers[exponent];
    return (Uint128)powers[UINT64_DIGITS] * powers[exponent - UINT64_DIGITS];
}

Uint128 number_text_leading(const NumberText *number, size_t count)
{
    Uint128 value = 0;

    for (size_t at = 0; count > 0; at++) {
        if (number->digits.data[at] == '.')
            continue;
        value = value * 10 + (unsigned)(number->digits.data[at] - '0');
        count--;
    }
    return value;
}

static uint8_t digit_at(const NumberText *number, size_t index)
{
    bool follows_point = memchr(number->digits.data, '.', index + 1) != NULL;

    return number->digits.data[index + follows_point];
}

bool number_text_scale(const NumberText *number, unsigned scale, Uint128 *out, bool *is_exact)
{
    int64_t shift = number->exponent + scale;
    int64_t kept = (int64_t)number->digit_count + shift;

    *is_exact = shift >= 0;
    if (kept > DECIMAL_PRECISION_MAX)
        return false;
    if (shift >= 0)
        *out =
            number_text_leading(number, number->digit_count) * number_power_of_ten((size_t)shift);
    else if (kept >= 0)
        *out = number_text_leading(number, (size_t)kept) + (digit_at(number, (size_t)kept) >= '5');
    else
        *out = 0;
    return true;
}

/* Most numbers have few digits and a small exponent. This gives their size as `*bits` over two to
 * the `*shift`. The lowest bit stands in for any remainder, so that one conversion to a float or a
 * double rounds as the true quotient would. */
static bool to_binary(const NumberText *number, Uint128 *bits, int *shift)
{
    if (number->digit_count > UINT64_DIGITS || llabs(number->exponent) > UINT64_DIGITS)
        return false;
    Uint128 whole = number_text_leading(number, number->digit_count);
    Uint128 power = number_power_of_ten((size_t)llabs(number->exponent));

    if (number->exponent >= 0) {
        *shift = 0;
        *bits = whole * power;
        return true;
    }
    /* The quotient gets 63 or 64 bits, which most machines divide in one step. */
    *shift = 63 + __builtin_clzll((uint64_t)whole) - __builtin_clzll((uint64_t)power);
    Uint128 quotient = (whole << *shift) / power;
    *bits = quotient | (quotient * power != whole << *shift);
    return true;
}

/* Digits and an exponent. With no point in it, strtod reads it the same in every locale. */
static const char *plain_text(const NumberText *number, char out[PLAIN_TEXT_SIZE])
{
    size_t count = 0;

    for (size_t at = 0; at < number->digits.size && count < ROUNDING_DIGITS_MAX; at++)
        if (number->digits.data[at] != '.')
            out[count++] = (char)number->digits.data[at];
    if (count < number->digit_count)
        out[count++] = '1'; /* what was cut is not all zeroes */
    (void)snprintf(out + count, PLAIN_TEXT_SIZE - count, "e%" PRId64,
                   number->exponent + (int64_t)(number->digit_count - count));
    return out;
}

float number_text_to_float(const NumberText *number)
{
    char text[PLAIN_TEXT_SIZE];
    Uint128 bits;
    int shift;
    float size;

    if (number->kind == NUMBER_NAN)
        return NAN;
    if (number->kind == NUMBER_INFINITE)
        size = INFINITY;
    else if (to_binary(number, &bits, &shift))
        size = ldexpf((float)bits, -shift);
    else
        size = strtof(plain_text(number, text), NULL);
    return number->is_negative ? -size : size;
}

double number_text_to_double(const NumberText *number)
{
    char text[PLAIN_TEXT_SIZE];
    Uint128 bits;
    int shift;
    double size;

    if (number->kind == NUMBER_NAN)
        return NAN;
    if (number->kind == NUMBER_INFINITE)
        size = INFINITY;
    else if (to_binary(number, &bits, &shift))
        size = ldexp((double)bits, -shift);
    else
        size = strtod(plain_text(number, text), NULL);
    return number->is_negative ? -size : size;
}
