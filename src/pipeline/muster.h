/* Finds each of the source's tables in the lake at the start, and those that it no longer has. It
 * changes nothing. */
#ifndef WALBERG_PIPELINE_MUSTER_H
#define WALBERG_PIPELINE_MUSTER_H

#include "pipeline/session.h"

/* Zeroed is empty. */
typedef struct {
    Roll roll;
    LIST(StoredTable) tables; /* one for each mirror */
    size_t present_count;     /* of those, the first, whose names the source has */
    MirrorList strays;  /* whose source table now goes to another name; some are NULL or closed */
    bool has_positions; /* some table has followed the stream */
    Error *origin_gap;  /* the source is not the one that the lake was made from; else NULL */
    const char *gap;    /* for which the pipeline is to start over; else NULL */
    Arena arena;
} Muster;

/* Gives the session its mirrors, and decides which go on from their positions. */
MUST_CHECK bool muster_run(Muster *muster, Session *session, Error *err);

/* Decides instead that none does, because of the gap. */
void muster_start_over(Muster *muster, Session *session, const Error *gap);

void muster_free(Muster *muster);

#endif
