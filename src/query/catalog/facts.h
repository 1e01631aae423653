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
} FactView;

typedef struct {
    const FactView *items;
    size_t count;
} FactGroup;

extern const FactGroup function_facts;
extern const FactGroup naming_facts;

/* A spelling is a name that leads to an object. Its parts have no quotes, and this between them. */
#define SPELLING_DOT "\x1F"
#define SPELLING_COLUMNS "spelling text; oid oid"

/* Adds the rows of one object to a fact of spellings. */
void fact_fill_spellings(CensusName named, uint32_t oid, Sheet *sheet);

/* NULL if there is none. */
const FactView *fact_find(const char *name);

#endif
