/* Tells a change that was sent again from another change.
 *
 * Copies have the same timestamp, rank and identity. So have two equal rows of a table with no key,
 * unless TiCDC gives its own name for each. Those are told apart by their sending: equal changes in
 * one sending are all real, and the sending that has most of them says how many there are. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_COPIES_H
#define WALBERG_SOURCE_KAFKA_CANAL_COPIES_H

#include "source/kafka/canal/held.h"
#include "source/kafka/event.h"

typedef struct TableSending TableSending;

/* Of one partition. Zeroed is empty, and free(items) releases it. */
typedef LIST(TableSending) Sendings;

/* Whether an update gives its row another key. It is then held as a delete and as an insert, since
 * another row of the transaction may take the key that it leaves. */
bool copies_is_key_change(const Event *event);

/* Replaces the buffer's contents with the identity of a change or of DDL at that rank, and returns
 * its sending. It must see each change of the partition, in order. */
int64_t copies_identify(Sendings *sendings, const Event *event, HeldRank rank, Buffer *identity);

/* Zeroed is ready. */
typedef struct {
    Buffer last; /* a Held, up to the end of its identity */
    size_t count_in_sending;
    size_t count_passed;
    LIST(int64_t) statements; /* of the last timestamp */
} Sieve;

/* False for a copy. It must see each message of a queue once, in order. */
bool sieve_passes(Sieve *sieve, const Held *held);
void sieve_free(Sieve *sieve);

#endif
