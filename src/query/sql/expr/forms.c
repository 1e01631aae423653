#include "query/sql/expr/forms.h"

#include "base/buffer.h"
#include "base/text.h"
#include "query/sql/call.h"
#include "query/sql/expr/cast.h"

static const char *const form_names[] = {
    [FORM_BOOL] = "BOOLEAN",        [FORM_INT2] = "SMALLINT",
    [FORM_INT4] = "INTEGER",        [FORM_INT8] = "BIGINT",
    [FORM_OID] = "BIGINT",          [FORM_FLOAT4] = "FLOAT",
    [FORM_FLOAT8] = "DOUBLE",       [FORM_NUMERIC] = "VARCHAR",
    [FORM_DATE] = "DATE",           [FORM_TIME] = "TIME",
    [FORM_TIMESTAMP] = "TIMESTAMP", [FORM_TIMESTAMPTZ] = "TIMESTAMPTZ",
    [FORM_INTERVAL] = "INTERVAL",   [FORM_BYTES] = "BLOB",
    [FORM_TEXT] = "VARCHAR",
};

static const char *const stored_names[] = {
    [TYPE_BOOLEAN] = "BOOLEAN", [TYPE_INT] = "INTEGER",         [TYPE_LONG] = "BIGINT",
    [TYPE_FLOAT] = "FLOAT",     [TYPE_DOUBLE] = "DOUBLE",       [TYPE_DATE] = "DATE",
    [TYPE_TIME] = "TIME",       [TYPE_TIMESTAMP] = "TIMESTAMP", [TYPE_TIMESTAMPTZ] = "TIMESTAMPTZ",
    [TYPE_UUID] = "UUID",       [TYPE_STRING] = "VARCHAR",      [TYPE_BINARY] = "BLOB",
};

SqlType type_fixed(unsigned precision, unsigned scale)
{
    SqlType type = sql_type(OID_NUMERIC);

    CHECK(scale <= precision && precision <= DECIMAL_PRECISION_MAX);
    type.precision = (uint8_t)MAX_OF(precision, 1);
    type.scale = (uint8_t)scale;
    return type;
}

SqlType type_of_elements(SqlType array)
{
    if (type_has_form(array, FORM_VECTOR))
        return sql_type(array.base->oid == OID_OIDVECTOR ? OID_OID : OID_INT2);
    array.is_array = false;
    return array;
}

SqlType type_array_of(Translator *t, SqlType element)
{
    if (element.is_array)
        translator_refuse(t, "arrays of several dimensions");
    else if (element.base->array_oid == 0)
        translator_fail(t, SQLSTATE_UNDEFINED_OBJECT, "could not find array type for data type %s",
                        type_label(t, element));
    else
        element.is_array = true;
    return element;
}

const char *type_label(Translator *t, SqlType type)
{
    return sql_format(t, "%s%s", type.base->sql_name, type.is_array ? "[]" : "");
}

static const char *record_name(Translator *t, SqlType record)
{
    Texts members = {0};

    if (record.field_count == 0)
        translator_refuse(t, "records whose fields are not known");
    for (size_t i = 0; i < record.field_count; i++)
        SQL_PUSH(t, &members, sql_format(t, "f%zu %s", i, form_name(t, record.fields[i].type)));
    return sql_format(t, "STRUCT(%s)", sql_join(t, &members, ", "));
}

const char *form_name(Translator *t, SqlType type)
{
    if (type_is_list(type))
        return sql_format(t, "%s[]", form_name(t, type_of_elements(type)));
    if (type_is_fixed(type))
        return sql_format(t, "DECIMAL(%u,%u)", type.precision, type.scale);
    return type.base->form < COUNT_OF(form_names) ? form_names[type.base->form]
                                                  : record_name(t, type);
}

const char *form_of_stored(Translator *t, Type stored)
{
    if (stored.kind == TYPE_DECIMAL)
        return form_name(t, type_fixed(stored.precision, stored.scale));
    return stored_names[stored.kind];
}

Expr form_cast(Translator *t, SqlType type, const char *sql)
{
    return expr_make(type, sql_format(t, "CAST(%s AS %s)", sql, form_name(t, type)));
}

/* The name is the same each time, so that equal expressions have equal text. Only a record can put
 * one such variable inside another's reach, and the inner one never needs the outer. */
Expr form_element(SqlType array)
{
    return expr_make(type_of_elements(array), "element");
}

const char *form_map(Translator *t, Expr array, Expr element, const char *mapped)
{
    if (strcmp(mapped, element.sql) == 0)
        return array.sql;
    return sql_format(t, "list_transform(%s, lambda %s: %s)", array.sql, element.sql, mapped);
}

Expr form_field(Translator *t, Expr record, size_t index)
{
    if (record.members != NULL)
        return record.members[index];
    return expr_make(record.type.fields[index].type,
                     sql_format(t, "struct_extract(%s, 'f%zu')", record.sql, index));
}

typedef const char *FormOf(Translator *t, Expr value);

/* Applies `form_of` to the parts of an array or a record. */
static const char *map_parts(Translator *t, Expr value, FormOf *form_of)
{
    Texts members = {0};
    bool changed = false;

    if (value.type.is_array) {
        Expr element = form_element(value.type);

        return form_map(t, value, element, form_of(t, element));
    }
    for (size_t i = 0; i < value.type.field_count; i++) {
        Expr field = form_field(t, value, i);
        const char *mapped = form_of(t, field);

        changed |= mapped != field.sql;
        SQL_PUSH(t, &members, sql_format(t, "f%zu := %s", i, mapped));
    }
    if (!changed)
        return value.sql;
    return sql_format(t, "CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", value.sql,
                      sql_join(t, &members, ", "));
}

