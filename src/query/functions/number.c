#include "query/functions/number.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"

enum {
    EXPONENT_MAX = INT32_MAX / 2 - 1,
    QUOTED_BYTES_MAX = 200,
};

void number_init(Number *number)
{
    *number = (Number){0};
    mpz_init(number->units);
}

void number_clear(Number *number)
{
    mpz_clear(number->units);
}

void number_copy(Number *out, const Number *from)
{
    out->kind = from->kind;
    out->scale = from->scale;
    mpz_set(out->units, from->units);
}

void number_set_small(Number *out, SmallNumber value)
{
    out->kind = NUMBER_FINITE;
    out->scale = value.scale;
    mpz_set_si(out->units, (long)(value.units >> 64));
    mpz_mul_2exp(out->units, out->units, 64);
    mpz_add_ui(out->units, out->units, (unsigned long)value.units);
}

static void set_special(Number *out, NumberKind kind, int sign)
{
    out->kind = kind;
    out->scale = 0;
    mpz_set_si(out->units, sign);
}

bool number_overflows(SqlError *err)
{
    return sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "value overflows numeric format");
}

static void shift_left(mpz_t units, int digits)
{
    NUMBER(power);

    mpz_ui_pow_ui(power.units, 10, (unsigned long)digits);
    mpz_mul(units, units, power.units);
}

static bool take_word(const char **at, const char *word)
{
    bool is_there = strncasecmp(*at, word, strlen(word)) == 0;

    *at += is_there ? strlen(word) : 0;
    return is_there;
}

static const char *after_spaces(const char *at)
{
    return at + strspn(at, " \t\n\r\v\f");
}

/* Leaves the digits without their point or leading zeroes. Returns NULL if there are none. */
static const char *read_digits(const char *at, Buffer *digits, int64_t *scale)
{
    bool has_point = false;
    bool has_digit = false;

    for (; isdigit((unsigned char)*at) || (*at == '.' && !has_point); at++) {
        *scale += has_point;
        has_point |= *at == '.';
        has_digit |= *at != '.';
        if (*at != '.' && (*at != '0' || digits->size > 0))
            buffer_append_byte(digits, (uint8_t)*at);
    }
    if (!has_digit)
        return NULL;
    if (*at != 'e' && *at != 'E')
        return at;

    char *end;
    long exponent = strtol(at + 1, &end, 10);

    *scale = exponent > EXPONENT_MAX || exponent < -EXPONENT_MAX ? INT32_MAX : *scale - exponent;
    return end == at + 1 ? NULL : end;
}

static bool read_text(const char *text, size_t size, Buffer *digits, Number *out, SqlError *err)
{
    const char *at = after_spaces(text);
    bool is_nan = take_word(&at, "nan");
    int sign = !is_nan && *at == '-' ? -1 : 1;
    int64_t scale = 0;

    at += !is_nan && (*at == '-' || *at == '+');
    bool is_special = is_nan || take_word(&at, "infinity") || take_word(&at, "inf");

    at = is_special ? at : read_digits(at, digits, &scale);
    if (at == NULL || after_spaces(at) != text + size)
        return sql_fail(err, SQLSTATE_INVALID_TEXT,
                        "invalid input syntax for type numeric: \"%.*s\"", QUOTED_BYTES_MAX, text);
    if (is_special) {
        set_special(out, is_nan ? NUMBER_NAN : NUMBER_INFINITE, is_nan ? 0 : sign);
        return true;
    }
    if (scale > NUMBER_SCALE_MAX ||
        (digits->size > 0 && (int64_t)digits->size - scale > NUMBER_WHOLE_DIGITS_MAX))
        return number_overflows(err);
    number_set_small(out, (SmallNumber){0, (int)MAX_OF(scale, 0)});
    if (digits->size == 0)
        return true;
    CHECK(mpz_set_str(out->units, buffer_text(digits), 10) == 0);
    mpz_mul_si(out->units, out->units, sign);
    shift_left(out->units, (int)MAX_OF(-scale, 0));
    return true;
}

bool number_read(Slice text, Number *out, SqlError *err)
{
    SmallNumber small;
    Buffer copy = {0};
    Buffer digits = {0};

    if (small_read(text, &small)) {
        number_set_small(out, small);
        return true;
    }
    buffer_append_slice(&copy, text);
    bool is_read = read_text(buffer_text(&copy), text.size, &digits, out, err);

    buffer_free(&copy);
    buffer_free(&digits);
    return is_read;
}

