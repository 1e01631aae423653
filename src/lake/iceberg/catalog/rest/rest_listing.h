/* What a REST catalog's paged listings say of a table. A 404 does not tell a missing table from a
 * wrong prefix, a proxy with no server behind it or a lost metadata file, and a table that is taken
 * for missing is copied anew. So unless the server names the cause, the listings decide. */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_REST_REST_LISTING_H
#define WALBERG_LAKE_ICEBERG_CATALOG_REST_REST_LISTING_H

#include "lake/iceberg/catalog/rest/rest_client.h"
#include "lake/iceberg/catalog/rest/rest_name.h"

typedef enum {
    LISTED_NO,
    LISTED_YES,
    LISTED_UNCLEAR, /* its namespace is listed, but would not list what it holds */
} RestListed;

/* Fails if not even the top level can be listed. */
MUST_CHECK bool rest_listing_find(RestClient *client, const RestName *name, Arena *arena,
                                  RestListed *out, Error *err);

/* As catalog_list. The levels of a namespace are joined by dots. */
MUST_CHECK bool rest_listing_read(RestClient *client, TableNames *out, Error *err);

#endif
