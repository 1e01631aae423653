/* Where a pipeline that has no position begins: --start-position. */
#ifndef WALBERG_SOURCE_KAFKA_ORIGIN_H
#define WALBERG_SOURCE_KAFKA_ORIGIN_H

#include "source/kafka/extent.h"

typedef struct {
    bool is_default;       /* earliest */
    int64_t time_ms;       /* as extent_find takes it */
    uint64_t commit_ts;    /* up to which changes are passed over, also in topics that come later */
    const char *places;    /* a position that was given, or NULL */
    const char *copied_at; /* one of Postgres's or MySQL's, which only names a copy; or NULL */
} Origin;

/* Fails with ERROR_USAGE. It borrows from the options. */
MUST_CHECK bool origin_parse(const TopicOptions *options, Origin *out, Error *err);

/* For all the topics of the deal, so that each process begins at the same moment. */
MUST_CHECK bool origin_find(const Origin *origin, Fetcher *fetcher, const Deal *deal, Places *out,
                            Error *err);

#endif
