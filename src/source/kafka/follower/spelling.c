#include "source/kafka/follower/spelling.h"

#include "base/text.h"
#include "row/column_number.h"
#include "row/hex.h"
#include "source/kafka/debezium/values.h"

enum {
    UINT64_DIGITS = 20,
    DOUBLE_DIGITS = 15,
    MILLI_DIGITS = 3,
    FRACTION_DIGITS_MAX = 6,
};

static Fit spell_by_cast(const EditionColumn *column, Column *to, const Column *from, size_t row)
{
    (void)column;
    return cast_append(to, from, row);
}

/* For one bit, and for MySQL's BOOLEAN, which is a TINYINT. */
static Fit spell_truth(const EditionColumn *column, Column *to, const Column *from, size_t row)
{
    (void)column;
    return cast_append_text(to, slice_of_text(from->values.data[row] ? "1" : "0"));
}

static Fit spell_unsigned(const EditionColumn *column, Column *to, const Column *from, size_t row)
{
    (void)column;
    column_append_whole(to, (uint64_t)column_int64(from, row));
    return FIT_EXACT;
}

/* A type that the connector does not know is sent as the bytes of its text. */
static Fit spell_text(const EditionColumn *column, Column *to, const Column *from, size_t row)
{
    Slice bytes = column_bytes(from, row);

    (void)column;
    text_append_utf8(&to->values, bytes);
    column_end_value(to);
    return text_is_utf8(bytes) ? FIT_EXACT : FIT_NEAREST;
}

/* MySQL prints all the digits that a TIME has room for. */
static Fit spell_duration(const EditionColumn *column, Column *to, const Column *from, size_t row)
{
    Slice text = column_bytes(from, row);
    const uint8_t *point = text.size > 0 ? memchr(text.data, '.', text.size) : NULL;
    size_t wanted = (size_t)MIN_OF(MAX_OF(column->shown.modifier, 0), FRACTION_DIGITS_MAX);
    size_t count = point != NULL ? (size_t)(text.data + text.size - point) - 1 : 0;

    buffer_append_slice(&to->values, text);
    buffer_append(&to->values, ".", point == NULL && wanted > 0);
    for (; count < wanted; count++)
        buffer_append_byte(&to->values, '0');
    return cast_end_written(to);
}

/* MySQL prints a space after each colon and comma, and the connector's reader of the binlog none.
 */
static Fit spell_json(const EditionColumn *column, Column *to, const Column *from, size_t row)
{
    Slice text = column_bytes(from, row);
    uint8_t *start = buffer_reserve(&to->values, 2 * text.size);
    uint8_t *end = start;
    bool is_quoted = false;

    (void)column;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];

        if (is_quoted || byte != ' ')
            *end++ = byte;
        if (byte == '"')
            is_quoted = !is_quoted;
        else if (is_quoted && byte == '\\' && at + 1 < text.size)
            *end++ = text.data[++at];
        else if (!is_quoted && (byte == ':' || byte == ','))
            *end++ = ' ';
    }
    to->values.size += (size_t)(end - start);
    return cast_end_written(to);
}

/* From PostGIS's text, which has any SRID after the type, to MySQL's bytes, which begin with it.
 * MySQL's own WKB is always little-endian. */
static Fit spell_geometry(const EditionColumn *column, Column *to, const Column *from, size_t row)
{
    Slice text = column_bytes(from, row);
    uint8_t head[WKB_HEAD_SIZE];
    uint32_t srid = 0;
    uint32_t type;

    (void)column;
    if (text.size % 2 != 0 || text.size < 2 * (sizeof head + sizeof srid) ||
        !hex_parse(text.data, sizeof head, head) || head[0] != 1)
        return cast_refuse(to);
    memcpy(&type, head + 1, sizeof type);
    size_t srid_size = type & WKB_HAS_SRID ? sizeof srid : 0;
    size_t rest = text.size / 2 - sizeof head - srid_size;
    uint8_t *out = buffer_reserve(&to->values, sizeof srid + sizeof head + rest);

    if (!hex_parse(text.data + 2 * sizeof head, srid_size, (uint8_t *)&srid) ||
        !hex_parse(text.data + text.size - 2 * rest, rest, out + sizeof srid + sizeof head))
        return cast_refuse(to);
    type &= ~WKB_HAS_SRID;
    memcpy(head + 1, &type, sizeof type);
    memcpy(out, &srid, sizeof srid);
    memcpy(out + sizeof srid, head, sizeof head);
    to->values.size += sizeof srid + sizeof head + rest;
    return cast_end_written(to);
}

static bool is_shown_as(const SourceColumn *shown, const char *name)
{
    return text_equal(shown->type_name, name);
}

bool spelling_may_be_unsigned(const Edition *edition, const EditionColumn *column)
{
    return edition->copy.database == DATABASE_MYSQL &&
           type_equal(column->type, (Type){.kind = TYPE_DECIMAL, .precision = UINT64_DIGITS});
}

