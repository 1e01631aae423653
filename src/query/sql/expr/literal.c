#include "query/sql/expr/literal.h"

#include <inttypes.h>

#include "base/text.h"
#include "query/sql/call.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/type_name.h"

#define DIGITS "0123456789"

Expr literal_unknown(Translator *t, const char *text)
{
    if (text == NULL)
        return expr_null();
    Expr literal = form_cast(t, sql_type(OID_UNKNOWN), sql_quote(t, text));

    literal.literal = text;
    return literal;
}

Expr literal_of(Translator *t, uint32_t oid, const char *text)
{
    return literal_read(t, literal_unknown(t, text), sql_type(oid));
}

static bool fits(int64_t number, Form form)
{
    return form == FORM_INT8 || (form == FORM_INT4 && number == (int32_t)number) ||
           (form == FORM_INT2 && number == (int16_t)number) ||
           (form == FORM_OID && number == (uint32_t)number);
}

/* The usual spellings of numbers become DuckDB's own constants, which keeps long lists quick. */
static bool read_plain_number(Translator *t, const char *text, SqlType type, Expr *out)
{
    const char *digits = text + (text[0] == '-');
    size_t whole = strspn(digits, DIGITS);
    size_t scale = digits[whole] == '.' ? strspn(digits + whole + 1, DIGITS) : 0;
    int64_t number;

    if (text_to_int64(text, &number) && fits(number, type.base->form)) {
        *out = form_cast(t, type, sql_format(t, "%" PRId64, number));
        return true;
    }
    if (type.base->form != FORM_NUMERIC || whole + scale == 0 ||
        whole + scale > DECIMAL_PRECISION_MAX || digits[whole + scale + (scale > 0)] != '\0')
        return false;
    *out = form_cast(t, type_fixed((unsigned)(whole + scale), (unsigned)scale), sql_quote(t, text));
    return true;
}

static const char *read_enum(Translator *t, Expr text, SqlType type)
{
    const BaseType *base = type.base;
    const char *complaint = sql_format(t, "invalid input value for enum %s: \"", base->sql_name);

    for (size_t i = 0; text.literal != NULL && i < base->label_count; i++)
        if (strcmp(base->labels[i], text.literal) == 0)
            return text.sql;
    if (text.literal != NULL)
        translator_fail(t, SQLSTATE_INVALID_TEXT, "%s%s\"", complaint, text.literal);
    return sql_format(t, "CASE WHEN %s IS NULL THEN wb_fail('%s', %s || %s || '\"') ELSE %s END",
                      form_sort_key(t, expr_make(type, text.sql)), SQLSTATE_INVALID_TEXT,
                      sql_quote(t, complaint), text.sql, text.sql);
}

static const char *read_text_form(Translator *t, Expr text, SqlType type)
{
    uint32_t oid = type.base->oid;

    if (type_category(type) == 'S' || oid == OID_UNKNOWN)
        return text.sql;
    if (type.base->category == 'E')
        return read_enum(t, text, type);
    if (oid == OID_JSON || oid == OID_JSONB)
        return sql_format(t, "wb_in_%s(%s)", type.base->name, text.sql);
    return sql_format(t, "wb_in_text(%s, %u)", text.sql, oid);
}

static const char *read_elements(Translator *t, const char *texts, SqlType type)
{
    Expr list = expr_make(type_array_of(t, sql_type(OID_TEXT)), texts);
    Expr element = form_element(list.type);

    return form_map(t, list, element, literal_read(t, element, type_of_elements(type)).sql);
}

static const char *read_text(Translator *t, Expr text, SqlType type)
{
    if (type.is_array)
        return read_elements(t, sql_format(t, "wb_in_array(%s, %u)", text.sql, type.base->oid),
                             type);
    if (type_is_alias(type))
        return call_function(
                   t, sql_format(t, "%sin", type.base->name),
                   &(Expr){.sql = text.sql, .type = sql_type(OID_TEXT), .literal = text.literal}, 1)
            .sql;
    switch (type.base->form) {
    case FORM_TEXT:
        return read_text_form(t, text, type);
    case FORM_VECTOR:
        return read_elements(t, sql_format(t, "regexp_extract_all(%s, '[^ ]+')", text.sql), type);
    case FORM_RECORD:
        translator_refuse(t, "reading a record from text");
        return "";
    default:
        return sql_format(t, "wb_in_%s(%s)", type.base->name, text.sql);
    }
}

