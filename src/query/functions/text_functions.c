/* The functions on text that DuckDB lacks, or that differ there at the edges. */
#include <wctype.h>

#include "base/text.h"
#include "query/functions/characters.h"
#include "query/functions/tables.h"
#include "query/values/output.h"

static uint32_t with_case(uint32_t code, bool is_upper)
{
    if (code < 0x80) {
        bool is_letter = (code | 0x20) - 'a' < 26;

        return !is_letter ? code : is_upper ? code & ~0x20U : code | 0x20;
    }
    locale_t locale = text_utf8_locale();

    return !locale ? code : is_upper ? towupper_l(code, locale) : towlower_l(code, locale);
}

ROW_FUNCTION(upper)
{
    Slice text = in[0].bytes;

    if (text_is_ascii(text)) {
        uint8_t *out = buffer_extend(call->out, text.size);

        for (size_t at = 0; at < text.size; at++)
            out[at] = (uint8_t)(text.data[at] - ((uint8_t)(text.data[at] - 'a') < 26 ? 0x20 : 0));
        return true;
    }
    for (size_t at = 0; at < text.size;)
        character_append(call->out, with_case(character_take(text, &at), true));
    return true;
}

ROW_FUNCTION(initcap)
{
    locale_t locale = text_utf8_locale();
    bool is_in_word = false;

    for (size_t at = 0; at < in[0].bytes.size;) {
        uint32_t code = with_case(character_take(in[0].bytes, &at), !is_in_word);

        character_append(call->out, code);
        is_in_word = locale ? iswalnum_l(code, locale) : iswalnum(code);
    }
    return true;
}

ROW_FUNCTION(reverse)
{
    Slice text = in[0].bytes;
    uint8_t *out = buffer_extend(call->out, text.size);

    for (size_t at = 0, end; at < text.size; at = end) {
        end = characters_skip(text, at, 1);
        memcpy(out + text.size - end, text.data + at, end - at);
    }
    return true;
}

ROW_FUNCTION(chr)
{
    int64_t code = in[0].integer;

    if (code < 0)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "character number must be positive");
    if (code == 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return sql_fail(err, SQLSTATE_LIMIT_EXCEEDED,
                        "requested character not valid for encoding: %d", (int)code);
    character_append(call->out, (uint32_t)code);
    return true;
}

/* By characters in text, and by bytes in a bytea. */
static size_t skip(const Datum *value, size_t start, int64_t count)
{
    if (value->kind == DATUM_TEXT)
        return characters_skip(value->bytes, start, count);
    return MIN_OF(start + (size_t)MAX_OF(count, 0), value->bytes.size);
}

static bool fail_negative_length(SqlError *err)
{
    return sql_fail(err, SQLSTATE_SUBSTRING_ERROR, "negative substring length not allowed");
}

ROW_FUNCTION(substring)
{
    int64_t before = in[1].integer - 1;
    size_t start = skip(in, 0, before);
    size_t end = in[0].bytes.size;

    if (call->argument_count > 2) {
        if (in[2].integer < 0)
            return fail_negative_length(err);
        end = skip(in, start, in[2].integer + MIN_OF(before, 0));
    }
    return give_bytes(result, slice_between(in[0].bytes, start, end));
}

ROW_FUNCTION(overlay)
{
    int64_t before = in[2].integer - 1;

    if (before < 0)
        return fail_negative_length(err);
    if (in[2].integer + in[3].integer > INT32_MAX)
        return sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "integer out of range");
    buffer_append(call->out, in[0].bytes.data, skip(in, 0, before));
    buffer_append_slice(call->out, in[1].bytes);
    buffer_append_slice(call->out, slice_from(in[0].bytes, skip(in, 0, before + in[3].integer)));
    return true;
}

ROW_FUNCTION(repeat)
{
    size_t count = in[0].bytes.size == 0 ? 0 : (size_t)MAX_OF(in[1].integer, 0);

    if (!result_fits(count * in[0].bytes.size, err))
        return false;
    while (count-- > 0)
        buffer_append_slice(call->out, in[0].bytes);
    return true;
}

ROW_FUNCTION(pad)
{
    bool is_left = *(const bool *)call->detail;
    Slice text = slice_make(in[0].bytes.data, characters_skip(in[0].bytes, 0, in[1].integer));
    Slice fill = in[2].bytes;
    size_t fill_count = characters_count(fill);
    size_t missing = (size_t)MAX_OF(in[1].integer, 0) - characters_count(text);

    if (fill_count == 0)
        return give_bytes(result, text);
    if (!result_fits(missing / fill_count * fill.size, err))
        return false;
    buffer_append(call->out, text.data, is_left ? 0 : text.size);
    for (; missing >= fill_count; missing -= fill_count)
        buffer_append_slice(call->out, fill);
    buffer_append(call->out, fill.data, characters_skip(fill, 0, (int64_t)missing));
    buffer_append(call->out, text.data, is_left ? text.size : 0);
    return true;
}

