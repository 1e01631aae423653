/* Objects that never change, kept under a key for as long as there is room. Those that were used
 * least recently go first, and one that is dropped lives on while someone holds it. Any thread may
 * call. */
#ifndef WALBERG_BASE_CACHE_H
#define WALBERG_BASE_CACHE_H

#include <stdatomic.h>

#include "base/arena.h"

typedef struct Cache Cache;

/* An object's own structure starts with this. */
typedef struct Cached {
    Arena arena;                          /* for what it points to */
    size_t outside_bytes;                 /* what it owns beside that */
    void (*clear)(struct Cached *cached); /* releases those; may be NULL */
    atomic_size_t holders;
} Cached;

/* Cleared, and held by the caller. */
MUST_CHECK NEVER_NULL void *cached_create(size_t size);

#define CACHED_NEW(type) ((type *)cached_create(sizeof(type)))

void cached_hold(const void *object);

/* Takes NULL. */
void cached_release(const void *object);

Cache *cache_create(size_t bytes_max);

/* Takes NULL. */
void cache_free(Cache *cache);

/* Gives it held, or NULL. The kind of an object must follow from its key. */
MUST_CHECK const void *cache_get(Cache *cache, const char *key);

/* Keeps it in place of any with that key, unless it alone is over the limit. The caller still holds
 * it, and must not change it any more. */
void cache_put(Cache *cache, const char *key, const void *object);

#endif