bool number_write(const Number *number, Buffer *out, SqlError *err)
{
    if (number->kind == NUMBER_NAN) {
        buffer_append_text(out, "NaN");
        return true;
    }
    if (number_sign(number) < 0)
        buffer_append_byte(out, '-');
    if (number->kind == NUMBER_INFINITE) {
        buffer_append_text(out, "Infinity");
        return true;
    }
    size_t scale = (size_t)number->scale;
    char *text = (char *)buffer_reserve(out, mpz_sizeinbase(number->units, 10) + scale + 4);
    mpz_t magnitude;

    mpz_get_str(
        text, 10,
        mpz_roinit_n(magnitude, mpz_limbs_read(number->units), (mp_size_t)mpz_size(number->units)));
    size_t size = strlen(text);
    size_t zeroes = size > scale ? 0 : scale + 1 - size;

    if (size > scale + NUMBER_WHOLE_DIGITS_MAX)
        return number_overflows(err);
    memmove(text + zeroes, text, size);
    memset(text, '0', zeroes);
    size += zeroes;
    memmove(text + size - scale + 1, text + size - scale, scale);
    text[size - scale] = '.';
    out->size += size + (scale > 0);
    return true;
}

static void divide_units(mpz_t units, const mpz_t divisor, Rounding rounding)
{
    NUMBER(rest);
    int sign = mpz_sgn(units) * mpz_sgn(divisor);

    mpz_tdiv_qr(units, rest.units, units, divisor);
    mpz_mul_2exp(rest.units, rest.units, 1);
    if (number_sign(&rest) == 0 || rounding == ROUND_TO_ZERO ||
        (rounding == ROUND_NEAREST && mpz_cmpabs(rest.units, divisor) < 0))
        return;
    if (sign > 0 && rounding != ROUND_DOWN)
        mpz_add_ui(units, units, 1);
    if (sign < 0 && rounding != ROUND_UP)
        mpz_sub_ui(units, units, 1);
}

void number_rescale(Number *number, int scale, Rounding rounding)
{
    NUMBER(power);

    if (number->kind != NUMBER_FINITE || scale == number->scale)
        return;
    if (scale < number->scale) {
        mpz_ui_pow_ui(power.units, 10, (unsigned long)(number->scale - scale));
        divide_units(number->units, power.units, rounding);
        number->scale = scale;
    }
    shift_left(number->units, MAX_OF(scale, 0) - number->scale);
    number->scale = MAX_OF(scale, 0);
}

void number_align(Number *a, Number *b)
{
    int scale = MAX_OF(a->scale, b->scale);

    number_rescale(a, scale, ROUND_NEAREST);
    number_rescale(b, scale, ROUND_NEAREST);
}

static int special_rank(const Number *number)
{
    if (number->kind == NUMBER_NAN)
        return 2;
    return number->kind == NUMBER_INFINITE ? number_sign(number) : 0;
}

int number_compare(Number *a, Number *b)
{
    if (a->kind != NUMBER_FINITE || b->kind != NUMBER_FINITE)
        return special_rank(a) - special_rank(b);
    number_align(a, b);
    return mpz_cmp(a->units, b->units);
}

void number_add(Number *sum, Number *b)
{
    if (special_rank(sum) * special_rank(b) == -1) {
        set_special(sum, NUMBER_NAN, 0);
    } else if (b->kind > sum->kind) {
        number_copy(sum, b);
    } else if (sum->kind == NUMBER_FINITE) {
        number_align(sum, b);
        mpz_add(sum->units, sum->units, b->units);
    }
}

void number_multiply(Number *product, const Number *b)
{
    int sign = number_sign(product) * number_sign(b);

    if (product->kind != NUMBER_FINITE || b->kind != NUMBER_FINITE) {
        set_special(product, sign == 0 ? NUMBER_NAN : NUMBER_INFINITE, sign);
        return;
    }
    mpz_mul(product->units, product->units, b->units);
    product->scale += b->scale;
}

void number_divide(Number *quotient, const Number *b, int scale, Rounding rounding)
{
    NUMBER(divisor);
    int shift = scale + b->scale - quotient->scale;

    number_copy(&divisor, b);
    shift_left(shift > 0 ? quotient->units : divisor.units, abs(shift));
    divide_units(quotient->units, divisor.units, rounding);
    quotient->scale = scale;
}

LeadingGroup number_leading_group(const Number *number)
{
    NUMBER(head);
    int digits = (int)mpz_sizeinbase(number->units, 10);
    int dropped = MAX_OF(digits - 3 * NUMBER_GROUP_DIGITS, 0);

    mpz_ui_pow_ui(head.units, 10, (unsigned long)dropped);
    mpz_tdiv_q(head.units, number->units, head.units);
    return small_leading_group((SmallNumber){mpz_get_si(head.units), number->scale - dropped});
}

int number_choose_scale(int wanted, int least)
{
    return MIN_OF(MAX_OF(wanted, least), NUMBER_CHOSEN_SCALE_MAX);
}

int number_quotient_scale(LeadingGroup a, LeadingGroup b, int least)
{
    int weight = a.weight - b.weight - (a.value <= b.value);

    return number_choose_scale(NUMBER_CHOSEN_DIGITS - weight * NUMBER_GROUP_DIGITS, least);
}
