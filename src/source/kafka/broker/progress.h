/* The offsets that are committed to the group, for the tools that show lag. Nothing reads them
 * back.
 */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_PROGRESS_H
#define WALBERG_SOURCE_KAFKA_BROKER_PROGRESS_H

#include "source/kafka/broker/link.h"
#include "source/kafka/group.h"

typedef struct GroupProgress GroupProgress;

/* The link must outlive it. */
GroupProgress *group_progress_create(Link *link);
void group_progress_free(GroupProgress *progress);

/* Any thread. */
void group_progress_note(GroupProgress *progress, const Places *places);

/* For the link's thread. Commits what is new for our topics, and waits that long for the answer. */
void group_progress_tend(GroupProgress *progress, const Deal *deal, int wait_ms);

#endif
