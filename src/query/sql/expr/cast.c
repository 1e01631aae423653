#include "query/sql/expr/cast.h"

#include <float.h>

#include "query/sql/call.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/literal.h"
#include "query/sql/expr/modifier.h"

/* A number converts unasked to any of a higher rank. 0 is for other types. */
static int number_rank(SqlType type)
{
    static const uint32_t order[] = {OID_INT2,    OID_INT4,   OID_INT8,
                                     OID_NUMERIC, OID_FLOAT4, OID_FLOAT8};

    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (sql_type_is(type, order[i]))
            return (int)i + 1;
    return 0;
}

typedef struct {
    uint32_t from;
    uint32_t to;
    bool is_implicit;
    const char *before; /* what goes around the value; it is then cast to its form */
    const char *after;
} Conversion;

/* All that are not between numbers, between strings, or by way of text. */
static const Conversion conversions[] = {
    {OID_DATE, OID_TIMESTAMP, true, "", ""},
    {OID_DATE, OID_TIMESTAMPTZ, true, "wb_instant(CAST(", " AS TIMESTAMP))"},
    {OID_TIMESTAMP, OID_TIMESTAMPTZ, true, "wb_instant(", ")"},
    {OID_TIMESTAMP, OID_DATE, false, "", ""},
    {OID_TIMESTAMP, OID_TIME, false, "", ""},
    {OID_TIMESTAMPTZ, OID_TIMESTAMP, false, "wb_local(", ")"},
    {OID_TIMESTAMPTZ, OID_DATE, false, "wb_local(", ")"},
    {OID_TIMESTAMPTZ, OID_TIME, false, "wb_local(", ")"},
    {OID_TIME, OID_INTERVAL, true, "to_microseconds(epoch_us(", "))"},
    {OID_INTERVAL, OID_TIME, false, "TIME '00:00:00' + ", ""},
    {OID_TIMETZ, OID_TIME, false, "regexp_extract(", ", '^[0-9:.]+')"},
    {OID_INT4, OID_OID, true, "CAST(", " AS BIGINT) & 4294967295"},
    {OID_BOOL, OID_INT4, false, "", ""},
    {OID_INT4, OID_BOOL, false, "", ""},
    {OID_BOOL, OID_TEXT, false, "", ""},
    {OID_BOOL, OID_VARCHAR, false, "", ""},
    {OID_BOOL, OID_BPCHAR, false, "", ""},
    {OID_CHAR, OID_TEXT, true, "", ""},
    {OID_CHAR, OID_INT4, false, "ascii(", ")"},
    {OID_PG_NODE_TREE, OID_TEXT, true, "", ""},
    {OID_JSON, OID_JSONB, false, "wb_in_jsonb(", ")"},
    {OID_JSONB, OID_JSON, false, "", ""},
    {OID_CIDR, OID_INET, true, "regexp_replace(", ", '^([0-9.]+)/32$|^(.*:.*)/128$', '\\1\\2')"},
    {OID_INET, OID_TEXT, false, "regexp_replace(regexp_replace(",
     ", '^[0-9.]+$', '\\0/32'), '^[^/]+$', '\\0/128')"},
    {OID_BIT, OID_VARBIT, true, "", ""},
    {OID_VARBIT, OID_BIT, true, "", ""},
    {OID_MONEY, OID_NUMERIC, false, "wb_in_numeric(regexp_replace(", ", '[$,]', '', 'g'))"},
};

static const Conversion *find_conversion(SqlType from, SqlType to)
{
    for (size_t i = 0; i < COUNT_OF(conversions); i++)
        if (sql_type_is(from, conversions[i].from) && sql_type_is(to, conversions[i].to))
            return &conversions[i];
    return NULL;
}

bool cast_is_implicit(SqlType from, SqlType to)
{
    const Conversion *conversion = find_conversion(from, to);

    if (type_is_unknown(from) || sql_type_oid(from) == sql_type_oid(to))
        return true;
    if (conversion != NULL)
        return conversion->is_implicit;
    if (type_is_list(from) && to.is_array)
        return cast_is_implicit(type_of_elements(from), type_of_elements(to));
    if (type_has_form(to, FORM_OID))
        return type_is_integer(from) || sql_type_is(from, OID_OID) ||
               (type_is_alias(from) && sql_type_is(to, OID_OID)) ||
               (type_category(from) == 'S' && sql_type_is(to, OID_REGCLASS));
    if (type_category(from) == 'S' && type_category(to) == 'S')
        return !type_is_citext(to) && (!sql_type_is(from, OID_NAME) || sql_type_is(to, OID_TEXT));
    return number_rank(from) > 0 && number_rank(to) > number_rank(from);
}

