/* What a query can name in FROM. */
#ifndef WALBERG_QUERY_RELATION_H
#define WALBERG_QUERY_RELATION_H

#include "query/type.h"
#include "row/type.h"

typedef struct {
    const char *name;
    SqlType type; /* with no precision: that follows from `stored` */
    /* What a scan gives. It is TYPE_STRING, with JSON text, for a column of structs or maps. */
    Type stored;
    bool not_null;
    unsigned key_place; /* in the primary key, from 1; 0 if it is no part of it */
} RelationColumn;

typedef struct {
    uint32_t oid;
    const char *schema;
    const char *name;
    /* A view is a SELECT in Postgres's dialect. A table of the lake has none, and has columns. */
    const char *definition;
    const RelationColumn *columns;
    size_t column_count;
} Relation;

#endif
