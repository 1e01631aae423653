/* What the threads of one connection to the source share. */
#ifndef WALBERG_PIPELINE_SESSION_H
#define WALBERG_PIPELINE_SESSION_H

#include "pipeline/checkpoints.h"
#include "pipeline/destination.h"
#include "pipeline/fault.h"
#include "pipeline/history.h"
#include "pipeline/quarantine.h"
#include "pipeline/sentinel.h"
#include "pipeline/troubles.h"

typedef struct Requests Requests;

typedef struct {
    const PipelineConfig *config;
    Budget budget;
    Arena arena;
    Fault fault;
    Pool *store_pool; /* for work that mostly waits for the store */
    Lake *lake;
    Sentinel *sentinel;
    Source *source;
    SourceTraits traits;
    MirrorList mirrors; /* a head for each of the source's tables; the list is the receiver's */
    Troubles *troubles; /* so are these two */
    Requests *requests;
    Checkpoints checkpoints;
    Quarantine quarantine;
    History history;
    Roll unrecalled;     /* the tables that could not be read at the start, to tell the source of */
    Roll awaited;        /* those of --copy only that it is yet to meet: see handover.h */
    CopiedTables copies; /* as far as they are finished */
    int64_t opened_ms;   /* by the wall clock, before the source was */
    const char *park_folder; /* for those with a name; NULL if the pipeline had no position */
    size_t first_count;      /* of the mirrors that it began with */
    bool is_resuming;        /* some table of the lake has followed the stream */
    bool is_cleared;         /* the checks of its start have found no gap that stops it */
    char *started_at;        /* the source's position at the start; NULL if there is no stream */
    atomic_uint_fast64_t round_count; /* that are committed */
    atomic_bool has_committed;    /* a table of the lake may have a position from this session */
    atomic_bool wants_checkpoint; /* the last one names a snapshot that may soon be expired */
    atomic_bool has_compacted;    /* since the last one */
    atomic_bool is_tending_own_tables; /* those of the system namespace, or any for the next */
    atomic_bool is_removing;           /* old rows or files */
} Session;

/* Connects to the source, and then opens the checkpoints. Close it even after a failure. */
MUST_CHECK bool session_open(Session *session, const Destination *destination,
                             const SourceOptions *source, Troubles *troubles, Requests *requests,
                             Error *err);
void session_close(Session *session);

static inline bool session_has_stream(const Session *session)
{
    return session->config->copy != COPY_ONLY;
}

/* For the source's next table. */
Mirror *session_add_mirror(Session *session, const char *label, LakeNames names);

/* For a failure on a table's commit side. There, one that needs a decision is about ownership, and
 * ends the process. So does a gap, unless it is to be mended. */
void session_blame_commit(Session *session, Mirror *mirror, const Error *err);

/* Runs `task` for each of `count` items on the store pool, and waits. A failure is the session's
 * fault. */
typedef bool SessionTask(Session *session, void *context, size_t item, Error *err);
MUST_CHECK bool session_for_each(Session *session, size_t count, SessionTask *task, void *context,
                                 Error *err);

/* The least of the positions that the mirrors have, or NULL if none has one. */
const char *session_earliest_position(const Session *session);

#endif
