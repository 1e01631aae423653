/* Each of these is in the file of its name, and is listed in sql/builtin.c. */
#ifndef WALBERG_QUERY_SQL_BUILTINS_TABLES_H
#define WALBERG_QUERY_SQL_BUILTINS_TABLES_H

#include "query/sql/builtin.h"

extern const BuiltinTable arithmetic_builtins;
extern const BuiltinTable catalog_builtins;
extern const BuiltinTable catalog_aliases_builtins;
extern const BuiltinTable catalog_types_builtins;
extern const BuiltinTable like_builtins;
extern const BuiltinTable session_builtins;
extern const BuiltinTable totals_builtins;

#endif
