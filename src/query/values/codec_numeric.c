/* A numeric is sent as groups of four digits. Its weight is the power of 10000 of the first. */
#include "base/scan.h"
#include "query/values/codec.h"
#include "row/calendar.h"
#include "row/number_text.h"
#include "row/print.h"

enum {
    GROUP_DIGITS = 4,
    GROUP_MAX = 9999,
    SCALE_MAX = 0x3FFF,
    SIGN_PLUS = 0,
    SIGN_MINUS = 0x4000,
    SIGN_NAN = 0xC000,
    SIGN_INFINITY = 0xD000,
    SIGN_MINUS_INFINITY = 0xF000,
    SCALE_OF_INFINITY = 0x20, /* it means nothing, but Postgres sends it */
};

typedef struct {
    int weight;
    uint16_t sign;
    uint16_t scale;
    Slice groups;
} Numeric;

static void append_header(Buffer *out, int64_t count, int64_t weight, uint16_t sign, int64_t scale)
{
    append_be16(out, (uint16_t)count);
    append_be16(out, (uint16_t)weight);
    append_be16(out, sign);
    append_be16(out, (uint16_t)scale);
}

static bool is_before_point(int byte)
{
    return byte == '+' || byte == '-' || ascii_is_digit(byte);
}

/* The digits after the point, zeroes included, once the exponent has moved it. */
static int64_t scale_of(Slice text)
{
    uint64_t exponent = 0;

    (void)scan_while(&text, is_before_point);
    int64_t scale = scan_byte(&text, '.') ? (int64_t)scan_while(&text, ascii_is_digit).size : 0;
    bool is_negative = scan_word(&text, "e") && scan_sign(&text);

    if (text.size > 0 && !scan_unsigned(&text, INT32_MAX, &exponent))
        return INT32_MAX;
    return MAX_OF(scale + (is_negative ? (int64_t)exponent : -(int64_t)exponent), 0);
}

/* `power` is that of ten of the first digit. */
static void append_groups(Buffer *out, Slice digits, int64_t power)
{
    static const unsigned units[GROUP_DIGITS] = {1, 10, 100, 1000};
    size_t place = (size_t)floor_modulo(power, GROUP_DIGITS);
    unsigned group = 0;

    for (size_t i = 0; i < digits.size; i++) {
        if (digits.data[i] == '.')
            continue;
        group += (digits.data[i] & 0x0FU) * units[place];
        if (place == 0 || i + 1 == digits.size) {
            append_be16(out, (uint16_t)group);
            group = 0;
        }
        place = (place + GROUP_DIGITS - 1) % GROUP_DIGITS;
    }
}

bool encode_numeric(const Coding *coding, Slice text)
{
    NumberText number;

    text = scan_trimmed(text);
    if (!number_text_parse(text, &number))
        return false;
    if (number.kind == NUMBER_NAN) {
        append_header(coding->out, 0, 0, SIGN_NAN, 0);
        return true;
    }
    if (number.kind == NUMBER_INFINITE) {
        append_header(coding->out, 0, 0, number.is_negative ? SIGN_MINUS_INFINITY : SIGN_INFINITY,
                      SCALE_OF_INFINITY);
        return true;
    }
    bool is_zero = number.digit_count == 0;
    int64_t power = number.exponent + (int64_t)number.digit_count - 1;
    int64_t weight = is_zero ? 0 : floor_divide(power, GROUP_DIGITS);
    int64_t scale = scale_of(text);

    if (weight > INT16_MAX || scale > SCALE_MAX)
        return sql_fail(coding->err, SQLSTATE_NUMBER_OUT_OF_RANGE,
                        "value overflows numeric format");
    append_header(coding->out,
                  is_zero ? 0 : weight - floor_divide(number.exponent, GROUP_DIGITS) + 1, weight,
                  number.is_negative && !is_zero ? SIGN_MINUS : SIGN_PLUS, scale);
    append_groups(coding->out, number.digits, power);
    return true;
}

static Numeric read_numeric(Reader *binary)
{
    Numeric number;
    size_t count = reader_u16_be(binary);

    number.weight = (int16_t)reader_u16_be(binary);
    number.sign = reader_u16_be(binary);
    number.scale = reader_u16_be(binary);
    number.groups = reader_slice(binary, 2 * count);
    return number;
}

static unsigned group_of_weight(const Numeric *number, int weight)
{
    size_t at = 2 * (size_t)(number->weight - weight);

    if (weight > number->weight || at >= number->groups.size)
        return 0;
    return (unsigned)number->groups.data[at] << 8 | number->groups.data[at + 1];
}

/* Digits past the scale are cut off. */
static bool print_finite(const Numeric *number, Buffer *out)
{
    int weight = MAX_OF(number->weight, 0);
    size_t start = out->size;

    for (size_t i = 0; i < number->groups.size / 2; i++)
        if (group_of_weight(number, number->weight - (int)i) > GROUP_MAX)
            return false;
    while (weight > 0 && group_of_weight(number, weight) == 0)
        weight--;
    buffer_append_text(out, number->sign == SIGN_MINUS ? "-" : "");
    print_integer(out, group_of_weight(number, weight));
    while (weight-- > 0)
        digits_write(buffer_extend(out, GROUP_DIGITS), group_of_weight(number, weight),
                     GROUP_DIGITS);
    buffer_append_text(out, number->scale > 0 ? "." : "");
    for (size_t end = out->size + number->scale; out->size < end; weight--) {
        digits_write(buffer_extend(out, GROUP_DIGITS), group_of_weight(number, weight),
                     GROUP_DIGITS);
        out->size = MIN_OF(out->size, end);
    }
    char *text = buffer_text(out) + start;

    if (text[0] == '-' && text[strspn(text, "-0.")] == '\0')
        memmove(text, text + 1, --out->size - start);
    return true;
}

bool decode_numeric(const Coding *coding, Reader *binary)
{
    Numeric number = read_numeric(binary);

    switch (number.sign) {
    case SIGN_NAN:
        buffer_append_text(coding->out, "NaN");
        return true;
    case SIGN_INFINITY:
    case SIGN_MINUS_INFINITY:
        buffer_append_text(coding->out, number.sign == SIGN_INFINITY ? "Infinity" : "-Infinity");
        return true;
    case SIGN_PLUS:
    case SIGN_MINUS:
        return number.scale <= SCALE_MAX && print_finite(&number, coding->out);
    default:
        return false;
    }
}

static int rank_of(const Numeric *number)
{
    switch (number->sign) {
    case SIGN_MINUS_INFINITY:
        return -2;
    case SIGN_MINUS:
        return -1;
    case SIGN_PLUS:
        return number->groups.size > 0;
    case SIGN_INFINITY:
        return 2;
    default:
        return 3;
    }
}

int numeric_binary_compare(Slice a, Slice b)
{
    Reader readers[] = {reader_over(a), reader_over(b)};
    Numeric left = read_numeric(&readers[0]);
    Numeric right = read_numeric(&readers[1]);
    int rank = rank_of(&left);

    if (rank != rank_of(&right))
        return rank - rank_of(&right);
    int order = left.weight != right.weight ? left.weight - right.weight
                                            : slice_compare(left.groups, right.groups);

    return rank < 0 ? -order : order;
}
