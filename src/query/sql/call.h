/* Calls of functions and operators, and what a builtin's `rewrite` works with. */
#ifndef WALBERG_QUERY_SQL_CALL_H
#define WALBERG_QUERY_SQL_CALL_H

#include "query/sql/builtin.h"
#include "query/sql/expr/expr.h"

/* A rewrite sets `result`, most simply by call_return. To fail it calls translator_fail, and may
 * return either way. Its arguments have their declared types, and a numeric may be in either form.
 *
 * While a statement is described its parameters are NULL. The type that the client sees must not
 * depend on a value. */
struct Call {
    Translator *translator;
    const char *name;
    bool is_operator;
    const Builtin *builtin;
    Expr *arguments;
    size_t count;
    SqlType result_type; /* as declared, with anyelement and anyarray resolved */
    Expr result;         /* of a function that returns rows: one row's type, and the LIST's text */

    /* Of an aggregate or a window function. */
    bool is_distinct;
    bool is_descending; /* the order's last item */
    const char *order;  /* each of these is empty or starts with a space */
    const char *filter;
    const char *window;
};

/* Replaces $1 and the rest, as builtin.h says. */
const char *call_expand(const Call *call, const char *pattern);

/* Sets the result to that, cast to the form of `type`, and returns true. */
bool call_return(Call *call, SqlType type, const char *pattern);

/* Chooses the overload for `name` and `arguments`, and converts those. False if there is none. */
bool call_resolve(Call *call);

/* Translates a resolved call. */
Expr call_translate(Call *call);

/* Both, for a scalar function or an operator. `left` is NULL for a prefix operator. */
Expr call_function(Translator *t, const char *name, const Expr *arguments, size_t count);
Expr call_operator(Translator *t, const char *symbol, const Expr *left, Expr right);

#endif
