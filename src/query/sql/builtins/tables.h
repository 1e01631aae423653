/* Each of these has a file of its own, and is listed in sql/builtin.c. */
#ifndef WALBERG_QUERY_SQL_BUILTINS_TABLES_H
#define WALBERG_QUERY_SQL_BUILTINS_TABLES_H

#include "query/sql/builtin.h"

extern const BuiltinTable arithmetic_builtins;
extern const BuiltinTable array_builtins;
extern const BuiltinTable catalog_alias_builtins;
extern const BuiltinTable catalog_builtins;
extern const BuiltinTable catalog_keyword_builtins;
extern const BuiltinTable catalog_type_builtins;
extern const BuiltinTable collecting_builtins;
extern const BuiltinTable datetime_builtins;
extern const BuiltinTable json_builtins;
extern const BuiltinTable like_builtins;
extern const BuiltinTable math_builtins;
extern const BuiltinTable network_builtins;
extern const BuiltinTable pattern_builtins;
extern const BuiltinTable range_builtins;
extern const BuiltinTable session_builtins;
extern const BuiltinTable statistics_builtins;
extern const BuiltinTable text_builtins;
extern const BuiltinTable totals_builtins;
extern const BuiltinTable window_builtins;

#endif
