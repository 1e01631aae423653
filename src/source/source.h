/* The source seam. A source describes its tables, copies them, and streams their changes. It knows
 * nothing of the lake. A position is text that only the source can interpret.
 *
 * A Source lasts for one connection. The order of calls is:
 *
 *   source_open       locks out other processes, and reads; the caller then reads the lake
 *   source_resume     checks that the lake's tables can go on from where they are
 *   source_start      the first call that changes anything
 *   source_read ...   with source_verify before each commit, and source_acknowledge after it
 *
 * ERROR_RETRY from any call means: close it and open another. */
#ifndef WALBERG_SOURCE_SOURCE_H
#define WALBERG_SOURCE_SOURCE_H

#include "base/flag.h"
#include "lake/cures.h"
#include "row/changes.h"
#include "source/selection.h"

/* The cure for a gap that concerns all tables. */
#define HINT_START_OVER                                                                        \
    "name an empty lake, or take each table of this pipeline out of this one " HOW_TO_TAKE_OUT \
    ": the next start copies them anew"

typedef struct Source Source;

/* What a process has made in the source. It outlives a connection. */
typedef struct {
    uint64_t token; /* random, to tell this process's work from another's */
    unsigned made;  /* in bits of the driver's own */
} SourceFootprint;

/* All that it points to must outlive the source. */
typedef struct {
    const char *address; /* may hold a password */
    const char *pipeline;
    const char *slot; /* NULL for the default */
    const Selection *selection;
    bool wants_stream; /* without it, no one is locked out, and source_start is not called */
    TextList known;    /* on a reconnect, the labels of the tables so far: no others are taken up */
    const Flag *cancel; /* ends the waits of the calls that take no flag of their own */
} SourceOptions;

typedef struct {
    const char *space; /* the schema or database that it is in */
    const char *name;
    const char *label; /* the two, joined by a dot */
    Schema schema;
} SourceTable;

/* A value that its column could not hold exactly. */
typedef struct {
    size_t table;
    const char *position;
    const char *key; /* a JSON object; NULL where the table has no key */
    const char *column;
    const char *reason;
    Slice original;      /* its data is NULL if the source did not send the value */
    Slice original_text; /* as valid UTF-8 */
} Reject;

typedef void RejectHandler(void *context, const Reject *reject);

/* ERROR_CONFLICT if another process of the pipeline has the stream, or is about to open it. */
MUST_CHECK bool source_open(const SourceOptions *options, Source **out, Error *err);

/* Takes NULL. */
void source_close(Source *source);

/* Asked a few times a second, with what keeps us from the stream, or with NULL if nothing does. */
typedef bool StandbyJudge(void *context, const char *obstacle);

/* For a process that source_open has turned away, with its sources closed. It watches, and changes
 * nothing, until the judge says no. That is ERROR_CONFLICT if there is still an obstacle.
 * `options->cancel` must be set. */
MUST_CHECK bool source_stand_by(const SourceOptions *options, const SourceFootprint *footprint,
                                StandbyJudge *keeps_waiting, void *context, Error *err);

/* For a process that is about to end early, with its sources closed. Removes what `footprint`
 * names, and whatever of ours is in the application's way. */
MUST_CHECK bool source_leave(const SourceOptions *options, const SourceFootprint *footprint,
                             Error *err);

/* These stay as they are, and any thread may ask. Positions compare only within one identity. */
const char *source_identity(const Source *source);
size_t source_table_count(const Source *source);
const SourceTable *source_table(const Source *source, size_t table);

/* Whether the log of `identity`, up to `position`, is a part of this source's log, as after a
 * failover that lost nothing. Such a position compares with this source's. Both may be any text,
 * and `position` may be NULL for none. Any thread. */
bool source_continues(const Source *source, const char *identity, const char *position);

/* Any thread may ask these too. A position from outside must pass the first before the others. */
bool source_is_position(const Source *source, const char *text);
bool source_covers(const Source *source, const char *a, const char *b); /* a includes all of b */
char *source_merge(const Source *source, const char *a, const char *b); /* the caller frees it */
uint64_t source_distance(const Source *source, const char *from, const char *to); /* for progress */

/* What the lake must keep, beside a table's position. */
typedef struct {
    const char *table;   /* for source_resume, in the source's own terms */
    const char *columns; /* for readers, as source_columns_format gives them */
} SourceDescription;

