/* All that a statement can name: the lake's tables, the serving views, pg_catalog and
 * information_schema. */
#ifndef WALBERG_QUERY_CATALOG_DIRECTORY_H
#define WALBERG_QUERY_CATALOG_DIRECTORY_H

#include "query/sql/names.h"
#include "query/tables/moment.h"

enum {
    SERVING_VIEWS_MAX = 1000
};

typedef struct {
    const char *schema;
    const char *name;
    const char *definition;
} ServingView;

typedef struct {
    const ServingView *items;
    size_t count;
} ServingViews;

/* Fails with ERROR_USAGE unless each is one SELECT that parses. Its tables may come later. */
MUST_CHECK bool serving_views_check(ServingViews views, Error *err);

/* For one statement, on one thread. Making one costs next to nothing. */
typedef struct Directory Directory;

/* All that it is given must outlive it, and it must outlive the translations made with it. */
Directory *directory_create(Moment *moment, ServingViews views, const SessionFacts *session);
const Names *directory_names(Directory *directory);

/* Takes NULL. */
void directory_free(Directory *directory);

#endif
