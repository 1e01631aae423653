/* The table format seam. A format takes ordered changes and commits them; it knows nothing of what
 * a position means, and how it deletes is its own affair.
 *
 * A table has two sides, which two threads may use at once, each by one thread at a time:
 *
 *   rows     table_apply, _evolve, _recast, _clear, _adopt, _seal   write files that nothing names
 *   commits  lake_commit, table_inspect and the getters             make deltas visible, in order
 *
 * So the next round is written while the last one commits. Loads run beside both. After an error on
 * either side the table is only good for closing: open it again to go on from what is committed. */
#ifndef WALBERG_LAKE_TABLE_H
#define WALBERG_LAKE_TABLE_H

#include "lake/arrangement.h"
#include "lake/stamp.h"
#include "row/changes.h"

typedef struct Table Table;
typedef struct TableLoad TableLoad;
typedef struct TableDelta TableDelta;

/* Removes the files that were written and never sealed. Free its loads and deltas first. Takes
 * NULL. */
void table_close(Table *table);

/* These stay as they are while the table is open, and any thread may ask. */
const Schema *table_schema(const Table *table);           /* as it was at the opening */
const Arrangement *table_arrangement(const Table *table); /* likewise */
const char *table_uuid(const Table *table);
const char *table_location(const Table *table);

/* Gives each field whose id is 0 one that the table has never used, and so for the elements of
 * lists. Any thread. Ids that end up unused are harmless. */
void table_assign_ids(Table *table, Schema *schema);

/* As of the last commit, or the opening, and valid until the next commit. */
Stamp table_stamp(const Table *table);
const char *table_note(const Table *table, const char *key); /* NULL if there is none */
int64_t table_snapshot_id(const Table *table);               /* 0 if there is none */

/* The snapshot that the next commit will leave, if it is of `delta`, which may be NULL. */
int64_t table_snapshot_id_after(const Table *table, const TableDelta *delta);

/* Fails with ERROR_GAP if the current rows are older than the stamp says, because someone
 * rolled the table back. */
MUST_CHECK bool table_check_history(const Table *table, Error *err);

/* Looks at what others have done to the table since, and fails as a commit would if that ends our
 * writing. It warns if they have changed rows. If they have made a newer snapshot of the same rows,
 * it sets `*snapshot_id` to that. */
MUST_CHECK bool table_inspect(Table *table, int64_t *snapshot_id, Error *err);

/* For a shared table of a lake with peers: moves on to the stamp and the rows as they are now. */
MUST_CHECK bool table_refresh(Table *table, Error *err);

/* Visits the committed rows, in the committed schema and those of the newest files first, until
 * `visit` returns false. */
typedef bool TableVisit(void *context, const Batch *rows);
MUST_CHECK bool table_scan(Table *table, TableVisit *visit, void *context, Error *err);

/* Raises the epoch, which fences every earlier writer. The first commit does that too, and after
 * either this does nothing. Neither side may be in use. Fails with ERROR_RETRY if the stamp has
 * moved since the table was opened. */
MUST_CHECK bool table_claim(Table *table, Error *err);

/* Claims a table of another pipeline's, whatever that one has committed meanwhile. The rows stay,
 * but the position goes, since it was one in the other's stream. Neither side may have been used.
 */
MUST_CHECK bool table_take_over(Table *table, Properties notes, Error *err);

/* Claims the table if a crash left some readers seeing an older commit than the last, which mends
 * that. A table that is never written again would otherwise stay so. */
MUST_CHECK bool table_mend(Table *table, Error *err);

/* What the changes asked for and the table did not hold. */
typedef struct {
    uint64_t missing_rows; /* updates and deletes that found no row; the updates were added */
    /* Called for each unchanged value that had no earlier version, and was written as NULL. */
    void (*on_unfilled)(void *context, const ChangeBatch *changes, size_t row, size_t column);
    /* If set, it is called once for each change that leaves values unchanged, in any order, also if
     * a later one replaces it. It gets a value for each column. One that had no earlier version is
     * still VALUE_UNCHANGED. */
    bool (*on_filled)(void *context, size_t row, const ValueRef *values, Error *err);
    void *context;
} ApplyReport;