ROW_FUNCTION(split_part)
{
    Slice text = in[0].bytes;
    Slice mark = in[1].bytes;
    int64_t field = in[2].integer;

    if (field == 0)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "field position must not be zero");
    if (field < 0) {
        field += 2;
        for (size_t at = 0; (at = slice_find(text, at, mark)) < text.size; at += mark.size)
            field++;
    }
    for (size_t start = 0; field > 0; field--) {
        size_t end = slice_find(text, start, mark);

        if (field == 1)
            return give_bytes(result, slice_between(text, start, end));
        if (end == text.size)
            break;
        start = end + mark.size;
    }
    return true;
}

/* With no mark, into characters. The third argument is what stands for NULL. */
ROW_FUNCTION(split)
{
    Slice text = in[0].bytes;
    Items items = {0};

    if (in[0].is_null)
        return give_null(result);
    for (size_t start = 0, end = 0; end < text.size;) {
        end =
            in[1].is_null ? characters_skip(text, start, 1) : slice_find(text, start, in[1].bytes);
        Datum item = datum_text(slice_between(text, start, end));

        item.is_null = !in[2].is_null && slice_equal(item.bytes, in[2].bytes);
        if (!items_add(&items, call->arena, item, err))
            return false;
        start = end + (in[1].is_null ? 0 : in[1].bytes.size);
    }
    return give_items(result, items);
}

ROW_FUNCTION(join)
{
    bool is_first = true;

    if (in[0].is_null || in[1].is_null)
        return give_null(result);
    for (size_t i = 0; i < in[0].count; i++) {
        const Datum *item = in[0].items[i].is_null ? &in[2] : &in[0].items[i];

        if (item->is_null)
            continue;
        if (!is_first)
            buffer_append_slice(call->out, in[1].bytes);
        value_append_text(call->out, item, 0, call->style);
        if (!result_fits(call->out->size, err))
            return false;
        is_first = false;
    }
    return true;
}

/* string_agg, from a list of pairs: a value, and what goes before it. */
ROW_FUNCTION(join_pairs)
{
    result->is_null = true;
    for (size_t i = 0; i < in[0].count; i++) {
        const Datum *pair = in[0].items[i].items;

        if (pair[0].is_null)
            continue;
        if (!result->is_null && !pair[1].is_null)
            buffer_append_slice(call->out, pair[1].bytes);
        buffer_append_slice(call->out, pair[0].bytes);
        result->is_null = false;
    }
    return result_fits(call->out->size, err);
}

static const Function rows[] = {
    {"wb_upper", "VARCHAR", "VARCHAR", .row = upper},
    {"wb_initcap", "VARCHAR", "VARCHAR", .row = initcap},
    {"wb_reverse", "VARCHAR", "VARCHAR", .row = reverse},
    {"wb_chr", "INTEGER", "VARCHAR", .row = chr},
    {"wb_substring", "VARCHAR,INTEGER", "VARCHAR", .row = substring},
    {"wb_substring", "VARCHAR,INTEGER,INTEGER", "VARCHAR", .row = substring},
    {"wb_subbytes", "BLOB,INTEGER", "BLOB", .row = substring},
    {"wb_subbytes", "BLOB,INTEGER,INTEGER", "BLOB", .row = substring},
    {"wb_overlay", "VARCHAR,VARCHAR,INTEGER,BIGINT", "VARCHAR", .row = overlay},
    {"wb_repeat", "VARCHAR,INTEGER", "VARCHAR", .row = repeat},
    {"wb_lpad", "VARCHAR,INTEGER,VARCHAR", "VARCHAR", .row = pad, .detail = DETAIL(bool, true)},
    {"wb_rpad", "VARCHAR,INTEGER,VARCHAR", "VARCHAR", .row = pad, .detail = DETAIL(bool, false)},
    {"wb_split_part", "VARCHAR,VARCHAR,INTEGER", "VARCHAR", .row = split_part},
    {"wb_split", "VARCHAR,VARCHAR,VARCHAR", "VARCHAR[]", .row = split, .takes_null = true},
    {"wb_join", "ANY,VARCHAR,VARCHAR", "VARCHAR", .row = join, .takes_null = true},
    {"wb_join_pairs", "VARCHAR[][]", "VARCHAR", .row = join_pairs},
};

const FunctionTable text_functions = FUNCTION_TABLE(rows);
