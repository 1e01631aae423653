/* A table in the lake that follows one name in the source: with its rows, or as its change log.
 *
 * A name that has both has two of these. The one with the rows is the head, which stands for the
 * name, and the log is its companion. They are opened, copied and left behind together. A round
 * commits the log first, so after a crash only the head can lack changes. The replay then finds in
 * it the earlier versions that the log's rows were filled from. */
#ifndef WALBERG_PIPELINE_MIRROR_H
#define WALBERG_PIPELINE_MIRROR_H

#include "base/thread.h"
#include "pipeline/commit_plan.h"
#include "pipeline/config.h"
#include "pipeline/layout.h"
#include "pipeline/log_writer.h"
#include "pipeline/park.h"
#include "source/source.h"

#define CAUSE_NEW_LOG "its change log is new"

/* As stored with the table. */
typedef enum {
    MIRROR_COPYING,   /* it has no position yet, and no rows but those of an earlier owner */
    MIRROR_STREAMING, /* equal to the source at its position */
    MIRROR_PARTIAL,   /* follows the stream, but was never copied */
    MIRROR_COPIED,    /* equal at its position, but nothing kept the log from there */
    MIRROR_BEHIND,    /* as it was at its position, and it needs a copy to go on */
    MIRROR_RETIRED,   /* the same, but no source table has its name */
} MirrorState;

/* From the note, which may be NULL. */
MUST_CHECK bool mirror_state_parse(const char *name, MirrorState *out);

static inline bool mirror_state_follows(MirrorState state)
{
    return state == MIRROR_STREAMING || state == MIRROR_PARTIAL;
}

/* Where a table stands. */
typedef struct {
    char *position; /* NULL if it has none that counts */
    int64_t snapshot_id;
} Standing;

/* What the lake had when the table was opened. */
typedef struct {
    const Layout *layout;
    MirrorState state;
    bool has_position;
    bool is_blocked;
    char *cause; /* why it was behind */
    char *copied_at;
    int64_t era;             /* of its rows: see gaps.h */
    char *last_copy;         /* of a log: the position of its last commit with copied rows */
    bool is_of_other_source; /* its position is in a log that this source does not continue */
    /* For a source that has only a log, if --copy only made it; else NULL. It is then taken to be
     * streaming, which it becomes with its first rows. */
    const CopyRecord *copy;
} Stored;

/* Either may be zeroed, for none. */
typedef struct {
    TableName mirror;
    TableName log;
} LakeNames;

typedef struct Mirror {
    size_t index;
    char *label;
    TableName name;
    bool is_log;
    bool takes_any_kind;      /* `is_log` is not known until its table has been opened */
    struct Mirror *head;      /* itself, unless it is a companion */
    struct Mirror *companion; /* which it owns; may be NULL */
    Arena arena;

    Table *table; /* NULL until it exists. Once the session runs, both have one or neither */
    LogWriter *log_writer; /* of a log that is open; once the session runs, the encoder's */
    Stored stored;
    bool is_foreign;   /* it is still the pipeline's that we are to take it from */
    const char *floor; /* of a companion that was ahead of its head at the start; else NULL */

    /* What is committed. Once the session runs, these are the committer's. */
    Standing standing; /* with no position until it is a part of this session's stream */
    Standing recorded; /* in the checkpoint with the next number */
    int64_t recorded_in;
    int64_t change_count;
    int64_t seen_ms; /* when we last learned what others have done to it */

    /* The rest is used only in a head. A copier opens the tables under this mutex, and they are
     * closed only while nothing uses them. */
    Mutex opening;
    atomic_uint users; /* copies and rounds */
    bool resumes;      /* at the start: it goes on from its position */
    bool is_aside;     /* at the start: it is failing, as pipeline/aside.h describes */
    bool is_holding;   /* at the start: it is aside, and the source must keep its changes */
    CopyRecord copy;   /* of its last whole one, if there is no stream; the receiver's */
    char *left_at;     /* its table's position when that was last closed; may be NULL */
    bool is_blocked;   /* at the start: the roll says so, as its own table may have taken no mark */

    /* Once the session runs, the first is the encoder's and the second the receiver's. */
    Park park;
    ParkRecord parked; /* as the session began, and only while it is aside with a park */

    atomic_bool awaits_copy; /* that a person has asked for, until it is committed */
    _Atomic(Error *) blame;  /* its own failure, which has ended the session */
} Mirror;

