/* The functions and operators that a query may call. Each overload is one row, and the translator
 * chooses among them by Postgres's rules. What has no row cannot be called. */
#ifndef WALBERG_QUERY_SQL_BUILTIN_H
#define WALBERG_QUERY_SQL_BUILTIN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Call Call;

typedef enum {
    BUILTIN_SCALAR,
    BUILTIN_VOLATILE,  /* the same, but its value is no constant even if its arguments are */
    BUILTIN_AGGREGATE, /* which may have a window too */
    BUILTIN_ORDERED,   /* WITHIN GROUP: the last argument is what is sorted */
    BUILTIN_WINDOW,
    BUILTIN_SET, /* returns rows; its translation gives them as a LIST */
} BuiltinKind;

/* A type is spelled as in pg_type, with [] for an array. There are also "any" and "anynonarray",
 * and "anyelement" and "anyarray", which stand for one common type in a call. "..." after the last
 * argument repeats it, at least once. A result may be a record, as in "(key text,value jsonb)".
 *
 * Arguments arrive converted to the declared types, in the forms of query/type.h. A "numeric" is
 * always text here, unless there is a `rewrite`. The result is cast to its form, except a record.
 *
 * In `duckdb` these are replaced:
 *
 *   $1     the first argument              $k1  a key that compares and sorts as the argument does
 *   $t1    the argument, as it is printed  $j1  the argument as JSON text, or NULL
 *   $*     the repeated arguments, with commas; likewise $t* and $j*
 *   $(     opens the arguments of an aggregate or window function, with the call's DISTINCT
 *   $)     closes them, with the call's ORDER BY, FILTER and OVER
 *   $$     a dollar sign
 */
typedef struct {
    const char *name;      /* an operator's is its symbol */
    const char *arguments; /* with commas and no spaces */
    const char *result;
    /* Exactly one of the next three is set. */
    const char *duckdb;
    const char *postgres;        /* an expression in Postgres's dialect, over $1, $2 and so on */
    bool (*rewrite)(Call *call); /* see sql/call.h */
    BuiltinKind kind;
    const char *column; /* in FROM, if it is not named as the function or its alias is */
    /* Of a function with one overload: its arguments' names, and then NULL. An argument that has a
     * name may be left out, and is then 0. */
    const char *const *parameters;
} Builtin;

typedef struct {
    const Builtin *rows;
    size_t count;
} BuiltinTable;

/* A row is written as {"abs", "int4", "int4", .duckdb = "abs($1)"}. */
#define BUILTIN_TABLE(rows)                    \
    {                                          \
        rows, sizeof(rows) / sizeof((rows)[0]) \
    }

/* The overloads of a name, which may be none. Any thread may call. */
const Builtin *const *builtin_find(const char *name, size_t *count);

/* Every row, sorted by name. */
const Builtin *const *builtin_all(size_t *count);

#endif
