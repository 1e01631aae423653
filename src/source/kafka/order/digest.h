/* Hashes of what an event says. Some are stored, so they must stay as they are. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_DIGEST_H
#define WALBERG_SOURCE_KAFKA_ORDER_DIGEST_H

#include "source/kafka/event.h"

uint64_t digest_number(uint64_t seed, uint64_t number);
uint64_t digest_text(uint64_t seed, Slice text);

/* Of the values, and not of their names. Takes NULL. */
uint64_t digest_datum(uint64_t seed, const Datum *datum);

uint64_t digest_table(const Event *event);

/* Of a transaction, from a BEGIN, an END or a change's `transaction`. 0 if that has no id. */
uint64_t digest_transaction(const Datum *transaction);

/* A table's name as an END gives it, cut to its last two parts. */
typedef struct {
    Slice space;
    Slice table;
} CollectionName;

CollectionName collection_name_cut(Slice name);
uint64_t digest_collection(CollectionName name);

#endif
