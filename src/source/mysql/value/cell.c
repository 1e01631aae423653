/* From a cell's spelling to the lake's value, for each pair of types that makes sense. */
#include "source/mysql/value/cell.h"

#include "base/text.h"
#include "row/hex.h"
#include "row/uuid_text.h"
#include "source/mysql/value/moment.h"
#include "source/mysql/value/number.h"
#include "source/mysql_value.h"

#define REASON_TWIN_LABEL "another of its labels prints the same"

/* Types whose spelling is read the same way. */
typedef enum {
    FAMILY_INTEGER,
    FAMILY_DECIMAL,
    FAMILY_FLOAT,
    FAMILY_DOUBLE,
    FAMILY_MOMENT,
    FAMILY_TIME,
    FAMILY_LABEL, /* as a number it is the label's, as in the server's own arithmetic */
    FAMILY_TEXT,
    FAMILY_BYTES,
    FAMILY_GEOMETRY,
    FAMILY_UUID,
    FAMILY_OTHER,
    FAMILY_COUNT,
} Family;

enum {
    KIND_COUNT = TYPE_BINARY + 1
};

static const Family families[] = {
    [MYSQL_OTHER] = FAMILY_OTHER,       [MYSQL_INTEGER] = FAMILY_INTEGER,
    [MYSQL_YEAR] = FAMILY_INTEGER,      [MYSQL_BIT] = FAMILY_INTEGER,
    [MYSQL_DECIMAL] = FAMILY_DECIMAL,   [MYSQL_FLOAT] = FAMILY_FLOAT,
    [MYSQL_DOUBLE] = FAMILY_DOUBLE,     [MYSQL_CHAR] = FAMILY_TEXT,
    [MYSQL_TEXT] = FAMILY_TEXT,         [MYSQL_BINARY] = FAMILY_BYTES,
    [MYSQL_BLOB] = FAMILY_BYTES,        [MYSQL_JSON] = FAMILY_TEXT,
    [MYSQL_ENUM] = FAMILY_LABEL,        [MYSQL_SET] = FAMILY_LABEL,
    [MYSQL_DATE] = FAMILY_MOMENT,       [MYSQL_TIME] = FAMILY_TIME,
    [MYSQL_DATETIME] = FAMILY_MOMENT,   [MYSQL_TIMESTAMP] = FAMILY_MOMENT,
    [MYSQL_GEOMETRY] = FAMILY_GEOMETRY, [MYSQL_INET4] = FAMILY_OTHER,
    [MYSQL_INET6] = FAMILY_OTHER,       [MYSQL_UUID] = FAMILY_UUID,
};

static const char *parse_boolean(Slice text, Column *out)
{
    return cast_append_text(out, text) == FIT_EXACT ? NULL : REASON_NOT_BOOLEAN;
}

static const char *parse_time_of_day(Slice text, Column *out)
{
    Fit fit = cast_append_text(out, text);

    return fit == FIT_EXACT ? NULL : fit == FIT_NEAREST ? REASON_END_OF_DAY : REASON_NOT_TIME;
}

static const char *parse_uuid_bytes(Slice bytes, Column *out)
{
    if (bytes.size != UUID_SIZE)
        return value_reject(out, REASON_NOT_UUID);
    column_append_fixed(out, bytes.data, UUID_SIZE);
    return NULL;
}

