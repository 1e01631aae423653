#include "source/kafka/debezium/known.h"

#include <xxhash.h>

/* Shapes must last as long as the decoder, so past this another one has to take over. */
#define SET_BYTES_MAX (128 * MIB)
#define HEAD_BYTES_MAX (8 * MIB)

static size_t bucket_of(Slice head)
{
    return XXH3_64bits(head.data, head.size) % KNOWN_BUCKET_COUNT;
}

const Known *known_find(const KnownSet *set, Slice head)
{
    const Known *known = set->buckets[bucket_of(head)];

    while (known != NULL && !slice_equal(known->head, head))
        known = known->next;
    return known;
}

bool known_has_room(const KnownSet *set, size_t head_size, Error *err)
{
    if (head_size > HEAD_BYTES_MAX)
        return error_set(err, ERROR_FATAL, "its schema is larger than %zu MiB",
                         HEAD_BYTES_MAX / MIB);
    return arena_size(&set->arena) < SET_BYTES_MAX ||
           error_set(err, ERROR_RETRY, "the schemas of the messages so far fill %zu MiB",
                     SET_BYTES_MAX / MIB);
}

const Known *known_add(KnownSet *set, Slice head, Declaration declared)
{
    const Known **bucket = &set->buckets[bucket_of(head)];
    Known *known = ARENA_NEW(&set->arena, Known);

    *known = (Known){arena_slice(&set->arena, head), declared, *bucket};
    *bucket = known;
    return known;
}
