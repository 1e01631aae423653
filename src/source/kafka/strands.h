/* The reading of a session's topics. Those that must be in step with each other are a strand, with
 * one sequencer, and the strands take turns.
 *
 * For a replay a strand is rewound: another sequencer reads one topic from its start to where the
 * first stood, for the tables that replay, and then the strand goes on. */
#ifndef WALBERG_SOURCE_KAFKA_STRANDS_H
#define WALBERG_SOURCE_KAFKA_STRANDS_H

#include "source/kafka/delivery.h"
#include "source/kafka/start.h"

typedef struct Strands Strands;

/* All that it points to must outlive the strands. */
typedef struct {
    Registry *registry;
    Group *group;
    const Deal *share;
    Fetcher *fetcher;
    Decoder *decoder;
    const SequencerKind *kind;
    bool is_one_strand; /* of all topics */
    const Start *start;
    const Places *ahead;
} StrandsOptions;

Strands *strands_create(const StrandsOptions *options);

/* Takes NULL. */
void strands_free(Strands *strands);

/* These mean what their namesakes in source.h mean. */
MUST_CHECK bool strands_read(Strands *strands, const ChangeSink *sink, const ReadLimits *limits,
                             bool *received, Error *err);
MUST_CHECK bool strands_check(Strands *strands, const ChangeSink *sink, Error *err);
bool strands_want_check(const Strands *strands);
const char *strands_position(const Strands *strands);
bool strands_in_transaction(const Strands *strands);
bool strands_have_caught_up(const Strands *strands);

/* Has the next check look for tables that want a replay. */
void strands_stir(Strands *strands);

#endif
