#include "source/mysql_type.h"

#include <inttypes.h>

#include "base/scan.h"
#include "base/text.h"
#include "row/decimal.h"

enum {
    UINT64_DIGITS = 20,
    FLOAT_BITS_MAX = 24,
    DECIMAL_DEFAULT_DIGITS = 10,
    SHORT_YEAR_DIGITS = 2,
    ENUM_LABELS_MAX = 65535,
};

/* A phrase comes before those that it starts with. The first of each kind and size is its name. */
static const struct {
    const char *phrases;
    MysqlKind kind;
    unsigned bits;
} names[] = {
    {"tinyint, bool, boolean, int1", MYSQL_INTEGER, 8},
    {"smallint, int2", MYSQL_INTEGER, 16},
    {"mediumint, middleint, int3", MYSQL_INTEGER, 24},
    {"int, integer, int4", MYSQL_INTEGER, 32},
    {"bigint, int8", MYSQL_INTEGER, 64},
    {"year", MYSQL_YEAR, 0},
    {"bit", MYSQL_BIT, 0},
    {"decimal, numeric, dec, fixed", MYSQL_DECIMAL, 0},
    {"float, float4", MYSQL_FLOAT, 0},
    {"double precision, double, real, float8", MYSQL_DOUBLE, 0},
    {"varbinary", MYSQL_BLOB, 0},
    {"tinyblob", MYSQL_BLOB, 8},
    {"blob", MYSQL_BLOB, 16},
    {"mediumblob, long varbinary", MYSQL_BLOB, 24},
    {"longblob", MYSQL_BLOB, 32},
    {"tinytext", MYSQL_TEXT, 8},
    {"text", MYSQL_TEXT, 16},
    {"mediumtext, long varchar, long char varying, long character varying, long", MYSQL_TEXT, 24},
    {"longtext", MYSQL_TEXT, 32},
    {"varchar, nvarchar, varcharacter, char varying, character varying", MYSQL_TEXT, 0},
    {"nchar varying, nchar varchar", MYSQL_TEXT, 0},
    {"char, character, nchar", MYSQL_CHAR, 0},
    {"binary", MYSQL_BINARY, 0},
    {"json", MYSQL_JSON, 0},
    {"enum", MYSQL_ENUM, 0},
    {"set", MYSQL_SET, 0},
    {"date", MYSQL_DATE, 0},
    {"time", MYSQL_TIME, 0},
    {"datetime", MYSQL_DATETIME, 0},
    {"timestamp", MYSQL_TIMESTAMP, 0},
    {"geometry, point, linestring, polygon, geometrycollection, geomcollection", MYSQL_GEOMETRY, 0},
    {"multipoint, multilinestring, multipolygon", MYSQL_GEOMETRY, 0},
    {"inet4", MYSQL_INET4, 0},
    {"inet6", MYSQL_INET6, 0},
    {"uuid", MYSQL_UUID, 0},
};

static bool take_name(MysqlTokens *tokens, MysqlType *out)
{
    *out = (MysqlType){.kind = MYSQL_OTHER};
    if (mysql_take(tokens, "serial")) {
        *out = (MysqlType){.kind = MYSQL_INTEGER, .bits = 64, .is_unsigned = true};
        return true;
    }
    (void)mysql_take(tokens, "national");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (mysql_take(tokens, names[i].phrases)) {
            *out = (MysqlType){.kind = names[i].kind, .bits = names[i].bits};
            return true;
        }
    }
    if (tokens->kind != MYSQL_TOKEN_WORD)
        return false;
    mysql_tokens_advance(tokens);
    return true;
}

static bool take_size(MysqlTokens *tokens, uint32_t *out)
{
    Slice digits = tokens->text;
    uint64_t size;

    if (tokens->kind != MYSQL_TOKEN_NUMBER || !scan_unsigned(&digits, UINT32_MAX, &size) ||
        digits.size > 0)
        return false;
    *out = (uint32_t)size;
    mysql_tokens_advance(tokens);
    return true;
}

