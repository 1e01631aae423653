/* The schemas that a decoder has met, each by the bytes that tell of it. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_KNOWN_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_KNOWN_H

#include "source/kafka/debezium/declaration.h"

enum {
    KNOWN_BUCKET_COUNT = 4096
};

/* It lasts as long as its set. */
typedef struct Known {
    Slice head;
    Declaration declared;
    const struct Known *next; /* in its bucket */
} Known;

/* Zeroed is empty, and freeing the arena frees it. */
typedef struct {
    Arena arena;
    const Known *buckets[KNOWN_BUCKET_COUNT];
} KnownSet;

/* NULL if there is none. */
const Known *known_find(const KnownSet *set, Slice head);

/* Whether one more may be added, with a head of that size. Errors are a Decoder's. */
MUST_CHECK bool known_has_room(const KnownSet *set, size_t head_size, Error *err);

/* It copies `head`. What `declared` points to lies in the set's arena. */
const Known *known_add(KnownSet *set, Slice head, Declaration declared);

#endif
