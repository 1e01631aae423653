/* A call as the client wrote it, with the clauses of an aggregate or a window function. */
#ifndef WALBERG_QUERY_SQL_EXPR_FUNCTION_CALL_H
#define WALBERG_QUERY_SQL_EXPR_FUNCTION_CALL_H

#include "query/sql/call.h"

/* These take the body of a FuncCall. The second also tells what was called, unless it fails. */
Expr analyze_call(Translator *t, const Tree *node);
Expr analyze_call_into(Translator *t, const Tree *node, Call *call);

#endif
