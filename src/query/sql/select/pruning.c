#include "query/sql/select/pruning.h"

#include "query/sql/expr/forms.h"

enum {
    BOUND_VALUES_MAX = 1000,
    SCAN_BOUNDS_MAX = 64,
};

/* Whether a constant of `type` can be cast to `stored` with no value of the column lying strictly
 * between the two. Bounds include their ends, so it does not matter which way the cast rounds. */
static bool is_comparable(Type stored, SqlType type)
{
    switch (stored.kind) {
    case TYPE_BOOLEAN:
        return sql_type_is(type, OID_BOOL);
    case TYPE_INT:
    case TYPE_LONG:
    case TYPE_DECIMAL:
        return type_is_integer(type) || type_is_fixed(type);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return type_is_float(type);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return sql_type_is(type, OID_DATE) || sql_type_is(type, OID_TIMESTAMP);
    case TYPE_TIMESTAMPTZ:
        return sql_type_is(type, OID_TIMESTAMPTZ);
    case TYPE_STRING:
        return sql_type_is(type, OID_TEXT) || sql_type_is(type, OID_VARCHAR) ||
               sql_type_is(type, OID_UUID);
    case TYPE_UUID:
        return sql_type_is(type, OID_UUID);
    default:
        return false;
    }
}

bool pruning_suits(const RelationColumn *column)
{
    SqlType type = column->type;

    if (column->stored.kind == TYPE_DECIMAL && sql_type_is(type, OID_NUMERIC))
        type = type_fixed(column->stored.precision, column->stored.scale);
    /* Under an override, the value that the client sees may be rounded from the stored one. */
    if ((column->stored.kind == TYPE_DOUBLE && !sql_type_is(type, OID_FLOAT8)) ||
        (column->stored.kind == TYPE_TIMESTAMP && !sql_type_is(type, OID_TIMESTAMP)))
        return false;
    return !column->stored.is_list && is_comparable(column->stored, type);
}

void pruning_note(Translator *t, Facts *facts, Expr column, BoundKind kind, const Expr *values,
                  size_t count)
{
    Origin origin = column.origin;

    if (origin.prunable_in == NULL || count > BOUND_VALUES_MAX)
        return;
    Type stored = origin.scan->relation->columns[origin.column].stored;
    const char **texts = SQL_ARRAY(t, const char *, count);

    for (size_t i = 0; i < count; i++) {
        if (!values[i].is_constant || !is_comparable(stored, values[i].type))
            return;
        texts[i] = sql_format(t, "TRY_CAST(%s AS %s)", values[i].sql, form_of_stored(t, stored));
    }
    SQL_PUSH(t, facts, (Fact){origin, {origin.column, kind, texts, count}});
}

void pruning_apply(Translator *t, Expr condition)
{
    for (size_t i = 0; i < condition.facts.count; i++) {
        const Fact *fact = &condition.facts.items[i];
        Scan *scan = fact->origin.scan;

        if (fact->origin.prunable_in != t->scope || scan->bound_count == SCAN_BOUNDS_MAX)
            continue;
        if (scan->bounds == NULL)
            scan->bounds = SQL_ARRAY(t, Bound, SCAN_BOUNDS_MAX);
        scan->bounds[scan->bound_count++] = fact->bound;
    }
}
