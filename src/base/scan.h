/* Steps through text. Each takes what it reads off the front of the slice. None knows a locale. */
#ifndef WALBERG_BASE_SCAN_H
#define WALBERG_BASE_SCAN_H

#include "base/check.h"
#include "base/slice.h"

static inline bool ascii_is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool ascii_is_letter(int byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline bool ascii_is_space(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool ascii_is_among(int byte, const char *set)
{
    return byte > 0 && strchr(set, byte) != NULL;
}

static inline uint8_t ascii_lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte;
}

/* Whether they are equal but for their case. */
static inline bool ascii_spells(Slice text, const char *word)
{
    for (size_t i = 0; i < text.size; i++)
        if (word[i] == '\0' || ascii_lower(text.data[i]) != ascii_lower((uint8_t)word[i]))
            return false;
    return word[text.size] == '\0';
}

static inline bool slice_starts_with(Slice text, const char *prefix)
{
    return text.size >= strlen(prefix) && slice_is(slice_make(text.data, strlen(prefix)), prefix);
}

/* -1 at the end. */
static inline int scan_peek(const Slice *text)
{
    return text->size > 0 ? text->data[0] : -1;
}

/* There must be that many. */
static inline Slice scan_bytes(Slice *text, size_t count)
{
    Slice taken = {text->data, count};

    if (count > 0)
        *text = (Slice){text->data + count, text->size - count};
    return taken;
}

/* There must be one. */
static inline uint8_t scan_next(Slice *text)
{
    return scan_bytes(text, 1).data[0];
}

static inline bool scan_byte(Slice *text, int byte)
{
    return scan_peek(text) == byte && scan_bytes(text, 1).size > 0;
}

/* In either case. */
static inline bool scan_word(Slice *text, const char *word)
{
    size_t size = strlen(word);

    return size <= text->size && ascii_spells((Slice){text->data, size}, word) &&
           scan_bytes(text, size).size > 0;
}

static inline Slice scan_while(Slice *text, bool (*belongs)(int))
{
    size_t count = 0;

    while (count < text->size && belongs(text->data[count]))
        count++;
    return scan_bytes(text, count);
}

static inline void scan_spaces(Slice *text)
{
    (void)scan_while(text, ascii_is_space);
}

/* Skips spaces first. */
static inline bool scan_symbol(Slice *text, int byte)
{
    scan_spaces(text);
    return scan_byte(text, byte);
}

/* Whether nothing but spaces is left. */
static inline bool scan_end(Slice *text)
{
    scan_spaces(text);
    return text->size == 0;
}

/* Returns whether it was a minus. */
static inline bool scan_sign(Slice *text)
{
    return !scan_byte(text, '+') && scan_byte(text, '-');
}

/* Fails if there are no digits, or if they pass `most`. */
MUST_CHECK static inline bool scan_unsigned(Slice *text, uint64_t most, uint64_t *out)
{
    Slice digits = scan_while(text, ascii_is_digit);

    *out = 0;
    for (size_t i = 0; i < digits.size; i++)
        if (__builtin_mul_overflow(*out, 10, out) ||
            __builtin_add_overflow(*out, digits.data[i] - '0', out))
            return false;
    return digits.size > 0 && *out <= most;
}

/* What has been taken since the text was `start`. */
static inline Slice scan_since(Slice start, const Slice *text)
{
    return (Slice){start.data, start.size - text->size};
}

static inline Slice scan_trimmed(Slice text)
{
    scan_spaces(&text);
    while (text.size > 0 && ascii_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

#endif
