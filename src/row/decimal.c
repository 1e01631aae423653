#include "row/decimal.h"

/* A modifier is 4 more than: the precision << 16, and the scale in 11 signed bits. */
enum {
    MODIFIER_OFFSET = 4,
    SCALE_MASK = (1 << NUMERIC_SCALE_BITS) - 1,
    SCALE_SIGN = 1 << (NUMERIC_SCALE_BITS - 1),
};

Type decimal_type(DecimalDigits digits)
{
    int64_t scale = MAX_OF(digits.scale, 0);
    int64_t precision = MAX_OF((int64_t)digits.precision - digits.scale, 0) + scale;

    if (digits.precision < 1 || precision > DECIMAL_PRECISION_MAX)
        return (Type){.kind = TYPE_STRING};
    return (Type){.kind = TYPE_DECIMAL, .precision = (uint8_t)precision, .scale = (uint8_t)scale};
}

int32_t decimal_modifier(DecimalDigits digits)
{
    if (digits.precision < 1 || digits.precision > NUMERIC_DIGITS_MAX ||
        digits.scale < -NUMERIC_DIGITS_MAX || digits.scale > NUMERIC_DIGITS_MAX)
        return -1;
    return (digits.precision << 16 | (digits.scale & SCALE_MASK)) + MODIFIER_OFFSET;
}

DecimalDigits decimal_digits(int32_t modifier)
{
    if (modifier < MODIFIER_OFFSET)
        return (DecimalDigits){0};
    int32_t packed = modifier - MODIFIER_OFFSET;

    return (DecimalDigits){packed >> 16, ((packed & SCALE_MASK) ^ SCALE_SIGN) - SCALE_SIGN};
}
