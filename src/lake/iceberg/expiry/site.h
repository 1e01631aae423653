/* A table's place in the catalog and the store, for work that removes files. Any thread. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_SITE_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_SITE_H

#include "lake/iceberg/catalog/catalog.h"
#include "lake/iceberg/metadata/metadata.h"
#include "lake/upkeep.h"

#define SITE_DATA "data/"
#define SITE_METADATA "metadata/"

typedef struct {
    Catalog *catalog;
    Store *store;
    TableName name;
    const char *uuid;
    const char *location; /* with no slash at the end */
} Site;

/* The metadata as it is now. Fails if the name has come to mean another table or place. */
MUST_CHECK bool site_load(const Site *site, TableMetadata **out, Error *err);

/* Whether a file is in the table's folder for data or for metadata, however that is spelled, and is
 * not that of a table which is nested there. */
bool site_contains(const Site *site, const char *location);

/* Files on their way out. The caller fills in the first three. */
typedef struct {
    const Site *site;
    bool is_dry_run;
    FileTotal *total; /* counts them as they go */
    Arena arena;
    LIST(const char *) locations;
    uint64_t bytes;
} Bin;

/* Empties the bin when it is full. */
MUST_CHECK bool bin_add(Bin *bin, const char *location, uint64_t bytes, Error *err);
MUST_CHECK bool bin_empty(Bin *bin, Error *err);

/* What is still in it stays in the store. */
void bin_free(Bin *bin);

#endif