typedef LIST(Mirror *) MirrorList;

/* A head, with its companion if it has both names. */
Mirror *mirror_create(size_t index, const char *label, LakeNames names);
void mirror_free(Mirror *head);

/* Takes over `log`, a head with no companion. */
void mirror_accompany(Mirror *head, Mirror *log);
void mirror_set_index(Mirror *head, size_t index);

/* The one that is the change log, or NULL. */
static inline Mirror *mirror_log(Mirror *head)
{
    return head->is_log ? head : head->companion;
}

/* The one that has this name in the lake, or NULL. */
const Mirror *mirror_named(const Mirror *head, TableName name);

/* Adds the head, and then its companion. */
void mirror_list_add(MirrorList *list, Mirror *head);

/* Opens one table if it exists, and checks that it is this pipeline's, or one to take over. After a
 * failure it is closed. */
MUST_CHECK bool mirror_open(Mirror *mirror, Lake *lake, const Source *source,
                            const PipelineConfig *config, Error *err);
void mirror_close(Mirror *head);

/* If only one of two tables exists, marks that as behind and closes it. Only a copy makes the
 * other.
 */
MUST_CHECK bool mirror_close_unless_whole(Mirror *head, Lake *lake, const Source *source,
                                          Error *err);

/* Forgets where its tables stood, as it is not to go on from there. */
void mirror_start_afresh(Mirror *head);

/* The calls below are for one table. */

/* Whether the lake still has it as --copy only left it, for a source that is to take it on. */
bool mirror_holds_copy(const Mirror *mirror);

/* Whether its rows are still those of the pipeline that it was taken from. */
bool mirror_holds_taken_rows(const Mirror *mirror);

/* Claims a table of ours that is to start afresh. The source is about to forget its changes, after
 * which a copy that an earlier process has sent on its way must not land. */
MUST_CHECK bool mirror_fence(Mirror *mirror, Error *err);

/* Takes an open table over, or mends what a crash left. */
MUST_CHECK bool mirror_make_ready(Mirror *mirror, Error *err);

/* Makes the table, with the field ids of `model` if that is not NULL. */
MUST_CHECK bool mirror_make(Mirror *mirror, Lake *lake, const SourceTable *source,
                            const Layout *model, Error *err);

typedef struct {
    MirrorState state;
    bool is_aside;        /* readers are told that it is behind, and we go by `state` */
    const char *position; /* these two are NULL to leave the rows, and what describes them */
    const Layout *layout;
    int64_t era;             /* stored with the position */
    const char *copied_at;   /* NULL unless it swaps a whole copy in */
    const char *copy_record; /* with that, if there is no stream */
    bool has_copied_rows;    /* of a whole copy, or of parts */
    bool is_past_floor;      /* of a companion: its head has caught up with it */
    int64_t next_seq;        /* of a log; set by the encoder */
    const char *cause;       /* NULL while it follows */
    const char *cure;
    bool is_blocked;     /* the history says so, and need not again */
    size_t change_count; /* that the history gets with it */
} MirrorUpdate;

static inline Stage mirror_stage(const Mirror *mirror)
{
    return mirror->head != mirror ? STAGE_COMPANIONS : STAGE_TABLES;
}

/* Takes over `delta`, which may be NULL. Call mirror_note_commit once the plan has run. */
void mirror_plan(const Mirror *mirror, const Source *source, TableDelta *delta,
                 const MirrorUpdate *update, CommitPlan *plan);
void mirror_note_commit(Mirror *mirror, const MirrorUpdate *update);

/* Ends the round for its row side. It may add to `update`. */
MUST_CHECK bool mirror_seal(Mirror *mirror, MirrorUpdate *update, TableDelta **out, Error *err);

/* Stores the state in a commit of its own, before the session runs. */
MUST_CHECK bool mirror_mark(Mirror *mirror, Lake *lake, const Source *source,
                            const MirrorUpdate *update, Error *err);

#endif
