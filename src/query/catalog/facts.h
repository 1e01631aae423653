/* The data behind the system relations and the catalog's functions: narrow views of literals, in a
 * schema that the catalog does not show. Each is made only for a statement that comes to name it.
 */
#ifndef WALBERG_QUERY_CATALOG_FACTS_H
#define WALBERG_QUERY_CATALOG_FACTS_H

#include "query/catalog/census.h"
#include "query/catalog/sheet.h"

#define FACTS_SCHEMA "pg_walberg"

typedef struct {
    const Census *census; /* only for a fact that needs one */
    ServingViews views;
    const SessionFacts *session;
} FactSource;

typedef struct {
    const char *name;
    const char *columns; /* as sheet_make takes them */
    bool needs_census;
    void (*fill)(const FactSource *source, Sheet *sheet);
} Fact;

extern const Fact functions_fact;

/* NULL if there is none. */
const Fact *fact_find(const char *name);

#endif
