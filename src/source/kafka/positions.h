/* The source seam's questions about positions, for the texts of place.h. */
#ifndef WALBERG_SOURCE_KAFKA_POSITIONS_H
#define WALBERG_SOURCE_KAFKA_POSITIONS_H

#include "source/kafka/place.h"

bool position_is_valid(const char *text);

/* The rest take only valid texts, and the caller frees what they give. */

char *position_merge(const char *a, const char *b);

/* Only the offsets and commit timestamps, of the first few topics. */
char *position_abridge(const char *text);

/* In messages. */
uint64_t position_distance(const char *from, const char *to);

typedef bool TopicTest(const void *context, const char *topic);

/* Adds to `out` the places of the topics that pass the test, or fail it. */
void position_pick(const char *text, TopicTest *test, const void *context, bool passes,
                   Places *out);

#endif
