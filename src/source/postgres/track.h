/* Follows the table of one name along the stream. It does no input or output.
 *
 * The catalog shows the present, and the stream is in the past. So there are two versions: `known`
 * is the table where the stream is, and `latest` is what the catalog last said. A change that needs
 * a copy counts at once. A plain one must find its place among the rows:
 *
 *   - where the log describes other columns than the known ones, a version in between is made;
 *   - a mark is put in the log after each change is seen. Once the stream is past it, and the
 *     catalog still says the same, the known version is the latest: the change has "settled".
 *
 * A copy would not give a change log its history. So where that is safe, a table with one first
 * "drains": its rows are taken up to such a mark, or until the log describes other columns. */
#ifndef WALBERG_SOURCE_POSTGRES_TRACK_H
#define WALBERG_SOURCE_POSTGRES_TRACK_H

#include "source/lsn.h"
#include "source/postgres/activity.h"
#include "source/postgres/sightings.h"

typedef struct {
    const PgTable *known;
    const PgTable *latest;  /* NULL if no table to mirror has the name */
    const PgTable *planned; /* the last that was not refused, by which options find their columns */
    bool is_in_lake;        /* it was at the start */
    bool is_logged;         /* it has a change log */
    TableStatus status;
    char *cause;
    Error *obstacle;
    bool is_halted; /* it stays stale until it changes, or is asked to start over */
    bool is_doubted;
    bool is_drained; /* these two as in its news */
    uint64_t request;

    bool wants_mark;
    Lsn mark; /* 0 once it has settled */
    Lsn from; /* transactions that commit before this are not wanted */

    const PgTable *judged; /* what was known before the sightings */
    Sightings sightings;
    bool is_partial; /* `known` lacks a column that came and went */

    /* For the tracker to clear. */
    bool has_news;
    bool has_other_leaves;
} Track;

/* It starts stale, and holds `table`. */
Track *track_create(const PgTable *table);
void track_free(Track *track);

/* Makes it follow from the version that the lake has. Tell it next what the catalog says. */
void track_resume(Track *track, const PgTable *stored);

/* The catalog has this table under the name. */
void track_update(Track *track, const PgTable *latest);

/* The catalog has none. With `lingers`, the changes that the log still has for it are wanted. */
void track_lose(Track *track, const char *cause, bool lingers);

/* Voids what was not committed, and asks for a copy. */
void track_spoil(Track *track, const char *cause);

/* The same for a row that cannot be carried, which a copy would meet too. */
void track_halt(Track *track, const Error *obstacle);

/* `obstacle` may be NULL. */
void track_set_obstacle(Track *track, const Error *obstacle);

/* The lake has what it wanted. */
void track_note_copied(Track *track);

/* What a look at the catalog was made with. */
typedef struct {
    Lsn position; /* of the stream; 0 in the middle of a transaction */
    bool will_commit;
    bool has_stream;
    bool is_rechecking;
    const Activity *activity; /* of all tables that have no identity */
} Moment;

/* Goes on as far as it can, after a look that saw all that was read. It must have got its mark. */
void track_advance(Track *track, const Moment *moment);

/* Whether its rows are decoded, if they commit after `from`. */
bool track_takes_rows(const Track *track);

/* For a leaf that rows are about to come from. Fills in the numbers if its columns are the known
 * ones. */
bool track_recognize(Track *track, Sighting *sighting);

/* The same for other columns, after a look at the catalog. Unless it fills in the numbers, the
 * track takes no more rows. */
bool track_place(Track *track, Sighting *sighting);

#endif
