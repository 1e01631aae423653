#include "query/sql/expr/composite.h"

#include "query/sql/call.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/common_type.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/targets.h"

Expr record_of(Translator *t, const Expr *values, const char *const *names, size_t count)
{
    SqlField *fields = SQL_ARRAY(t, SqlField, count);
    SqlType type = sql_type(OID_RECORD);
    Texts members = {0};

    if (count == 0 || count > COLUMNS_MAX)
        return expr_refuse(t, "a row of no fields, or of more than 1664");
    for (size_t i = 0; i < count; i++) {
        /* A parameter still takes its type from what the row is compared with. */
        Expr value = type_is_unknown(values[i].type) ? expr_make(sql_type(OID_TEXT), values[i].sql)
                                                     : values[i];

        fields[i] = (SqlField){names ? names[i] : sql_format(t, "f%zu", i + 1), value.type};
        SQL_PUSH(t, &members, sql_format(t, "f%zu := %s", i, value.sql));
    }
    type.fields = fields;
    type.field_count = count;
    return (Expr){.sql = sql_format(t, "struct_pack(%s)", sql_join(t, &members, ", ")),
                  .type = type,
                  .members = values};
}

Expr row_of(Translator *t, const Exprs *values)
{
    Expr row = record_of(t, values->items, NULL, values->count);

    row.is_row = row.members != NULL;
    return row;
}

/* Stars are expanded as in a list of results. */
Expr analyze_row(Translator *t, const Tree *row)
{
    const Tree *nodes = tree_get(row, "args");
    Exprs values = {0};

    for (size_t i = 0; i < tree_count(nodes) && values.count <= COLUMNS_MAX; i++) {
        Expr value = analyze_expr(t, tree_item(nodes, i));

        if (!target_is_star(tree_item(nodes, i)) || !type_has_form(value.type, FORM_RECORD))
            SQL_PUSH(t, &values, value);
        else
            for (size_t field = 0; field < value.type.field_count; field++)
                SQL_PUSH(t, &values, form_field(t, value, field));
    }
    return row_of(t, &values);
}

static Expr array_of(Translator *t, const Exprs *elements, SqlType element)
{
    return form_cast(t, type_array_of(t, element),
                     sql_format(t, "[%s]", expr_list(t, elements->items, elements->count)));
}

Expr analyze_array_as(Translator *t, const Tree *array, SqlType type)
{
    Exprs elements = analyze_list(t, tree_get(array, "elements"));
    SqlType element = type_of_elements(type);

    for (size_t i = 0; i < elements.count; i++) {
        if (elements.items[i].type.is_array)
            return expr_refuse(t, "arrays of several dimensions");
        elements.items[i] = cast_explicit(t, elements.items[i], element);
    }
    return array_of(t, &elements,
                    common_form(t, elements.items, elements.count, element, SCALES_KEEP));
}

Expr analyze_array(Translator *t, const Tree *array)
{
    Exprs elements = analyze_list(t, tree_get(array, "elements"));

    if (elements.count == 0)
        return expr_fail_with(t, SQLSTATE_INDETERMINATE_TYPE, "cast it, as in ARRAY[]::integer[]",
                              "cannot determine type of empty array");
    return array_of(t, &elements,
                    common_type(t, elements.items, elements.count, SCALES_KEEP, "ARRAY"));
}

static Expr select_field(Translator *t, Expr record, const char *name)
{
    if (!type_has_form(record.type, FORM_RECORD) && record.type.base->category == 'C')
        return expr_refuse(t,
                           "fields of the source's composite types, which the lake holds as text");
    if (!type_has_form(record.type, FORM_RECORD))
        return expr_fail(t, SQLSTATE_WRONG_OBJECT_TYPE,
                         "column notation .%s applied to type %s, which is not a composite type",
                         name ? name : "*", type_label(t, record.type));
    if (name == NULL)
        return record;
    for (size_t i = 0; i < record.type.field_count; i++)
        if (strcmp(record.type.fields[i].name, name) == 0)
            return form_field(t, record, i);
    return expr_fail(t, SQLSTATE_UNDEFINED_COLUMN,
                     "could not identify column \"%s\" in record data type", name);
}

/* DuckDB counts from 1, and from the end for a negative number. `least` keeps it from that. */
static const char *subscript(Translator *t, const Tree *node, SqlType list, int least)
{
    Expr index = analyze_expr(t, node);

    if (!type_is_unknown(index.type) && type_category(index.type) != 'N')
        translator_fail(t, SQLSTATE_DATATYPE_MISMATCH, "array subscript must have type integer");
    const char *sql = sql_format(t, "(CAST(%s AS BIGINT) + %d)",
                                 cast_convert(t, index, sql_type(OID_INT4)).sql, !list.is_array);

    return sql_format(t, "CASE WHEN %s < %d THEN %d ELSE %s END", sql, least, least, sql);
}

static Expr select_elements(Translator *t, Expr value, const Tree *indices)
{
    const Tree *lower = tree_get(indices, "lidx");
    const Tree *upper = tree_get(indices, "uidx");
    bool is_slice = tree_flag(indices, "is_slice");
    SqlType type = value.type;

    if (sql_type_is(type, OID_JSONB) && !is_slice) {
        Expr path[] = {value, cast_convert(t, analyze_expr(t, upper), sql_type(OID_TEXT))};

        return call_function(t, "jsonb_extract_path", path, COUNT_OF(path));
    }
    if (!type_is_list(type))
        return expr_fail(t, SQLSTATE_DATATYPE_MISMATCH,
                         "cannot subscript type %s because it does not support subscripting",
                         type_label(t, type));
    if (!is_slice)
        return expr_make(type_of_elements(type), sql_format(t, "list_extract(%s, %s)", value.sql,
                                                            subscript(t, upper, type, 0)));
    return expr_make(type_array_of(t, type_of_elements(type)),
                     sql_format(t, "list_slice(%s, %s, %s)", value.sql,
                                lower ? subscript(t, lower, type, 1) : "1",
                                upper ? subscript(t, upper, type, 0) : "-1"));
}

Expr analyze_indirection(Translator *t, const Tree *node)
{
    const Tree *steps = tree_get(node, "indirection");
    Expr value = analyze_expr(t, tree_get(node, "arg"));

    for (size_t i = 0; i < tree_count(steps) && !t->failed; i++) {
        const Tree *indices = tree_get(tree_item(steps, i), "A_Indices");

        if (indices != NULL && i > 0 && tree_get(tree_item(steps, i - 1), "A_Indices") != NULL &&
            value.type.is_array)
            return expr_refuse(t, "arrays of several dimensions");
        value = indices ? select_elements(t, value, indices)
                        : select_field(t, value, tree_string(tree_item(steps, i)));
    }
    return value;
}
