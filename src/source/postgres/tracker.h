/* Keeps a track for each name that a mirrored table has had, by looking at the catalog. For the
 * reading thread. Its calls mean what their namesakes in source.h mean. */
#ifndef WALBERG_SOURCE_POSTGRES_TRACKER_H
#define WALBERG_SOURCE_POSTGRES_TRACKER_H

#include "source/postgres/publisher.h"
#include "source/postgres/track.h"
#include "source/postgres/watch.h"

/* Zeroed is empty. */
typedef struct {
    Server *server;
    const SourceOptions *options;
    Watch watch;
    Plan plan;
    Publisher *publisher;  /* NULL until the stream is about to open */
    LIST(Track *) tracks;  /* by the index of their tables */
    LIST(Track *) by_name; /* the same, sorted */
    bool must_read;        /* whether or not the catalog seems changed */
    bool is_due;
    Lsn next_mark;    /* the earliest that a track waits for; 0 if none does */
    uint64_t reading; /* rises with each plan */
    uint64_t routing; /* rises whenever a track's leaves change */
} Tracker;

/* Reads the catalog. Free it even after a failure. */
MUST_CHECK bool tracker_open(Tracker *tracker, Server *server, const SourceOptions *options,
                             Error *err);
void tracker_free(Tracker *tracker);

MUST_CHECK bool tracker_add_former(Tracker *tracker, SourceDescription description, bool *is_added,
                                   Error *err);
MUST_CHECK bool tracker_resume(Tracker *tracker, const Resumption *from, Error *err);
MUST_CHECK bool tracker_check_table(const Tracker *tracker, size_t index, bool needs_copy,
                                    Error *err);

typedef struct {
    const XidList *xids;    /* the transactions that were read since the last look */
    Lsn position;           /* of the stream, if there is one */
    bool is_in_transaction; /* and then the position is before it */
    bool will_commit;
    bool is_rechecking; /* the log may yet turn out to have a gap */
} Look;

/* Reads the catalog if it has changed, and takes the tracks on. `*mark` is set to the mark that it
 * puts in the log, if `mark` is not NULL or a track needs one. */
MUST_CHECK bool tracker_look(Tracker *tracker, const Look *look, Lsn *mark, Error *err);

/* Whether a look would take some track on. It does no input or output. */
bool tracker_is_due(const Tracker *tracker, Lsn position);

/* Gives the track's news, if it has any, or that of all. */
void tracker_tell_of(Tracker *tracker, Track *track, const char *position, const ChangeSink *sink);
void tracker_tell(Tracker *tracker, const char *position, const ChangeSink *sink);

void tracker_copy_anew(Tracker *tracker, size_t index, const char *cause);

#endif
