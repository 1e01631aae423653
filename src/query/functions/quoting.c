#include "query/functions/quoting.h"

#include <ctype.h>

#include "query/functions/characters.h"
#include "query/functions/tables.h"
#include "query/keywords.h"

static bool is_keyword(Slice name)
{
    static const char keywords[] =
        " " KEYWORDS_COLUMN_NAMES " " KEYWORDS_TYPE_NAMES " " KEYWORDS_RESERVED " ";
    Slice all = slice_make(keywords, sizeof keywords - 1);

    for (size_t at = 0; (at = slice_find(all, at, name)) < all.size; at++)
        if (keywords[at - 1] == ' ' && keywords[at + name.size] == ' ')
            return true;
    return false;
}

static void append_quoted(Buffer *out, Slice text, uint8_t quote, uint8_t also_doubled)
{
    buffer_append_byte(out, quote);
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == quote || text.data[at] == also_doubled)
            buffer_append_byte(out, text.data[at]);
        buffer_append_byte(out, text.data[at]);
    }
    buffer_append_byte(out, quote);
}

void quote_identifier_append(Buffer *out, Slice name)
{
    bool is_plain = name.size > 0 && !isdigit(name.data[0]);

    for (size_t at = 0; is_plain && at < name.size; at++)
        is_plain = islower(name.data[at]) || isdigit(name.data[at]) || name.data[at] == '_';
    if (is_plain && !is_keyword(name))
        buffer_append_slice(out, name);
    else
        append_quoted(out, name, '"', '"');
}

void quote_literal_append(Buffer *out, Slice text)
{
    if (slice_find(text, 0, slice_of_text("\\")) < text.size)
        buffer_append_byte(out, 'E');
    append_quoted(out, text, '\'', '\\');
}

typedef struct {
    Slice rest;
    const Datum *values;
    size_t count;
    size_t next;
} Formatter;

static bool take(Formatter *formatter, const char *mark)
{
    bool is_there = slice_starts_with(formatter->rest, mark);

    formatter->rest = slice_from(formatter->rest, is_there);
    return is_there;
}

/* Gives -1 if there are no digits. */
static bool take_number(Slice *rest, int64_t *number, SqlError *err)
{
    for (*number = -1; rest->size > 0 && isdigit(rest->data[0]); *rest = slice_from(*rest, 1)) {
        *number = MAX_OF(*number, 0) * 10 + rest->data[0] - '0';
        if (*number > INT32_MAX)
            return sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "number is out of range");
    }
    return true;
}

/* Gives -1 if no "n$" follows. */
static bool take_position(Formatter *formatter, int64_t *position, SqlError *err)
{
    Slice before = formatter->rest;

    if (!take_number(&formatter->rest, position, err))
        return false;
    if (*position < 0 || !take(formatter, "$")) {
        formatter->rest = before;
        *position = -1;
    }
    return *position != 0 ||
           sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                    "format specifies argument 0, but arguments are numbered from 1");
}

static const Datum *take_value(Formatter *formatter, int64_t position, SqlError *err)
{
    if (position > 0)
        formatter->next = (size_t)position - 1;
    if (formatter->next < formatter->count)
        return &formatter->values[formatter->next++];
    sql_error_format(err, SQLSTATE_INVALID_PARAMETER, "too few arguments for format()");
    return NULL;
}

/* A negative width puts the value on the left. */
static bool take_width(Formatter *formatter, int64_t *width, SqlError *err)
{
    bool is_left = false;
    int64_t position;

    while (take(formatter, "-"))
        is_left = true;
    if (take(formatter, "*")) {
        const Datum *value;

        if (!take_position(formatter, &position, err) ||
            (value = take_value(formatter, position, err)) == NULL)
            return false;
        Slice digits = value->is_null ? slice_of_text("0") : value->bytes;

        is_left |= slice_starts_with(digits, "-");
        digits = slice_from(digits, slice_starts_with(digits, "-"));
        if (!take_number(&digits, width, err))
            return false;
        if (*width < 0 || digits.size > 0)
            return sql_fail(err, SQLSTATE_INVALID_TEXT, "a width in format() must be an integer");
    } else if (!take_number(&formatter->rest, width, err)) {
        return false;
    }
    *width = MAX_OF(*width, 0) * (is_left ? -1 : 1);
    return true;
}

static bool append_value(Buffer *out, uint8_t type, const Datum *value, SqlError *err)
{
    if (value->is_null && type == 'I')
        return sql_fail(err, SQLSTATE_NULL_NOT_ALLOWED,
                        "null values cannot be formatted as an SQL identifier");
    if (value->is_null)
        buffer_append_text(out, type == 'L' ? "NULL" : "");
    else if (type == 'I')
        quote_identifier_append(out, value->bytes);
    else if (type == 'L')
        quote_literal_append(out, value->bytes);
    else
        buffer_append_slice(out, value->bytes);
    return true;
}

static bool append_specified(Formatter *formatter, Buffer *out, SqlError *err)
{
    size_t start = out->size;
    int64_t position;
    int64_t width;

    if (!take_position(formatter, &position, err) || !take_width(formatter, &width, err))
        return false;
    uint8_t type = formatter->rest.size > 0 ? formatter->rest.data[0] : 0;

    if (!take(formatter, "s") && !take(formatter, "I") && !take(formatter, "L")) {
        sql_error_format(err, SQLSTATE_INVALID_PARAMETER, "unrecognized format() type specifier");
        return sql_hint(err, "For a single \"%%\" use \"%%%%\".");
    }
    const Datum *value = take_value(formatter, position, err);

    if (value == NULL || !append_value(out, type, value, err))
        return false;
    size_t size = out->size - start;
    size_t length = size == 0 ? 0 : characters_count(slice_from(buffer_slice(out), start));
    size_t spaces = MAX_OF((size_t)llabs(width), length) - length;

    if (!result_fits(out->size + spaces, err))
        return false;
    uint8_t *text = buffer_extend(out, spaces) - size;

    memmove(text + (width > 0 ? spaces : 0), text, size);
    memset(text + (width > 0 ? 0 : size), ' ', spaces);
    return true;
}

bool format_append(Buffer *out, Slice format, const Datum *values, size_t count, SqlError *err)
{
    Formatter formatter = {format, values, count, 0};

    while (formatter.rest.size > 0) {
        if (!take(&formatter, "%") || slice_starts_with(formatter.rest, "%")) {
            buffer_append_byte(out, formatter.rest.data[0]);
            formatter.rest = slice_from(formatter.rest, 1);
        } else if (!append_specified(&formatter, out, err)) {
            return false;
        }
    }
    return true;
}

ROW_FUNCTION(quote_identifier)
{
    quote_identifier_append(call->out, in[0].bytes);
    return true;
}

ROW_FUNCTION(quote_literal)
{
    quote_literal_append(call->out, in[0].bytes);
    return true;
}

ROW_FUNCTION(format)
{
    return format_append(call->out, in[0].bytes, in[1].items, in[1].count, err);
}

static const Function rows[] = {
    {"wb_quote_ident", "VARCHAR", "VARCHAR", .row = quote_identifier},
    {"wb_quote_literal", "VARCHAR", "VARCHAR", .row = quote_literal},
    {"wb_format", "VARCHAR,VARCHAR[]", "VARCHAR", .row = format},
};

const FunctionTable quoting_functions = FUNCTION_TABLE(rows);
