/* An edition as the lake keeps it. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_DESCRIPTION_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_DESCRIPTION_H

#include "source/kafka/follower/edition.h"

SourceDescription edition_describe(const Edition *edition, Arena *arena);

/* Gives a finished edition, or ERROR_DECISION for a text that is damaged or from a later version.
 */
MUST_CHECK bool edition_parse(size_t index, SourceDescription description, Edition **out,
                              Error *err);

#endif
