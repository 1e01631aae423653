/* A process's membership of the pipeline's consumer group. The group says who is alive, and each
 * member works out from that which whole topics are its own. A thread of its own keeps it, over
 * sessions and outages. Any thread may call. */
#ifndef WALBERG_SOURCE_KAFKA_GROUP_H
#define WALBERG_SOURCE_KAFKA_GROUP_H

#include "base/arena.h"
#include "source/kafka/client.h"
#include "source/kafka/place.h"

typedef struct Group Group;

typedef struct {
    const char *name;
    int32_t partition_count;
    bool is_ours;
    /* With Debezium: the transaction topic that it is read with, which may be itself. Else NULL. */
    const char *transactions;
} DealtTopic;

/* All the topics that --topics takes, in the order of their names. */
typedef struct {
    const DealtTopic *topics;
    size_t count;
    size_t member_count;
    uint64_t number; /* changes with our topics or their partitions, or once we were expelled */
} Deal;

/* It does not wait for the brokers. */
MUST_CHECK bool group_join(const ClientOptions *options, Group **out, Error *err);

/* Commits the last offsets, and leaves at once. Takes NULL. */
void group_leave(Group *group);

/* Waits for a deal, which may have no topics. ERROR_RETRY if the brokers cannot be reached. */
MUST_CHECK bool group_await_deal(Group *group, Arena *arena, Deal *out, Error *err);

/* It is cheap. */
bool group_deal_stands(const Group *group, uint64_t number);

/* Has it look for new topics now. */
void group_refresh(Group *group);

/* For the tools that show lag. It does not wait, and a failure only warns. */
void group_commit(Group *group, const Places *places);

#endif
