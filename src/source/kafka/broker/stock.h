/* The messages of one partition that have been fetched and not yet popped.
 *
 * They come as loans from librdkafka, which cost no copy, but each of which keeps a broker's whole
 * answer in memory. So a loan that stays for long is settled: copied, or dropped to be fetched
 * again. The first message is always a copy, and so never moves. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_STOCK_H
#define WALBERG_SOURCE_KAFKA_BROKER_STOCK_H

#include <librdkafka/rdkafka.h>

#include "base/memory.h"
#include "source/kafka/message.h"

enum {
    MESSAGE_OVERHEAD_BYTES = 384 /* about what librdkafka keeps beside the bytes */
};

typedef struct Copy Copy;

typedef struct {
    rd_kafka_message_t *message;
    uint64_t arrival; /* by any clock of the caller's that never falls */
} Loan;

/* Zeroed, but for its topic, is empty. */
typedef struct {
    const char *topic;
    Copy *first; /* the copies come before the loans */
    Copy *last;
    Copy *spare;
    size_t copied_bytes;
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
    return stock->first == NULL && stock->next_loan == stock->loans.count;
}

void stock_push(Stock *stock, Loan loan);

/* NULL if it is empty. */
const Message *stock_peek(Stock *stock);

/* These two are not for an empty one. */
void stock_pop(Stock *stock);
int64_t stock_offset(const Stock *stock);

/* Copies the loans that came before `arrival`. If that would take more than `bytes_max`, it drops
 * the rest, and returns the offset of the first that it dropped. Otherwise it returns -1. */
int64_t stock_settle(Stock *stock, uint64_t arrival, size_t bytes_max);

void stock_free(Stock *stock);

#endif
