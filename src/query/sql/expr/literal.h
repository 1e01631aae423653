/* Constants and parameters. */
#ifndef WALBERG_QUERY_SQL_EXPR_LITERAL_H
#define WALBERG_QUERY_SQL_EXPR_LITERAL_H

#include "query/sql/expr/expr.h"

/* A quoted constant, which has no type yet. NULL gives NULL. */
Expr literal_unknown(Translator *t, const char *text);

/* The same, read as the built-in type `oid`. */
Expr literal_of(Translator *t, uint32_t oid, const char *text);

/* Reads a value that is held as text as `type`, as its input function would. The modifier is not
 * applied. */
Expr literal_read(Translator *t, Expr text, SqlType type);

/* These take the bodies of their nodes. */
Expr analyze_constant(Translator *t, const Tree *constant);
Expr analyze_parameter(Translator *t, const Tree *reference);

#endif