/* It is valid until the next source_start or source_verify, and for the thread that calls those. */
SourceDescription source_describe(const Source *source, size_t table);

typedef struct {
    const char *const *descriptions; /* an entry for each table, NULL for one that starts afresh */
    const char *position;            /* NULL if all do */
    const char *evidence;            /* as source_evidence gave it at that position; may be NULL */
} Resumption;

/* Fails with ERROR_DECISION if a table has changed, and ERROR_GAP for a gap in the log. That may
 * also show in the first reads, before any change does. */
MUST_CHECK bool source_resume(Source *source, const Resumption *from, Error *err);

/* Fails if a copy of the table would be refused, or short. */
MUST_CHECK bool source_check_copy(const Source *source, size_t table, Error *err);

/* Makes what it needs in the source, noting that in `footprint`, and opens the stream. From here on
 * the source keeps its connection alive by itself, however long the caller is away. */
MUST_CHECK bool source_start(Source *source, SourceFootprint *footprint, Error *err);

/* A position that covers all that has been committed, and that the stream will reach. The caller
 * frees it. Not while another thread is in source_verify. */
MUST_CHECK bool source_now(Source *source, char **position, Error *err);

/* The calls must not block. */
typedef struct {
    /* Where the table's next change goes, already marked; or NULL if the caller has it. */
    ChangeBatch *(*batch_for)(void *context, size_t table, const char *mark);
    RejectHandler *on_reject;
    void *context;
} ChangeSink;

typedef struct {
    int64_t timeout_ms;
    const Flag *wake;    /* ends the wait early */
    bool stop_at_commit; /* return as soon as a transaction ends */
} ReadLimits;

/* Decodes a small, bounded amount of the stream, waiting only if none is there. `*received` says
 * whether it saw any part of a transaction. */
MUST_CHECK bool source_read(Source *source, const ChangeSink *sink, const ReadLimits *limits,
                            bool *received, Error *err);

/* For the reading thread. The position covers just the transactions that were read in full, and is
 * valid until the next read. */
const char *source_position(const Source *source);
bool source_in_transaction(const Source *source);

/* For the reading thread, and valid as long: text to keep with the position, by which a later
 * session can tell that the log up to there is still the same. */
const char *source_evidence(Source *source);

/* Checks, with a view of all that was read so far, that no table has changed in a way that the log
 * does not show. It may run on another thread than the reading one. */
MUST_CHECK bool source_verify(Source *source, const Flag *cancel, Error *err);

/* Lets the source forget its log up to `position`, which must be durable. Any thread. A failure
 * shows at the next read. */
void source_acknowledge(Source *source, const char *position);

/* A consistent view of some tables at one position, cut into chunks for workers to read. */
typedef struct SourceSnapshot SourceSnapshot;

typedef struct {
    size_t table;
    uint64_t weight; /* for progress */
} Chunk;

typedef struct {
    const char *position;
    const Chunk *chunks; /* those of one table are together; an empty table may have none */
    size_t chunk_count;
    size_t worker_count;
} SnapshotPlan;

typedef struct {
    /* Takes the rows so far. The batch is cleared afterwards. */
    bool (*on_rows)(void *context, const Batch *rows, Error *err);
    RejectHandler *on_reject;
    void *context;
    size_t batch_bytes;
} CopySink;

/* Any thread, with or without a stream. Here ERROR_RETRY means: try another snapshot. */
MUST_CHECK bool source_snapshot_open(Source *source, const size_t *tables, size_t count,
                                     size_t workers_max, const Flag *cancel, SourceSnapshot **out,
                                     Error *err);
const SnapshotPlan *source_snapshot_plan(const SourceSnapshot *snapshot);

/* Each worker on a thread of its own. After ERROR_CONFLICT the table needs a newer snapshot, and
 * the worker can go on with others. After any other error the worker is finished. */
MUST_CHECK bool source_snapshot_read(SourceSnapshot *snapshot, size_t worker, size_t chunk,
                                     const CopySink *sink, Error *err);

/* Call about twice a second while workers read: it stops those that are in someone's way. */
MUST_CHECK bool source_snapshot_watch(SourceSnapshot *snapshot, Error *err);

void source_snapshot_close(SourceSnapshot *snapshot);

#endif
