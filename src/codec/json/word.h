/* The values of JSON that have no quotes and no brackets. */
#ifndef WALBERG_CODEC_JSON_WORD_H
#define WALBERG_CODEC_JSON_WORD_H

#include "codec/datum.h"

enum {
    INT64_DIGITS = 19
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static inline uint64_t json_load(const uint8_t *at)
{
    uint64_t bytes;

    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* Of eight digits, each less '0', of which the first is in the lowest byte. */
static inline uint64_t json_join_digits(uint64_t digits)
{
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (digits * 10000 + (digits >> 32)) & UINT32_MAX;
}

/* Returns where they end. `*out` wraps past INT64_DIGITS. */
static inline const uint8_t *json_read_digits(const uint8_t *at, const uint8_t *end, uint64_t *out)
{
    static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    uint64_t number = 0;

    for (; end - at >= 8; at += 8) {
        uint64_t digits = json_load(at) ^ EACH_BYTE('0');
        uint64_t others = ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);

        if (others != 0) {
            unsigned count = (unsigned)__builtin_ctzll(others) / 8;

            *out = number * scales[count] + json_join_digits(digits << (63 - 8 * count) << 1);
            return at + count;
        }
        number = number * 100000000 + json_join_digits(digits);
    }
    for (; at < end && (unsigned)(*at - '0') <= 9; at++)
        number = number * 10 + (unsigned)(*at - '0');
    *out = number;
    return at;
}

/* What may follow a number's whole part: a fraction and an exponent. NULL if one is cut short. */
static inline const uint8_t *json_skip_fraction(const uint8_t *at, const uint8_t *end)
{
    const uint8_t *digits;
    uint64_t unused;

    if (at < end && *at == '.') {
        digits = at + 1;
        if ((at = json_read_digits(digits, end, &unused)) == digits)
            return NULL;
    }
    if (at == end || (*at | 0x20) != 'e')
        return at;
    digits = at + 1 + (end - at > 1 && (at[1] == '+' || at[1] == '-'));
    at = json_read_digits(digits, end, &unused);
    return at == digits ? NULL : at;
}

SPECIALISED const uint8_t *json_read_number(const uint8_t *start, const uint8_t *end, Datum *out)
{
    bool is_negative = *start == '-';
    const uint8_t *digits = start + is_negative;
    uint64_t size;
    const uint8_t *at = json_read_digits(digits, end, &size);

    if (at == digits || (at - digits > 1 && *digits == '0'))
        return NULL;
    /* Minus zero wraps here, and so keeps its sign. */
    if (LIKELY((at == end || (*at != '.' && (*at | 0x20) != 'e')) && at - digits <= INT64_DIGITS &&
               size - is_negative <= INT64_MAX)) {
        out->kind = DATUM_INTEGER;
        out->integer = (int64_t)(is_negative ? 0 - size : size);
        return at;
    }
    if ((at = json_skip_fraction(at, end)) != NULL) {
        out->kind = DATUM_NUMBER;
        out->text = slice_make(start, (size_t)(at - start));
    }
    return at;
}

/* Sets the kind and the value of the one that the text starts with, and returns where that ends, or
 * NULL if there is none. The text is not empty. */
SPECIALISED const uint8_t *json_read_word(const uint8_t *at, const uint8_t *end, Datum *out)
{
    if (*at <= '9')
        return json_read_number(at, end, out);
    out->text = (Slice){0};
    if (end - at >= 4 && memcmp(at, "null", 4) == 0) {
        out->kind = DATUM_NULL;
        return at + 4;
    }
    out->kind = DATUM_BOOLEAN;
    out->boolean = *at == 't';
    if (end - at >= 4 && memcmp(at, "true", 4) == 0)
        return at + 4;
    return end - at >= 5 && memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
}

#endif