/* But for strings, which hold all but a geometry. */
static TextValueRead *const parsers[FAMILY_COUNT][KIND_COUNT] = {
    [FAMILY_INTEGER][TYPE_BOOLEAN] = parse_boolean,
    [FAMILY_INTEGER][TYPE_INT] = text_value_integer,
    [FAMILY_INTEGER][TYPE_LONG] = text_value_integer,
    [FAMILY_INTEGER][TYPE_FLOAT] = text_value_integer_as_float,
    [FAMILY_INTEGER][TYPE_DOUBLE] = text_value_integer_as_float,
    [FAMILY_INTEGER][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_DECIMAL][TYPE_INT] = text_value_integer,
    [FAMILY_DECIMAL][TYPE_LONG] = text_value_integer,
    [FAMILY_DECIMAL][TYPE_FLOAT] = text_value_number_as_float,
    [FAMILY_DECIMAL][TYPE_DOUBLE] = text_value_number_as_float,
    [FAMILY_DECIMAL][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_FLOAT][TYPE_INT] = text_value_float4_as_integer,
    [FAMILY_FLOAT][TYPE_LONG] = text_value_float4_as_integer,
    [FAMILY_FLOAT][TYPE_FLOAT] = text_value_float4,
    [FAMILY_FLOAT][TYPE_DOUBLE] = text_value_float4,
    [FAMILY_FLOAT][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_DOUBLE][TYPE_INT] = text_value_float8_as_integer,
    [FAMILY_DOUBLE][TYPE_LONG] = text_value_float8_as_integer,
    [FAMILY_DOUBLE][TYPE_FLOAT] = text_value_number_as_float,
    [FAMILY_DOUBLE][TYPE_DOUBLE] = text_value_float8,
    [FAMILY_DOUBLE][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_MOMENT][TYPE_DATE] = my_moment_read,
    [FAMILY_MOMENT][TYPE_TIMESTAMP] = my_moment_read,
    [FAMILY_MOMENT][TYPE_TIMESTAMPTZ] = my_moment_read,
    [FAMILY_TIME][TYPE_TIME] = parse_time_of_day,

    [FAMILY_LABEL][TYPE_INT] = text_value_integer,
    [FAMILY_LABEL][TYPE_LONG] = text_value_integer,
    [FAMILY_LABEL][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_TEXT][TYPE_INT] = text_value_integer,
    [FAMILY_TEXT][TYPE_LONG] = text_value_integer,
    [FAMILY_TEXT][TYPE_FLOAT] = text_value_number_as_float,
    [FAMILY_TEXT][TYPE_DOUBLE] = text_value_number_as_float,
    [FAMILY_TEXT][TYPE_DECIMAL] = text_value_decimal,
    [FAMILY_TEXT][TYPE_UUID] = text_value_uuid,
    [FAMILY_TEXT][TYPE_BINARY] = text_value_raw,

    [FAMILY_BYTES][TYPE_UUID] = parse_uuid_bytes,
    [FAMILY_BYTES][TYPE_BINARY] = text_value_raw,
    [FAMILY_GEOMETRY][TYPE_BINARY] = text_value_raw,
    [FAMILY_UUID][TYPE_UUID] = text_value_uuid,
};

unsigned my_cell_kinds(const MysqlType *type)
{
    Family family = families[type->kind];
    unsigned kinds = family == FAMILY_GEOMETRY ? 0 : 1U << TYPE_STRING;

    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        kinds |= (unsigned)(parsers[family][kind] != NULL) << kind;
    return kinds;
}

void my_scratch_free(MyScratch *scratch)
{
    buffer_free(&scratch->spelling);
    buffer_free(&scratch->text);
}

static inline bool spell(const MyCell *cell, Slice *bytes, MyScratch *scratch)
{
    if (cell->spell == NULL)
        return true;
    scratch->spelling.size = 0;
    return cell->spell(cell, bytes, &scratch->spelling);
}

static Slice to_utf8(const MyCell *cell, Slice spelling, MyScratch *scratch)
{
    scratch->text.size = 0;
    (void)my_charset_append(cell->charset, spelling, &scratch->text);
    return slice_make(buffer_text(&scratch->text), scratch->text.size);
}

static const char *read_string(const MyCell *cell, Slice bytes, MyScratch *scratch, Column *out)
{
    if (UNLIKELY(!spell(cell, &bytes, scratch)))
        return value_reject(out, REASON_UNREADABLE);
    bool is_exact = my_charset_append(cell->charset, bytes, &out->values);

    column_end_value(out);
    return is_exact ? NULL : REASON_BAD_BYTES;
}

static const char *read_parsed(const MyCell *cell, Slice bytes, MyScratch *scratch, Column *out)
{
    if (UNLIKELY(!spell(cell, &bytes, scratch)))
        return value_reject(out, REASON_UNREADABLE);
    return cell->parse(bytes, out);
}

static const char *read_converted(const MyCell *cell, Slice bytes, MyScratch *scratch, Column *out)
{
    if (!spell(cell, &bytes, scratch))
        return value_reject(out, REASON_UNREADABLE);
    return cell->parse(to_utf8(cell, bytes, scratch), out);
}

/* The copy and the log have a BIT in the same bytes. */
static const char *read_bits(const MyCell *cell, Slice bytes, MyScratch *scratch, Column *out)
{
    (void)scratch;
    Fit fit = mysql_append_bits(out, (int32_t)cell->type->length, my_big_endian(bytes));

    return fit == FIT_EXACT ? NULL : REASON_NUMBER_RANGE;
}

static bool spell_bits(const MyCell *cell, Slice *bytes, Buffer *room)
{
    (void)cell;
    my_print_unsigned(room, my_big_endian(*bytes));
    return my_spelled_in(room, bytes);
}

