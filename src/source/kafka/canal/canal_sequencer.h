#ifndef WALBERG_SOURCE_KAFKA_CANAL_CANAL_SEQUENCER_H
#define WALBERG_SOURCE_KAFKA_CANAL_CANAL_SEQUENCER_H

#include "source/kafka/sequencer.h"

/* As canal_sequencer creates one, but with another monotonic clock. */
Sequencer *canal_sequencer_create(const SequencerOptions *options, int64_t (*now_ms)(void));

#endif
