/* The server turns a default into the column's type. We spell the result as TiCDC would, and give
 * up wherever the server would round it or has rules of its own. */
#include "source/kafka/canal/ddl_initial.h"

#include <inttypes.h>

#include "base/scan.h"
#include "base/text.h"

#define ZEROES "00000000000000000000000000000000000000000000000000000000000000000"

enum {
    BINARY_LENGTH_MAX = 255,
    FRACTION_DIGITS_MAX = 6,
};

_Static_assert(sizeof ZEROES > MYSQL_DECIMAL_DIGITS_MAX, "a scale is made up of these");

/* What a NOT NULL column with no default gets. */
static const char *implicit_default(const MysqlType *type)
{
    switch (type->kind) {
    case MYSQL_INTEGER:
    case MYSQL_YEAR:
    case MYSQL_BIT:
    case MYSQL_DECIMAL:
    case MYSQL_FLOAT:
    case MYSQL_DOUBLE:
    case MYSQL_SET:
        return "0";
    case MYSQL_ENUM:
        return "1";
    case MYSQL_CHAR:
    case MYSQL_TEXT:
    case MYSQL_BINARY:
    case MYSQL_BLOB:
        return "";
    case MYSQL_JSON:
        return "null";
    case MYSQL_TIME:
        return "00:00:00";
    case MYSQL_DATE:
    case MYSQL_DATETIME:
    case MYSQL_TIMESTAMP:
        return "0000-00-00";
    case MYSQL_GEOMETRY:
    case MYSQL_INET4:
    case MYSQL_INET6:
    case MYSQL_UUID:
    case MYSQL_OTHER:
        break;
    }
    return NULL;
}

static bool is_zero_or_sign(int byte)
{
    return ascii_is_among(byte, "0-: .");
}

static bool is_zero(Slice text)
{
    return scan_while(&text, is_zero_or_sign).size > 0 && text.size == 0;
}

static bool is_not_point(int byte)
{
    return byte != '.';
}

static bool is_not_comma(int byte)
{
    return byte != ',';
}

static Slice spell_number(uint64_t number, Arena *arena)
{
    return slice_of_text(arena_printf(arena, "%" PRIu64, number));
}

/* With just that many digits after the point. */
static bool fit_fraction(Slice *text, uint32_t digits, Arena *arena)
{
    Slice rest = *text;
    const char *whole = arena_slice_text(arena, scan_while(&rest, is_not_point));

    (void)scan_byte(&rest, '.');
    Slice fraction = scan_while(&rest, ascii_is_digit);

    while (fraction.size > 0 && fraction.data[fraction.size - 1] == '0')
        fraction.size--;
    if (rest.size > 0 || fraction.size > digits)
        return false;
    *text = slice_of_text(arena_printf(arena, "%s%s%s%.*s", whole, digits > 0 ? "." : "",
                                       arena_slice_text(arena, fraction),
                                       (int)(digits - fraction.size), ZEROES));
    return true;
}

/* A whole number, or the part before a point, as the server prints it. */
static bool starts_plainly(Slice text)
{
    bool is_negative_zero = scan_byte(&text, '-') && is_zero(text);
    Slice digits = scan_while(&text, ascii_is_digit);

    return !is_negative_zero && digits.size > 0 && (digits.size == 1 || digits.data[0] != '0') &&
           (text.size == 0 || scan_byte(&text, '.'));
}

static bool is_plain_time(Slice text)
{
    (void)scan_byte(&text, '-');
    size_t hour_digits = scan_while(&text, ascii_is_digit).size;

    for (int i = 0; i < 2; i++)
        if (!scan_byte(&text, ':') || scan_while(&text, ascii_is_digit).size != 2)
            return false;
    return (hour_digits == 2 || hour_digits == 3) && (text.size == 0 || scan_byte(&text, '.'));
}

static bool read_big_endian(Slice *value, Arena *arena)
{
    uint64_t number = 0;

    if (value->size > sizeof number)
        return false;
    while (value->size > 0)
        number = number << 8 | scan_next(value);
    *value = spell_number(number, arena);
    return true;
}

/* From 1, or 0. The collation may ignore case, so that is the second try. */
static size_t find_label(TextList labels, Slice text)
{
    for (size_t i = 0; i < labels.count; i++)
        if (slice_is(text, labels.items[i]))
            return i + 1;
    for (size_t i = 0; i < labels.count; i++)
        if (ascii_spells(text, labels.items[i]))
            return i + 1;
    return 0;
}

static bool number_labels(const MysqlType *type, Slice *value, Arena *arena)
{
    uint64_t number = 0;

    if (type->kind == MYSQL_ENUM && (number = find_label(type->labels, *value)) == 0)
        return false;
    while (type->kind == MYSQL_SET && value->size > 0) {
        size_t place = find_label(type->labels, scan_while(value, is_not_comma));

        if (place == 0)
            return false;
        number |= UINT64_C(1) << (place - 1);
        (void)scan_byte(value, ',');
    }
    *value = spell_number(number, arena);
    return true;
}

