/* Shares whole topics out among members. It is a function of its arguments alone, in whatever order
 * the members come, so all of them reach the same deal with no more talk. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_DEALING_H
#define WALBERG_SOURCE_KAFKA_BROKER_DEALING_H

#include "source/kafka/group.h"

/* Sets `transactions` for Debezium: X.transaction goes with the topics X.a.b, if there are any. The
 * topics are in the order of their names. */
void dealing_find_transactions(DealtTopic *topics, size_t count);

/* Sets `is_ours`, for the member `us`. Those that are read together count as one. No member gets
 * two more than another, and few move when a member or a topic comes or goes. */
void dealing_share(DealtTopic *topics, size_t count, TextList members, const char *us);

/* Whether both give us the same to read. */
bool dealing_is_same(const Deal *a, const Deal *b);

Deal dealing_copy(const Deal *deal, Arena *arena);

/* NULL if there is none. */
const DealtTopic *dealing_find(const DealtTopic *topics, size_t count, const char *name);

#endif
