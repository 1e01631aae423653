/* The Iceberg tables of all databases in Glue. */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_GLUE_GLUE_LISTING_H
#define WALBERG_LAKE_ICEBERG_CATALOG_GLUE_GLUE_LISTING_H

#include "lake/iceberg/catalog/glue/glue_client.h"

/* As catalog_list. */
MUST_CHECK bool glue_listing_read(GlueClient *client, TableNames *out, Error *err);

#endif
