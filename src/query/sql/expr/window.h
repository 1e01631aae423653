#ifndef WALBERG_QUERY_SQL_EXPR_WINDOW_H
#define WALBERG_QUERY_SQL_EXPR_WINDOW_H

#include "query/sql/expr/expr.h"

/* Gives " OVER (...)" for a WindowDef, with any named window written out. */
const char *analyze_window(Translator *t, const Tree *definition);

#endif
