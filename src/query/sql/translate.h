/* Turns a SELECT in Postgres's dialect into one in DuckDB's that gives Postgres's answer.
 *
 * It resolves every name and type as Postgres would. Of the client's text only constants reach the
 * result, and those are quoted anew. So a query can do nothing that has no translation. */
#ifndef WALBERG_QUERY_SQL_TRANSLATE_H
#define WALBERG_QUERY_SQL_TRANSLATE_H

#include "base/arena.h"
#include "query/sql/names.h"
#include "query/sql/tree.h"

enum {
    PARAMETERS_MAX = 65535
};

typedef struct {
    uint32_t oid;      /* 0 to have it inferred */
    const char *value; /* as Postgres would read it; NULL for NULL */
} Parameter;

typedef struct {
    const Names *names;
    const SessionFacts *session;
    const Parameter *parameters;
    size_t parameter_count;
    /* Only to learn the types. The parameters have no values, and there may be more of them. */
    bool describes;
    /* The results' formats, as Bind gives them: none, one for all, or one for each. */
    const bool *binary;
    size_t binary_count;
} TranslateRequest;

typedef enum {
    BOUND_AT_LEAST,
    BOUND_AT_MOST,
    BOUND_ONE_OF,
} BoundKind;

/* Holds for every row of a scan that the answer depends on, so the column is not NULL there. The
 * query tests it too. */
typedef struct {
    size_t column;
    BoundKind kind;
    /* Expressions for DuckDB that read no table, of the column's `stored` type. One that turns out
     * NULL says nothing about the rows. Only BOUND_ONE_OF has several. */
    const char *const *values;
    size_t value_count;
} Bound;

/* One mention of a table. The query reads the scan at index N as sN, and its column M as cM. */
typedef struct {
    const Relation *relation;
    bool *reads; /* for each column, whether the query names it */
    Bound *bounds;
    size_t bound_count;
} Scan;

typedef struct {
    const char *name;
    SqlType type; /* as the client is told */
    SqlType held; /* as the query gives it, and as it is encoded: a regclass may be text here */
    bool binary;
    uint32_t relation_oid; /* with the column's number from 1, if it is plainly a table's column */
    int16_t column_number;
} ResultColumn;

/* A call of set_config, which the session carries out once the query has run. */
typedef struct {
    const char *name;
    const char *value; /* NULL to reset it */
    bool is_local;
} SettingChange;

typedef struct {
    /* A SELECT in which the words s0, s1 and so on, outside constants, stand for the scans. */
    const char *sql;
    Scan *scans;
    size_t scan_count;
    ResultColumn *columns; /* there may be none, and then the query has one that means nothing */
    size_t column_count;
    uint32_t *parameter_oids;
    size_t parameter_count;
    SettingChange *changes;
    size_t change_count;
} Translation;

/* `select` is a wrapped SelectStmt. The result lives in `arena`, and borrows from the names. */
MUST_CHECK bool sql_translate(const Tree *select, const TranslateRequest *request, Arena *arena,
                              Translation *out, SqlError *err);

/* The oid of a TypeName node, as in PREPARE. */
MUST_CHECK bool sql_resolve_type(const Tree *type_name, const TranslateRequest *request,
                                 uint32_t *oid, SqlError *err);

#endif
