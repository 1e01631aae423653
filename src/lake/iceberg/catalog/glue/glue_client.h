/* The calls that we make to Glue, signed and retried. Any thread may call.
 *
 * A write that fails after a try which may have had its effect gives ERROR_UNKNOWN, whatever the
 * last try was told: it may have been refused because of the first. */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_GLUE_GLUE_CLIENT_H
#define WALBERG_LAKE_ICEBERG_CATALOG_GLUE_GLUE_CLIENT_H

#include <jansson.h>

#include "base/patience.h"
#include "lake/iceberg/catalog/glue/glue_settings.h"
#include "lake/stamp.h"

typedef struct GlueClient GlueClient;

/* What it is given must outlive it. It asks no server. */
GlueClient *glue_client_create(const GlueSettings *settings, Patience *patience);

void glue_client_free(GlueClient *client);

/* Gives a Table, for the caller to release. ERROR_NOT_FOUND if it or its database is missing. */
MUST_CHECK bool glue_client_get_table(GlueClient *client, TableName name, json_t **out, Error *err);

/* Gives a page of the tables in `database`, or with none of the databases, for the caller to
 * release. `token` is NULL for the first. */
MUST_CHECK bool glue_client_get_page(GlueClient *client, const char *database, const char *token,
                                     json_t **out, Error *err);

/* ERROR_CONFLICT if the table exists, and ERROR_NOT_FOUND if its database does not. */
MUST_CHECK bool glue_client_create_table(GlueClient *client, TableName name, json_t *input,
                                         Error *err);

/* ERROR_CONFLICT if the table is no longer at `version_id`, and ERROR_NOT_FOUND if it is gone. */
MUST_CHECK bool glue_client_update_table(GlueClient *client, TableName name, json_t *input,
                                         const char *version_id, Error *err);

/* One that exists is no error, so the outcome is never in doubt. */
MUST_CHECK bool glue_client_create_database(GlueClient *client, const char *name, Error *err);

#endif
