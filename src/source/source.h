/* The source seam. A source describes its tables, copies them, and streams their changes. It knows
 * nothing of the lake. A position is text that only the source can interpret.
 *
 * A Source lasts for one connection. The order of calls is:
 *
 *   source_open       locks out other processes, and reads; the caller then reads the lake
 *   source_recall     if it has only a log, tells it of the lake's tables
 *   source_resume     checks that the lake's tables can go on from where they are
 *   source_start      the first call that changes anything
 *   source_read ...   with source_check before each commit, and source_acknowledge after it
 *
 * Unless a call says otherwise, it is for the thread that reads.
 * ERROR_RETRY from any call means: close it and open another. */
#ifndef WALBERG_SOURCE_SOURCE_H
#define WALBERG_SOURCE_SOURCE_H

#include "base/flag.h"
#include "lake/cures.h"
#include "row/changes.h"
#include "source/copy_record.h"
#include "source/selection.h"
#include "source/table.h"
#include "source/topics.h"

typedef struct Source Source;

/* How kinds of sources differ. */
typedef struct {
    /* It has no tables to read, and learns of them from their changes, which may come twice. Its
     * copy of a table is a replay of the log, which it keeps whatever is acknowledged. */
    bool has_only_log;
    /* The processes of a pipeline run side by side, each with a share of the tables. */
    bool is_shared;
    /* Its log is the same whichever tables are selected, so it cannot tell that one was left out.
     */
    bool logs_all_tables;
} SourceTraits;

/* Zeroed for an address that no kind accepts. */
SourceTraits source_traits(const char *address);

/* A process's place among those that share a source. It outlives a connection. */
typedef struct SourceMembership SourceMembership;

/* What a process has made in the source. It outlives a connection. */
typedef struct {
    uint64_t token; /* random, to tell this process's work from another's */
    unsigned made;  /* in bits of the driver's own */
    uint64_t reach; /* how far it can have moved what it made, in the driver's own terms */
} SourceFootprint;

/* All that it points to must outlive the source. */
typedef struct {
    const char *address; /* may hold a password */
    const char *pipeline;
    const char *slot;      /* NULL for the default */
    const char *lake_slot; /* the lake's, which is the default while it exists; any text, or NULL */
    const char
        *lake_position; /* for a line, whose positions must compare with it; any text, or NULL */
    const char *publication; /* one to use as it is; NULL for our own */
    const Selection *selection;
    const TopicOptions *topics;
    const char *lake; /* its location: only processes that write to the same one share a source */
    SourceMembership *membership; /* for source_open, if the source is shared */
    OnGap on_gap;                 /* one that has only a log mends its gaps itself */
    size_t memory_bytes;          /* for what it reads ahead, and holds back */
    const char *cache_folder;
    bool wants_stream;  /* without it, no one is locked out, and source_start is not called */
    bool is_reconnect;  /* the options have been checked, and the notices given */
    const Flag *cancel; /* ends the waits of the calls that take no flag of their own */
} SourceOptions;

/* A value that its column could not hold exactly, or a message that could not be used. */
typedef struct {
    const char *table; /* its label; this and the column are NULL where they are not known */
    const char *position;
    const char *key; /* a JSON object; NULL where the table has no key */
    const char *column;
    const char *reason;
    Slice original;      /* its data is NULL if the source did not send the value */
    Slice original_text; /* as valid UTF-8 */
    bool is_new;         /* although the stream has been past its position before */
} Reject;

typedef void RejectHandler(void *context, const Reject *reject);

/* Leaves `*out` NULL unless the source is shared. `options` must outlive it. */
MUST_CHECK bool source_join(const SourceOptions *options, SourceMembership **out, Error *err);

/* With its sources closed. Takes NULL. */
void source_quit(SourceMembership *membership);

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

/* It stays as it is, and any thread may ask. Positions compare only within one identity. */
const char *source_identity(const Source *source);

/* The name of what keeps the log for the pipeline. It stays as it is, and any thread may ask. */
const char *source_slot(const Source *source);

/* Whether other processes have a share. It stays as it is, and any thread may ask. */
bool source_has_peers(const Source *source);

/* Whether the shares have been dealt anew since it was opened, which has ended it. */
bool source_is_redealt(const Source *source);

/* The tables so far. A version is valid until the next call that is not one of these. */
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

/* For a source that has only a log: the position that covers no change. */
const char *source_nowhere(const Source *source);

/* For the log: without what only the source can read. The caller frees it. Any thread. */
char *source_abridge(const Source *source, const char *position);

/* The part of a position that bears on the table, or with NULL on this process's share; NULL if
 * none does. The caller frees it. Any thread. */
char *source_part(const Source *source, const SourceTable *table, const char *position);

/* `position`, but as at `earlier` in whatever bears on the table. The caller frees it. */
char *source_hold_back(const Source *source, const SourceTable *table, const char *position,
                       const char *earlier);

/* For a source that has only a log, before all else: tells it of a table that the lake has
 * followed. Returns whether that is of this process's share. If so, and it is still selected, it is
 * one of the source's tables from here on. */
bool source_recall(Source *source, SourceDescription description);

/* Before source_resume: takes up a table that the lake has followed, so that news can tell what has
 * become of it. Unless its name is there already, it gets the next index. */
MUST_CHECK bool source_add_former(Source *source, SourceDescription description, bool *is_added,
                                  Error *err);

typedef struct {
    SourceDescription description; /* zeroed if the lake has no table for it */
    const char *cause; /* why it needs a copy; NULL if it has all its changes up to the position */
    const char *position;  /* its own; NULL if it has none */
    const char *end_cause; /* as the source gave it, if the table is retired; else NULL */
    bool has_rows;         /* it, or one that it is to replace, for all that we know */
    bool is_new;           /* the lake has never followed it */
    bool has_copied_rows;  /* from a source of another kind, so a replay would lack them */
    /* For a source that has only a log: the copy that it is to go on from, in place of a
     * description; or NULL. */
    const CopiedTable *copy;
} StoredTable;