bool my_cell_is_label(const MysqlType *type, const Field *field)
{
    return families[type->kind] == FAMILY_LABEL && field->type.kind == TYPE_STRING;
}

/* The catalog shows "?" for a character that it cannot, so such labels may differ after all. */
static bool are_twins(const char *a, const char *b)
{
    return text_equal(a, b) && strchr(a, '?') == NULL;
}

static int compare_labels(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool my_cell_has_twin_labels(const MysqlType *type, const Field *field)
{
    size_t count = type->labels.count;

    if (!field->is_key || !my_cell_is_label(type, field) || count == 0)
        return false;
    const char **sorted = NEW_ARRAY(const char *, count);

    memcpy(sorted, type->labels.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_labels);
    bool has_twins = sorted[0][0] == '\0';

    for (size_t i = 1; i < count && !has_twins; i++)
        has_twins = are_twins(sorted[i - 1], sorted[i]);
    free(sorted);
    return has_twins;
}

static bool is_among_first(TextList labels, size_t count, const char *label)
{
    for (size_t i = 0; i < count; i++)
        if (are_twins(labels.items[i], label))
            return true;
    return false;
}

/* Of the numbers that print alike, the one that the server stores for that text is no twin. */
static bool is_twin_label(const MysqlType *type, uint64_t number)
{
    TextList labels = type->labels;

    if (type->kind == MYSQL_ENUM && number == 0)
        return is_among_first(labels, labels.count, "");
    if (type->kind == MYSQL_ENUM)
        return number <= labels.count &&
               is_among_first(labels, number - 1, labels.items[number - 1]);
    for (size_t i = 0; i < labels.count; i++)
        if ((number >> i & 1) != 0 &&
            (labels.items[i][0] == '\0' || is_among_first(labels, i, labels.items[i])))
            return true;
    return false;
}

MyCell my_cell_make(const MysqlType *type, const MyCharset *charset, const Field *field)
{
    Family family = families[type->kind];
    TypeKind kind = field->type.kind;
    bool is_text = family == FAMILY_TEXT && kind != TYPE_BINARY;
    MyCell cell = {.read = read_parsed, .type = type};

    CHECK((my_cell_kinds(type) >> kind & 1) != 0);
    cell.parse = parsers[family][kind];
    if (charset != NULL && (is_text || my_cell_is_label(type, field)))
        cell.charset = charset;
    else if (cell.parse != text_value_raw && cell.parse != parse_uuid_bytes)
        cell.charset = my_charset_utf8();
    if (type->kind == MYSQL_BIT)
        cell.spell = spell_bits;
    if (kind == TYPE_STRING) {
        cell.read = type->kind == MYSQL_BIT ? read_bits : read_string;
    } else if (is_text) {
        cell.read = read_converted;
        cell.check_spelling =
            kind == TYPE_UUID ? text_value_check_uuid_key : text_value_check_number_key;
    }
    cell.checks_key = cell.check_spelling != NULL || (charset != NULL && cell.charset == charset);
    return cell;
}

const char *my_cell_check_key(const MyCell *cell, Slice bytes, MyScratch *scratch)
{
    if (cell->number_of_twin != NULL && is_twin_label(cell->type, cell->number_of_twin(bytes)))
        return REASON_TWIN_LABEL;
    if (!spell(cell, &bytes, scratch))
        return REASON_UNREADABLE;
    if (my_charset_has_twin(cell->charset, bytes))
        return REASON_KEY_SPELLING;
    return cell->check_spelling ? cell->check_spelling(to_utf8(cell, bytes, scratch)) : NULL;
}

const char *my_cell_cure(const MyCell *cell, const Field *field)
{
    Family family = families[cell->type->kind];

    if (family == FAMILY_LABEL)
        return cell->type->kind == MYSQL_ENUM ? "int" : "\"decimal(20,0)\"";
    if (family == FAMILY_BYTES || (family == FAMILY_TEXT && field->type.kind == TYPE_STRING))
        return "binary";
    return "string";
}

Slice my_cell_describe(const MyCell *cell, Slice bytes, MyScratch *scratch, Slice *text)
{
    Slice spelling = bytes;
    bool is_spelled = spell(cell, &spelling, scratch);

    if (!is_spelled || spelling.size == 0)
        spelling = slice_make(bytes.data, is_spelled ? 0 : bytes.size);
    if (is_spelled && cell->charset != NULL) {
        *text = to_utf8(cell, spelling, scratch);
        return spelling;
    }
    scratch->text.size = 0;
    buffer_append_text(&scratch->text, "\\x");
    hex_append(&scratch->text, spelling);
    *text = buffer_slice(&scratch->text);
    return spelling;
}
