/* A stored decimal is groups of nine digits, each a number with its highest byte first. They are
 * counted from the point, so the first and the last may be shorter. The first bit is set, and in a
 * negative decimal all bits are then flipped. */
#include "source/mysql/value/number.h"

#include <math.h>
#include <stdlib.h>

#include "base/reader.h"
#include "row/print.h"

enum {
    GROUP_DIGITS = 9,
    /* The server writes a real with an exponent if the point is further from its digits. */
    PLAIN_ZEROES_MAX = 14,
    PLAIN_WHOLE_MAX = 15,
};

void my_print_unsigned(Buffer *out, uint64_t value)
{
    size_t count = digits_count(value);

    digits_write(buffer_extend(out, count), value, count);
}

static void append_zeroes(Buffer *out, int count)
{
    memset(buffer_extend(out, (size_t)count), '0', (size_t)count);
}

/* Unless that is at the end. */
static void insert_point(Buffer *out, int digits_after)
{
    if (digits_after == 0)
        return;
    uint8_t *point = buffer_extend(out, 1) - digits_after;

    memmove(point + 1, point, (size_t)digits_after);
    *point = '.';
}

bool my_print_real(Buffer *out, double value, bool is_float)
{
    Digits number = {0};

    if (!isfinite(value))
        return false;
    if (signbit(value))
        buffer_append_byte(out, '-');
    if (value != 0)
        number = is_float ? digits_of_float(fabsf((float)value)) : digits_of_double(fabs(value));
    int count = (int)digits_count(number.digits);
    int whole = count + number.exponent;
    bool is_plain = whole >= -PLAIN_ZEROES_MAX && (whole <= PLAIN_WHOLE_MAX || number.exponent < 0);

    append_zeroes(out, is_plain ? MAX_OF(1 - whole, 0) : 0);
    my_print_unsigned(out, number.digits);
    if (is_plain) {
        append_zeroes(out, MAX_OF(number.exponent, 0));
        insert_point(out, MAX_OF(-number.exponent, 0));
    } else {
        insert_point(out, count - 1);
        buffer_append_byte(out, 'e');
        print_integer(out, whole - 1);
    }
    return true;
}

typedef struct {
    Reader bytes;
    bool is_negative;
    uint32_t first_bit; /* until the first group is taken */
    int32_t whole;      /* digits that are left */
    int32_t fraction;
} Groups;

static const uint32_t group_limits[GROUP_DIGITS + 1] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000};

static inline Groups groups_of(Slice bytes, DecimalDigits digits)
{
    return (Groups){.bytes = reader_over(bytes),
                    .is_negative = bytes.size > 0 && bytes.data[0] < 0x80,
                    .first_bit = 0x80,
                    .whole = digits.precision - digits.scale,
                    .fraction = digits.scale};
}

/* Returns how many digits the group has, or 0 after the last and after damage. */
static inline int32_t take_group(Groups *groups, uint32_t *out)
{
    int32_t count = groups->whole > 0 ? (groups->whole - 1) % GROUP_DIGITS + 1
                                      : MIN_OF(groups->fraction, GROUP_DIGITS);
    size_t size = (size_t)MIN_OF((count + 1) / 2, 4);

    if (count == 0)
        return 0;
    uint32_t stored = (uint32_t)my_big_endian(reader_slice(&groups->bytes, size));

    *out = stored ^ groups->first_bit << (8 * (size - 1)) ^
           (groups->is_negative ? UINT32_MAX >> (32 - 8 * size) : 0);
    groups->first_bit = 0;
    *(groups->whole > 0 ? &groups->whole : &groups->fraction) -= count;
    if (UNLIKELY(*out >= group_limits[count]))
        reader_fail(&groups->bytes);
    return groups->bytes.failed ? 0 : count;
}

bool my_decimal_unpack(Slice bytes, DecimalDigits digits, Int128 *out)
{
    Groups groups = groups_of(bytes, digits);
    Uint128 size = 0;
    uint32_t group;

    for (int32_t count; (count = take_group(&groups, &group)) > 0;)
        size = size * group_limits[count] + group;
    *out = groups.is_negative ? -(Int128)size : (Int128)size;
    return !groups.bytes.failed && groups.bytes.left == 0;
}

bool my_decimal_print(Slice bytes, DecimalDigits digits, Buffer *out)
{
    Groups groups = groups_of(bytes, digits);
    size_t start = out->size;
    bool is_zero = true;
    uint32_t group;

    if (digits.scale > digits.precision)
        return false;
    buffer_append_text(out, "00"); /* room for a sign, and for a digit before the point */
    for (int32_t count; (count = take_group(&groups, &group)) > 0; is_zero = is_zero && group == 0)
        digits_write(buffer_extend(out, (size_t)count), group, (size_t)count);
    if (groups.bytes.failed || groups.bytes.left > 0)
        return false;
    size_t first = start;

    while (first + 1 + (size_t)digits.scale < out->size && out->data[first] == '0')
        first++;
    if (groups.is_negative && !is_zero)
        out->data[--first] = '-';
    memmove(out->data + start, out->data + first, out->size - first);
    out->size -= first - start;
    insert_point(out, digits.scale);
    return true;
}
