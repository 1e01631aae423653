/* One table's part in a commit. ledger_commit.c takes several of them through the catalog. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_COMMIT_H
#define WALBERG_LAKE_ICEBERG_LEDGER_COMMIT_H

#include "base/random.h"
#include "lake/iceberg/ledger/ledger_view.h"
#include "lake/iceberg/ledger/snapshot_draft.h"

typedef enum {
    PURPOSE_ROUND,
    PURPOSE_CLAIM,
    PURPOSE_TAKEOVER, /* a claim that does not mind what the old owner commits meanwhile */
    PURPOSE_ASIDE,    /* it leaves the stamp alone */
} Purpose;

typedef struct {
    Ledger *ledger;
    Arena arena;
    Purpose purpose;
    StampUpdate stamp;
    char id[UUID_TEXT_SIZE];
    const FileChange *change; /* never NULL */
    bool has_change;          /* one that takes a snapshot, as a claim's does not */

    SnapshotDraft draft;
    SchemaUpdate schema;
    ArrangementUpdate arrangement;
    MetadataUpdate update;
    bool is_prepared; /* `update` is built on the ledger's view */
    bool is_in_doubt; /* and may have been applied, or may yet be */
    bool is_made;
    bool is_culprit;         /* its last step failed, and for a cause of this table's */
    atomic_bool is_hopeless; /* of the errand that its steps are on */

    /* It was refused, but only a load can say that it was not made: the refusal may be of another
     * table of the request, or of a copy of the request that a gateway sent. */
    bool is_unsettled;
} Commit;

/* Does no input or output. `change` may be NULL. */
void commit_init(Commit *commit, Ledger *ledger, Purpose purpose, const FileChange *change,
                 const StampUpdate *stamp);

/* Removes the manifests, unless the commit was made or may have been. */
void commit_end(Commit *commit);

static inline bool commit_may_be_made(const Commit *commit)
{
    return commit->is_made || commit->is_in_doubt || commit->is_unsettled;
}

static inline bool commit_reshapes(const Commit *commit)
{
    return commit->update.schema != NULL || commit->update.arrangement != NULL;
}

bool commit_makes_snapshot(const Ledger *ledger, Purpose purpose, bool has_change);

/* Loads the table if the ledger is behind. Then the commit is either found made, or prepared. */
MUST_CHECK bool commit_prepare(Commit *commit, Error *err);

/* The two halves of that. The second gives ERROR_CONFLICT where the view is of no more use. */
MUST_CHECK bool commit_catch_up(Commit *commit, Error *err);
MUST_CHECK bool commit_build(Commit *commit, Error *err);

/* Adds to those of the update. Their texts must last as long as the commit. */
void commit_add_properties(Commit *commit, Properties more);

/* The last step before the catalog: waits until the new files are in the store. */
MUST_CHECK bool commit_await_files(const Commit *commit, Error *err);

/* Moves the view to `metadata`, which is the result of the update, and takes it over. */
MUST_CHECK bool commit_adopt(Commit *commit, TableMetadata *metadata, Error *err);

/* The same for a commit that `fresh` shows to be made. Others may have written since, so the view
 * becomes what this commit alone left. The next one then judges their work as usual. */
MUST_CHECK bool commit_adopt_found(Commit *commit, TableMetadata *fresh, Error *err);

/* Whether the catalog now refuses the update, also a try of it that is still on its way. */
bool commit_is_overtaken(const Commit *commit, const TableMetadata *fresh);

/* Whether the table shows that it never had our snapshot, whoever has written it since. */
bool commit_is_ruled_out(const Commit *commit, const TableMetadata *fresh);

#endif
