/* A warehouse of tables in one format, as one pipeline sees it. Any thread may call. */
#ifndef WALBERG_LAKE_LAKE_H
#define WALBERG_LAKE_LAKE_H

#include "base/flag.h"
#include "base/pool.h"
#include "lake/catalog_options.h"
#include "lake/table.h"
#include "store/store.h"

typedef struct Lake Lake;

/* All that it points to must outlive the lake. */
typedef struct {
    Store *store;
    CatalogOptions catalog;
    Patience *patience; /* may be NULL with a catalog that needs nothing but the store */
    const char *pipeline;
    const char *cache_folder;    /* may be missing, and may be deleted at any time */
    Properties table_properties; /* for the tables that we create */
    uint64_t target_file_bytes;
    size_t work_bytes;   /* what one table_apply or one load may allocate, beside its input */
    Pool *background;    /* for work that nobody waits for */
    size_t upkeep_bytes; /* for all compactions beside ingest; 0 if another service maintains the
                            tables */
    int64_t idle_ms;     /* a table that has taken no commit for so long is tidied up */
    Pool *helpers;       /* threads that a compaction may use beside its own; may be NULL */
    /* Several processes of the pipeline run at once. A table that another has claimed then gives
     * ERROR_RETRY. Nobody claims a shared table: a commit to it only requires the stamp that it was
     * built on, and after ERROR_RETRY may be planned again, also with a delta that was not made. */
    bool has_peers;
} LakeOptions;

/* Changes nothing in the store. Fails with ERROR_USAGE for a table property that cannot be set. */
MUST_CHECK bool lake_open(const LakeOptions *options, Lake **out, Error *err);

/* Close its tables first. Takes NULL. */
void lake_close(Lake *lake);

/* Once `cancel` is raised, long work on rows may fail with ERROR_CANCELLED. Call this before any
 * table is opened, and again only when all are closed. */
void lake_set_cancel(Lake *lake, const Flag *cancel);

/* Fails if commits would not be safe there. It may write to the store, and leaves nothing. */
MUST_CHECK bool lake_probe(Lake *lake, Error *err);

/* Tries all that writing to that table takes: reads and writes in its folder, and a commit that
 * changes nothing. The table may be open and in use meanwhile. */
MUST_CHECK bool lake_try_table(Lake *lake, TableName name, TableSharing sharing, Error *err);

/* Whether every reader sees all of a lake_commit, or none of it. */
bool lake_is_atomic(const Lake *lake);

/* Reads the table's metadata and changes nothing. ERROR_NOT_FOUND only if there is no such table.
 */
MUST_CHECK bool lake_open_table(Lake *lake, TableName name, TableSharing sharing, Table **out,
                                Error *err);

/* Makes an empty table with no position, already claimed. ERROR_CONFLICT if it exists.
 *
 * Fields keep the ids that they have, and the others get new ones. Where the catalog numbers them
 * its own way that takes a second step, and a crash before it leaves the table with those ids. */
MUST_CHECK bool lake_create_table(Lake *lake, TableName name, TableSharing sharing,
                                  const Schema *schema, Properties notes, Table **out, Error *err);

/* Commits to several tables, given in the order of their stages. Unless the lake is atomic, those
 * of one stage go side by side, once the stage before is complete. An unknown outcome is looked
 * into first.
 *
 *   ERROR_DECISION  another process has claimed a table, or it was replaced or altered
 *   ERROR_GAP       a table was rolled back
 *   ERROR_RETRY     another engine changed files that a delta was built on, or removed its own; or
 *                   another process wrote the table before our first commit
 *   ERROR_UNKNOWN   the outcome could not be learned
 */
MUST_CHECK bool lake_commit(Lake *lake, TableCommit *commits, size_t count, Error *err);

#endif
