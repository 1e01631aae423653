#include "query/sql/expr/compare.h"

#include "query/sql/call.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/common_type.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/literal.h"
#include "query/sql/expr/modifier.h"
#include "query/sql/expr/type_name.h"
#include "query/sql/select/pruning.h"
#include "query/sql/select/scope.h"

static bool is_equality(const char *symbol)
{
    return strcmp(symbol, "=") == 0 || strcmp(symbol, "<>") == 0;
}

bool compare_has(const char *symbol)
{
    return is_equality(symbol) || ((symbol[0] == '<' || symbol[0] == '>') &&
                                   (symbol[1] == '\0' || strcmp(symbol + 1, "=") == 0));
}

static bool has_type(const Expr *values, size_t count, uint32_t oid)
{
    for (size_t i = 0; i < count; i++)
        if (sql_type_is(values[i].type, oid))
            return true;
    return false;
}

static bool all_convert(const Expr *values, size_t count, uint32_t oid)
{
    for (size_t i = 0; i < count; i++)
        if (!cast_is_implicit(values[i].type, sql_type(oid)))
            return false;
    return true;
}

/* Where Postgres's operators choose otherwise than its CASE would. */
static bool operand_type(const Expr *values, size_t count, SqlType *type)
{
    static const uint32_t winners[] = {OID_TEXT, OID_BPCHAR, OID_INTERVAL};

    for (size_t i = 0; i < COUNT_OF(winners); i++) {
        *type = sql_type(winners[i]);
        if (has_type(values, count, winners[i]) && all_convert(values, count, winners[i]))
            return true;
    }
    if (!common_type_find(values, count, type)) {
        /* As "char" and varchar, which are of different categories. */
        *type = sql_type(OID_TEXT);
        return all_convert(values, count, OID_TEXT);
    }
    for (size_t i = 0; sql_type_is(*type, OID_FLOAT4) && i < count; i++)
        if (!type_is_unknown(values[i].type) && !sql_type_is(values[i].type, OID_FLOAT4))
            *type = sql_type(OID_FLOAT8);
    return true;
}

/* Padding the constants spares trimming every row of a char(n). Bytes bound its characters. */
static void pad_constants(Translator *t, Expr *values, size_t count)
{
    int32_t modifier = values[0].type.modifier;

    for (size_t i = 1; sql_type_is(values[0].type, OID_BPCHAR) && modifier >= 0 && i < count; i++)
        if (type_is_unknown(values[i].type) && values[i].literal != NULL &&
            strlen(values[i].literal) <= (size_t)(modifier - MODIFIER_HEADER))
            values[i] = modifier_apply(t, cast_convert(t, values[i], values[0].type), modifier);
}

const char **compare_operands(Translator *t, const char *symbol, Expr *values, size_t count)
{
    const char **keys = SQL_ARRAY(t, const char *, count);
    SqlType type;

    if (!operand_type(values, count, &type))
        translator_fail_with(t, SQLSTATE_UNDEFINED_FUNCTION, "add a cast",
                             "operator does not exist: %s %s %s", type_label(t, values[0].type),
                             symbol, type_label(t, values[count - 1].type));
    pad_constants(t, values, count);
    type.modifier = values[0].type.modifier;
    common_form(t, values, count, type, SCALES_WIDEN);
    for (size_t i = 0; i < count; i++)
        keys[i] = is_equality(symbol) && type.base->oid != OID_JSONB ? form_canonical(t, values[i])
                                                                     : form_sort_key(t, values[i]);
    return keys;
}

static bool are_rows(Translator *t, Expr left, Expr right)
{
    if (!left.is_row || !right.is_row)
        return false;
    if (left.type.field_count != right.type.field_count)
        translator_fail(t, SQLSTATE_SYNTAX_ERROR, "unequal number of entries in row expressions");
    return !t->failed;
}

static Expr compare_rows(Translator *t, const char *symbol, const Expr *left, const Expr *right,
                         size_t count)
{
    const char strict[] = {symbol[0], '\0'};
    Expr *each = SQL_ARRAY(t, Expr, count);

    if (is_equality(symbol)) {
        for (size_t i = 0; i < count; i++)
            each[i] = compare(t, symbol, left[i], right[i]);
        return symbol[0] == '=' ? expr_all(t, each, count) : expr_any(t, each, count);
    }
    /* The first pair that is not equal decides, and gives NULL if it holds one. */
    Expr result = compare(t, symbol, left[count - 1], right[count - 1]);

    for (size_t i = count - 1; i > 0; i--)
        result = expr_bool(sql_format(t, "CASE WHEN %s THEN %s ELSE %s END",
                                      compare(t, "=", left[i - 1], right[i - 1]).sql, result.sql,
                                      compare(t, strict, left[i - 1], right[i - 1]).sql));
    return result;
}

static void note_bound(Translator *t, Facts *facts, const char *symbol, bool mirrored, Expr column,
                       Expr value)
{
    if (strcmp(symbol, "<>") != 0)
        pruning_note(t, facts, column,
                     symbol[0] == '='                 ? BOUND_ONE_OF
                     : (symbol[0] == '>') != mirrored ? BOUND_AT_LEAST
                                                      : BOUND_AT_MOST,
                     &value, 1);
}