bool cast_prefers(SqlType type)
{
    switch (sql_type_oid(type)) {
    case OID_BOOL:
    case OID_TEXT:
    case OID_OID:
    case OID_FLOAT8:
    case OID_TIMESTAMPTZ:
    case OID_INTERVAL:
    case OID_INET:
    case OID_VARBIT:
        return true;
    default:
        return false;
    }
}

static Expr numeric_text(Translator *t, Expr number)
{
    if (number.exact_text != NULL)
        return expr_make(sql_type(OID_NUMERIC), number.exact_text);
    return expr_make(sql_type(OID_NUMERIC), sql_format(t, "wb_numeric_of(%s)", number.sql));
}

static unsigned integer_digits(Form form)
{
    return form == FORM_INT2 ? 5 : form == FORM_INT4 ? 10 : 19;
}

static Expr convert_number(Translator *t, Expr value, SqlType to)
{
    if (type_has_form(to, FORM_NUMERIC)) {
        if (!type_is_integer(value.type))
            return numeric_text(t, value);
        if (value.literal != NULL || value.is_null)
            return literal_read(t, literal_unknown(t, value.literal), to);
        return form_cast(t, type_fixed(integer_digits(value.type.base->form), 0), value.sql);
    }
    /* DuckDB rounds twice where a DECIMAL has more digits than the float holds. */
    if (type_is_float(to) &&
        value.type.precision > (sql_type_is(to, OID_FLOAT4) ? FLT_DIG : DBL_DIG))
        return form_cast(t, to, sql_format(t, "CAST(%s AS VARCHAR)", value.sql));
    if (!type_has_form(value.type, FORM_NUMERIC) || type_is_fixed(value.type))
        return form_cast(t, to, value.sql);
    if (type_is_integer(to))
        value.sql = sql_format(t, "wb_numeric_round(%s, 0)", value.sql);
    return literal_read(t, expr_make(value.type, value.sql), to);
}

static Expr convert_elements(Translator *t, Expr list, SqlType to)
{
    Expr element = form_element(list.type);
    Expr converted = cast_convert(t, element, type_of_elements(to));

    return expr_make(type_array_of(t, converted.type), form_map(t, list, element, converted.sql));
}

static Expr convert_string(Translator *t, Expr value, SqlType to)
{
    if (sql_type_is(value.type, OID_BPCHAR))
        return expr_make(to, sql_format(t, "rtrim(%s, ' ')", value.sql));
    value.type = to;
    return value;
}

/* jsonb's own text is that of the number or the boolean. */
static Expr convert_jsonb(Translator *t, Expr value, SqlType to)
{
    bool is_bool = sql_type_is(to, OID_BOOL);
    const char *checked = sql_format(t,
                                     "CASE WHEN NOT regexp_matches(%s, '%s') THEN wb_fail('%s', "
                                     "'cannot cast this jsonb value to type %s') ELSE %s END",
                                     value.sql, is_bool ? "^[tf]" : "^[-0-9]",
                                     SQLSTATE_INVALID_PARAMETER, to.base->sql_name, value.sql);
    Expr text = expr_make(sql_type(OID_TEXT), checked);

    return cast_convert(t, literal_read(t, text, is_bool ? to : sql_type(OID_NUMERIC)), to);
}

static Expr convert(Translator *t, Expr value, SqlType to)
{
    SqlType from = value.type;
    const Conversion *conversion = find_conversion(from, to);
    bool from_string = type_category(from) == 'S';

    if (conversion != NULL)
        return form_cast(t, to,
                         sql_format(t, "%s%s%s", conversion->before, value.sql, conversion->after));
    if (type_is_list(from) && to.is_array)
        return convert_elements(t, value, to);
    if (number_rank(from) > 0 && number_rank(to) > 0)
        return convert_number(t, value, to);
    if ((type_has_form(from, FORM_OID) || type_is_integer(from)) &&
        (type_has_form(to, FORM_OID) || type_is_integer(to)))
        return form_cast(t, to, value.sql);
    if (type_category(to) == 'S')
        return from_string ? convert_string(t, value, to) : expr_make(to, form_text(t, value));
    if (from_string)
        return literal_read(t, convert_string(t, value, sql_type(OID_TEXT)), to);
    if (sql_type_is(from, OID_JSONB) && (number_rank(to) > 0 || sql_type_is(to, OID_BOOL)))
        return convert_jsonb(t, value, to);
    return expr_fail(t, SQLSTATE_CANNOT_CAST, "cannot cast type %s to %s", type_label(t, from),
                     type_label(t, to));
}

Expr cast_convert(Translator *t, Expr value, SqlType to)
{
    if (sql_type_oid(value.type) == sql_type_oid(to))
        return value;
    to.modifier = -1;
    to.precision = to.scale = 0;
    if (type_is_unknown(value.type))
        return literal_read(t, value, to);
    Expr converted = convert(t, value, to);

    converted.is_constant = value.is_constant && !type_is_alias(value.type) && !type_is_alias(to);
    converted.is_null = value.is_null;
    if (type_is_integer(value.type) && number_rank(to) > 0)
        converted.literal = value.literal;
    return converted;
}

