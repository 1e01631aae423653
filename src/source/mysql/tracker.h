/* Keeps a track for each name that a mirrored table has had. For the reading thread. Its calls mean
 * what their namesakes in source.h mean. */
#ifndef WALBERG_SOURCE_MYSQL_TRACKER_H
#define WALBERG_SOURCE_MYSQL_TRACKER_H

#include "source/mysql/catalog.h"
#include "source/mysql/track.h"

/* A table that was renamed to a name which has no track. */
typedef struct {
    char *space;
    char *name;
    const MyTable *model;
} MyWanderer;

/* Zeroed is empty. */
typedef struct {
    const MyServer *server;
    LIST(MyTrack *) tracks;  /* by the index of their tables */
    LIST(MyTrack *) by_name; /* the same, sorted */
    LIST(MyWanderer) wanderers;
    uint64_t routing; /* rises whenever a track has news */

    /* The catalog shows all statements that `before` covers, and none that `after` does not. */
    MyCatalog catalog;
    MyPosition before;
    MyPosition after;
    bool is_compared;

    MyPosition awaited; /* statements that a reading has yet to cover */
    bool must_read;
    bool is_due;
    int64_t early_ms;      /* before which the server is not asked again whether it has those */
    int64_t patient_ms;    /* the same, as long as only new tables are waiting */
    int64_t stale_ms;      /* when the catalog is read in any case */
    MyPosition copy_floor; /* what a snapshot must cover, as the stream has left it out */
} MyTracker;

/* Reads the catalog. Free it even after a failure. */
MUST_CHECK bool my_tracker_open(MyTracker *tracker, const MyServer *server, Error *err);
void my_tracker_free(MyTracker *tracker);

/* NULL if it has none. */
MyTrack *my_tracker_find(const MyTracker *tracker, MyName table);

MUST_CHECK bool my_tracker_add_former(MyTracker *tracker, SourceDescription description,
                                      bool *is_added, Error *err);
MUST_CHECK bool my_tracker_resume(MyTracker *tracker, const Resumption *from, Error *err);

MUST_CHECK bool my_tracker_read(MyTracker *tracker, Error *err);

/* Between two transactions: reads the catalog if need be, and takes the tracks on. `position` is
 * the stream's, or NULL if there is none. */
MUST_CHECK bool my_tracker_look(MyTracker *tracker, const MyPosition *position, Error *err);

/* Whether a look would take some track on. It does no input or output. */
bool my_tracker_is_due(const MyTracker *tracker, const MyPosition *position);

/* Gives the track's news, if it has any, or that of all. */
void my_tracker_tell_of(MyTracker *tracker, MyTrack *track, const char *position,
                        const ChangeSink *sink);
void my_tracker_tell(MyTracker *tracker, const char *position, const ChangeSink *sink);

/* Has the next look read the catalog. */
void my_tracker_want_reading(MyTracker *tracker);

/* Notes a statement about the track. */
void my_tracker_touch(const MyTracker *tracker, MyTrack *track, const MyPosition *mark);

/* Has the catalog read once it shows the transaction. `track` is NULL for a name that has none. */
void my_tracker_await(MyTracker *tracker, const MyTrack *track, const MyPosition *mark);

/* Keeps what is known of a table for whichever track comes to have its new name. */
void my_tracker_put_model(MyTracker *tracker, MyName table, const MyTable *model);

/* For a name with no track. The caller releases it. NULL if there is none. */
const MyTable *my_tracker_take_model(MyTracker *tracker, MyName table);

#endif