/* Applies the changes to the rows as they stand, committed or not. Fails with ERROR_DECISION if an
 * update or a delete finds several rows with its key. */
MUST_CHECK bool table_apply(Table *table, const ChangeBatch *changes, ApplyReport *report,
                            Error *err);

/* Does ahead of time the waiting for the store that the first table_apply would do, holding about
 * `memory_bytes` at most. `will_search` is whether that has changes other than inserts. It is a
 * call of the row side, and may be left out. */
MUST_CHECK bool table_warm(Table *table, bool will_search, size_t memory_bytes, Error *err);

/* Makes later batches be of `schema`, which it copies, and whose fields all have ids. The rows that
 * are there keep their values by id, so schema_evolves must allow the change, unless no row was
 * added since a table_clear in this round. Only the commit of the next delta shows the schema to
 * readers, and there is one even if no row changes. What it already has changes nothing.
 *
 * Later files are as `arrangement` says, which it copies too, and whose terms fit the schema. Those
 * that are there stay as they are, so the schema must keep the columns that they are partitioned
 * by. Rows are deleted by position where equality deletes could not tell them. */
MUST_CHECK bool table_evolve(Table *table, const Schema *schema, const Arrangement *arrangement,
                             Error *err);

/* Where the rows that are there get a field's values from. Zeroed gives NULL. */
typedef struct {
    int32_t id;          /* the field that has them now, from whose type they are cast */
    const Column *value; /* or one row, for them all */
} FieldSource;

typedef struct {
    const Schema *schema;
    const Arrangement *arrangement;
    const FieldSource *sources; /* one for each field */
    /* Called for a value that the cast has changed, on its way from `column` of `rows` to `field`.
     * Their first columns are those of the schema so far. */
    bool (*on_misfit)(void *context, const Batch *rows, size_t row, size_t column, size_t field,
                      Error *err);
    void *context;
} Recast;

/* As table_evolve, to any schema and arrangement: all rows, committed or not, are written again,
 * within work_bytes. Fails with ERROR_DECISION if a required field would be NULL. */
MUST_CHECK bool table_recast(Table *table, const Recast *recast, Error *err);

/* Removes all rows, committed or not. The schema stays that of the last table_evolve. */
MUST_CHECK bool table_clear(Table *table, Error *err);

/* A load writes new rows in bulk. Any number may run at once, each on one thread at a time. Their
 * rows are no part of the table until it adopts them. It copies `schema`, whose fields all have
 * ids, and `arrangement`. Neither need be the table's yet. */
TableLoad *table_load_create(Table *table, const Schema *schema, const Arrangement *arrangement);
MUST_CHECK bool table_load_append(TableLoad *load, const Batch *rows, Error *err);
MUST_CHECK bool table_load_finish(TableLoad *load, Error *err);

/* Removes the load's files. Takes NULL. */
void table_load_discard(TableLoad *load);

/* Adds the rows of a finished load, and releases it whatever the result. Its schema must be the
 * table's by now, or one that schema_evolves lets become that. */
MUST_CHECK bool table_adopt(Table *table, TableLoad *load, Error *err);

/* Ends a round: `*out` takes all that was done since the last one, or is NULL if that is nothing.
 */
MUST_CHECK bool table_seal(Table *table, TableDelta **out, Error *err);

/* A delta, its schema and its stamp become one snapshot. With no delta the stamp is stored alone,
 * and there is a snapshot only if an owned table has none yet, or the catalog needs one to raise
 * the epoch. */
typedef struct {
    Table *table;
    TableDelta *delta;
    StampUpdate update;
    unsigned stage;
    bool may_be_made; /* set by lake_commit, also when it fails */
    bool is_culprit;  /* set by a lake_commit that fails: the failure is this table's own */
} TableCommit;

/* Removes its files too, unless a commit of it succeeded or may have. Any thread. Takes NULL. */
void table_delta_free(TableDelta *delta);

#endif