static Speller *find_for_mysql(const Edition *edition, const EditionColumn *column,
                               const ShapeField *field)
{
    Type own = column->type;
    TypeKind sent = field->type.kind;
    bool is_unsigned = spelling_may_be_unsigned(edition, column);

    if (sent == TYPE_BOOLEAN && own.kind == TYPE_INT)
        return spell_truth;
    if (is_unsigned && sent == TYPE_LONG)
        return spell_unsigned;
    if (is_unsigned && sent == TYPE_DECIMAL && field->lacks_precision)
        return spell_by_cast;
    if (sent == TYPE_STRING && own.kind == TYPE_BINARY && is_shown_as(&column->shown, "spatial"))
        return spell_geometry;
    if (sent != TYPE_STRING || own.kind != TYPE_STRING)
        return NULL;
    if (is_shown_as(&column->shown, "duration"))
        return spell_duration;
    return is_shown_as(&column->shown, "json") && is_shown_as(&field->shown, "json") ? spell_json
                                                                                     : NULL;
}

Speller *spelling_find(const Edition *edition, const EditionColumn *column, const ShapeField *field)
{
    TypeKind own = column->type.kind;
    TypeKind sent = field->type.kind;

    if (column->type.is_list != field->type.is_list)
        return NULL;
    if (sent == TYPE_BOOLEAN && own == TYPE_STRING && column->shown.category == 'V')
        return spell_truth;
    if ((sent == TYPE_STRING || sent == TYPE_DOUBLE) && own == TYPE_DECIMAL &&
        is_shown_as(&column->shown, "numeric"))
        return spell_by_cast;
    if (edition->copy.database == DATABASE_MYSQL)
        return find_for_mysql(edition, column, field);
    return sent == TYPE_BINARY && own == TYPE_STRING && !is_shown_as(&column->shown, "bytea")
               ? spell_text
               : NULL;
}

static Fit append_one(Speller *speller, const EditionColumn *column, Column *to, const Column *from,
                      size_t row)
{
    return column_state(from, row) == VALUE_PRESENT ? speller(column, to, from, row)
                                                    : cast_append(to, from, row);
}

Fit spelling_append(Speller *speller, const EditionColumn *column, Column *to, const Column *from)
{
    Fit fit = FIT_EXACT;

    if (!from->type.is_list || column_state(from, 0) != VALUE_PRESENT)
        return append_one(speller, column, to, from, 0);
    for (size_t i = 0; i < from->elements->count; i++)
        if (append_one(speller, column, to->elements, from->elements, i) != FIT_EXACT)
            fit = FIT_NEAREST;
    column_end_value(to);
    return fit;
}

static bool is_sent_as_printed(const Edition *edition, const SourceColumn *shown)
{
    if (shown->category == 'S' || shown->category == 'E')
        return !is_shown_as(shown, "duration");
    if (is_shown_as(shown, "json"))
        return edition->copy.database == DATABASE_POSTGRES;
    return is_shown_as(shown, "jsonb") || is_shown_as(shown, "uuid") || is_shown_as(shown, "xml");
}

/* A time is a count of some unit, and a decimal has no scale. A pin says how to read them. */
bool spelling_needs_schema(const Edition *edition, const EditionColumn *column)
{
    if (!column->is_copied || column->is_pinned)
        return false;
    if (column->shown.is_array != column->type.is_list)
        return true;
    switch (column->type.kind) {
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return true;
    case TYPE_DECIMAL:
        return !spelling_may_be_unsigned(edition, column);
    case TYPE_BINARY:
        return is_shown_as(&column->shown, "spatial");
    case TYPE_STRING:
        return !is_sent_as_printed(edition, &column->shown);
    default:
        return false;
    }
}

const char *spelling_find_loss(const EditionColumn *column, const ShapeField *field)
{
    static const struct {
        const char *type_name;
        const char *loss;
    } losses[] = {
        {"numeric", "its trailing zeros; set decimal.handling.mode=string"},
        {"interval", "its months and days; set interval.handling.mode=string"},
        {"hstore", "Postgres's form; set hstore.handling.mode=map"},
        {"varbit", "its leading zeros"},
        {"timetz", "its zone"},
        {"money", "its currency and separators"},
    };
    bool is_double = field->type.kind == TYPE_DOUBLE;
    bool is_lossy = field->is_respelled || is_double ||
                    (is_shown_as(&column->shown, "hstore") && is_shown_as(&field->shown, "json"));

    if (is_double && column->type.kind == TYPE_DECIMAL && column->type.precision > DOUBLE_DIGITS)
        return "its digits past 15; set decimal.handling.mode=precise";
    if (field->may_be_cut && (column->shown.modifier < 0 || column->shown.modifier > MILLI_DIGITS))
        return "any microseconds; leave time.precision.mode at its default";
    for (size_t i = 0; is_lossy && column->type.kind == TYPE_STRING && i < COUNT_OF(losses); i++)
        if (is_shown_as(&column->shown, losses[i].type_name))
            return losses[i].loss;
    return NULL;
}