Expr compare(Translator *t, const char *symbol, Expr left, Expr right)
{
    Expr values[] = {left, right};

    if (!compare_has(symbol)) {
        Expr result = call_operator(t, symbol, &left, right);

        if (!sql_type_is(result.type, OID_BOOL))
            translator_fail(t, SQLSTATE_WRONG_OBJECT_TYPE,
                            "the operator %s must yield boolean here", symbol);
        return result;
    }
    if (are_rows(t, left, right))
        return compare_rows(t, symbol, left.members, right.members, left.type.field_count);
    const char **keys = compare_operands(t, symbol, values, COUNT_OF(values));
    Expr result = expr_bool(sql_format(t, "(%s %s %s)", keys[0], symbol, keys[1]));

    note_bound(t, &result.facts, symbol, false, left, values[1]);
    note_bound(t, &result.facts, symbol, true, right, values[0]);
    return result;
}

Expr compare_distinct(Translator *t, Expr left, Expr right)
{
    Expr values[] = {left, right};
    Exprs each = {0};

    if (are_rows(t, left, right)) {
        for (size_t i = 0; i < left.type.field_count; i++)
            SQL_PUSH(t, &each, compare_distinct(t, left.members[i], right.members[i]));
        return expr_any(t, each.items, each.count);
    }
    const char **keys = compare_operands(t, "=", values, COUNT_OF(values));

    return expr_bool(sql_format(t, "(%s IS DISTINCT FROM %s)", keys[0], keys[1]));
}

Expr compare_in(Translator *t, Expr value, const Expr *items, size_t count)
{
    Expr *values = SQL_ARRAY(t, Expr, count + 1);
    SqlType type;

    values[0] = value;
    memcpy(values + 1, items, count * sizeof *items);
    if (type_has_form(value.type, FORM_RECORD) || count == 1 ||
        !common_type_find(values, count + 1, &type)) {
        for (size_t i = 0; i < count; i++)
            values[i] = compare(t, "=", value, items[i]);
        return expr_any(t, values, count);
    }
    /* The list takes the common type first, which differs from the operator's for a real or a
     * char(n). */
    for (size_t i = 1; i <= count; i++)
        if (sql_type_is(type, OID_FLOAT4) ||
            (sql_type_is(type, OID_BPCHAR) && values[i].is_constant &&
             !type_is_unknown(values[i].type)))
            values[i] = cast_convert(t, values[i], type);
    const char **keys = compare_operands(t, "=", values, count + 1);
    Expr result =
        expr_bool(sql_format(t, "(%s IN (%s))", keys[0],
                             sql_join(t, &(Texts){.items = keys + 1, .count = count}, ", ")));

    pruning_note(t, &result.facts, value, BOUND_ONE_OF, values + 1, count);
    return result;
}

static Expr find_in_array(Translator *t, Expr value, Expr array)
{
    Expr element = form_element(array.type);
    Expr values[] = {value, element};
    const char **keys = compare_operands(t, "=", values, COUNT_OF(values));
    const char *list = form_map(t, array, element, keys[1]);
    Expr least = {.sql = sql_format(t, "list_min(%s)", list),
                  .type = values[1].type,
                  .is_constant = array.is_constant};
    Expr most = {.sql = sql_format(t, "list_max(%s)", list),
                 .type = values[1].type,
                 .is_constant = array.is_constant};
    Expr result = expr_bool(NULL);

    /* A join stays quick however long the array is, but a full join cannot have one in its ON. */
    if (array.is_constant && !value.is_constant && !t->scope->clause.is_join) {
        result.filter = sql_format(t, "(%s IN (SELECT unnest(%s)))", keys[0], list);
        result.sql = sql_format(t, "CASE WHEN %s IS NOT NULL THEN %s END", list, result.filter);
    } else {
        result.filter = sql_format(t, "list_contains(%s, %s)", list, keys[0]);
        result.sql = sql_format(t,
                                "CASE WHEN %s THEN true WHEN len(%s) = 0 OR (%s IS NOT NULL AND "
                                "list_count(%s) = len(%s)) THEN false END",
                                result.filter, list, keys[0], list, list);
    }
    pruning_note(t, &result.facts, value, BOUND_AT_LEAST, &least, 1);
    pruning_note(t, &result.facts, value, BOUND_AT_MOST, &most, 1);
    return result;
}

Expr compare_each(Translator *t, const char *symbol, Expr value, Expr array, bool all)
{
    if (type_is_unknown(array.type)) {
        value = cast_settle(t, value);
        bool is_text = sql_type_is(value.type, OID_VARCHAR) || !compare_has(symbol);

        array = cast_convert(t, array,
                             type_array_of(t, is_text && type_category(value.type) == 'S'
                                                  ? sql_type(OID_TEXT)
                                                  : value.type));
    }
    if (!type_is_list(array.type))
        return expr_fail(t, SQLSTATE_WRONG_OBJECT_TYPE,
                         "op ANY/ALL (array) requires array on right side");
    if (strcmp(symbol, all ? "<>" : "=") == 0) {
        Expr found = find_in_array(t, value, array);

        return all ? expr_bool(sql_format(t, "(NOT %s)", found.sql)) : found;
    }
    /* A lambda cannot hold a subquery, so each element is paired with the value beforehand. */
    if (type_is_unknown(value.type))
        value = cast_convert(t, value,
                             type_category(type_of_elements(array.type)) == 'S'
                                 ? sql_type(OID_TEXT)
                                 : type_of_elements(array.type));
    Expr test = compare(t, symbol, expr_make(value.type, "pair[1]"),
                        expr_make(type_of_elements(array.type), "pair[2]"));
    const char *results =
        sql_format(t, "list_transform(list_zip(repeat([%s], len(%s)), %s), lambda pair: %s)",
                   value.sql, array.sql, array.sql, test.sql);
    const char *decisive = all ? "false" : "true";

    return expr_bool(sql_format(
        t, "CASE WHEN list_contains(%s, %s) THEN %s WHEN list_count(%s) = len(%s) THEN NOT %s END",
        results, decisive, decisive, results, array.sql, decisive));
}
