/* Converts to UTF-8, by rule or by a table. */
#include "base/scan.h"
#include "base/text.h"
#include "source/mysql/value/charset_parts.h"

enum {
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATES_END = 0xE000,
    SECOND_PLANE = 0x10000,
    QUAD_OF_SECOND_PLANE = 189000,
};

static uint32_t code_of_point(uint32_t point)
{
    bool is_surrogate = point >= HIGH_SURROGATES && point < SURROGATES_END;

    return is_surrogate || point >= CODE_POINT_END ? CODE_LOST : CODE_EXISTS | point;
}

static uint32_t unit_at(Slice bytes, size_t at, CharsetForm form)
{
    bool is_reversed = form == FORM_UTF16LE;

    return (uint32_t)bytes.data[at + is_reversed] << 8 | bytes.data[at + !is_reversed];
}

static uint32_t take_unicode(CharsetForm form, Slice *bytes)
{
    size_t unit_size = form == FORM_UTF32 ? 4 : 2;
    Slice taken = scan_bytes(bytes, MIN_OF(bytes->size, unit_size));

    if (taken.size < unit_size)
        return CODE_LOST;
    uint32_t first = unit_at(taken, 0, form);

    if (form == FORM_UTF32)
        return code_of_point(first << 16 | unit_at(taken, 2, form));
    if (form == FORM_UCS2 || first < HIGH_SURROGATES || first >= LOW_SURROGATES || bytes->size < 2)
        return code_of_point(first);
    uint32_t second = unit_at(*bytes, 0, form);

    if (second < LOW_SURROGATES || second >= SURROGATES_END)
        return CODE_LOST;
    (void)scan_bytes(bytes, 2);
    return code_of_point(SECOND_PLANE + ((first - HIGH_SURROGATES) << 10) + second -
                         LOW_SURROGATES);
}

/* The number of the two bytes among the halves of GB18030's long codes, or -1. */
static int half_of_quad(const uint8_t *half)
{
    bool is_half = half[0] >= 0x81 && half[0] <= 0xFE && ascii_is_digit(half[1]);

    return is_half ? (half[0] - 0x81) * 10 + half[1] - '0' : -1;
}

static uint32_t find_quad(const MyCharset *charset, const uint8_t *quad)
{
    int first = half_of_quad(quad);
    int second = half_of_quad(quad + 2);

    if (first < 0 || second < 0)
        return 0;
    uint32_t number = (uint32_t)(first * 1260 + second);

    if (number < QUAD_COUNT)
        return charset->codes[LONGER_AT + number];
    if (number < QUAD_OF_SECOND_PLANE)
        return CODE_LOST;
    return code_of_point(number - QUAD_OF_SECOND_PLANE + SECOND_PLANE);
}

static uint32_t find_pair(const uint32_t *pairs, const uint8_t *pair)
{
    return pair[0] >= 0x80 ? pairs[(pair[0] - 0x80) << 8 | pair[1]] : 0;
}

static uint32_t take_listed(const MyCharset *charset, Slice *bytes)
{
    const uint8_t *next = bytes->data;
    uint32_t code = 0;
    size_t size = 1;

    if (next[0] >= 0x80 && charset->form != FORM_SINGLE) {
        if (charset->form == FORM_GB18030 && bytes->size >= 4) {
            code = find_quad(charset, next);
            size = 4;
        } else if (charset->form == FORM_EUC && next[0] == EUC_SHIFT && bytes->size >= 3) {
            code = find_pair(charset->codes + LONGER_AT, next + 1);
            size = 3;
        }
        if (code == 0 && bytes->size >= 2) {
            code = find_pair(charset->codes + PAIRS_AT, next);
            size = 2;
        }
    }
    (void)scan_bytes(bytes, code != 0 ? size : 1);
    return code != 0 ? code : charset->codes[next[0]];
}

static void append_point(Buffer *out, uint32_t point)
{
    static const uint8_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < SECOND_PLANE ? 3 : 4;
    uint8_t *bytes = buffer_extend(out, size);

    for (size_t at = size - 1; at > 0; at--, point >>= 6)
        bytes[at] = (uint8_t)(0x80 | (point & 0x3F));
    bytes[0] = (uint8_t)(leads[size] | point);
}

static bool convert(const MyCharset *charset, Slice bytes, Buffer *out)
{
    uint32_t seen = 0;

    while (bytes.size > 0) {
        uint32_t code = charset->codes != NULL ? take_listed(charset, &bytes)
                                               : take_unicode(charset->form, &bytes);

        append_point(out, code & CODE_POINT_MASK);
        seen |= code;
    }
    return (seen & CODE_IS_LOST) == 0;
}

bool my_charset_append(const MyCharset *charset, Slice bytes, Buffer *out)
{
    bool is_utf8 = charset->form == FORM_UTF8;

    if (LIKELY(is_utf8 ? text_is_utf8(bytes) : charset->keeps_ascii && text_is_ascii(bytes))) {
        buffer_append_slice(out, bytes);
        return true;
    }
    if (!is_utf8)
        return convert(charset, bytes, out);
    text_append_utf8(out, bytes);
    return false;
}

bool my_charset_has_twin(const MyCharset *charset, Slice bytes)
{
    while (charset->has_twins && bytes.size > 0)
        if ((take_listed(charset, &bytes) & CODE_IS_TWIN) != 0)
            return true;
    return false;
}

void my_charset_append_comma(const MyCharset *charset, Buffer *out)
{
    if (charset->form == FORM_UTF32)
        buffer_append(out, "\0\0\0,", 4);
    else if (charset->form == FORM_UCS2 || charset->form == FORM_UTF16)
        buffer_append(out, "\0,", 2);
    else
        buffer_append(out, ",\0", charset->form == FORM_UTF16LE ? 2 : 1);
}

const char *my_charset_name(const MyCharset *charset)
{
    return charset->name;
}
