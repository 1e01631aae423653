/* What a replay means for its tables. */
#ifndef WALBERG_SOURCE_KAFKA_REPLAY_H
#define WALBERG_SOURCE_KAFKA_REPLAY_H

#include "source/kafka/extent.h"
#include "source/kafka/registry.h"

/* Sets the earliest place of the table's topic, which is in the share. */
MUST_CHECK bool replay_find_start(Fetcher *fetcher, const Deal *share, const Entry *entry,
                                  Places *out, Error *err);

/* Fails with ERROR_DECISION if the table has rows that the topic has lost, or never had. */
MUST_CHECK bool replay_check(const Entry *entry, const TopicPlace *earliest, Error *err);

/* Begins it for each table of the topic that is ready for one, or halts the table if that would
 * lose rows. `reached` is the stream's place. Returns whether it has begun for any. */
bool replay_begin(Registry *registry, const TopicPlace *earliest, const TopicPlace *reached,
                  const ChangeSink *sink);
void replay_end(Registry *registry, const TopicPlace *reached, const ChangeSink *sink);

bool replay_is_ready(const Entry *entry);

#endif
