#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <wctype.h>

char *text_copy(const char *text)
{
    return memory_require(strdup(text));
}

char *text_format(const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return buffer_text(&text);
}

void text_replace(char **owner, const char *text)
{
    char *copy = text ? text_copy(text) : NULL;

    free(*owner);
    *owner = copy;
}

bool text_equal(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL;
    const char *star_covers_to = NULL;

    while (*text != '\0') {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_covers_to = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star != NULL) {
            pattern = after_star;
            text = ++star_covers_to;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool text_to_int64(const char *text, int64_t *out)
{
    char *end;

    if (!isdigit((unsigned char)text[text[0] == '-']))
        return false;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return errno == 0 && *end == '\0';
}

static locale_t utf8_locale;

static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

locale_t text_utf8_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    CHECK(pthread_once(&once, load_utf8_locale) == 0);
    return utf8_locale;
}

uint32_t text_take_lower(const char **text)
{
    uint32_t code = (uint8_t) * (*text)++;

    if (code < 0x80)
        return code >= 'A' && code <= 'Z' ? code + ('a' - 'A') : code;
    code &= code >= 0xF0 ? 0x07 : code >= 0xE0 ? 0x0F : 0x1F;
    while (((uint8_t)(*text)[0] & 0xC0) == 0x80)
        code = code << 6 | ((uint8_t) * (*text)++ & 0x3F);
    locale_t locale = text_utf8_locale();

    return locale ? towlower_l(code, locale) : code;
}

bool text_equal_in_any_case(const char *a, const char *b)
{
    while (*a != '\0' && *b != '\0')
        if (text_take_lower(&a) != text_take_lower(&b))
            return false;
    return *a == *b;
}

void text_append_lower(Buffer *out, const char *text)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};

    while (*text != '\0') {
        uint32_t code = text_take_lower(&text);
        unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

        buffer_append_byte(out, (uint8_t)(leads[more] | code >> 6 * more));
        while (more-- > 0)
            buffer_append_byte(out, (uint8_t)(0x80 | (code >> 6 * more & 0x3F)));
    }
}

bool text_is_ascii(Slice bytes)
{
    uint64_t seen = 0;
    size_t at = 0;

    for (; at + sizeof seen <= bytes.size; at += sizeof seen) {
        uint64_t word;

        memcpy(&word, bytes.data + at, sizeof word);
        seen |= word;
    }
    for (; at < bytes.size; at++)
        seen |= bytes.data[at];
    return (seen & 0x8080808080808080U) == 0;
}

/* The length of the character at `at`, or 0 if it is cut short, overlong, a surrogate or too high.
 */
static size_t character_size(Slice bytes, size_t at)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = bytes.data[at];

    if (lead < 0x80)
        return 1;
    size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || size > bytes.size - at)
        return 0;
    uint32_t code = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes.data[at + i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes.data[at + i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < lowest[size] || code > 0x10FFFF || is_surrogate ? 0 : size;
}

bool text_is_utf8(Slice bytes)
{
    if (text_is_ascii(bytes))
        return true;
    for (size_t at = 0; at < bytes.size;) {
        size_t size = character_size(bytes, at);

        if (size == 0)
            return false;
        at += size;
    }
    return true;
}

/* Returns how many bytes it used. */
static size_t append_character(Buffer *out, Slice bytes, size_t at)
{
    size_t size = character_size(bytes, at);

    if (size == 0) {
        buffer_append_text(out, "\xEF\xBF\xBD");
        return 1;
    }
    buffer_append(out, bytes.data + at, size);
    return size;
}

void text_append_utf8(Buffer *out, Slice bytes)
{
    for (size_t at = 0; at < bytes.size;)
        at += append_character(out, bytes, at);
}

char *text_copy_as_utf8(const char *text)
{
    Buffer copy = {0};

    if (text == NULL)
        return NULL;
    text_append_utf8(&copy, slice_of_text(text));
    buffer_append_byte(&copy, '\0');
    return (char *)copy.data;
}

/* The length of the control character at `at`, or 0. Its last byte is its code. Terminals obey
 * those from U+0080 to U+009F too. */
static size_t control_size(Slice bytes, size_t at)
{
    uint8_t lead = bytes.data[at];

    if (lead < 0x20 || lead == 0x7F)
        return 1;
    return lead == 0xC2 && at + 1 < bytes.size && (bytes.data[at + 1] & 0xE0) == 0x80 ? 2 : 0;
}

void text_append_printable(Buffer *out, Slice bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        size_t size = control_size(bytes, at);

        if (size > 0)
            buffer_append_byte(out, ' ');
        at += size > 0 ? size : append_character(out, bytes, at);
    }
}

void text_append_json(Buffer *out, Slice bytes)
{
    buffer_append_byte(out, '"');
    for (size_t at = 0; at < bytes.size;) {
        uint8_t byte = bytes.data[at];
        size_t size = control_size(bytes, at);

        if (size > 0) {
            at += size;
            buffer_printf(out, "\\u%04x", bytes.data[at - 1]);
            continue;
        }
        if (byte == '"' || byte == '\\')
            buffer_append_byte(out, '\\');
        at += append_character(out, bytes, at);
    }
    buffer_append_byte(out, '"');
}
