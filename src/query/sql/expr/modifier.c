#include "query/sql/expr/modifier.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/literal.h"
#include "query/sql/expr/type_name.h"

/* Bits in an interval's modifier. */
enum {
    FIELD_MONTH = 1 << 1,
    FIELD_YEAR = 1 << 2,
    FIELD_DAY = 1 << 3,
    FIELD_HOUR = 1 << 10,
    FIELD_MINUTE = 1 << 11,
    FIELD_SECOND = 1 << 12,
};

static const char *smallest_field(int32_t modifier)
{
    int32_t fields = modifier >> MODIFIER_SHIFT;

    return (fields & FIELD_SECOND)   ? "second"
           : (fields & FIELD_MINUTE) ? "minute"
           : (fields & FIELD_HOUR)   ? "hour"
           : (fields & FIELD_DAY)    ? "day"
           : (fields & FIELD_MONTH)  ? "month"
                                     : "year";
}

Expr modifier_complete_literal(Translator *t, Expr value, SqlType to)
{
    if (!sql_type_is(to, OID_INTERVAL) || !type_is_unknown(value.type) || value.literal == NULL)
        return value;
    if (to.modifier >> MODIFIER_SHIFT == (FIELD_MINUTE | FIELD_SECOND))
        return expr_refuse(t, "INTERVAL MINUTE TO SECOND");
    if (value.literal[strspn(value.literal, "0123456789. ")] != '\0' &&
        value.literal[1 + strspn(value.literal + 1, "0123456789. ")] != '\0')
        return value;
    Expr completed =
        literal_unknown(t, sql_format(t, "%s %s", value.literal, smallest_field(to.modifier)));

    completed.parameter = value.parameter;
    return completed;
}

static Expr fit_numeric(Translator *t, Expr value, int32_t modifier)
{
    int precision = (modifier - MODIFIER_HEADER) >> MODIFIER_SHIFT;
    int scale = (((modifier - MODIFIER_HEADER) & NUMERIC_SCALE_MASK) ^ NUMERIC_SCALE_SIGN) -
                NUMERIC_SCALE_SIGN;
    bool is_decimal = precision <= DECIMAL_PRECISION_MAX && scale >= 0 && scale <= precision;

    /* Text stays text, since it may be NaN. */
    if (is_decimal && type_is_fixed(value.type))
        return form_cast(t, type_fixed((unsigned)precision, (unsigned)scale), value.sql);
    return expr_make(sql_type(OID_NUMERIC),
                     sql_format(t, "wb_numeric_fit(%s, %d, %d)",
                                cast_hold(t, value, sql_type(OID_NUMERIC)).sql, precision, scale));
}

/* Postgres counts from the year 2000, and rounds halves away from there. */
static const char *rounding_step(Translator *t, const char *microseconds, int32_t digits)
{
    return sql_format(t, "to_microseconds(coalesce(round(%s, %d) - %s, 0))", microseconds,
                      digits - SECOND_DIGITS_MAX, microseconds);
}

static const char *fit_interval(Translator *t, Expr value, int32_t modifier)
{
    const char *field = smallest_field(modifier);
    int32_t digits = modifier & MODIFIER_LOW_MASK;

    if (strcmp(field, "second") != 0)
        return sql_format(t, "date_trunc('%s', %s)", field, value.sql);
    if (digits >= SECOND_DIGITS_MAX)
        return value.sql;
    return sql_format(t, "(%s + %s)", value.sql,
                      rounding_step(t, sql_format(t, "microsecond(%s)", value.sql), digits));
}

/* DuckDB's sum would start the next day. */
static const char *fit_time(Translator *t, const char *sql, int32_t digits)
{
    const char *microseconds = sql_format(t, "epoch_us(%s)", sql);

    return sql_format(
        t, "CASE WHEN round(%s, %d) = 86400000000 THEN TIME '24:00:00' ELSE %s + %s END",
        microseconds, digits - SECOND_DIGITS_MAX, sql, rounding_step(t, microseconds, digits));
}

static const char *fit(Translator *t, Expr value, int32_t modifier)
{
    const char *sql = value.sql;

    switch (value.type.base->oid) {
    case OID_VARCHAR:
        return sql_format(t, "left(%s, %d)", sql, modifier - MODIFIER_HEADER);
    case OID_BPCHAR:
        return sql_format(t, "rpad(%s, %d, ' ')", sql, modifier - MODIFIER_HEADER);
    case OID_VARBIT:
        return sql_format(t, "left(%s, %d)", sql, modifier);
    case OID_BIT:
        return sql_format(t, "rpad(%s, %d, '0')", sql, modifier);
    case OID_INTERVAL:
        return fit_interval(t, value, modifier);
    case OID_TIME:
        return fit_time(t, sql, modifier);
    case OID_TIMESTAMP:
    case OID_TIMESTAMPTZ:
        return sql_format(
            t, "(%s + %s)", sql,
            rounding_step(t, sql_format(t, "(epoch_us(%s) - 946684800000000)", sql), modifier));
    default:
        translator_refuse(t, sql_format(t, "a precision for type %s", type_label(t, value.type)));
        return sql;
    }
}

Expr modifier_apply(Translator *t, Expr value, int32_t modifier)
{
    Expr fitted;

    if (value.type.modifier == modifier)
        return value;
    if (value.type.is_array) {
        Expr element = form_element(value.type);
        Expr each = modifier_apply(t, element, modifier);

        fitted = expr_make(type_array_of(t, each.type), form_map(t, value, element, each.sql));
    } else if (value.type.base->form == FORM_NUMERIC) {
        fitted = fit_numeric(t, value, modifier);
    } else {
        fitted = expr_make(value.type, fit(t, value, modifier));
    }
    fitted.type.modifier = modifier;
    return fitted;
}
