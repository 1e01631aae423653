/* The messages of one partition that have been fetched and not yet popped: copies, then what has
 * been spilled to a file, then loans.
 *
 * They come as loans from librdkafka, which cost no copy, but each of which keeps a broker's whole
 * answer in memory. So a loan that stays for long is settled: copied, or spilled. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_STOCK_H
#define WALBERG_SOURCE_KAFKA_BROKER_STOCK_H

#include <librdkafka/rdkafka.h>

#include "base/memory.h"
#include "base/scratch.h"
#include "source/kafka/message.h"

enum {
    MESSAGE_OVERHEAD_BYTES = 384 /* about what librdkafka keeps beside the bytes */
};

typedef struct Copy Copy;

typedef struct {
    rd_kafka_message_t *message;
    uint64_t arrival; /* by any clock of the caller's that never falls */
} Loan;

/* A part of the file. */
typedef struct {
    uint64_t start;
    uint64_t next; /* where the first that has not been restored is */
    uint64_t end;
} Spill;

/* Set the first four, and leave the rest zeroed. */
typedef struct {
    const char *topic;
    int32_t partition;
    Scratch *scratch; /* which it may share */
    /* A message that has been peeked at cannot move, so it is copied first, unless its answer may
     * stay in memory. */
    bool may_pin;

    Copy *first;
    Copy *last;
    Copy *spare;
    size_t copied_bytes;

    LIST(Spill) spills;
    uint64_t spilled_bytes;
    int64_t spilled_offset; /* where the first of those is at the earliest */

    LIST(Loan) loans;
    size_t next_loan;
    size_t lent_bytes;
} Stock;

static inline size_t stock_weigh(const rd_kafka_message_t *message)
{
    return message->key_len + message->len + MESSAGE_OVERHEAD_BYTES;
}

static inline bool stock_is_empty(const Stock *stock)
{
    return stock->first == NULL && stock->spilled_bytes == 0 && stock->lent_bytes == 0;
}

void stock_push(Stock *stock, Loan loan);

/* NULL if it is empty, or the next must be restored first. */
const Message *stock_peek(Stock *stock);
void stock_pop(Stock *stock);

/* Where the next is at the earliest. Not for an empty one. */
int64_t stock_offset(const Stock *stock);

/* Copies the loans that came before `arrival`. If that takes more than `bytes_max`, or some are
 * spilled already, it spills all the others. */
MUST_CHECK bool stock_settle(Stock *stock, uint64_t arrival, size_t bytes_max, Error *err);

/* Brings back the first that was spilled, once there are no copies. */
MUST_CHECK bool stock_restore(Stock *stock, Error *err);

void stock_free(Stock *stock);

#endif
