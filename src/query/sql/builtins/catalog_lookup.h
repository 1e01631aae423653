/* How the catalog's functions read catalog/facts.h. */
#ifndef WALBERG_QUERY_SQL_BUILTINS_CATALOG_LOOKUP_H
#define WALBERG_QUERY_SQL_BUILTINS_CATALOG_LOOKUP_H

#include "query/sql/call.h"

/* For a `postgres` body: that column of the first row whose first column is `key`, or NULL.
 *
 * It becomes a search in two constant lists. A subquery would do less: DuckDB takes none in a
 * lambda or an outer join's condition, and none that depends on a window function or on unnest. */
#define LOOK_UP(fact, column, key) "_walberg_look_up('" fact "', '" column "', " key ")"

bool lookup_rewrite(Call *call);

/* Two rows, for a function whose body names an argument several times. An argument may be a lookup
 * itself, and long, so a lambda takes each once. The second row holds the body, in which there
 * must be no LOOK_UP: DuckDB would read its lists anew for every row. */
// clang-format off
#define ARGUMENTS_ONCE(name, arguments, result, ...) \
    {name, arguments, result, .rewrite = lookup_bind_arguments}, \
    {"_" name, arguments, result, __VA_ARGS__}
// clang-format on

bool lookup_bind_arguments(Call *call);

/* NULL if there is none, or the translation has failed. */
const Relation *lookup_relation(Translator *t, const char *schema, const char *name);

#endif
