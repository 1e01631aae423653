/* Functions in C that the engine's SQL can call. Each overload is one row of a table. They run in
 * a worker, on several threads at once, and may be called while a query is planned. */
#ifndef WALBERG_QUERY_ENGINE_FUNCTION_H
#define WALBERG_QUERY_ENGINE_FUNCTION_H

#include "base/buffer.h"
#include "query/engine/vector.h"
#include "query/failure.h"
#include "query/values/style.h"

typedef struct {
    const Conventions *style; /* the query's */
    const void *detail;       /* the row's */
    size_t argument_count;
    Buffer *out;  /* empty at each call */
    Arena *arena; /* for anything that is needed until the call's result has been taken */
} Invocation;

/* `result` arrives zeroed, with the declared kind: set its value, or `is_null`. A VARCHAR or BLOB
 * is what was appended to `call->out`, unless `result->bytes.data` is set. A list's items have the
 * declared kind, whatever they say. An integer must fit its type, and text must be UTF-8. */
typedef bool RowFunction(const Invocation *call, const Datum *arguments, Datum *result,
                         SqlError *err);

/* For speed, where the result has a fixed width: fills `result->data` for `count` rows. Those that
 * vector_is_null(result, row) need no value, and their arguments hold rubbish. */
typedef bool VectorFunction(const Invocation *call, const Vector *arguments, size_t count,
                            Vector *result, SqlError *err);

/* A state starts zeroed. SQL must not give one of these OVER or ORDER BY: DuckDB 1.5 then hands its
 * C interface one state where it promises one for each row, and the worker crashes. */
typedef struct {
    size_t state_size;
    bool (*add)(const Invocation *call, void *state, const Datum *arguments, SqlError *err);
    /* `other` is used again, so it must stay as it is. */
    bool (*merge)(const Invocation *call, void *state, const void *other, SqlError *err);
    /* As a RowFunction does. It may be called for no rows, and more than once. */
    bool (*finish)(const Invocation *call, const void *state, Datum *result, SqlError *err);
    void (*release)(void *state); /* may be NULL */
} Aggregate;

/* Types have the names that query/values/datum.h gives, with [] for a list. An argument may be ANY,
 * which is how a DECIMAL or a STRUCT is taken. "..." after the last one stands for any number of
 * them. The result is NULL if an argument is, and an aggregate skips such a row, unless
 * `takes_null`. */
typedef struct {
    const char *name;
    const char *arguments; /* with commas and no spaces */
    const char *result;
    /* Exactly one of the next three is set. */
    RowFunction *row;
    VectorFunction *vector;
    const Aggregate *aggregate;
    const void *detail; /* for rows that share their code */
    bool takes_null;
    bool is_volatile;
    /* No argument makes it fail. DuckDB may then move it ahead of other conditions, and call it
     * once for each entry of a dictionary. */
    bool takes_any_value;
} Function;

typedef struct {
    const Function *rows;
    size_t count;
} FunctionTable;

/* A row is written as {"wb_twice", "BIGINT", "BIGINT", .row = twice}. */
#define FUNCTION_TABLE(rows) \
    {                        \
        rows, COUNT_OF(rows) \
    }

/* The tables of query/functions/, which defines this. The overloads of a name may be anywhere. */
const FunctionTable *const *function_tables(size_t *count);

#endif
