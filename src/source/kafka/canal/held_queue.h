/* A priority queue of held messages, of any size: a heap in memory, and sorted runs in a file. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_HELD_QUEUE_H
#define WALBERG_SOURCE_KAFKA_CANAL_HELD_QUEUE_H

#include "base/buffer.h"
#include "base/memory.h"
#include "base/scratch.h"
#include "source/kafka/canal/held.h"
#include "source/kafka/message.h"

/* What several queues share. Set the file's folder, and leave the rest zeroed. */
typedef struct {
    Scratch file;
    size_t run_count;
    size_t bytes_in_memory;
} Spool;

typedef struct QueueRun QueueRun;

/* Set `spool`, and leave the rest zeroed. After a failure it can only be freed. */
typedef struct {
    Spool *spool;
    Buffer bytes;
    size_t popped_bytes; /* of those */
    LIST(size_t) heap;   /* places in `bytes` */
    LIST(QueueRun) runs;
} HeldQueue;

/* Of `head` it takes the timestamp, the rank and the sending. */
void held_queue_push(HeldQueue *queue, Held head, Slice identity, const Message *message);

/* The first, or NULL. It is valid until the queue changes. */
const Held *held_queue_peek(const HeldQueue *queue);
MUST_CHECK bool held_queue_pop(HeldQueue *queue, Error *err);

/* Moves all that it has in memory to the file. */
MUST_CHECK bool held_queue_spill(HeldQueue *queue, Error *err);

/* Gives back the memory of what was popped, if that is much. */
void held_queue_shrink(HeldQueue *queue);
void held_queue_free(HeldQueue *queue);

#endif
