/* Where a session begins in each of its topics, and whether they still have all from there on. */
#ifndef WALBERG_SOURCE_KAFKA_START_H
#define WALBERG_SOURCE_KAFKA_START_H

#include "source/kafka/origin.h"
#include "source/selection.h"

typedef struct {
    Fetcher *fetcher;
    const Deal *share; /* only our topics */
    const Origin *origin;
    const Places *stored; /* the pipeline's position */
    const Places *ahead;  /* and its tables' */
    bool is_first;        /* the former is only the origin */
    OnGap on_gap;
    const Flag *cancel;
} StartQuestion;

/* A gap that --on-gap skip has let pass. */
typedef struct {
    const char *mark;
    const char *what;
} Loss;

/* Zeroed is empty. */
typedef struct {
    Places from;
    Places ends;
    Places renewed; /* the topics that were made anew since, by name */
    LIST(Loss) losses;
    Arena arena;
} Start;

/* A gap fails with ERROR_DECISION, since no copy of other tables would mend it. */
MUST_CHECK bool start_find(const StartQuestion *question, Start *out, Error *err);
void start_free(Start *start);

#endif
