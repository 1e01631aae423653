/* What is being done for each table: it follows the stream, or waits for what would let it. All of
 * this is the receiver's alone.
 *
 * The source says what a table needs, and the lake may have troubles of its own. Whichever it is,
 * the table keeps its last good state, the others go on, and it comes back by way of a Copy. */
#ifndef WALBERG_PIPELINE_COURSE_H
#define WALBERG_PIPELINE_COURSE_H

#include "pipeline/copier.h"
#include "pipeline/intake.h"

#define CAUSE_DOUBT "it may have had changes that the source's log does not show"

/* Why a table makes no progress, and when it is tried again. Zeroed is none. */
typedef struct {
    Error *error;
    unsigned count;
    int64_t since_ms;
    int64_t retry_ms;  /* 0 if it is not for us to try again */
    bool is_of_source; /* it is gone once the source asks for a copy */
    bool is_final;     /* for a run that is meant to end */
} Setback;

typedef struct {
    Mirror *mirror;

    /* From its last news. */
    TableStatus status;
    const SourceTable *version;
    uint64_t request;
    char *position;
    char *cause;
    Error *doubt;

    const Layout *layout;     /* of its row side; NULL until its table has been open */
    const Layout *log_layout; /* likewise, of its change log; the same if that is all it has */
    int64_t copied_seq;       /* where the log's numbers stood after its last copy; 0 for none */
    bool has_name;            /* no other table has its name in the lake */
    uint64_t enrolled_by;     /* the round that lists that name, which must come before its table */
    bool is_open;
    bool has_position; /* in the lake, or about to be committed */
    bool is_failing;   /* its table stays closed until it has passed a trial */
    bool is_holding;   /* it is failing, and the source keeps its changes: see aside.h */
    bool has_relapsed; /* it has ended a session although it had passed one */
    bool is_behind;    /* its position in the lake is not one to go on from */
    bool is_blocked;   /* the history says so, and it has had no rows since */
    bool is_requested; /* a person has asked for its copy */
    bool is_drained;   /* its log has changes that are to be committed with its next copy */
    MirrorState state; /* to store while it follows */
    Copy *order;       /* which the copier has */
    Setback setback;
    char *copied_at;       /* the position of its last whole copy; may be NULL */
    int64_t next_copy_ms;  /* before which a doubt gets it none */
    const char *due_cause; /* of a copy that waits for a round to reach the next; NULL for none */
    char *due_after;
    int64_t growing_ms; /* since when it has had new parts; 0 if it has none */

    /* For the next round. */
    bool has_work; /* beside changes */
    bool has_copy; /* a whole one */
    bool has_parts;
    bool wants_mark;
    char *report;
    SchemaChanges changes; /* that come with its rows */
    SchemaChanges notices; /* that come with its mark */
} Course;

typedef struct {
    Session *session;
    Intake *intake;
    Encoder *encoder;
    Copier *copier;
    LIST(Course *) list; /* by table */
    CopyList orders;     /* not yet given to the copier */
    CopyList collected;
    size_t order_count; /* of courses that have one */
    bool is_stirred;    /* a course may have something to do */
    int64_t tended_ms;
    bool is_waiting; /* as of then */
    bool is_at_rest;
    bool has_copy;
    uint64_t parked_count;     /* the intake's, when the parks were last measured */
    uint64_t round_count;      /* that are cut */
    int64_t checkpoint_due_ms; /* when a round is needed for its notes or checkpoint; or 0 */
    char *position;            /* of the last round, as is the next; may be NULL */
    Foothold foothold;
} Courses;

static inline bool course_is_over(const Course *course)
{
    return course->status == TABLE_HAS_ENDED || course->status == TABLE_IS_GONE;
}

/* In the lake, or with the next round. */
static inline bool course_is_retired(const Course *course)
{
    return course_is_over(course) && course->state == MIRROR_RETIRED;
}

static inline bool course_has_new_parts(const Course *course)
{
    return course->status == TABLE_GROWS || course->status == TABLE_WANTS_PARTS;
}

/* One with a name, from which it can catch up. */
static inline bool course_has_park(const Course *course)
{
    return course->mirror->parked.ticket.token != 0;
}

/* Whether its row side is equal to the source where the stream is. */
static inline bool course_follows(const Course *course)
{
    return course->status == TABLE_FOLLOWS && !course->is_failing;
}

/* Whether its table should have every row that a change can name. */
static inline bool course_is_complete(const Courses *courses, const Course *course)
{
    return course->state == MIRROR_STREAMING && course->doubt == NULL &&
           !courses->session->traits.has_only_log;
}

Course *course_create(Courses *courses, Mirror *mirror);
void course_free(Course *course);

/* If the table starts empty, order_restart must follow. */
void course_take_news(Courses *courses, Course *course, const TableNews *news);

/* Takes what the lake had of a table that has just been opened. */
void course_note_opened(Course *course);

/* Has the next round store its state, if it does not follow. */
void course_want_mark(Courses *courses, Course *course);

void course_cancel_order(Courses *courses, Course *course);

/* Drops its order, and the changes that it has not committed. */
void course_let_go(Courses *courses, Course *course);

/* The same, and has the table copied instead. It may be called while it takes news. */
void course_start_over(Courses *courses, Course *course, const char *cause);

/* Replaces the two, which it holds, with those for its version. If only a whole copy will do, it
 * starts over and returns false. */
MUST_CHECK bool course_evolve_layouts(Courses *courses, Course *course, const Layout **layout,
                                      const Layout **log_layout);

/* Marks the open table of a course that is over. */
void course_retire(Courses *courses, Course *course);

/* Has the table copied again, for a cause that is a constant. The copy voids what is not committed,
 * so a change log that follows first gets its changes up to `position`. */
void course_copy_after(Courses *courses, Course *course, const char *position, const char *cause);

/* The same for a person, whatever has failed before and also with COPY_NEVER. */
void course_request_copy(Courses *courses, Course *course, const char *position, const char *cause);

/* Notes a failure, and tells of it. With `pause_ms` of -1 it is not for us to try again. */
void course_set_back(Courses *courses, Course *course, const Error *err, int64_t pause_ms);
void course_clear_setback(Course *course);

/* The pause after one more failure. */
int64_t course_next_pause_ms(const Course *course);

#endif
