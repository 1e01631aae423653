/* Lets the changes of all topics through one transaction at a time.
 *
 * The topics are merged by the log, and so the changes say which transaction is next. It is begun
 * once its END has told how many there are; until then they stay in Kafka. What is never going to
 * be complete goes through with a warning, so no change is lost to a count. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_GATE_H
#define WALBERG_SOURCE_KAFKA_ORDER_GATE_H

#include "source/kafka/order/braid.h"

typedef struct Gate Gate;

/* It borrows the braids, which are those of all topics but `transactions`. */
Gate *gate_create(const SequencerOptions *options, const TopicPlace *transactions,
                  Braid *const *braids, size_t count);
void gate_free(Gate *gate);

/* These are as in a SequencerKind, but that gate_report leaves out the braids. */
MUST_CHECK bool gate_step(Gate *gate, size_t *budget, bool stop_at_commit, Error *err);
bool gate_in_transaction(const Gate *gate);
void gate_report(const Gate *gate, Places *places);
bool gate_has_reached(const Gate *gate, const Places *places);

#endif
