/* Follows the table of one name along the stream. It does no input or output.
 *
 * While the table follows, its definition is the one where the stream is, and each statement of the
 * log takes that on. Once a statement is not plain, the table is stale until the catalog has been
 * read past that statement. It is then copied as the catalog has it. */
#ifndef WALBERG_SOURCE_MYSQL_TRACK_H
#define WALBERG_SOURCE_MYSQL_TRACK_H

#include "source/mysql/ddl/statement.h"
#include "source/mysql/table.h"

typedef struct {
    const Selection *selection;
    const MyTable *known;
    const MyTable *model; /* from which the next copy takes the origins of its columns */
    bool has_left;        /* the model's table no longer has this name */

    /* As in its news. It drains from a statement that it cannot follow until the catalog is read.
     */
    TableStatus status;
    char *cause;
    Error *obstacle;
    uint64_t request;
    bool is_drained; /* until it has its copy */
    bool has_news;

    char *end_cause;    /* should the catalog turn out not to have it; may be NULL */
    MyPosition floor;   /* the log up to here is in its rows and its definition, or will be */
    MyPosition touched; /* the statements about it that the catalog may not show yet */
    bool may_be_heir;   /* of one that was renamed during a stop, so it waits for the stream */
    bool is_halted;     /* it stays stale until it changes, or is asked to start over */
    bool is_suspect;    /* the last catalog differed from it */
    bool will_doubt;    /* once it has its copy */
    bool is_written;    /* by the transaction that is being read */
} MyTrack;

/* It starts stale. A definition from the catalog gets origins and an identity. */
MyTrack *my_track_create(const MyDefinition *definition, const Selection *selection, size_t index);
void my_track_free(MyTrack *track);

static inline bool my_track_is_over(const MyTrack *track)
{
    return track->status == TABLE_HAS_ENDED || track->status == TABLE_IS_GONE;
}

/* Whether it is for the catalog to say what comes next. */
static inline bool my_track_awaits_catalog(const MyTrack *track)
{
    return track->status == TABLE_DRAINS ||
           (track->status == TABLE_IS_STALE && !track->is_halted && track->obstacle == NULL);
}

static inline bool my_track_takes_rows(const MyTrack *track, const MyPosition *mark)
{
    return (track->status == TABLE_FOLLOWS || track->status == TABLE_WANTS_COPY) &&
           !my_position_covers(&track->floor, mark);
}

/* Takes over the version that the lake has, and follows from there if it can. */
void my_track_resume(MyTrack *track, const MyTable *stored, const StoredTable *table);

/* Voids what was not committed, and asks for a copy. */
void my_track_spoil(MyTrack *track, const char *cause);

/* The same for what the next copy may meet too, so that it comes after a pause. */
void my_track_halt(MyTrack *track, const char *cause, const Error *obstacle);

/* These are for statements. The changes before one are still right for a change log. */
void my_track_alter(MyTrack *track, const Alteration *alteration);
void my_track_interrupt(MyTrack *track, const char *cause);

/* Its table is dropped or renamed. */
void my_track_lose(MyTrack *track, const char *cause);

/* Another table has come to its name. */
void my_track_inherit(MyTrack *track, const MyTable *model);

/* An ancestor has changed. */
void my_track_doubt(MyTrack *track);

/* As in its news: `out`, or NULL. */
const Error *my_track_explain_doubt(const MyTrack *track, Error *out);

/* What a catalog says that was read after all statements about it: `found` is NULL if it has no
 * such table. `floor` covers the log before that reading, and all that the stream has passed. */
void my_track_answer(MyTrack *track, const MyDefinition *found, const MyPosition *floor);

/* The same for one that follows, with the stream past the reading. A difference that shows twice
 * comes from DDL that is not in the log. */
void my_track_compare(MyTrack *track, const MyDefinition *found);

void my_track_note_copied(MyTrack *track);

#endif
