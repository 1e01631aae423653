#include "base/cache.h"

#include <search.h>
#include <sys/queue.h>
#include <xxhash.h>

#include "base/text.h"
#include "base/thread.h"

enum {
    SLOT_OVERHEAD_BYTES = 256 /* the slot, its node in the tree, and the object's structure */
};

typedef struct Slot {
    uint64_t hash; /* keys are long and start alike, so this is compared first */
    const char *key;
    const Cached *object;
    size_t bytes;
    TAILQ_ENTRY(Slot) link;
} Slot;

struct Cache {
    size_t bytes_max;
    Mutex mutex; /* over the rest */
    size_t bytes;
    void *tree;
    TAILQ_HEAD(, Slot) by_use;
};

void *cached_create(size_t size)
{
    Cached *cached = memory_zeroed(1, size);

    atomic_init(&cached->holders, 1);
    return cached;
}

void cached_hold(const void *object)
{
    atomic_fetch_add(&((Cached *)object)->holders, 1);
}

void cached_release(const void *object)
{
    Cached *cached = (Cached *)object;

    if (cached == NULL || atomic_fetch_sub(&cached->holders, 1) > 1)
        return;
    if (cached->clear != NULL)
        cached->clear(cached);
    arena_free(&cached->arena);
    free(cached);
}

static int compare_slots(const void *a, const void *b)
{
    const Slot *first = a;
    const Slot *second = b;

    if (first->hash != second->hash)
        return first->hash < second->hash ? -1 : 1;
    return strcmp(first->key, second->key);
}

static Slot probe_for(const char *key)
{
    return (Slot){.hash = XXH3_64bits(key, strlen(key)), .key = key};
}

static Slot *find(const Cache *cache, const Slot *probe)
{
    Slot **found = tfind(probe, &cache->tree, compare_slots);

    return found != NULL ? *found : NULL;
}

static void drop(Cache *cache, Slot *slot)
{
    tdelete(slot, &cache->tree, compare_slots);
    TAILQ_REMOVE(&cache->by_use, slot, link);
    cache->bytes -= slot->bytes;
    cached_release(slot->object);
    free((char *)slot->key);
    free(slot);
}

static void shrink_to(Cache *cache, size_t bytes)
{
    for (Slot *slot = TAILQ_FIRST(&cache->by_use), *next; cache->bytes > bytes; slot = next) {
        next = TAILQ_NEXT(slot, link);
        drop(cache, slot);
    }
}

Cache *cache_create(size_t bytes_max)
{
    Cache *cache = NEW(Cache);

    cache->bytes_max = bytes_max;
    mutex_init(&cache->mutex);
    TAILQ_INIT(&cache->by_use);
    return cache;
}

void cache_free(Cache *cache)
{
    if (cache == NULL)
        return;
    shrink_to(cache, 0);
    mutex_destroy(&cache->mutex);
    free(cache);
}

const void *cache_get(Cache *cache, const char *key)
{
    Slot probe = probe_for(key);
    const Cached *object = NULL;

    mutex_lock(&cache->mutex);
    Slot *slot = find(cache, &probe);

    if (slot != NULL) {
        TAILQ_REMOVE(&cache->by_use, slot, link);
        TAILQ_INSERT_TAIL(&cache->by_use, slot, link);
        object = slot->object;
        cached_hold(object);
    }
    mutex_unlock(&cache->mutex);
    return object;
}

static void insert(Cache *cache, const Slot *filled)
{
    Slot *slot = NEW(Slot);

    *slot = *filled;
    slot->key = text_copy(filled->key);
    cached_hold(slot->object);
    memory_require(tsearch(slot, &cache->tree, compare_slots));
    TAILQ_INSERT_TAIL(&cache->by_use, slot, link);
    cache->bytes += slot->bytes;
}

void cache_put(Cache *cache, const char *key, const void *object)
{
    Slot slot = probe_for(key);

    slot.object = object;
    slot.bytes = SLOT_OVERHEAD_BYTES + strlen(key) + arena_size(&slot.object->arena) +
                 slot.object->outside_bytes;
    mutex_lock(&cache->mutex);
    Slot *earlier = find(cache, &slot);

    if (earlier != NULL)
        drop(cache, earlier);
    if (slot.bytes <= cache->bytes_max) {
        shrink_to(cache, cache->bytes_max - slot.bytes);
        insert(cache, &slot);
    }
    mutex_unlock(&cache->mutex);
}
