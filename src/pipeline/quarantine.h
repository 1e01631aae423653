/* The quarantine table keeps the exact original of each value that its column could not hold.
 *
 * A round commits to it before the tables, so after a crash it may be ahead of them. Its own
 * position then says which of the replayed values it has. */
#ifndef WALBERG_PIPELINE_QUARANTINE_H
#define WALBERG_PIPELINE_QUARANTINE_H

#include "pipeline/commit_plan.h"
#include "pipeline/loads.h"
#include "pipeline/system_table.h"

/* Zeroed is closed. Once the session runs, only the committer changes anything. */
typedef struct {
    TableName name;
    const char *pipeline;
    const Source *source;
    Table *table;
    char *floor; /* it has the stream's values up to here; NULL if none */
    char *reach; /* likewise, as of our last commit */
} Quarantine;

/* Makes the table if need be. `resuming` says that the stream goes on from an earlier session's. */
MUST_CHECK bool quarantine_open(Quarantine *quarantine, Lake *lake, const char *space,
                                const char *pipeline, const Source *source, bool resuming,
                                Error *err);
void quarantine_close(Quarantine *quarantine);

/* Records that are written, and not yet committed. */
typedef struct {
    LoadList loads;
    uint64_t count;
} Quarantined;

void quarantined_move(Quarantined *from, Quarantined *to);

/* Adds the records to the plan. `position` is the stream's, or NULL if there is no stream. A plan
 * that has them already, and that a peer has overtaken, gets a new stamp. */
MUST_CHECK bool quarantine_plan(Quarantine *quarantine, Quarantined *records, const char *position,
                                CommitPlan *plan, Error *err);
void quarantine_note_commit(Quarantine *quarantine);

/* Tells of records that were committed. */
void quarantine_warn(const Quarantine *quarantine, uint64_t count, bool has_messages);

/* Records on their way to the table. For one thread at a time. */
typedef struct {
    const Quarantine *quarantine;
    Batch rows;
    TableLoad *load;
    size_t bytes;   /* of `rows` */
    uint64_t count; /* in all */
} RejectBuffer;

void reject_buffer_init(RejectBuffer *buffer, const Quarantine *quarantine);

/* Takes a zeroed one too. */
void reject_buffer_free(RejectBuffer *buffer);

/* Does no input or output. */
void reject_buffer_add(RejectBuffer *buffer, const Reject *reject);

/* Writes out the rows so far. */
MUST_CHECK bool reject_buffer_flush(RejectBuffer *buffer, Error *err);

/* Writes out the rest, moves all to `out`, and leaves the buffer empty. */
MUST_CHECK bool reject_buffer_finish(RejectBuffer *buffer, Quarantined *out, Error *err);

#endif
