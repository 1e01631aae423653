/* What the files of the Kafka driver have in common. */
#ifndef WALBERG_SOURCE_KAFKA_STATE_H
#define WALBERG_SOURCE_KAFKA_STATE_H

#include "source/driver.h"
#include "source/kafka/strands.h"

typedef struct {
    SourceMembership base;
    ClientOptions client;
    Origin origin;
    Group *group;
} Membership;

typedef struct {
    Source base;
    const SourceOptions *options;
    const Membership *membership;
    Arena arena;
    Deal deal;
    Deal share; /* our part of that */
    Fetcher *fetcher;
    Decoder *decoder;
    Registry registry;
    Places ahead; /* the positions of the tables that go on */
    Start start;
    char *origin;
    Strands *strands; /* NULL until the start */
} Kafka;

extern const SharingDriver kafka_sharing;

/* Whether the topic was made anew, and this session is to rebuild its tables from it. */
bool kafka_rebuilds(const Kafka *self, const char *topic);

/* These mean what their namesakes in source.h mean. */
bool kafka_recall(Source *source, SourceDescription description);
MUST_CHECK bool kafka_add_former(Source *source, SourceDescription description, bool *is_added,
                                 Error *err);
MUST_CHECK bool kafka_check_table(const Source *source, size_t table, bool needs_copy, Error *err);
MUST_CHECK bool kafka_check_position(Source *source, const SourceTable *table, const char *position,
                                     Error *err);
MUST_CHECK bool kafka_resume(Source *source, const Resumption *from, Error *err);

#endif
