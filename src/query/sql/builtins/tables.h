/* Each of these has a file of its own, and is listed in sql/builtin.c. */
#ifndef WALBERG_QUERY_SQL_BUILTINS_TABLES_H
#define WALBERG_QUERY_SQL_BUILTINS_TABLES_H

#include "query/sql/builtin.h"

extern const BuiltinTable arithmetic_builtins;
extern const BuiltinTable catalog_builtins;
extern const BuiltinTable catalog_alias_builtins;
extern const BuiltinTable catalog_keyword_builtins;
extern const BuiltinTable catalog_type_builtins;
extern const BuiltinTable like_builtins;
extern const BuiltinTable session_builtins;
extern const BuiltinTable totals_builtins;

#endif
