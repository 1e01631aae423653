/* What resync leaves as the metadata of an offset: a version, and a line for each message. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_LETTER_H
#define WALBERG_SOURCE_KAFKA_BROKER_LETTER_H

#include "base/buffer.h"
#include "source/line.h"

/* The group that takes a pipeline's letters. No pipeline has a dot in its name. */
#define LETTER_GROUP_FORMAT "%s.resync"

enum {
    LETTER_BYTES_MAX = 4000 /* brokers allow 4096 unless they are told otherwise */
};

/* Writes as many as fit, going round from `*next`, which it moves on. Fails if the first does not.
 */
MUST_CHECK bool letter_write(TextList messages, size_t *next, Buffer *out, Error *err);

/* Hands over nothing of one that is of another version, and no line that is not plain ASCII. */
void letter_read(Slice letter, MessageHandler *handle, void *context);

#endif
