/* The line of source/line.h. Messages travel as the metadata of offsets in a group beside the
 * pipeline's, so nothing is written to a topic. */
#ifndef WALBERG_SOURCE_KAFKA_MAILBOX_H
#define WALBERG_SOURCE_KAFKA_MAILBOX_H

#include "source/driver.h"
#include "source/kafka/group.h"

/* Its "now" is a position that no table ever reaches, so each request has its own replay. */
extern const LineDriver mailbox_line;

/* Hands over what has been sent since the last call. It does no input or output. */
void mailbox_take(Group *group, MessageHandler *handle, void *context);

#endif
