/* A message that waits for its watermark, as one block of bytes. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_HELD_H
#define WALBERG_SOURCE_KAFKA_CANAL_HELD_H

#include "base/slice.h"

/* The order within one commit timestamp. */
typedef enum {
    RANK_DELETE,
    RANK_UPDATE,
    RANK_INSERT,
    RANK_DDL, /* rows of its own timestamp have the columns from before it */
    RANK_BAD,
} HeldRank;

/* Its identity, its key and its value follow it. */
typedef struct {
    uint64_t commit_ts;
    int64_t offset;
    int64_t timestamp_ms;
    int64_t sending; /* see copies.h */
    int32_t partition;
    HeldRank rank;
    uint32_t identity_size; /* of a bad message, the identity is the reason with its NUL */
    uint32_t key_size;
    uint32_t value_size;
    bool has_key;
    bool has_value;
    uint16_t unused;
} Held;

/* With room to align the next. */
static inline size_t held_size(const Held *held)
{
    size_t size = sizeof *held + held->identity_size + (size_t)held->key_size + held->value_size;

    return (size + _Alignof(Held) - 1) / _Alignof(Held) * _Alignof(Held);
}

static inline Slice held_identity(const Held *held)
{
    return slice_make(held + 1, held->identity_size);
}

/* By timestamp and rank alone. */
static inline int held_compare_turns(const Held *a, const Held *b)
{
    if (a->commit_ts != b->commit_ts)
        return a->commit_ts < b->commit_ts ? -1 : 1;
    return (int)a->rank - (int)b->rank;
}

/* Copies of one change come together, in the order that they were sent. */
static inline bool held_precedes(const Held *a, const Held *b)
{
    int order = held_compare_turns(a, b);

    if (order == 0)
        order = slice_compare(held_identity(a), held_identity(b));
    if (order != 0)
        return order < 0;
    return a->partition != b->partition ? a->partition < b->partition : a->offset < b->offset;
}

#endif
