#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "query/values/codec.h"
#include "query/values/input_parts.h"
#include "row/hex.h"
#include "row/number_text.h"

enum {
    QUOTED_TEXT_MAX = 200 /* of the bytes that an error shows */
};

void input_error(SqlError *err, const char *state, const char *words, Slice text,
                 const char *ending)
{
    Buffer shown = {0};
    size_t size = MIN_OF(text.size, QUOTED_TEXT_MAX);

    while (size > 0 && size < text.size && (text.data[size] & 0xC0) == 0x80)
        size--;
    text_append_utf8(&shown, slice_make(text.data, size));
    sql_error_format(err, state, "%s\"%s%s\"%s", words, buffer_text(&shown),
                     size < text.size ? "..." : "", ending);
    buffer_free(&shown);
}

void input_syntax_error(SqlError *err, const char *state, const char *type, Slice text)
{
    char *words = text_format("invalid input syntax for type %s: ", type);

    input_error(err, state, words, text, "");
    free(words);
}

static bool out_of_range(SqlError *err, const char *words, Slice text, const char *type)
{
    char *ending = text_format(" is out of range for type %s", type);

    input_error(err, SQLSTATE_NUMBER_OUT_OF_RANGE, words, text, ending);
    free(ending);
    return false;
}

static bool read_bool(Slice text, int64_t *out, SqlError *err)
{
    /* Any start of one of these will do, if no other starts so. The true ones are odd. */
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    Slice given = scan_trimmed(text);
    size_t matches = 0;

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (given.size > 0 && given.size <= strlen(words[i]) &&
            strncasecmp((const char *)given.data, words[i], given.size) == 0) {
            *out = (int64_t)(i % 2);
            matches++;
        }
    }
    return matches == 1 || input_malformed(err, "boolean", text);
}

static bool read_integer(Slice text, const char *type, int64_t least, int64_t most, int64_t *out,
                         SqlError *err)
{
    Slice rest = scan_trimmed(text);
    bool is_negative = scan_sign(&rest);
    uint64_t size;

    if (!ascii_is_digit(scan_peek(&rest)))
        return input_malformed(err, type, text);
    if (!scan_unsigned(&rest, is_negative ? 0 - (uint64_t)least : (uint64_t)most, &size))
        return out_of_range(err, "value ", text, type);
    *out = (int64_t)(is_negative ? 0 - size : size);
    return rest.size == 0 || input_malformed(err, type, text);
}

static bool read_real(Slice text, bool is_double, const char *type, double *out, SqlError *err)
{
    NumberText number;

    if (!number_text_parse(scan_trimmed(text), &number))
        return input_malformed(err, type, text);
    *out = is_double ? number_text_to_double(&number) : number_text_to_float(&number);
    if (number.kind == NUMBER_FINITE && (isinf(*out) || (*out == 0 && number.digit_count > 0)))
        return out_of_range(err, "", text, is_double ? "double precision" : "real");
    return true;
}

bool input_double(Slice text, const char *type, double *out, SqlError *err)
{
    return read_real(text, true, type, out, err);
}

static bool read_oid(Slice text, int64_t *out, SqlError *err)
{
    if (!read_integer(text, "oid", INT32_MIN, UINT32_MAX, out, err))
        return false;
    *out = (uint32_t)*out;
    return true;
}

bool value_read(Form form, Slice text, const Conventions *style, Datum *out, SqlError *err)
{
    *out = (Datum){.kind = datum_kind_of_form(form)};
    switch (form) {
    case FORM_BOOL:
        return read_bool(text, &out->integer, err);
    case FORM_INT2:
        return read_integer(text, "smallint", INT16_MIN, INT16_MAX, &out->integer, err);
    case FORM_INT4:
        return read_integer(text, "integer", INT32_MIN, INT32_MAX, &out->integer, err);
    case FORM_INT8:
        return read_integer(text, "bigint", INT64_MIN, INT64_MAX, &out->integer, err);
    case FORM_OID:
        return read_oid(text, &out->integer, err);
    case FORM_FLOAT4:
        return read_real(text, false, "real", &out->real, err);
    case FORM_FLOAT8:
        return read_real(text, true, "double precision", &out->real, err);
    case FORM_DATE:
        return input_date(text, style, &out->integer, err);
    case FORM_TIME:
        return input_time(text, style, &out->integer, NULL, err);
    case FORM_TIMESTAMP:
    case FORM_TIMESTAMPTZ:
        return input_timestamp(text, form == FORM_TIMESTAMPTZ, style, &out->integer, err);
    case FORM_INTERVAL:
        return input_interval(text, &out->interval, err);
    default:
        UNREACHABLE();
    }
}

static bool read_hex_bytes(Slice digits, Buffer *out, SqlError *err)
{
    while (!scan_end(&digits)) {
        if (digits.size == 1 && hex_values[digits.data[0]] != 0)
            return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                            "invalid hexadecimal data: odd number of digits");
        if (digits.size == 1 || !hex_parse(digits.data, 1, buffer_extend(out, 1)))
            return input_fail(err, SQLSTATE_INVALID_PARAMETER, "invalid hexadecimal digit: ",
                              slice_make(digits.data + (hex_values[digits.data[0]] != 0), 1), "");
        (void)scan_bytes(&digits, 2);
    }
    return true;
}

bool input_octal_byte(Slice *text, uint8_t *out)
{
    if (text->size < 3 || !ascii_is_among(text->data[0], "0123") ||
        !ascii_is_among(text->data[1], "01234567") || !ascii_is_among(text->data[2], "01234567"))
        return false;
    const uint8_t *digits = scan_bytes(text, 3).data;

    *out = (uint8_t)((digits[0] & 7) << 6 | (digits[1] & 7) << 3 | (digits[2] & 7));
    return true;
}

size_t input_hex_number(Slice *text, size_t digits_max, uint32_t *out)
{
    size_t count = 0;

    for (*out = 0; count < digits_max && text->size > 0 && hex_values[text->data[0]] != 0; count++)
        *out = *out << 4 | (hex_values[scan_next(text)] ^ IS_HEX);
    return count;
}

bool value_read_bytea(Slice text, Buffer *out, SqlError *err)
{
    if (text.size >= 2 && text.data[0] == '\\' && text.data[1] == 'x')
        return read_hex_bytes(slice_make(text.data + 2, text.size - 2), out, err);
    while (text.size > 0) {
        uint8_t byte = scan_next(&text);

        if (byte == '\\' && !scan_byte(&text, '\\') && !input_octal_byte(&text, &byte))
            return sql_fail(err, SQLSTATE_INVALID_TEXT, "invalid input syntax for type bytea");
        buffer_append_byte(out, byte);
    }
    return true;
}

bool value_normalise(uint32_t oid, Slice text, const Conventions *style, Buffer *out, SqlError *err)
{
    const Codec *codec = codec_of_oid(oid);

    if (codec != NULL)
        return codec_reprint(codec, text, style, &conventions_of_lake, out, err);
    buffer_append_slice(out, text);
    return true;
}
