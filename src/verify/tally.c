#include "verify/tally.h"

#include <xxhash.h>

void tally_init(Tally *tally, const RowShape *shape, size_t bucket_count)
{
    CHECK(bucket_count > 0);
    *tally = (Tally){shape, NEW_ARRAY(Bucket, bucket_count), bucket_count, 0};
}

void tally_free(Tally *tally)
{
    free(tally->buckets);
    *tally = (Tally){0};
}

static size_t bucket_of(const Tally *tally, RowKey key)
{
    return (size_t)((Uint128)key.high * tally->bucket_count >> 64);
}

void tally_add(void *context, const Sighting *sighting)
{
    const Tally *tally = context;
    Bucket *bucket = &tally->buckets[bucket_of(tally, sighting->key)];
    int64_t count = sighting->side == SIDE_LAKE ? sighting->count : -sighting->count;
    uint64_t hash = sighting->key.low;

    if (tally->shape->has_key && sighting->values != NULL)
        hash += XXH3_64bits(sighting->values, tally->shape->schema->count * sizeof(uint64_t));
    /* An odd hash cannot sum to zero, however often its row is doubled. */
    atomic_fetch_add_explicit(&bucket->balance, (hash | 1) * (uint64_t)count, memory_order_relaxed);
    atomic_fetch_add_explicit(&bucket->sightings, 1, memory_order_relaxed);
}

bool tally_is_even(const Tally *tally)
{
    for (size_t i = 0; i < tally->bucket_count; i++)
        if (tally->buckets[i].balance != 0)
            return false;
    return true;
}

bool tally_choose(Tally *tally, uint64_t sightings_max)
{
    uint64_t chosen = 0;

    for (tally->chosen_end = 0; tally->chosen_end < tally->bucket_count; tally->chosen_end++) {
        const Bucket *bucket = &tally->buckets[tally->chosen_end];

        if (bucket->balance == 0)
            continue;
        if (chosen > 0 && chosen + bucket->sightings > sightings_max)
            return false;
        chosen += bucket->sightings;
    }
    return true;
}

bool tally_is_chosen(const Tally *tally, RowKey key)
{
    size_t bucket = bucket_of(tally, key);

    return bucket < tally->chosen_end && tally->buckets[bucket].balance != 0;
}
