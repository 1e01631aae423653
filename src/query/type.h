/* The types that clients see, and the form in which the engine holds a value of each. */
#ifndef WALBERG_QUERY_TYPE_H
#define WALBERG_QUERY_TYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/check.h"
#include "row/postgres_oids.h"

/* With DuckDB's type. An array is a LIST of its elements. */
typedef enum {
    FORM_BOOL,        /* BOOLEAN */
    FORM_INT2,        /* SMALLINT */
    FORM_INT4,        /* INTEGER */
    FORM_INT8,        /* BIGINT */
    FORM_OID,         /* BIGINT */
    FORM_FLOAT4,      /* FLOAT */
    FORM_FLOAT8,      /* DOUBLE */
    FORM_NUMERIC,     /* DECIMAL if it has a precision; else VARCHAR, as Postgres prints it */
    FORM_DATE,        /* DATE */
    FORM_TIME,        /* TIME */
    FORM_TIMESTAMP,   /* TIMESTAMP */
    FORM_TIMESTAMPTZ, /* TIMESTAMPTZ */
    FORM_INTERVAL,    /* INTERVAL */
    FORM_BYTES,       /* BLOB */
    FORM_TEXT,        /* VARCHAR, as Postgres prints it in UTC */
    FORM_VECTOR,      /* the catalog's lists of int2 or oid, which count from 0: LIST */
    FORM_RECORD,      /* STRUCT, with members f0, f1 and so on */
} Form;

/* A row of pg_type. A domain is seen as its base type. */
typedef struct {
    uint32_t oid;
    uint32_t array_oid; /* 0 if there are no arrays of it */
    const char *schema;
    const char *name;     /* varchar */
    const char *sql_name; /* character varying */
    int16_t length;
    char category; /* pg_type.typcategory: 'E' for an enum */
    Form form;
    const char *const *labels; /* of an enum, in their order */
    size_t label_count;
} BaseType;

typedef struct SqlField SqlField;

/* Plain data, which borrows what it points to. */
typedef struct {
    const BaseType *base; /* of an array: its elements' */
    bool is_array;
    int32_t modifier;  /* pg_attribute.atttypmod; -1 if none */
    uint8_t precision; /* of a numeric that is held as a DECIMAL; otherwise 0 */
    uint8_t scale;
    const SqlField *fields; /* of a record */
    size_t field_count;
} SqlType;

struct SqlField {
    const char *name;
    SqlType type;
};

/* Postgres's own types. */
const BaseType *base_types(size_t *count);
const BaseType *base_type_named(const char *name); /* NULL if there is none */

/* One of those, or an array of it. sql_type takes only numbers that exist. */
MUST_CHECK bool sql_type_find(uint32_t oid, SqlType *out);
SqlType sql_type(uint32_t oid);

static inline uint32_t sql_type_oid(SqlType type)
{
    return type.is_array ? type.base->array_oid : type.base->oid;
}

static inline bool sql_type_is(SqlType type, uint32_t oid)
{
    return sql_type_oid(type) == oid;
}

#endif