static Expr hold_record(Translator *t, Expr record, SqlType to)
{
    Texts members = {0};

    if (record.type.field_count != to.field_count)
        return expr_fail(t, SQLSTATE_DATATYPE_MISMATCH,
                         "the records have different numbers of fields");
    for (size_t i = 0; i < to.field_count; i++)
        SQL_PUSH(t, &members,
                 sql_format(t, "f%zu := %s", i,
                            cast_hold(t, form_field(t, record, i), to.fields[i].type).sql));
    return expr_make(to, sql_format(t, "CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END",
                                    record.sql, sql_join(t, &members, ", ")));
}

Expr cast_hold(Translator *t, Expr value, SqlType to)
{
    Expr held = cast_convert(t, value, to);

    if (to.base->form == FORM_RECORD && to.fields == NULL)
        return held;
    if (t->failed || (held.type.precision == to.precision && held.type.scale == to.scale &&
                      held.type.fields == to.fields)) {
        held.type = to;
        return held;
    }
    if (held.is_null) {
        held = form_cast(t, to, "NULL");
    } else if (to.is_array) {
        Expr element = form_element(held.type);

        held = expr_make(
            to, form_map(t, held, element, cast_hold(t, element, type_of_elements(to)).sql));
    } else if (to.base->form == FORM_RECORD) {
        held = hold_record(t, held, to);
    } else {
        held = type_is_fixed(to) ? form_cast(t, to, held.sql) : numeric_text(t, held);
    }
    held.is_constant = value.is_constant;
    held.is_null = value.is_null;
    return held;
}

Expr cast_explicit(Translator *t, Expr value, SqlType to)
{
    if (to.modifier < 0) {
        Expr converted = cast_convert(t, value, to);

        converted.type.modifier = -1;
        return converted;
    }
    return modifier_apply(t, cast_convert(t, modifier_complete_literal(t, value, to), to),
                          to.modifier);
}

Expr cast_settle(Translator *t, Expr value)
{
    return type_is_unknown(value.type) ? cast_convert(t, value, sql_type(OID_TEXT)) : value;
}

static SqlType type_of_stored(Type stored)
{
    static const uint32_t oids[] = {
        [TYPE_BOOLEAN] = OID_BOOL,
        [TYPE_INT] = OID_INT4,
        [TYPE_LONG] = OID_INT8,
        [TYPE_FLOAT] = OID_FLOAT4,
        [TYPE_DOUBLE] = OID_FLOAT8,
        [TYPE_DATE] = OID_DATE,
        [TYPE_TIME] = OID_TIME,
        [TYPE_TIMESTAMP] = OID_TIMESTAMP,
        [TYPE_TIMESTAMPTZ] = OID_TIMESTAMPTZ,
        [TYPE_UUID] = OID_UUID,
        [TYPE_STRING] = OID_TEXT,
        [TYPE_BINARY] = OID_BYTEA,
    };

    return stored.kind == TYPE_DECIMAL ? type_fixed(stored.precision, stored.scale)
                                       : sql_type(oids[stored.kind]);
}

/* The lake holds what Postgres printed, so text needs no check. */
static Expr read_stored_text(Translator *t, const char *sql, SqlType to)
{
    Form form = to.base->form;

    if (!to.is_array && (form == FORM_TEXT || form == FORM_NUMERIC))
        return expr_make(to, sql);
    return literal_read(t, expr_make(sql_type(OID_TEXT), sql), to);
}

static Expr read_stored(Translator *t, const char *sql, Type stored, SqlType to)
{
    Expr value = expr_make(type_of_stored(stored), sql);

    if (stored.is_list) {
        Expr element = form_element(to);
        Expr read = cast_stored(t, element.sql, type_element(stored), element.type);

        return expr_make(type_array_of(t, read.type), form_map(t, value, element, read.sql));
    }
    if (stored.kind == TYPE_STRING)
        return read_stored_text(t, sql, to);
    /* The rest are the plain mapping, or what `types` in the config file allows. */
    if (stored.kind == TYPE_UUID)
        return form_cast(t, to, sql);
    if (stored.kind == TYPE_BINARY && !sql_type_is(to, OID_BYTEA))
        return read_stored_text(t, sql_format(t, "decode(%s)", sql), to);
    if (type_has_form(to, FORM_TEXT))
        return expr_make(to, form_text(t, value));
    if (sql_type_is(value.type, sql_type_oid(to)) || number_rank(to) > 0)
        return cast_convert(t, value, to);
    return form_cast(t, to, sql);
}

Expr cast_stored(Translator *t, const char *sql, Type stored, SqlType to)
{
    Expr value = read_stored(t, sql, stored, to);

    value.type.modifier = to.modifier;
    return value;
}
