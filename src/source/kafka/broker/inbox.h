/* A member's end of the mailbox: it looks for new letters, and keeps their messages. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_INBOX_H
#define WALBERG_SOURCE_KAFKA_BROKER_INBOX_H

#include "source/kafka/broker/link.h"
#include "source/kafka/group.h"
#include "source/line.h"

typedef struct Inbox Inbox;

/* The link must have a group, and outlive the inbox. */
Inbox *inbox_create(Link *link);
void inbox_free(Inbox *inbox);

/* For the link's thread, a few times a second. It never waits, and its failures harm nothing else.
 */
void inbox_tend(Inbox *inbox);

/* Any thread. */
void inbox_take(Inbox *inbox, MessageHandler *handle, void *context);

Inbox *group_inbox(Group *group);

#endif
