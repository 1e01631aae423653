/* Arrays as Postgres prints them: {1,NULL,"a \"b\""}, {{1},{2}}, and [5:6]={1,2}. The bounds come
 * first only if some dimension does not start at 1. */
#include "source/postgres/value_decoders.h"

enum {
    DIMENSIONS_MAX = 6 /* as in Postgres */
};

typedef struct {
    const ValueDecoder *decoder;
    ValueContext *context;
    Column *elements;
    const uint8_t *next;
    const uint8_t *end;
    bool is_nested;
    bool is_shifted;
    const char *element_reason; /* of the first that is not exact */
} ArrayParser;

static bool take(ArrayParser *parser, uint8_t byte)
{
    if (parser->next == parser->end || *parser->next != byte)
        return false;
    parser->next++;
    return true;
}

static Slice taken_since(const ArrayParser *parser, const uint8_t *start)
{
    return slice_make(start, (size_t)(parser->next - start));
}

/* Empty if there is no number here. */
static Slice take_bound(ArrayParser *parser)
{
    const uint8_t *start = parser->next;
    size_t sign_size = take(parser, '-');

    while (parser->next < parser->end && *parser->next >= '0' && *parser->next <= '9')
        parser->next++;
    Slice bound = taken_since(parser, start);
    return bound.size > sign_size ? bound : (Slice){0};
}

static bool parse_bounds(ArrayParser *parser)
{
    if (!take(parser, '['))
        return true;
    do {
        Slice lower = take_bound(parser);

        if (lower.size == 0 || !take(parser, ':') || take_bound(parser).size == 0 ||
            !take(parser, ']'))
            return false;
        parser->is_shifted = parser->is_shifted || !slice_is(lower, "1");
    } while (take(parser, '['));
    return take(parser, '=');
}

static void append_element(ArrayParser *parser, Slice text)
{
    const char *reason =
        value_decode_element(parser->decoder, parser->context, text, parser->elements);

    if (parser->element_reason == NULL)
        parser->element_reason = reason;
}

/* Up to the next quote or backslash. */
static Slice take_plain(ArrayParser *parser)
{
    const uint8_t *start = parser->next;

    while (parser->next < parser->end && *parser->next != '"' && *parser->next != '\\')
        parser->next++;
    return taken_since(parser, start);
}

/* After the opening quote. Only an element with escapes is copied on its way to the column. */
static bool parse_quoted(ArrayParser *parser)
{
    Buffer *scratch = &parser->context->scratch;
    Slice text = take_plain(parser);

    if (take(parser, '"')) {
        append_element(parser, text);
        return true;
    }
    scratch->size = 0;
    buffer_append_slice(scratch, text);
    while (take(parser, '\\') && parser->next < parser->end) {
        buffer_append_byte(scratch, *parser->next++);
        buffer_append_slice(scratch, take_plain(parser));
    }
    if (!take(parser, '"'))
        return false;
    append_element(parser, buffer_slice(scratch));
    return true;
}

static bool parse_bare(ArrayParser *parser)
{
    uint8_t delimiter = (uint8_t)parser->decoder->source.delimiter;
    const uint8_t *start = parser->next;

    for (; parser->next < parser->end; parser->next++) {
        uint8_t byte = *parser->next;

        if (byte == delimiter || byte == '}' || byte == '{' || byte == '"' || byte == '\\')
            break;
    }
    Slice text = taken_since(parser, start);

    if (text.size == 0)
        return false;
    if (slice_is(text, "NULL"))
        column_append_absent(parser->elements, VALUE_NULL);
    else
        append_element(parser, text);
    return true;
}

/* After the opening brace. */
static bool parse_dimension(ArrayParser *parser, unsigned dimension)
{
    if (take(parser, '}'))
        return true;
    do {
        bool ok;

        if (take(parser, '{')) {
            parser->is_nested = true;
            ok = dimension < DIMENSIONS_MAX && parse_dimension(parser, dimension + 1);
        } else {
            ok = take(parser, '"') ? parse_quoted(parser) : parse_bare(parser);
        }
        if (!ok)
            return false;
    } while (take(parser, (uint8_t)parser->decoder->source.delimiter));
    return take(parser, '}');
}

const char *value_decode_array(const ValueDecoder *decoder, ValueContext *context, Slice text,
                               Column *out)
{
    if (text.size == 0)
        return value_reject(out, REASON_NOT_ARRAY);
    size_t count_before = out->elements->count;
    ArrayParser parser = {.decoder = decoder,
                          .context = context,
                          .elements = out->elements,
                          .next = text.data,
                          .end = text.data + text.size};

    if (!parse_bounds(&parser) || !take(&parser, '{') || !parse_dimension(&parser, 1) ||
        parser.next != parser.end) {
        column_truncate(out->elements, count_before);
        return value_reject(out, REASON_NOT_ARRAY);
    }
    column_end_value(out);
    if (parser.is_nested)
        return REASON_DIMENSIONS;
    return parser.is_shifted ? REASON_LOWER_BOUND : parser.element_reason;
}
