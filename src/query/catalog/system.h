/* The relations of pg_catalog and information_schema. Each is a view, in the end over facts.h. */
#ifndef WALBERG_QUERY_CATALOG_SYSTEM_H
#define WALBERG_QUERY_CATALOG_SYSTEM_H

#include "base/arena.h"
#include "base/buffer.h"
#include "query/type.h"

#define PG_CATALOG "pg_catalog"
#define INFORMATION_SCHEMA "information_schema"

enum {
    OID_PG_CATALOG = 11,
    OID_PUBLIC = 2200,
    OID_FIRST_SYSTEM_VIEW = 12000,
    OID_INFORMATION_SCHEMA = 13207,
};

/* Postgres 15's oid, name and columns.
 *
 * `columns` has "; " between its items. An item is a name, then a space and a type unless that is
 * `name`, then "=" and an expression unless it is NULL. An empty expression is the column of the
 * same name. So: "relname=name; oid oid=; relacl aclitem[]". */
typedef struct {
    uint32_t oid;
    const char *name;
    const char *columns;
    const char *from; /* all that follows FROM; "" for one row, and NULL for none */
} SystemRelation;

typedef struct {
    const char *schema;
    const SystemRelation *relations;
    size_t count;
} SystemGroup;

extern const SystemGroup pg_catalog_group;
extern const SystemGroup pg_catalog_empty_group;
extern const SystemGroup information_schema_group;

const SystemGroup *const *system_groups(size_t *count);

/* NULL if there is none. */
const SystemRelation *system_find(const char *schema, const char *name);

void system_append_definition(Buffer *out, const SystemRelation *relation);

typedef struct {
    Slice name;
    SqlType type;
    Slice expression;
} SystemColumn;

/* Takes the next item from such a list of columns. Returns false at its end. */
bool system_next_column(const char **list, SystemColumn *out);

#endif
