/* What is learned from the digits of a printed numeric. */
#include "query/functions/numeric.h"

enum {
    KEY_MINUS_INFINITY = 1,
    KEY_NEGATIVE,
    KEY_ZERO,
    KEY_POSITIVE,
    KEY_INFINITY,
    KEY_NAN,
};

/* Finds the digits of printed text from the first that is not 0, and how many of them come before
 * the point, which is negative for a small number. */
static Slice significant_digits(Slice text, int *whole_count)
{
    const uint8_t *end = text.data + text.size;
    const uint8_t *point = memchr(text.data, '.', text.size);
    const uint8_t *first = text.data;

    point = point ? point : end;
    while (first < end && (*first < '1' || *first > '9'))
        first++;
    *whole_count = (int)(point - first) + (first > point);
    return slice_make(first, (size_t)(end - first));
}

bool numeric_fit(Slice a, int precision, int scale, Buffer *out, SqlError *err)
{
    size_t start = out->size;
    int whole_count;

    if (!numeric_round(a, scale, ROUND_NEAREST, out, err))
        return false;
    Slice text = slice_make(out->data + start, out->size - start);
    Slice digits = significant_digits(text, &whole_count);

    if (text.data[text.size - 1] != 'y' && (digits.size == 0 || whole_count <= precision - scale))
        return true;
    sql_error_format(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "numeric field overflow");
    return sql_hint(err,
                    "A field with precision %d, scale %d must round to an absolute value less "
                    "than 10^%d.",
                    precision, scale, precision - scale);
}

/* The kind, the place of the point, the digits, and a 0. All but the kind are inverted for a
 * negative number. The key is built behind the printed number, and then takes its place. */
bool numeric_key(Slice a, Buffer *out, SqlError *err)
{
    size_t start = out->size;
    int whole_count;

    if (!numeric_normalize(a, out, err))
        return false;
    uint8_t *key = buffer_reserve(out, out->size - start + 5);
    Slice text = slice_make(out->data + start, out->size - start);
    Slice digits = significant_digits(text, &whole_count);
    uint8_t flip = text.data[0] == '-' ? 0xFF : 0;
    size_t size = 1;

    while (digits.size > 0 && digits.data[digits.size - 1] <= '0')
        digits.size--;
    if (text.data[text.size - 1] == 'y') {
        key[0] = flip ? KEY_MINUS_INFINITY : KEY_INFINITY;
    } else if (digits.size == 0) {
        key[0] = text.data[0] == 'N' ? KEY_NAN : KEY_ZERO;
    } else {
        key[0] = flip ? KEY_NEGATIVE : KEY_POSITIVE;
        for (int shift = 16; shift >= 0; shift -= 8)
            key[size++] = (uint8_t)(((whole_count + NUMBER_SCALE_MAX) >> shift) ^ flip);
        for (size_t i = 0; i < digits.size; i++)
            if (digits.data[i] != '.')
                key[size++] = digits.data[i] ^ flip;
        key[size++] = flip;
    }
    memmove(out->data + start, key, size);
    out->size = start + size;
    return true;
}