static bool take_sizes(MysqlTokens *tokens, MysqlType *type)
{
    type->has_length = true;
    if (!take_size(tokens, &type->length))
        return false;
    if (mysql_take_symbol(tokens, ','))
        return take_size(tokens, &type->scale);
    if (type->kind == MYSQL_FLOAT) /* a number alone only chooses between the two */
        *type = (MysqlType){.kind = type->length > FLOAT_BITS_MAX ? MYSQL_DOUBLE : MYSQL_FLOAT};
    return true;
}

static size_t count_items(MysqlTokens tokens)
{
    size_t count = 0;

    do {
        mysql_skip_item(&tokens);
        count++;
    } while (mysql_take_symbol(&tokens, ','));
    return count;
}

/* The server drops the spaces that end a label. */
static bool take_labels(MysqlTokens *tokens, Arena *arena, MysqlType *type)
{
    size_t count = count_items(*tokens);
    bool are_texts = true;

    if (count > (type->kind == MYSQL_SET ? MYSQL_SET_LABELS_MAX : ENUM_LABELS_MAX))
        return false;
    const char **labels = ARENA_ARRAY(arena, const char *, count);

    for (size_t i = 0; i < count; i++) {
        Slice label;

        if ((i > 0 && !mysql_take_symbol(tokens, ',')) || !mysql_take_bytes(tokens, arena, &label))
            return false;
        while (label.size > 0 && label.data[label.size - 1] == ' ')
            label.size--;
        labels[i] = arena_slice_text(arena, label);
        are_texts = are_texts && strlen(labels[i]) == label.size && text_is_utf8(label);
    }
    if (are_texts)
        type->labels = (TextList){labels, count};
    return true;
}

bool mysql_type_take_attribute(MysqlTokens *tokens, MysqlType *type)
{
    bool is_binary = mysql_take(tokens, "byte");

    if (!is_binary) {
        if (mysql_take(tokens, "unsigned, zerofill")) {
            type->is_unsigned = true;
            return true;
        }
        if (mysql_take(tokens, "compressed")) {
            if (mysql_take_symbol(tokens, '='))
                mysql_tokens_advance(tokens);
            return true;
        }
        if (!mysql_take(tokens, "character set, char set, charset, collate"))
            return mysql_take(tokens, "signed, binary, ascii, unicode");
        is_binary = ascii_spells(tokens->text, "binary");
        mysql_tokens_advance(tokens);
    }
    if (is_binary && (type->kind == MYSQL_CHAR || type->kind == MYSQL_TEXT))
        type->kind = type->kind == MYSQL_CHAR ? MYSQL_BINARY : MYSQL_BLOB;
    return true;
}

bool mysql_type_take(MysqlTokens *tokens, Arena *arena, MysqlType *out)
{
    if (!take_name(tokens, out))
        return false;
    if (mysql_take_symbol(tokens, '(')) {
        bool has_labels = out->kind == MYSQL_ENUM || out->kind == MYSQL_SET;

        if (!(has_labels ? take_labels(tokens, arena, out) : take_sizes(tokens, out)) ||
            !mysql_take_symbol(tokens, ')'))
            return false;
    }
    while (mysql_type_take_attribute(tokens, out))
        continue;
    if (out->kind == MYSQL_BIT)
        return out->length <= MYSQL_BITS_MAX;
    return out->kind != MYSQL_DECIMAL ||
           (out->length <= MYSQL_DECIMAL_DIGITS_MAX && out->scale <= out->length);
}

void mysql_type_settle(MysqlType *type)
{
    MysqlKind kind = type->kind;

    if (kind == MYSQL_INTEGER || (kind == MYSQL_YEAR && type->length != SHORT_YEAR_DIGITS))
        type->length = 0;
    else if (kind == MYSQL_DECIMAL && type->length == 0)
        type->length = DECIMAL_DEFAULT_DIGITS;
    else if (kind == MYSQL_BIT && type->length == 0)
        type->length = 1;
    bool is_fixed = kind == MYSQL_CHAR || kind == MYSQL_BINARY;
    bool is_varying = (kind == MYSQL_TEXT || kind == MYSQL_BLOB) && type->bits == 0;

    if (is_fixed && !type->has_length)
        type->length = 1;
    type->has_length = type->length > 0 || is_fixed || is_varying;
    type->is_unsigned = type->is_unsigned && kind != MYSQL_YEAR;
}

