/* UNION, INTERSECT and EXCEPT. */
#ifndef WALBERG_QUERY_SQL_SELECT_SET_OPERATION_H
#define WALBERG_QUERY_SQL_SELECT_SET_OPERATION_H

#include "query/sql/select/query.h"

/* Returns the text of the rows, and the names and types of their columns in `columns`. */
const char *analyze_set_operation(Translator *t, const Tree *select, Targets *columns);

/* Fails unless the two have as many columns. */
bool set_operation_check_width(Translator *t, const Query *left, const Query *right,
                               const char *word);

#endif