static void infer_parameter(Translator *t, unsigned number, SqlType type)
{
    uint32_t *oid = &t->parameter_oids.items[number - 1];

    if (*oid != 0 && *oid != sql_type_oid(type))
        translator_fail(t, SQLSTATE_INDETERMINATE_TYPE,
                        "inconsistent types deduced for parameter $%u", number);
    *oid = sql_type_oid(type);
}

Expr literal_read(Translator *t, Expr text, SqlType type)
{
    Expr read;

    type.modifier = -1;
    type.precision = type.scale = 0;
    if (text.parameter != 0)
        infer_parameter(t, text.parameter, type);
    if (text.is_null)
        read = form_cast(t, type_has_form(type, FORM_NUMERIC) ? type_fixed(1, 0) : type, "NULL");
    else if (text.literal == NULL || type.is_array ||
             !read_plain_number(t, text.literal, type, &read))
        read = expr_make(type, read_text(t, text, type));
    read.is_null = text.is_null;
    read.literal = text.literal;
    /* The catalog is read by a subquery. */
    read.is_constant = text.is_constant && !type_is_alias(type_of_elements(type));
    return read;
}

static Expr bit_string(Translator *t, const char *text)
{
    bool is_hex = text[0] == 'x';
    unsigned width = is_hex ? 4 : 1;
    char *bits = SQL_ARRAY(t, char, strlen(text) * width);

    for (size_t i = 0; text[i + 1] != '\0'; i++) {
        const char digit[] = {text[i + 1], '\0'};
        char *end;
        unsigned long value = strtoul(digit, &end, is_hex ? 16 : 2);

        if (*end != '\0')
            return expr_fail(t, SQLSTATE_INVALID_TEXT, "\"%s\" is not a string of bits", text + 1);
        for (unsigned bit = 0; bit < width; bit++)
            bits[i * width + bit] = (value >> (width - 1 - bit) & 1) != 0 ? '1' : '0';
    }
    return literal_of(t, OID_BIT, bits);
}

static Expr large_number(Translator *t, const char *text)
{
    int64_t number;

    if (!text_to_int64(text, &number))
        return literal_of(t, OID_NUMERIC, text);
    return literal_of(t, fits(number, FORM_INT4) ? OID_INT4 : OID_INT8, text);
}

Expr analyze_constant(Translator *t, const Tree *constant)
{
    const Tree *value;

    if ((value = tree_get(constant, "ival")) != NULL)
        return literal_of(t, OID_INT4, sql_format(t, "%" PRId64, tree_number(value, "ival")));
    if ((value = tree_get(constant, "fval")) != NULL)
        return large_number(t, tree_text(value, "fval"));
    if ((value = tree_get(constant, "sval")) != NULL)
        return literal_unknown(t, tree_text(value, "sval"));
    if ((value = tree_get(constant, "bsval")) != NULL)
        return bit_string(t, tree_text(value, "bsval"));
    if ((value = tree_get(constant, "boolval")) == NULL)
        return expr_null();
    const char *word = tree_flag(value, "boolval") ? "true" : "false";

    return (Expr){.sql = word, .type = sql_type(OID_BOOL), .literal = word};
}

Expr analyze_parameter(Translator *t, const Tree *reference)
{
    const TranslateRequest *request = t->request;
    size_t number = (size_t)tree_number(reference, "number");
    size_t count = t->expansion_depth > 0 ? t->argument_count
                   : request->describes   ? PARAMETERS_MAX
                                          : request->parameter_count;

    if (number < 1 || number > count)
        return expr_fail(t, SQLSTATE_UNDEFINED_PARAMETER, "there is no parameter $%zu", number);
    if (t->expansion_depth > 0) {
        t->dependencies |= t->arguments[number - 1].is_constant ? 0 : DEPENDS_ON_RUN;
        return t->arguments[number - 1];
    }
    while (t->parameter_oids.count < number)
        SQL_PUSH(t, &t->parameter_oids, 0);
    uint32_t oid = t->parameter_oids.items[number - 1];
    Expr value =
        literal_unknown(t, request->describes ? NULL : request->parameters[number - 1].value);

    if (oid != 0)
        return literal_read(t, value, type_with_oid(t, oid));
    value.parameter = (unsigned)number;
    return value;
}
