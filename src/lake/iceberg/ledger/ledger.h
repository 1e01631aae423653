/* The committed side of an Iceberg table: its metadata, its list of files, and commits to both.
 * The calls are for one thread at a time, and mean what those of lake.h and table.h mean. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_LEDGER_H
#define WALBERG_LAKE_ICEBERG_LEDGER_LEDGER_H

#include "base/cache.h"
#include "lake/arrangement.h"
#include "lake/iceberg/catalog/catalog.h"
#include "lake/iceberg/metadata/content_file.h"
#include "lake/iceberg/metadata/metadata.h"
#include "lake/stamp.h"

typedef struct Ledger Ledger;

/* All that it points to must outlive the ledgers. */
typedef struct {
    Catalog *catalog;
    Store *store;
    Cache *manifests; /* spares fetching them for each listing and each try; may be NULL */
    Pool *pool;       /* for the commits of several tables; NULL to make them in turn */
    const char *pipeline;
    Properties table_properties;
    bool merges_manifests; /* in every commit that finds too many small ones */
    bool has_peers;        /* as in LakeOptions */
} LedgerOptions;

/* Fails with ERROR_USAGE for a property that is reserved, by Iceberg or by us. */
MUST_CHECK bool ledger_check_properties(Properties properties, Error *err);

MUST_CHECK bool ledger_open(const LedgerOptions *options, TableName name, TableSharing sharing,
                            Ledger **out, Error *err);
MUST_CHECK bool ledger_create(const LedgerOptions *options, TableName name, TableSharing sharing,
                              const Schema *schema, Properties notes, Ledger **out, Error *err);
void ledger_close(Ledger *ledger);

/* These stay as they are while the ledger is open, and any thread may ask. */
const Schema *ledger_schema(const Ledger *ledger);           /* as it was at the opening */
const Arrangement *ledger_arrangement(const Ledger *ledger); /* likewise */
int64_t ledger_format_version(const Ledger *ledger);         /* likewise */
const char *ledger_uuid(const Ledger *ledger);
const char *ledger_location(const Ledger *ledger);

/* Any thread may call these two. The second keeps the first from giving out the schema's ids, and
 * fails with ERROR_DECISION if one is past Iceberg's limit. */
void ledger_assign_ids(Ledger *ledger, Schema *schema);
MUST_CHECK bool ledger_reserve_ids(Ledger *ledger, const Schema *schema, Error *err);

Schema ledger_committed_schema(const Ledger *ledger, Arena *arena);
Stamp ledger_stamp(const Ledger *ledger);
const char *ledger_note(const Ledger *ledger, const char *key);
int64_t ledger_snapshot_id(const Ledger *ledger);
int64_t ledger_snapshot_id_after(const Ledger *ledger, bool has_change);
MUST_CHECK bool ledger_check_history(const Ledger *ledger, Error *err);
MUST_CHECK bool ledger_inspect(Ledger *ledger, int64_t *snapshot_id, Error *err);
MUST_CHECK bool ledger_claim(Ledger *ledger, Error *err);
MUST_CHECK bool ledger_take_over(Ledger *ledger, Properties notes, Error *err);

/* Whether a crash left some readers seeing an older version of the table. A claim mends that. */
bool ledger_needs_repair(const Ledger *ledger);

/* A table's current snapshot, with all that it takes to rewrite its files. */
typedef struct {
    int64_t format_version;
    int64_t sequence_number; /* 0 if it has no snapshot */
    Schema schema;
    Arrangement arrangement;
    LiveFile *files;
    size_t count;
} FileListing;

/* Lists the live files as last seen. Any thread may ask, even while another commits. Fails with
 * ERROR_DECISION for files that we could not follow, such as those in ORC, and with ERROR_RETRY if
 * that snapshot has been expired meanwhile. */
MUST_CHECK bool ledger_list_files(Ledger *ledger, Arena *arena, FileListing *out, Error *err);

/* Of the current snapshot. They cost no input. */
typedef struct {
    int64_t sequence_number;
    uint64_t data_files;
    uint64_t delete_files;
    size_t manifests; /* that have live files */
} LedgerCounts;

LedgerCounts ledger_counts(const Ledger *ledger);

/* The metadata as last seen, until the next commit or refresh. */
const TableMetadata *ledger_metadata(const Ledger *ledger);

/* Whether the table has moved on from what we last saw. It tells a file that another engine has
 * rightly removed from one that is lost. Any thread may ask. */
MUST_CHECK bool ledger_is_stale(Ledger *ledger, bool *stale, Error *err);

typedef struct {
    bool removes_all; /* every file that was live before goes */
    bool is_recast;   /* but the new ones were made from them */
    const NewFile *files;
    size_t count;
    /* None if the schema stays. Otherwise the last becomes current, and the others are recorded. */
    const Schema *schemas;
    size_t schema_count;
    /* NULL if it stays. DELETES_VECTOR raises the table to format 3, which nothing lowers. */
    const Arrangement *arrangement;
    /* Live files that go, each known by its content and location, and a vector by its target too.
     */
    const LiveFile *removed;
    size_t removed_count;
    bool keeps_rows;       /* readers get the same rows as before */
    bool merges_manifests; /* as far as their size allows, whatever the options say */
} FileChange;

/* Whether the rows owe nothing to those before, and so to what other engines did to them. */
static inline bool file_change_starts_anew(const FileChange *change)
{
    return change->removes_all && !change->is_recast;
}

typedef struct {
    Ledger *ledger;
    const FileChange *change; /* may be NULL */
    const StampUpdate *update;
    unsigned stage;
    bool may_be_made; /* set by the call: only then can the table name the new files */
    bool is_culprit;  /* set by a call that fails */
} LedgerCommit;

/* As lake_commit, for at least one ledger. Unless a change removes all files, an owned table's live
 * files must be those last seen, though another engine may have rewritten manifests, expired
 * snapshots or set properties. The new files must exist. Otherwise ERROR_RETRY. */
MUST_CHECK bool ledger_commit_all(LedgerCommit *requests, size_t count, Error *err);

/* The two below are for a guest, and for the other ledgers between their commits. */

/* Moves on to the table as it is now. Unless the ledger is a guest's, it fails where a commit that
 * changes no row would, and then stays as it was. */
MUST_CHECK bool ledger_refresh(Ledger *ledger, Error *err);

/* A commit that leaves the stamp alone, as another engine's would. */
typedef struct {
    const FileChange *change; /* NULL for no snapshot */
    const int64_t *expired;   /* snapshots to remove, which no ref names */
    size_t expired_count;
    Properties properties;
    bool may_be_made; /* set by the call */
} SideCommit;

/* It is tried once, on the table as last seen. ERROR_CONFLICT if that has moved on: refresh, and
 * plan again. An unknown outcome is looked into first. The ledger is good for use after any
 * failure. */
MUST_CHECK bool ledger_commit_aside(Ledger *ledger, SideCommit *commit, Error *err);

/* Gives the hint for rows or columns that only a copy can mend, after `opening`. Yields false. */
bool ledger_hint_copy(const Ledger *ledger, const char *opening, Error *err);

#endif
