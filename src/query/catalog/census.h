/* All the schemas, relations and types that the catalog shows at one moment. */
#ifndef WALBERG_QUERY_CATALOG_CENSUS_H
#define WALBERG_QUERY_CATALOG_CENSUS_H

#include "base/arena.h"
#include "query/catalog/directory.h"

/* The lake's own oids are from OID_FIRST_USER up to this. Added to a serving view's place it gives
 * the view's oid, and added to a table's oid that of its key's index and constraint. */
#define OID_DERIVED ((uint32_t)1 << 30)

/* As in pg_class.relkind. */
typedef enum {
    KIND_TABLE = 'r',
    KIND_VIEW = 'v',
    KIND_INDEX = 'i',
} RelationKind;

typedef struct {
    const char *schema;
    const char *name;
    bool is_visible; /* the search path leads to it by its name alone */
} CensusName;

typedef struct {
    CensusName named;
    Relation relation; /* even a view has columns here, unless it is broken */
    RelationKind kind;
    /* Of an index, which is the entry after its table's, and has its columns in the key's order. */
    const Relation *table;
    bool has_key;
} CensusRelation;

typedef struct {
    CensusName named;
    const BaseType *type;
} CensusType;

typedef struct {
    const char *name;
    uint32_t oid;
} CensusSchema;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(CensusRelation) relations;
    LIST(CensusType) types;
    LIST(CensusSchema) schemas; /* by name */
} Census;

typedef struct {
    Moment *moment;
    ServingViews views;
    const SessionFacts *session;
    const Names *names; /* to find the views' columns with; it must not take a census */
} CensusSource;

/* This lists the whole lake. After a failure too, free it. */
MUST_CHECK bool census_take(const CensusSource *source, Census *out, SqlError *err);

/* 0 if there is no such schema. */
uint32_t census_schema_oid(const Census *census, const char *name);

void census_free(Census *census);

#endif
