/* The catalog seam: it maps a name to a table's current metadata, and swaps that for the next.
 * Any thread may call. A call waits out an outage for as long as patience allows. */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_CATALOG_H
#define WALBERG_LAKE_ICEBERG_CATALOG_CATALOG_H

#include "lake/catalog_options.h"
#include "lake/stamp.h"
#include "row/schema.h"
#include "store/store.h"

typedef struct Catalog Catalog;
typedef struct TableMetadata TableMetadata;
typedef struct MetadataUpdate MetadataUpdate;

/* All that it is given must outlive it. It changes nothing. `patience` may be NULL for a catalog
 * that needs nothing but the store. */
MUST_CHECK bool catalog_open(const CatalogOptions *options, Store *store, Patience *patience,
                             Catalog **out, Error *err);

/* No call to its store may be under way. Takes NULL. */
void catalog_close(Catalog *catalog);

/* Fails if commits would not be safe. It may write to the store, and leaves nothing there. */
MUST_CHECK bool catalog_probe(Catalog *catalog, Error *err);

/* Whether a commit notices that its base's properties have changed. If not, it notices only a new
 * snapshot, schema, default spec or format version, and is applied on top of any other change. So
 * one without a snapshot that gave ERROR_UNKNOWN may be applied again, until the table has a new
 * snapshot. One that changes the arrangement also notices a new sort order or partition field. */
bool catalog_guards_properties(const Catalog *catalog);

/* Whether a commit that keeps the arrangement cannot tell the two apart. */
bool catalog_is_same_base(const Catalog *catalog, const TableMetadata *a, const TableMetadata *b);

/* Whether catalog_commit_all may be called. */
bool catalog_is_atomic(const Catalog *catalog);

/* Adds the tables of all namespaces to `out`, in any order. Some may turn out to be no tables. A
 * namespace that is closed to us is passed over. */
MUST_CHECK bool catalog_list(Catalog *catalog, TableNames *out, Error *err);

/* Each of these gives metadata for the caller to free. */

/* What it gives is durable, even if the commit that made it was cut short: the position in it may
 * be acknowledged. ERROR_NOT_FOUND only if there is no such table, and ERROR_USAGE if the catalog
 * could not have one of that name. */
MUST_CHECK bool catalog_load(Catalog *catalog, TableName name, TableMetadata **out, Error *err);

/* The same for a reader: it needs no right to write, and what it gives need not be durable yet.
 * `*out` may be NULL if the table is still as in `known`, which may be NULL. */
MUST_CHECK bool catalog_peek(Catalog *catalog, TableName name, const TableMetadata *known,
                             TableMetadata **out, Error *err);

/* Makes an empty table, and its namespace if need be, and numbers the fields that have no id, or
 * all of them. ERROR_CONFLICT if it exists, and ERROR_UNKNOWN if this call may have made it. */
MUST_CHECK bool catalog_create(Catalog *catalog, TableName name, const Schema *schema,
                               Properties properties, TableMetadata **out, Error *err);

/* Applies `update`, if the table's current metadata is still the same base as `base`. It gives
 * metadata whose current snapshot and properties are as the update left them.
 *
 *   ERROR_CONFLICT  it is not, or the table is gone, and nothing was changed
 *   ERROR_UNKNOWN   the update may have been applied, or may yet be: load the table and look
 *
 * After any other error nothing was changed. */
MUST_CHECK bool catalog_commit(Catalog *catalog, TableName name, const TableMetadata *base,
                               const MetadataUpdate *update, TableMetadata **out, Error *err);

typedef struct {
    TableName name;
    const TableMetadata *base;
    const MetadataUpdate *update;
    TableMetadata *result; /* set if the call succeeds */
} CatalogChange;

/* The same for several tables, in one request. Some servers check all the tables and then commit
 * each, so after any error load them and look. One that turns out not to offer this gives
 * ERROR_CONFLICT, and is no longer atomic. */
MUST_CHECK bool catalog_commit_all(Catalog *catalog, CatalogChange *changes, size_t count,
                                   Error *err);

/* Makes every reader see `current`, where a commit that was cut short left some of them behind. It
 * does nothing unless `current` is marked `needs_repair`. After ERROR_UNKNOWN, load it again. */
MUST_CHECK bool catalog_repair(Catalog *catalog, TableName name, TableMetadata *current,
                               Error *err);

#endif
