/* The inside of a ledger, for the files that make it up. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_LEDGER_VIEW_H
#define WALBERG_LAKE_ICEBERG_LEDGER_LEDGER_VIEW_H

#include "base/thread.h"
#include "lake/iceberg/ledger/history.h"
#include "lake/iceberg/ledger/ledger.h"
#include "lake/iceberg/ledger/live_files.h"
#include "lake/iceberg/ledger/stamp_properties.h"

/* A table as it was at one moment. Zeroed is empty. */
typedef struct {
    TableMetadata *metadata;
    StoredStamp stored;
    ManifestList list;
    Ancestry ancestry; /* of the current snapshot, from the one that the stamp names */
    /* Kept because another engine may rewrite the manifests and remove the old ones. */
    bool has_digest;
    FilesDigest digest;
} LedgerView;

struct Ledger {
    LedgerOptions options;
    Arena arena;
    TableName name;
    TableSharing sharing;
    const char *prefix;
    const char *uuid;
    const char *location;
    Schema schema;
    Arrangement arrangement;
    int64_t format_version;
    bool is_mirror; /* it has one owner */

    int64_t last_column_id; /* the table's, as of the opening or our last change of it */
    int64_t next_snapshot_id;
    int64_t inspected_id; /* the last snapshot of another engine's that an inspection traced */
    bool is_claimed;
    bool has_echo;  /* our last commit made no snapshot, and may be applied once more */
    bool is_behind; /* the catalog is known or thought to have newer metadata than the view */

    /* Only the committing thread replaces the view, so it reads without the lock: all but the
     * digest and `has_listed`, which a thread that lists the files sets. */
    Mutex lock;
    LedgerView view;
    bool has_listed;
    int32_t last_given_id; /* of a field; always under the lock */
};

enum {
    VIEW_TRIES_MAX = 4 /* another engine can expire a snapshot as we go to read it */
};

/* Whether several processes write its stamp. None claims it, so each commit raises the epoch. */
static inline bool ledger_is_joint(const Ledger *ledger)
{
    return ledger->options.has_peers && ledger->sharing == TABLE_SHARED;
}

void ledger_view_free(LedgerView *view);

/* Checks that `view->metadata` is of a table that we can write, and reads its stamp. The first time
 * it fills in the ledger; after that the table must be the same one. */
MUST_CHECK bool ledger_view_check(Ledger *ledger, LedgerView *view, Error *err);

/* Loads the table's current metadata, and checks it so. */
MUST_CHECK bool ledger_view_reload(Ledger *ledger, LedgerView *view, Error *err);

/* Fails if a rival has written the table since the ledger's own view, and says who. */
MUST_CHECK bool ledger_view_check_stamp(const Ledger *ledger, const LedgerView *view, Error *err);

/* Fails if its columns are not those of the ledger's own view. */
MUST_CHECK bool ledger_view_check_columns(const Ledger *ledger, const LedgerView *view, Error *err);

/* Of a view that was checked, or that our commit made of one. */
Schema ledger_view_schema(const LedgerView *view, Arena *arena);

/* Fails for a table that we cannot write, with the cure. */
MUST_CHECK bool ledger_view_shape(const Ledger *ledger, const LedgerView *view, Arena *arena,
                                  TableShape *out, Error *err);

/* Adds the table and the cure to an error from table_shape.h. Returns false. */
bool ledger_view_refuse(const Ledger *ledger, const TableMetadata *metadata, Error *err);

/* Commits `schema` to a table that was just made with other ids, and has no snapshot. */
MUST_CHECK bool ledger_renumber(Ledger *ledger, const Schema *schema, Error *err);

/* Fills in the ancestry, and warns if another engine has changed rows. */
MUST_CHECK bool ledger_view_trace(Ledger *ledger, LedgerView *view, Error *err);

/* The same, and fills in the list. */
MUST_CHECK bool ledger_view_complete(Ledger *ledger, LedgerView *view, Error *err);

/* Takes over `view`, and leaves it empty. */
void ledger_view_install(Ledger *ledger, LedgerView *view);

/* Turns an ERROR_NOT_FOUND for a file of that snapshot into ERROR_RETRY if the table has moved on,
 * and else into ERROR_FATAL with the cure. Other errors stay. Returns false. */
bool ledger_view_explain_missing(Ledger *ledger, int64_t snapshot_id, Error *err);

/* Turns an ERROR_NOT_FOUND for the table itself into ERROR_DECISION. Returns false. */
bool ledger_view_explain_dropped(const Ledger *ledger, Error *err);

MUST_CHECK bool ledger_view_is_stale(Ledger *ledger, int64_t snapshot_id, bool *stale, Error *err);
MUST_CHECK bool ledger_view_check_history(const Ledger *ledger, const LedgerView *view, Error *err);

#endif
