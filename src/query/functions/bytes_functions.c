/* Functions on bytea, and its encodings as text. */
#include <ctype.h>
#include <openssl/evp.h>

#include "base/scan.h"
#include "base/text.h"
#include "query/functions/characters.h"
#include "query/functions/tables.h"
#include "row/hex.h"

enum {
    BASE64_LINE_BYTES = 57
};

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static bool fail_encoding(Slice name, SqlError *err)
{
    return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "unrecognized encoding: \"%.*s\"",
                    (int)name.size, name.data);
}

static void encode_base64(Slice bytes, Buffer *out)
{
    for (size_t at = 0; at < bytes.size; at += BASE64_LINE_BYTES) {
        size_t size = MIN_OF(bytes.size - at, BASE64_LINE_BYTES);
        uint8_t *line = buffer_reserve(out, 2 * BASE64_LINE_BYTES);

        out->size += (size_t)EVP_EncodeBlock(line, bytes.data + at, (int)size);
        if (size == BASE64_LINE_BYTES)
            buffer_append_byte(out, '\n');
    }
}

static void encode_escapes(Slice bytes, Buffer *out)
{
    for (size_t at = 0; at < bytes.size; at++) {
        uint8_t byte = bytes.data[at];

        if (byte == 0 || byte >= 0x80)
            buffer_printf(out, "\\%03o", byte);
        else if (byte == '\\')
            buffer_append_text(out, "\\\\");
        else
            buffer_append_byte(out, byte);
    }
}

ROW_FUNCTION(encode)
{
    if (ascii_spells(in[1].bytes, "hex"))
        hex_append(call->out, in[0].bytes);
    else if (ascii_spells(in[1].bytes, "base64"))
        encode_base64(in[0].bytes, call->out);
    else if (ascii_spells(in[1].bytes, "escape"))
        encode_escapes(in[0].bytes, call->out);
    else
        return fail_encoding(in[1].bytes, err);
    return result_fits(call->out->size, err);
}

static bool decode_hex(Slice text, Buffer *out, SqlError *err)
{
    for (size_t at = 0; at < text.size; at++) {
        if (is_blank(text.data[at]))
            continue;
        int high = hex_digit_value(text.data[at++]);
        int low = at < text.size ? hex_digit_value(text.data[at]) : -1;

        if (high < 0 || low < 0)
            return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "invalid hexadecimal data");
        buffer_append_byte(out, (uint8_t)(high << 4 | low));
    }
    return true;
}

static bool decode_base64(Slice text, Buffer *out, SqlError *err)
{
    uint8_t group[4];
    size_t filled = 0;
    size_t kept = 3;
    bool is_valid = true;

    for (size_t at = 0; is_valid && at < text.size; at++) {
        uint8_t digit = text.data[at];

        if (is_blank(digit))
            continue;
        is_valid = isalnum(digit) || digit == '+' || digit == '/' ||
                   (digit == '=' && (filled >= 2 || kept < 3));
        if (is_valid && digit == '=' && kept == 3)
            kept = filled - 1;
        group[filled++] = digit == '=' ? 'A' : digit;
        if (is_valid && filled == sizeof group) {
            is_valid = EVP_DecodeBlock(buffer_reserve(out, 3), group, sizeof group) == 3;
            out->size += kept;
            filled = 0;
        }
    }
    return (is_valid && filled == 0) ||
           sql_fail(err, SQLSTATE_INVALID_PARAMETER, "invalid base64 sequence");
}

ROW_FUNCTION(decode)
{
    if (ascii_spells(in[1].bytes, "hex"))
        return decode_hex(in[0].bytes, call->out, err);
    if (ascii_spells(in[1].bytes, "base64"))
        return decode_base64(in[0].bytes, call->out, err);
    if (!ascii_spells(in[1].bytes, "escape"))
        return fail_encoding(in[1].bytes, err);
    for (Slice rest = in[0].bytes; rest.size > 0;) {
        const uint8_t *at = rest.data;
        bool is_octal = at[0] == '\\' && rest.size > 3 && (at[1] & ~3) == '0' &&
                        (at[2] & ~7) == '0' && (at[3] & ~7) == '0';

        if (at[0] == '\\' && !is_octal && !slice_starts_with(rest, "\\\\"))
            return sql_fail(err, SQLSTATE_INVALID_TEXT, "invalid input syntax for type bytea");
        buffer_append_byte(
            call->out, (uint8_t)(is_octal ? at[1] << 6 | (at[2] & 7) << 3 | (at[3] & 7) : at[0]));
        rest = slice_from(rest, is_octal ? 4 : at[0] == '\\' ? 2 : 1);
    }
    return true;
}

ROW_FUNCTION(convert)
{
    if (!ascii_spells(in[1].bytes, "utf8") && !ascii_spells(in[1].bytes, "utf-8"))
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "only the encoding UTF8 can be converted");
    if (!text_is_utf8(in[0].bytes) ||
        slice_find(in[0].bytes, 0, slice_make("", 1)) < in[0].bytes.size)
        return sql_fail(err, SQLSTATE_BAD_CHARACTER, "invalid byte sequence for encoding \"UTF8\"");
    return give_bytes(result, in[0].bytes);
}

typedef const EVP_MD *DigestKind(void);

ROW_FUNCTION(digest)
{
    const EVP_MD *kind = (*(DigestKind *const *)call->detail)();

    return EVP_Digest(in[0].bytes.data, in[0].bytes.size,
                      buffer_extend(call->out, (size_t)EVP_MD_get_size(kind)), NULL, kind, NULL) ||
           sql_fail(err, SQLSTATE_INTERNAL, "OpenSSL could not compute a digest");
}

ROW_FUNCTION(get_byte)
{
    if ((uint64_t)in[1].integer >= in[0].bytes.size)
        return sql_fail(err, SQLSTATE_ARRAY_SUBSCRIPT, "index %d out of valid range, 0..%d",
                        (int)in[1].integer, (int)in[0].bytes.size - 1);
    return give_integer(result, in[0].bytes.data[in[1].integer]);
}

ROW_FUNCTION(position)
{
    size_t at = slice_find(in[0].bytes, 0, in[1].bytes);

    return give_integer(result, at < in[0].bytes.size ? (int64_t)at + 1 : in[1].bytes.size == 0);
}

#define DIGEST(kind) .row = digest, .detail = DETAIL(DigestKind *, kind)

static const Function rows[] = {
    {"wb_encode", "BLOB,VARCHAR", "VARCHAR", .row = encode},
    {"wb_decode", "VARCHAR,VARCHAR", "BLOB", .row = decode},
    {"wb_convert_from", "BLOB,VARCHAR", "VARCHAR", .row = convert},
    {"wb_convert_to", "VARCHAR,VARCHAR", "BLOB", .row = convert},
    {"wb_sha224", "BLOB", "BLOB", DIGEST(EVP_sha224)},
    {"wb_sha256", "BLOB", "BLOB", DIGEST(EVP_sha256)},
    {"wb_sha384", "BLOB", "BLOB", DIGEST(EVP_sha384)},
    {"wb_sha512", "BLOB", "BLOB", DIGEST(EVP_sha512)},
    {"wb_get_byte", "BLOB,INTEGER", "INTEGER", .row = get_byte},
    {"wb_bytes_position", "BLOB,BLOB", "INTEGER", .row = position},
};

const FunctionTable bytes_functions = FUNCTION_TABLE(rows);
