/* One source table and its table in the lake. */
#ifndef WALBERG_PIPELINE_MIRROR_H
#define WALBERG_PIPELINE_MIRROR_H

#include <stdatomic.h>

#include "pipeline/commit_plan.h"
#include "pipeline/config.h"
#include "pipeline/source_notes.h"

/* As stored with the table. */
typedef enum {
    MIRROR_COPYING,   /* it has no position yet, and no rows but those of an earlier owner */
    MIRROR_STREAMING, /* equal to the source at its position */
    MIRROR_PARTIAL,   /* follows the stream, but was never copied */
    MIRROR_COPIED,    /* equal at its position, but nothing kept the log from there */
} MirrorState;

typedef struct {
    size_t index;
    const SourceTable *source;
    TableName name;
    Table *table;            /* NULL until it exists */
    bool resumes;            /* it goes on from its position, rather than starting afresh */
    bool is_foreign;         /* it is still the pipeline's that we are to take it from */
    SourceNotes description; /* of the source, as stored when it was opened */

    /* What is committed. Once the session runs, these are the committer's. */
    MirrorState state;
    char *position; /* NULL until it is a part of this session's stream, or copied by it */
    int64_t snapshot_id;
    int64_t seen_ms; /* when we last learned what others have done to it */

    atomic_bool is_redescribed; /* the source's description is no longer the stored one */
} Mirror;

/* Opens the table if it exists, and checks that it is this pipeline's, or one to take over. */
MUST_CHECK bool mirror_open(Mirror *mirror, Lake *lake, const Source *source,
                            const PipelineConfig *config, Error *err);

/* Checks that the table has the source's columns. */
MUST_CHECK bool mirror_check_schema(Mirror *mirror, Error *err);

/* Whether its rows are still those of the pipeline that it was taken from. */
bool mirror_holds_taken_rows(const Mirror *mirror);

/* Claims a table of ours that is to start afresh. The source is about to forget its changes, after
 * which a copy that an earlier process has sent on its way must not land. */
MUST_CHECK bool mirror_fence(Mirror *mirror, Error *err);

/* Makes the table, takes it over, or mends what a crash left. */
MUST_CHECK bool mirror_make_ready(Mirror *mirror, Lake *lake, const Source *source, Error *err);

typedef struct {
    const char *position;
    MirrorState state;
    SourceDescription description;
} MirrorUpdate;

/* Takes over `delta`, which may be NULL. Call mirror_note_commit once the plan has run. */
void mirror_plan(const Mirror *mirror, const Source *source, TableDelta *delta,
                 const MirrorUpdate *update, CommitPlan *plan);
void mirror_note_commit(Mirror *mirror, const char *position, MirrorState state);

void mirror_close(Mirror *mirror);

#endif
