#include "source/mysql_type.h"

#include "base/scan.h"
#include "base/text.h"
#include "row/decimal.h"

enum {
    UINT64_DIGITS = 20,
    FLOAT_BITS_MAX = 24,
    ENUM_LABELS_MAX = 65535,
};

/* A phrase comes before those that it starts with. */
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
    {"varbinary, tinyblob, blob, mediumblob, longblob, long varbinary", MYSQL_BLOB, 0},
    {"tinytext, text, mediumtext, longtext, long varchar, long", MYSQL_TEXT, 0},
    {"varchar, nvarchar, char varying, character varying, nchar varying", MYSQL_TEXT, 0},
    {"char, character, nchar", MYSQL_CHAR, 0},
    {"binary", MYSQL_BINARY, 0},
    {"json", MYSQL_JSON, 0},
    {"enum", MYSQL_ENUM, 0},
    {"set", MYSQL_SET, 0},
    {"date", MYSQL_DATE, 0},
    {"time", MYSQL_TIME, 0},
    {"datetime", MYSQL_DATETIME, 0},
    {"timestamp", MYSQL_TIMESTAMP, 0},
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
    if (type->kind == MYSQL_FLOAT && type->length > FLOAT_BITS_MAX)
        type->kind = MYSQL_DOUBLE;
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
    return shown_as(by_lake_kind[in_lake.kind].name, by_lake_kind[in_lake.kind].category);
}