bool mysql_type_equal(const MysqlType *a, const MysqlType *b)
{
    if (a->kind != b->kind || a->bits != b->bits || a->is_unsigned != b->is_unsigned ||
        a->length != b->length || a->scale != b->scale || a->labels.count != b->labels.count)
        return false;
    for (size_t i = 0; i < a->labels.count; i++)
        if (!text_equal(a->labels.items[i], b->labels.items[i]))
            return false;
    return true;
}

static Slice name_of(const MysqlType *type)
{
    if (type->kind == MYSQL_DOUBLE)
        return slice_of_text("double");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].kind == type->kind && names[i].bits == type->bits)
            return slice_make(names[i].phrases, strcspn(names[i].phrases, ","));
    return slice_of_text("unknown");
}

static void append_labels(Buffer *out, TextList labels)
{
    for (size_t i = 0; i < labels.count; i++) {
        buffer_append_text(out, i == 0 ? "('" : "','");
        for (const char *at = labels.items[i]; *at != '\0'; at++) {
            if (*at == '\'' || *at == '\\')
                buffer_append_byte(out, (uint8_t)*at);
            buffer_append_byte(out, (uint8_t)*at);
        }
    }
    buffer_append_text(out, labels.count > 0 ? "')" : "");
}

const char *mysql_type_text(const MysqlType *type, Arena *arena)
{
    bool has_scale =
        type->kind == MYSQL_DECIMAL || type->kind == MYSQL_FLOAT || type->kind == MYSQL_DOUBLE;
    Buffer text = {0};

    buffer_append_slice(&text, name_of(type));
    append_labels(&text, type->labels);
    if (type->has_length && has_scale)
        buffer_printf(&text, "(%" PRIu32 ",%" PRIu32 ")", type->length, type->scale);
    else if (type->has_length)
        buffer_printf(&text, "(%" PRIu32 ")", type->length);
    buffer_append_text(&text, type->is_unsigned ? " unsigned" : "");
    const char *kept = arena_slice_text(arena, buffer_slice(&text));

    buffer_free(&text);
    return kept;
}

bool mysql_type_is_vague(const MysqlType *type)
{
    if (type->kind == MYSQL_ENUM || type->kind == MYSQL_SET)
        return type->labels.count == 0;
    return (type->kind == MYSQL_DECIMAL || type->kind == MYSQL_BIT) && type->length == 0;
}

static Type integer_in_lake(unsigned bits, bool is_unsigned)
{
    if (bits + is_unsigned > 64)
        return (Type){.kind = TYPE_DECIMAL, .precision = UINT64_DIGITS};
    return (Type){.kind = bits + is_unsigned > 32 ? TYPE_LONG : TYPE_INT};
}

