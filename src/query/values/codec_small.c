/* The types that are one number, or a run of bytes or bits. */
#include <inttypes.h>

#include "query/values/codec.h"
#include "query/values/input_parts.h"
#include "row/calendar.h"
#include "row/hex.h"
#include "row/print_time.h"

enum {
    TEXT_VERSION = 1,
    UUID_SIZE = 16,
    LSN_HALF_DIGITS = 8,
    TIMETZ_OFFSET_LIMIT = 16 * 3600,
};

bool encode_plain(const Coding *coding, Slice text)
{
    buffer_append_slice(coding->out, text);
    return true;
}

bool decode_plain(const Coding *coding, Reader *binary)
{
    return encode_plain(coding, reader_slice(binary, binary->left));
}

bool encode_versioned(const Coding *coding, Slice text)
{
    buffer_append_byte(coding->out, TEXT_VERSION);
    return encode_plain(coding, text);
}

bool decode_versioned(const Coding *coding, Reader *binary)
{
    return reader_u8(binary) == TEXT_VERSION && decode_plain(coding, binary);
}

bool encode_char(const Coding *coding, Slice text)
{
    uint8_t byte = text.size > 0 ? text.data[0] : 0;

    if (text.size == 4 && scan_byte(&text, '\\'))
        (void)!input_octal_byte(&text, &byte);
    buffer_append_byte(coding->out, byte);
    return true;
}

bool decode_char(const Coding *coding, Reader *binary)
{
    uint8_t byte = reader_u8(binary);

    if (byte >= 0x80)
        buffer_printf(coding->out, "\\%03o", byte);
    else if (byte != 0)
        buffer_append_byte(coding->out, byte);
    return true;
}

bool encode_unsigned(const Coding *coding, Slice text)
{
    bool is_wide = coding->codec->detail == sizeof(uint64_t);
    uint64_t value;

    scan_spaces(&text);
    if (!scan_unsigned(&text, is_wide ? UINT64_MAX : UINT32_MAX, &value))
        return false;
    if (is_wide)
        append_be64(coding->out, value);
    else
        append_be32(coding->out, (uint32_t)value);
    return scan_end(&text);
}

bool decode_unsigned(const Coding *coding, Reader *binary)
{
    bool is_wide = coding->codec->detail == sizeof(uint64_t);

    print_decimal(coding->out, is_wide ? reader_u64_be(binary) : reader_u32_be(binary), 0);
    return true;
}

static bool take_after(Slice *text, int symbol, uint64_t most, uint64_t *out)
{
    return scan_symbol(text, symbol) && !scan_end(text) && scan_unsigned(text, most, out);
}

bool encode_tid(const Coding *coding, Slice text)
{
    uint64_t page;
    uint64_t item;

    if (!take_after(&text, '(', UINT32_MAX, &page) || !take_after(&text, ',', UINT16_MAX, &item))
        return false;
    append_be32(coding->out, (uint32_t)page);
    append_be16(coding->out, (uint16_t)item);
    return scan_byte(&text, ')') && scan_end(&text);
}

bool decode_tid(const Coding *coding, Reader *binary)
{
    uint32_t page = reader_u32_be(binary);

    buffer_printf(coding->out, "(%" PRIu32 ",%d)", page, reader_u16_be(binary));
    return true;
}

static bool encode_lsn_half(Slice *text, Buffer *out)
{
    uint32_t half = 0;
    bool ok = input_hex_number(text, LSN_HALF_DIGITS, &half) > 0;

    append_be32(out, half);
    return ok;
}

bool encode_lsn(const Coding *coding, Slice text)
{
    return encode_lsn_half(&text, coding->out) && scan_byte(&text, '/') &&
           encode_lsn_half(&text, coding->out) && text.size == 0;
}

bool decode_lsn(const Coding *coding, Reader *binary)
{
    uint32_t high = reader_u32_be(binary);

    buffer_printf(coding->out, "%" PRIX32 "/%" PRIX32, high, reader_u32_be(binary));
    return true;
}

/* A dash may follow any four digits, and braces may enclose it all. */
bool encode_uuid(const Coding *coding, Slice text)
{
    bool has_braces = scan_byte(&text, '{');
    uint8_t *bytes = buffer_extend(coding->out, UUID_SIZE);

    for (size_t i = 0; i < UUID_SIZE; i += 2) {
        if (i > 0)
            (void)scan_byte(&text, '-');
        if (text.size < 4 || !hex_parse(scan_bytes(&text, 4).data, 2, bytes + i))
            return false;
    }
    return (!has_braces || scan_byte(&text, '}')) && text.size == 0;
}

