#include "query/sql/select/set_operation.h"

#include "query/sql/expr/common_type.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/ordering.h"

typedef LIST(Query) Queries;

/* Whether `inner`, which is the left side of `outer`, just carries it on. */
static bool continues(const Tree *inner, const Tree *outer)
{
    return tree_is(inner, "op", tree_text(outer, "op")) &&
           tree_flag(inner, "all") == tree_flag(outer, "all") && !tree_get(inner, "sortClause") &&
           !tree_get(inner, "limitCount") && !tree_get(inner, "limitOffset") &&
           !tree_get(inner, "withClause") && !tree_get(inner, "lockingClause");
}

/* A long chain stays flat, so it is not held to the limit on nesting. */
static void gather(Translator *t, const Tree *select, Queries *sides)
{
    const Tree *left = tree_get(select, "larg");

    if (continues(left, select))
        gather(t, left, sides);
    else
        SQL_PUSH(t, sides, analyze_query(t, left));
    SQL_PUSH(t, sides, analyze_query(t, tree_get(select, "rarg")));
}

bool set_operation_check_width(Translator *t, const Query *left, const Query *right,
                               const char *word)
{
    if (left->targets.count != right->targets.count)
        translator_fail(t, SQLSTATE_SYNTAX_ERROR,
                        "each %s query must have the same number of columns", word);
    return !t->failed;
}

static SqlType unify_column(Translator *t, Queries *sides, size_t column, const char *word)
{
    Expr *values = SQL_ARRAY(t, Expr, sides->count);

    for (size_t i = 0; i < sides->count; i++)
        values[i] = sides->items[i].targets.items[column].value;
    SqlType type = common_type(t, values, sides->count, SCALES_KEEP, word);

    for (size_t i = 0; i < sides->count; i++)
        sides->items[i].targets.items[column].value = expr_make(type, values[i].sql);
    return type;
}

static const char *drop_duplicates(Translator *t, const char *rows, const Targets *columns)
{
    const char *alias = sql_new_name(t, 't');
    const Range *range = query_range(t, &(Query){.targets = *columns}, alias);
    Exprs values = {0};

    for (size_t i = 0; i < columns->count; i++)
        SQL_PUSH(t, &values, range->columns.items[i]->value);
    return sql_format(t, "SELECT %s* FROM (%s) %s", ordering_distinct(t, &values), rows, alias);
}

/* What tells rows apart when they are read through `alias`, or NULL if their values do. */
static const char *row_keys(Translator *t, const Targets *columns, const char *alias)
{
    const Range *range = query_range(t, &(Query){.targets = *columns}, alias);
    bool has_keys = false;
    Texts keys = {0};

    for (size_t i = 0; i < columns->count; i++) {
        Expr value = range->columns.items[i]->value;

        SQL_PUSH(t, &keys, form_canonical(t, value));
        has_keys |= keys.items[i] != value.sql;
    }
    return has_keys ? sql_join(t, &keys, ", ") : NULL;
}

/* INTERSECT and EXCEPT that compare keys and give values. The first side's rows of one key are
 * numbered, and each number is held against the other sides' counts of that key. */
static const char *match_by_keys(Translator *t, const Tree *select, const Texts *sides,
                                 const char *keys, const char *alias)
{
    const char *number = sql_format(t, "row_number() OVER (PARTITION BY side, %s)", keys);
    const char *count = sql_format(t, "OVER (PARTITION BY %s)", keys);
    bool intersects = tree_is(select, "op", "SETOP_INTERSECT");
    Texts marked = {0};
    Texts tests = {0};

    for (size_t i = 0; i < sides->count; i++) {
        SQL_PUSH(t, &marked, sql_format(t, "SELECT *, %zu AS side FROM %s", i, sides->items[i]));
        if (intersects && i > 0)
            SQL_PUSH(t, &tests, sql_format(t, "%s <= count_if(side = %zu) %s", number, i, count));
    }
    if (!intersects)
        SQL_PUSH(t, &tests, sql_format(t, "%s > count_if(side > 0) %s", number, count));
    if (!tree_flag(select, "all"))
        SQL_PUSH(t, &tests, sql_format(t, "%s = 1", number));
    return sql_format(t, "SELECT * EXCLUDE (side) FROM (%s) %s QUALIFY side = 0 AND %s",
                      sql_join(t, &marked, " UNION ALL "), alias, sql_join(t, &tests, " AND "));
}

const char *analyze_set_operation(Translator *t, const Tree *select, Targets *columns)
{
    const char *word = tree_text(select, "op") + strlen("SETOP_");
    bool is_union = strcmp(word, "UNION") == 0;
    bool keeps_all = tree_flag(select, "all");
    Queries sides = {0};
    Texts texts = {0};

    gather(t, select, &sides);
    for (size_t i = 0; i < sides.count; i++)
        if (!set_operation_check_width(t, &sides.items[0], &sides.items[i], word))
            return "";
    for (size_t i = 0; i < sides.items[0].targets.count; i++)
        SQL_PUSH(t, columns,
                 (Target){.name = sides.items[0].targets.items[i].name,
                          .value.type = unify_column(t, &sides, i, word)});
    for (size_t i = 0; i < sides.count; i++)
        SQL_PUSH(t, &texts, sql_format(t, "(%s)", query_text(t, &sides.items[i])));
    const char *alias = sql_new_name(t, 't');
    const char *keys = is_union ? NULL : row_keys(t, columns, alias);

    if (keys != NULL)
        return match_by_keys(t, select, &texts, keys, alias);
    const char *rows =
        sql_join(t, &texts, sql_format(t, " %s%s ", word, keeps_all || is_union ? " ALL" : ""));

    return is_union && !keeps_all ? drop_duplicates(t, rows, columns) : rows;
}
