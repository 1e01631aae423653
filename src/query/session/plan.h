/* One SELECT, from its tree to its rows. It keeps the settings and the moment that it began with.
 *
 * From its first row to its last it holds a worker process. A session can always have one such
 * query. Further ones, up to RUNNING_QUERIES_MAX, come out of a stock that all sessions share, and
 * that is as large as --query-max-connections. */
#ifndef WALBERG_QUERY_SESSION_PLAN_H
#define WALBERG_QUERY_SESSION_PLAN_H

#include "query/session/message.h"
#include "query/session/session.h"
#include "query/sql/translate.h"

enum {
    RUNNING_QUERIES_MAX = 16
};

/* As in a TranslateRequest. Zeroed is no parameters, and results in text. */
typedef struct {
    const Parameter *parameters;
    size_t parameter_count;
    bool describes;
    const bool *binary;
    size_t binary_count;
} Arguments;

static inline bool arguments_want_binary(const Arguments *arguments, size_t column)
{
    return arguments->binary_count > 0 &&
           arguments->binary[MIN_OF(column, arguments->binary_count - 1)];
}

typedef struct Plan Plan;

/* The tree and the arguments must outlive it. */
MUST_CHECK bool plan_make(Session *session, const Tree *select, const Arguments *arguments,
                          Plan **out, SqlError *err);

const Translation *plan_translation(const Plan *plan);

/* The memory that it holds, without its worker's. */
size_t plan_bytes(const Plan *plan);

/* The columns are in `arena`. */
Shape plan_shape(const Plan *plan, Arena *arena);

/* Gives the results the formats of `shape`. That fails once there has been a row in others. */
MUST_CHECK bool plan_reformat(Plan *plan, const Shape *shape, SqlError *err);

/* As rows_next. The first row carries out the query's calls of set_config. */
MUST_CHECK bool plan_next(Plan *plan, Slice *row, SqlError *err);

/* Appends lines of text. */
MUST_CHECK bool plan_explain(Plan *plan, Buffer *out, SqlError *err);

/* Takes NULL. */
void plan_close(Plan *plan);

/* The oid of a TypeName node. */
MUST_CHECK bool resolve_type(Session *session, const Tree *type_name, uint32_t *oid, SqlError *err);

/* As parameter_to_text, and also for the source's own types. */
MUST_CHECK bool decode_parameter(Session *session, uint32_t oid, Slice binary, Buffer *out,
                                 SqlError *err);

/* Runs a SELECT that gives one row, and copies that DataRow to `arena`. No digit of a float is left
 * out of it, whatever the session's settings are. */
MUST_CHECK bool evaluate_row(Session *session, const Tree *select, const Arguments *arguments,
                             Arena *arena, Slice *out, SqlError *err);

/* Reads a timestamptz. Gives it as it is printed, and in microseconds since 1970. */
MUST_CHECK bool evaluate_time(Session *session, const char *text, Arena *arena,
                              const char **printed, int64_t *time_us, SqlError *err);

/* A wrapped SelectStmt of these expressions, from that RangeVar if it is not NULL. It takes over
 * the list. */
Tree *select_of(Tree *expressions, Tree *relation);

#endif