static bool pad_bytes(const MysqlType *type, Slice *value, Arena *arena)
{
    size_t size = type->has_length ? type->length : 1;

    if (size > BINARY_LENGTH_MAX || value->size > size)
        return false;
    uint8_t *bytes = arena_alloc(arena, size + 1, 1);

    memcpy(bytes, value->data, value->size);
    *value = slice_make(bytes, size);
    return true;
}

static bool spell(const MysqlType *type, MysqlDefaultKind kind, Slice *value, Arena *arena)
{
    bool is_text = kind == MYSQL_DEFAULT_STRING || kind == MYSQL_DEFAULT_BYTES;
    bool keeps_its_spelling = kind != MYSQL_DEFAULT_NUMBER || starts_plainly(*value);

    switch (type->kind) {
    case MYSQL_INTEGER:
        return kind != MYSQL_DEFAULT_BYTES || read_big_endian(value, arena);
    case MYSQL_BIT:
        return !is_text || read_big_endian(value, arena);
    case MYSQL_YEAR:
        return kind != MYSQL_DEFAULT_BYTES && (value->size == 4 || (!is_text && is_zero(*value)));
    case MYSQL_DECIMAL:
        return kind != MYSQL_DEFAULT_BYTES && starts_plainly(*value) &&
               fit_fraction(value, type->scale, arena);
    case MYSQL_FLOAT:
    case MYSQL_DOUBLE:
        return kind != MYSQL_DEFAULT_BYTES &&
               (type->scale == 0 || type->scale > MYSQL_DECIMAL_DIGITS_MAX ||
                fit_fraction(value, type->scale, arena));
    case MYSQL_CHAR:
        while (value->size > 0 && value->data[value->size - 1] == ' ')
            value->size--;
        return keeps_its_spelling;
    case MYSQL_TEXT:
    case MYSQL_BLOB:
        return keeps_its_spelling;
    case MYSQL_BINARY:
        return keeps_its_spelling && pad_bytes(type, value, arena);
    case MYSQL_JSON:
        return slice_is(*value, "null") || slice_is(*value, "{}") || slice_is(*value, "[]");
    case MYSQL_ENUM:
    case MYSQL_SET:
        return !is_text || number_labels(type, value, arena);
    case MYSQL_DATE:
        return kind == MYSQL_DEFAULT_STRING;
    case MYSQL_TIME:
        return is_plain_time(*value) &&
               fit_fraction(value, MIN_OF(type->length, FRACTION_DIGITS_MAX), arena);
    case MYSQL_DATETIME:
    case MYSQL_TIMESTAMP:
        return kind == MYSQL_DEFAULT_STRING &&
               (memchr(value->data, '.', value->size) == NULL ||
                fit_fraction(value, MIN_OF(type->length, FRACTION_DIGITS_MAX), arena));
    case MYSQL_GEOMETRY:
    case MYSQL_INET4:
    case MYSQL_INET6:
    case MYSQL_UUID:
    case MYSQL_OTHER:
        break;
    }
    return false;
}

static bool fits(const ShapeField *field, const Datum *datum)
{
    Column trial;

    column_init(&trial, field->type);
    Fit fit = field->read(field, datum, &trial);

    column_free(&trial);
    return fit == FIT_EXACT;
}

bool ddl_column_initial(const MysqlColumn *column, const ShapeField *field, Arena *arena,
                        const Datum **out)
{
    const MysqlType *type = &column->type;
    bool is_of_dates =
        type->kind == MYSQL_DATE || type->kind == MYSQL_DATETIME || type->kind == MYSQL_TIMESTAMP;
    bool is_binary = field->type.kind == TYPE_BINARY;
    MysqlDefaultKind kind = column->default_kind;
    Slice value = column->default_value;

    *out = NULL;
    if (kind == MYSQL_DEFAULT_NULL || (kind == MYSQL_DEFAULT_ABSENT && !column->not_null))
        return true;
    if (kind == MYSQL_DEFAULT_COMPUTED ||
        (kind == MYSQL_DEFAULT_ABSENT && implicit_default(type) == NULL))
        return false;
    if (kind == MYSQL_DEFAULT_ABSENT)
        value = slice_of_text(implicit_default(type));
    if (is_of_dates && is_zero(value))
        return true;
    if (!spell(type, kind, &value, arena) || (!is_binary && !text_is_utf8(value)))
        return false;
    Datum *datum = ARENA_NEW(arena, Datum);

    *datum = (Datum){.text = value, .span = 1, .kind = is_binary ? DATUM_BYTES : DATUM_STRING};
    *out = datum;
    return fits(field, datum);
}