static bool has_parts(SqlType type)
{
    return type.is_array || type.base->form == FORM_RECORD;
}

const char *form_canonical(Translator *t, Expr value)
{
    SqlType type = value.type;

    if (has_parts(type))
        return map_parts(t, value, form_canonical);
    if (type.base->form == FORM_NUMERIC && !type_is_fixed(type))
        return sql_format(t,
                          "CASE WHEN contains(%s, '.') THEN rtrim(rtrim(%s, '0'), '.') ELSE %s END",
                          value.sql, value.sql, value.sql);
    /* Values of one declared length are all padded alike. */
    if (type.base->oid == OID_BPCHAR && type.modifier < 0)
        return sql_format(t, "rtrim(%s, ' ')", value.sql);
    if (type.base->form == FORM_INTERVAL)
        return sql_format(t, "wb_one_sign(%s)", value.sql);
    if (type_is_citext(type))
        return sql_format(t, "lower(%s)", value.sql);
    if (type.base->oid == OID_JSON || type.base->oid == OID_XML || type.base->category == 'G')
        translator_fail(t, SQLSTATE_UNDEFINED_FUNCTION,
                        "could not identify an equality operator for type %s", type_label(t, type));
    return value.sql;
}

static const char *enum_key(Translator *t, Expr value)
{
    const BaseType *base = value.type.base;
    Texts labels = {0};

    for (size_t i = 0; i < base->label_count; i++)
        SQL_PUSH(t, &labels, sql_quote(t, base->labels[i]));
    return sql_format(
        t, "CASE WHEN %s IS NOT NULL THEN list_position(CAST([%s] AS VARCHAR[]), %s) END",
        value.sql, sql_join(t, &labels, ", "), value.sql);
}

static const char *text_sort_key(Translator *t, Expr value)
{
    switch (value.type.base->oid) {
    case OID_INET:
    case OID_CIDR:
        return sql_format(t, "wb_inet_key(%s)", value.sql);
    case OID_JSONB:
        return sql_format(t, "wb_jsonb_key(%s)", value.sql);
    case OID_MONEY:
        return form_sort_key(t, cast_explicit(t, value, sql_type(OID_NUMERIC)));
    case OID_XID8:
        return sql_format(t, "CAST(%s AS UBIGINT)", value.sql);
    case OID_UNKNOWN:
    case OID_CHAR:
    case OID_UUID:
    case OID_MACADDR:
    case OID_MACADDR8:
    case OID_BIT:
    case OID_VARBIT:
        return value.sql;
    default:
        break;
    }
    if (value.type.base->category == 'E')
        return enum_key(t, value);
    const char *canonical = form_canonical(t, value);

    if (type_category(value.type) != 'S')
        translator_fail_with(t, SQLSTATE_NOT_SUPPORTED, "cast it to text, or to a number",
                             "walberg cannot put values of type %s in order",
                             type_label(t, value.type));
    return canonical;
}

const char *form_sort_key(Translator *t, Expr value)
{
    if (has_parts(value.type))
        return map_parts(t, value, form_sort_key);
    if (value.type.base->form == FORM_NUMERIC && !type_is_fixed(value.type))
        return sql_format(t, "wb_numeric_key(%s)", value.sql);
    /* DuckDB misjudges an interval whose parts differ in sign. */
    return value.type.base->form == FORM_TEXT ? text_sort_key(t, value) : form_canonical(t, value);
}

const char *form_text(Translator *t, Expr value)
{
    SqlType type = value.type;

    if (value.exact_text != NULL)
        return value.exact_text;
    if (type_is_alias(type)) {
        Expr oid = expr_make(sql_type(OID_OID), value.sql);

        return call_function(t, sql_format(t, "%sout", type.base->name), &oid, 1).sql;
    }
    if (type_has_form(type, FORM_TEXT) && type.base->category != 'R')
        return value.sql;
    if (type_is_alias(type_of_elements(type)) || type.base->form == FORM_RECORD)
        return sql_format(t, "wb_text(%s, 0)", map_parts(t, value, form_text));
    return sql_format(t, "wb_text(%s, %u)", value.sql, type.base->oid);
}

static const char *record_json(Translator *t, Expr record)
{
    Texts parts = {0};

    for (size_t i = 0; i < record.type.field_count; i++) {
        Buffer key = {0};

        buffer_append_text(&key, i > 0 ? "," : "");
        text_append_json(&key, slice_of_text(record.type.fields[i].name));
        buffer_append_byte(&key, ':');
        SQL_PUSH(t, &parts,
                 sql_format(t, "%s, coalesce(%s, 'null')", sql_quote(t, buffer_text(&key)),
                            form_json(t, form_field(t, record, i))));
        buffer_free(&key);
    }
    return sql_format(t, "CASE WHEN %s IS NOT NULL THEN concat('{', %s, '}') END", record.sql,
                      sql_join(t, &parts, ", "));
}

const char *form_json(Translator *t, Expr value)
{
    if (type_has_form(value.type, FORM_RECORD))
        return record_json(t, value);
    if (value.type.base->form == FORM_RECORD)
        return sql_format(t, "wb_json(%s, %d)", map_parts(t, value, form_json), OID_JSON);
    if (type_is_alias(value.type))
        return sql_format(t, "wb_json(%s, %d)", form_text(t, value), OID_TEXT);
    return sql_format(t, "wb_json(%s, %u)", value.exact_text ? value.exact_text : value.sql,
                      value.type.base->oid);
}