Type mysql_type_in_lake(const MysqlType *type)
{
    bool is_vague = mysql_type_is_vague(type);

    switch (type->kind) {
    case MYSQL_INTEGER:
    case MYSQL_YEAR:
        return integer_in_lake(type->bits, type->is_unsigned);
    case MYSQL_ENUM:
    case MYSQL_SET:
        if (is_vague)
            return integer_in_lake(type->kind == MYSQL_SET ? MYSQL_SET_LABELS_MAX : 16, true);
        break;
    case MYSQL_DECIMAL:
        if (!is_vague)
            return decimal_type((DecimalDigits){(int32_t)type->length, (int32_t)type->scale});
        break;
    case MYSQL_FLOAT:
        return (Type){.kind = TYPE_FLOAT};
    case MYSQL_DOUBLE:
        return (Type){.kind = TYPE_DOUBLE};
    case MYSQL_BINARY:
    case MYSQL_BLOB:
    case MYSQL_GEOMETRY:
        return (Type){.kind = TYPE_BINARY};
    case MYSQL_DATE:
        return (Type){.kind = TYPE_DATE};
    case MYSQL_DATETIME:
        return (Type){.kind = TYPE_TIMESTAMP};
    case MYSQL_TIMESTAMP:
        return (Type){.kind = TYPE_TIMESTAMPTZ};
    case MYSQL_OTHER:
    case MYSQL_BIT:
    case MYSQL_CHAR:
    case MYSQL_TEXT:
    case MYSQL_JSON:
    case MYSQL_INET4:
    case MYSQL_INET6:
    case MYSQL_UUID:
    case MYSQL_TIME: /* it is a duration, of up to 838 hours either way */
        break;
    }
    return (Type){.kind = TYPE_STRING};
}

static SourceColumn shown_as(const char *type_name, char category)
{
    return (SourceColumn){
        .type_schema = "pg_catalog", .type_name = type_name, .category = category, .modifier = -1};
}

static SourceColumn shown_as_numeric(uint32_t precision, uint32_t scale)
{
    SourceColumn shown = shown_as("numeric", 'N');

    if (precision > 0)
        shown.modifier = decimal_modifier((DecimalDigits){(int32_t)precision, (int32_t)scale});
    return shown;
}

SourceColumn mysql_type_shown(const MysqlType *type)
{
    static const struct {
        const char *name;
        char category;
    } by_lake_kind[] = {
        [TYPE_INT] = {"int4", 'N'},
        [TYPE_LONG] = {"int8", 'N'},
        [TYPE_FLOAT] = {"float4", 'N'},
        [TYPE_DOUBLE] = {"float8", 'N'},
        [TYPE_DATE] = {"date", 'D'},
        [TYPE_TIMESTAMP] = {"timestamp", 'D'},
        [TYPE_TIMESTAMPTZ] = {"timestamptz", 'D'},
        [TYPE_STRING] = {"text", 'S'},
        [TYPE_BINARY] = {"bytea", 'U'},
    };
    Type in_lake = mysql_type_in_lake(type);

    if (type->kind == MYSQL_ENUM || type->kind == MYSQL_SET) {
        /* Postgres has no types of these names, so its clients are shown the lake's. */
        SourceColumn shown = shown_as(type->kind == MYSQL_ENUM ? "enum" : "set", 'S');

        shown.labels = type->labels;
        return shown;
    }
    if (type->kind == MYSQL_TIME) { /* nor of this one */
        SourceColumn shown = shown_as("duration", 'S');

        shown.modifier = (int32_t)type->length;
        return shown;
    }
    if (type->kind == MYSQL_GEOMETRY) /* nor this */
        return shown_as("spatial", 'U');
    if (type->kind == MYSQL_BIT) {
        SourceColumn shown = shown_as("bit", 'V');

        shown.modifier = type->length > 0 ? (int32_t)type->length : -1;
        return shown;
    }
    if (type->kind == MYSQL_DECIMAL)
        return shown_as_numeric(type->length, type->scale);
    if (in_lake.kind == TYPE_DECIMAL)
        return shown_as_numeric(in_lake.precision, 0);
    if (type->kind == MYSQL_JSON)
        return shown_as("json", 'U');
    if (type->kind == MYSQL_UUID)
        return shown_as("uuid", 'U');
    return shown_as(by_lake_kind[in_lake.kind].name, by_lake_kind[in_lake.kind].category);
}

SourceColumn mysql_type_shown_held(const MysqlType *type, Type held)
{
    bool is_foreign =
        type->kind == MYSQL_ENUM || type->kind == MYSQL_SET || type->kind == MYSQL_TIME;

    if (is_foreign || type_equal(held, mysql_type_in_lake(type)))
        return mysql_type_shown(type);
    return shown_as("chosen", 'U');
}
