/* Arguments by name, for the builtins that declare `parameters`. */
#ifndef WALBERG_QUERY_SQL_EXPR_NAMED_ARGUMENTS_H
#define WALBERG_QUERY_SQL_EXPR_NAMED_ARGUMENTS_H

#include "query/sql/expr/expr.h"

/* The arguments of a call of `function`, each in its place. */
Exprs analyze_named_arguments(Translator *t, const char *function, const Tree *nodes);

#endif
