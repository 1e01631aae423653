/* The first pass over a table. Each row goes into a bucket by its key, where its hash is added for
 * one side and subtracted for the other. So order does not matter, and equal sides leave zeroes. */
#ifndef WALBERG_VERIFY_TALLY_H
#define WALBERG_VERIFY_TALLY_H

#include <stdatomic.h>

#include "verify/sighting.h"

typedef struct {
    _Atomic uint64_t balance;
    _Atomic uint64_t sightings;
} Bucket;

/* Zeroed may be freed. */
typedef struct {
    const RowShape *shape;
    Bucket *buckets;
    size_t bucket_count;
    size_t chosen_end; /* the unequal buckets before this one are chosen */
} Tally;

void tally_init(Tally *tally, const RowShape *shape, size_t bucket_count);
void tally_free(Tally *tally);

SightingVisit tally_add;

bool tally_is_even(const Tally *tally);

/* Chooses as many of the unequal buckets as have that many sightings together, but at least one.
 * Returns whether those are all. */
bool tally_choose(Tally *tally, uint64_t sightings_max);
bool tally_is_chosen(const Tally *tally, RowKey key);

#endif
