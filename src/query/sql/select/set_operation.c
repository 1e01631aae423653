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

static SqlType unify_column(Translator *t, Queries *sides, size_t column, const char *word,
                            bool canonical)
{
    Expr *values = SQL_ARRAY(t, Expr, sides->count);

    for (size_t i = 0; i < sides->count; i++)
        values[i] = sides->items[i].targets.items[column].value;
    SqlType type = common_type(t, values, sides->count, SCALES_KEEP, word);

    for (size_t i = 0; i < sides->count; i++)
        sides->items[i].targets.items[column].value =
            expr_make(type, canonical ? form_canonical(t, values[i]) : values[i].sql);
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
                          .value.type = unify_column(t, &sides, i, word, !is_union)});
    for (size_t i = 0; i < sides.count; i++)
        SQL_PUSH(t, &texts, sql_format(t, "(%s)", query_text(t, &sides.items[i])));
    const char *rows =
        sql_join(t, &texts, sql_format(t, " %s%s ", word, keeps_all || is_union ? " ALL" : ""));

    return is_union && !keeps_all ? drop_duplicates(t, rows, columns) : rows;
}
