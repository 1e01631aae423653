/* A priority queue of held messages, of any size: a heap in memory, and sorted runs in a file. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_BACKLOG_H
#define WALBERG_SOURCE_KAFKA_CANAL_BACKLOG_H

#include "base/buffer.h"
#include "base/memory.h"
#include "base/scratch.h"
#include "source/kafka/canal/held.h"
#include "source/kafka/message.h"

/* What several backlogs share. Set the file's folder, and leave the rest zeroed. */
typedef struct {
    Scratch file;
    size_t run_count;
    size_t bytes_in_memory;
} Spool;

typedef struct BacklogRun BacklogRun;

/* Set `spool`, and leave the rest zeroed. After a failure it can only be freed. */
typedef struct {
    Spool *spool;
    Buffer bytes;
    size_t popped_bytes; /* of those */
    LIST(size_t) heap;   /* places in `bytes` */
    LIST(BacklogRun) runs;
} Backlog;

/* Of `head` it takes the timestamp, the rank and the sending. */
void backlog_push(Backlog *backlog, Held head, Slice identity, const Message *message);

/* The first, or NULL. It is valid until the backlog changes. */
const Held *backlog_peek(const Backlog *backlog);
MUST_CHECK bool backlog_pop(Backlog *backlog, Error *err);

/* Moves all that it has in memory to the file. */
MUST_CHECK bool backlog_spill(Backlog *backlog, Error *err);

/* Gives back the memory of what was popped, if that is much. */
void backlog_shrink(Backlog *backlog);
void backlog_free(Backlog *backlog);

#endif