typedef struct {
    const StoredTable *tables; /* one for each */
    const char *position;      /* NULL if the pipeline starts afresh */
    const char *evidence;      /* as source_evidence gave it at that position; may be NULL */
    bool is_first;             /* no table has ever followed the stream */
    bool is_of_other_source;   /* the lake is */
    CopiedTables copies;       /* that a source with only a log is yet to meet */
} Resumption;

/* Fails with ERROR_GAP for a gap in the log, and may then be called again to start afresh. A gap
 * may also show in later calls. What forbids the start is found here, before the caller has given
 * anything up. The first source_check gives news of every table. */
MUST_CHECK bool source_resume(Source *source, const Resumption *from, Error *err);

/* Fails if the table cannot be mirrored, or a copy that it needs would be refused or short. Any
 * thread before source_start, and then the reading one if the source has only a log. */
MUST_CHECK bool source_check_table(const Source *source, size_t table, bool needs_copy, Error *err);

/* For a table that is being met: fails with ERROR_GAP if the log does not have its position. */
MUST_CHECK bool source_check_position(Source *source, const SourceTable *table,
                                      const char *position, Error *err);

/* Makes what it needs in the source, noting that in `footprint`, and opens the stream. From here on
 * the source keeps its connection alive by itself, however long the caller is away. `*now`, which
 * the caller frees, is a position that covers all that has been committed. */
MUST_CHECK bool source_start(Source *source, SourceFootprint *footprint, char **now, Error *err);

/* After source_start: where a pipeline that starts afresh begins, in all shares. */
const char *source_origin(const Source *source);

/* Whether the stream has given all that it can of what was there at source_start. */
bool source_has_caught_up(const Source *source);

/* The calls must not block, unless the source has only a log. */
typedef struct {
    /* For such a source, before the first news of a table that it did not recall: looks for it in
     * the lake. The table has the next index. `out` is valid until the next call. */
    bool (*meet)(void *context, const SourceTable *table, StoredTable *out, Error *err);
    /* Whether the pipeline has had a table of that name, which could not be recalled. */
    bool (*misses)(void *context, Slice space, Slice name);
    /* Whether batch_for would give a batch. */
    bool (*wants)(void *context, size_t table, const char *mark);
    /* Where the table's next change goes, already marked; or NULL if the caller has no use for it.
     * `is_of_parts` says that it is to the parts that the table wants. */
    ChangeBatch *(*batch_for)(void *context, size_t table, const char *mark, ChangeCommit commit,
                              bool is_of_parts);
    /* Comes in order with the changes. If it voids them, the last row may be unfinished. */
    void (*on_news)(void *context, const TableNews *news);
    RejectHandler *on_reject;
    void *context;
    const Flag *cancel; /* ends the waits for the source's catalog */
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

/* Looks for what the log does not show, with a view of all that was read so far, and gives the
 * news. Call it about once a second. Only after one with `will_commit`, between two transactions,
 * may the changes so far be committed, for the tables that follow. */
MUST_CHECK bool source_check(Source *source, const ChangeSink *sink, bool will_commit, Error *err);

/* Whether a check would bring news. It is cheap. */
bool source_wants_check(const Source *source);

/* Makes the table stale, so that it comes to want a copy. It may be called from on_news. */
void source_copy_anew(Source *source, size_t table, const char *cause);

/* The table has the copy or the parts that it last asked for. Call it right after a check that came
 * after their snapshot was read, since that check is what vouches for them. */
void source_note_copied(Source *source, size_t table, const ChangeSink *sink);

/* Lets the source forget its log up to `position`, which must be durable. Any thread. A failure
 * shows at the next read. */
void source_acknowledge(Source *source, const char *position);

/* A consistent view of some tables at one position, cut into chunks for workers to read. */
typedef struct SourceSnapshot SourceSnapshot;

typedef struct {
    size_t table;    /* its place among those of the snapshot */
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

/* For versions that want a copy or parts, and outlive the snapshot. Any thread, with or without a
 * stream. Here ERROR_RETRY means: try another snapshot. ERROR_CONFLICT means that these tables
 * cannot share one now, but that each may have its own. */
MUST_CHECK bool source_snapshot_open(Source *source, const SourceTable *const *tables, size_t count,
                                     size_t workers_max, const Flag *cancel, SourceSnapshot **out,
                                     Error *err);
const SnapshotPlan *source_snapshot_plan(const SourceSnapshot *snapshot);

/* Which transactions it sees, where a change's own place in the log does not tell; or NULL. */
const char *source_snapshot_view(const SourceSnapshot *snapshot);

/* Each worker on a thread of its own. After ERROR_RETRY or ERROR_CANCELLED the worker is finished.
 * Any other error is the table's, and after ERROR_CONFLICT a newer snapshot may do. */
MUST_CHECK bool source_snapshot_read(SourceSnapshot *snapshot, size_t worker, size_t chunk,
                                     const CopySink *sink, Error *err);

/* For a source with a stream. Some can tell only from their log whether DDL has spoilt a copy. Then
 * what has been read so far may be used once the stream covers `*out`, which the caller
 * frees. Otherwise that is NULL. Any worker may ask, and it fails as a read does. */
MUST_CHECK bool source_snapshot_horizon(SourceSnapshot *snapshot, char **out, Error *err);

/* Call about twice a second while workers read: it stops those that are in someone's way. */
MUST_CHECK bool source_snapshot_watch(SourceSnapshot *snapshot, Error *err);

void source_snapshot_close(SourceSnapshot *snapshot);

#endif