bool decode_uuid(const Coding *coding, Reader *binary)
{
    uint8_t bytes[UUID_SIZE];

    reader_copy(binary, bytes, sizeof bytes);
    hex_append_uuid(coding->out, bytes);
    return true;
}

/* Returns whether a minus or a bracket, which means the same, was among them. */
static bool take_money_marks(Slice *text, const char *marks)
{
    bool is_negative = false;

    while (!scan_end(text) && ascii_is_among(scan_peek(text), marks))
        is_negative |= ascii_is_among(scan_next(text), "-(");
    return is_negative;
}

/* As lc_monetary C and en_US have it: -$1,234.56. */
bool encode_money(const Coding *coding, Slice text)
{
    Slice rest = text;
    bool is_negative = take_money_marks(&rest, "$+-(");
    __int128 mills = 0;

    while (ascii_is_digit(scan_peek(&rest)) || scan_peek(&rest) == ',') {
        uint8_t byte = scan_next(&rest);

        if (byte != ',' && mills <= INT64_MAX)
            mills = mills * 10 + (byte - '0');
    }
    Slice fraction = scan_byte(&rest, '.') ? scan_while(&rest, ascii_is_digit) : (Slice){0};

    for (size_t i = 0; i < 3; i++)
        mills = mills * 10 + (i < fraction.size ? fraction.data[i] - '0' : 0);
    is_negative |= take_money_marks(&rest, "$+-)");
    __int128 cents = (mills + 5) / 10 * (is_negative ? -1 : 1);

    append_be64(coding->out, (uint64_t)cents);
    return rest.size == 0 && (cents == (int64_t)cents ||
                              input_fail(coding->err, SQLSTATE_NUMBER_OUT_OF_RANGE, "value ", text,
                                         " is out of range for type money"));
}

static void print_thousands(Buffer *out, uint64_t value)
{
    if (value >= 1000)
        print_thousands(out, value / 1000);
    buffer_printf(out, value >= 1000 ? ",%03d" : "%d", (int)(value % 1000));
}

bool decode_money(const Coding *coding, Reader *binary)
{
    uint64_t bits = reader_u64_be(binary);
    uint64_t cents = (int64_t)bits < 0 ? 0 - bits : bits;

    buffer_append_text(coding->out, (int64_t)bits < 0 ? "-$" : "$");
    print_thousands(coding->out, cents / 100);
    buffer_printf(coding->out, ".%02d", (int)(cents % 100));
    return true;
}

bool encode_bits(const Coding *coding, Slice text)
{
    size_t width = scan_word(&text, "b") || !scan_word(&text, "x") ? 1 : 4;
    size_t size = (text.size * width + 7) / 8;

    if (text.size * width > INT32_MAX)
        return false;
    append_be32(coding->out, (uint32_t)(text.size * width));
    uint8_t *bytes = memset(buffer_extend(coding->out, size), 0, size);

    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = hex_values[text.data[i]] ^ IS_HEX;

        if (digit >> width != 0)
            return input_fail(coding->err, SQLSTATE_INVALID_TEXT, "", slice_make(text.data + i, 1),
                              width == 1 ? " is not a valid binary digit"
                                         : " is not a valid hexadecimal digit");
        bytes[i * width / 8] |= (uint8_t)(digit << (8 - width - i * width % 8));
    }
    return true;
}

bool decode_bits(const Coding *coding, Reader *binary)
{
    size_t count = reader_u32_be(binary);
    Slice bytes = reader_slice(binary, (count + 7) / 8);

    for (size_t i = 0; i < count && i / 8 < bytes.size; i++)
        buffer_append_byte(coding->out, (bytes.data[i / 8] << i % 8 & 0x80) != 0 ? '1' : '0');
    return true;
}

/* Its offset is sent in seconds west of Greenwich. */
bool encode_timetz(const Coding *coding, Slice text)
{
    int64_t time_us;
    int32_t seconds_east;

    if (!input_time(text, coding->style, &time_us, &seconds_east, coding->err))
        return false;
    append_be64(coding->out, (uint64_t)time_us);
    append_be32(coding->out, (uint32_t)-seconds_east);
    return abs(seconds_east) < TIMETZ_OFFSET_LIMIT;
}

bool decode_timetz(const Coding *coding, Reader *binary)
{
    uint64_t time_us = reader_u64_be(binary);
    int32_t seconds_west = (int32_t)reader_u32_be(binary);

    if (time_us > DAY_US || labs(seconds_west) >= TIMETZ_OFFSET_LIMIT)
        return false;
    print_time(coding->out, (int64_t)time_us);
    print_offset(coding->out, -seconds_west);
    return true;
}
