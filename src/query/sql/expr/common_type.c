#include "query/sql/expr/common_type.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"

/* Returns the index of the first value that does not fit, or `count`. */
static size_t choose(const Expr *values, size_t count, SqlType *chosen)
{
    *chosen = sql_type(OID_UNKNOWN);
    for (size_t i = 0; i < count; i++) {
        SqlType next = values[i].type;

        if (type_is_unknown(next))
            continue;
        if (!type_is_unknown(*chosen) && type_category(next) != type_category(*chosen))
            return i;
        if (!cast_prefers(*chosen) && cast_is_implicit(*chosen, next) &&
            !cast_is_implicit(next, *chosen))
            *chosen = next;
    }
    if (type_is_unknown(*chosen))
        *chosen = sql_type(OID_TEXT);
    for (size_t i = 0; i < count; i++)
        if (!cast_is_implicit(values[i].type, *chosen))
            return i;
    return count;
}

bool common_type_find(const Expr *values, size_t count, SqlType *out)
{
    return choose(values, count, out) == count;
}

static void size_numeric(const Expr *values, size_t count, Scales scales, SqlType *type)
{
    unsigned whole = 0;
    unsigned scale = 0;
    unsigned least_scale = DECIMAL_PRECISION_MAX;
    bool is_fixed = true;

    for (size_t i = 0; i < count; i++) {
        SqlType each = values[i].type;

        if (values[i].is_null)
            continue;
        is_fixed &= each.precision > 0 && (scales == SCALES_WIDEN || values[i].exact_text == NULL);
        whole = MAX_OF(whole, (unsigned)(each.precision - each.scale));
        scale = MAX_OF(scale, each.scale);
        least_scale = MIN_OF(least_scale, each.scale);
    }
    is_fixed &=
        whole + scale <= DECIMAL_PRECISION_MAX && (scales == SCALES_WIDEN || least_scale >= scale);
    type->precision = (uint8_t)(is_fixed ? MAX_OF(whole + scale, 1) : 0);
    type->scale = (uint8_t)(is_fixed ? scale : 0);
}

static void unify_fields(Translator *t, const Expr *records, size_t count, Scales scales,
                         SqlType *type)
{
    SqlField *fields = SQL_ARRAY(t, SqlField, type->field_count);

    for (size_t field = 0; field < type->field_count && !t->failed; field++) {
        Exprs parts = {0};

        for (size_t i = 0; i < count; i++)
            if (records[i].type.field_count == type->field_count)
                SQL_PUSH(t, &parts, expr_make(records[i].type.fields[field].type, "part"));
        fields[field] = (SqlField){type->fields[field].name,
                                   common_type(t, parts.items, parts.count, scales, "record")};
    }
    if (!t->failed)
        type->fields = fields;
}

SqlType common_form(Translator *t, Expr *values, size_t count, SqlType type, Scales scales)
{
    bool fields_differ = false;

    for (size_t i = 0; i < count; i++) {
        values[i] = cast_convert(t, values[i], type);
        if (values[i].type.modifier != type.modifier)
            type.modifier = -1;
        fields_differ |= values[i].type.fields != type.fields;
    }
    if (type.base->form == FORM_NUMERIC)
        size_numeric(values, count, scales, &type);
    if (fields_differ)
        unify_fields(t, values, count, scales, &type);
    for (size_t i = 0; i < count; i++)
        values[i] = cast_hold(t, values[i], type);
    return type;
}

SqlType common_type(Translator *t, Expr *values, size_t count, Scales scales, const char *construct)
{
    SqlType type;
    size_t misfit = choose(values, count, &type);

    if (misfit < count)
        translator_fail(t, SQLSTATE_DATATYPE_MISMATCH, "%s types %s and %s cannot be matched",
                        construct, type_label(t, type), type_label(t, values[misfit].type));
    return common_form(t, values, count, type, scales);
}
