/* A translated expression. */
#ifndef WALBERG_QUERY_SQL_EXPR_EXPR_H
#define WALBERG_QUERY_SQL_EXPR_EXPR_H

#include "query/sql/translator.h"

/* The column of a table that a value plainly is. */
typedef struct {
    Scan *scan; /* NULL if there is none */
    size_t column;
    /* The scope whose conditions on the value may prune that scan; NULL if none may. */
    const Scope *prunable_in;
} Origin;

/* What is known of a scan's rows wherever a condition is true. */
typedef struct {
    Origin origin;
    Bound bound;
} Fact;

typedef LIST(Fact) Facts;

struct Expr {
    const char *sql; /* needs no parentheses around it, and has the DuckDB type of its form */
    SqlType type;
    bool is_constant; /* known to read no row and no table */

    /* A constant or a parameter has one of these two. */
    bool is_null;
    const char *literal;
    unsigned parameter; /* its number, while its type is still to be inferred */

    Origin origin;
    Facts facts;
    const Expr *members; /* of a record that is made here, one for each field */
    bool is_row;         /* ROW(): it compares field by field, while in a record NULLs are equal */
    const char *rows;    /* of a function that returns rows: the LIST of them */
    /* These may be NULL. A numeric that is one of several with different scales, as text with its
     * own scale; and a quicker form of a condition, for where NULL counts as false. */
    const char *exact_text;
    const char *filter;
};

typedef LIST(Expr) Exprs;

static inline Expr expr_make(SqlType type, const char *sql)
{
    return (Expr){.sql = sql, .type = type};
}

static inline Expr expr_bool(const char *sql)
{
    return expr_make(sql_type(OID_BOOL), sql);
}

/* A NULL of no type yet. It is also what is left of an expression that failed. */
static inline Expr expr_null(void)
{
    return (Expr){.sql = "CAST(NULL AS VARCHAR)", .type = sql_type(OID_UNKNOWN), .is_null = true};
}

#define expr_fail(t, ...) (translator_fail(t, __VA_ARGS__), expr_null())
#define expr_fail_with(t, ...) (translator_fail_with(t, __VA_ARGS__), expr_null())
#define expr_refuse(t, what) (translator_refuse(t, what), expr_null())

static inline const char *expr_filter(Expr condition)
{
    return condition.filter ? condition.filter : condition.sql;
}

/* `node` is wrapped. */
Expr analyze_expr(Translator *t, const Tree *node);
Exprs analyze_list(Translator *t, const Tree *nodes);

/* It must be a boolean. `construct` is for the error, as in "WHERE". */
Expr analyze_condition(Translator *t, const Tree *node, const char *construct);

/* Conditions joined by AND or by OR. */
Expr expr_all(Translator *t, const Expr *conditions, size_t count);
Expr expr_any(Translator *t, const Expr *conditions, size_t count);

/* A list of the expressions' text, with commas. */
const char *expr_list(Translator *t, const Expr *items, size_t count);

#endif
