#include "query/tables/oid_registry.h"

#include <search.h>
#include <xxhash.h>

#include "base/text.h"
#include "base/thread.h"
#include "row/postgres_oids.h"

enum {
    OID_COUNT = (1 << 30) - OID_FIRST_USER
};

typedef struct {
    uint32_t oid;
    char *key;
} Entry;

struct OidRegistry {
    Mutex mutex;
    void *by_oid;
};

static int compare_entries(const void *a, const void *b)
{
    uint32_t first = ((const Entry *)a)->oid;
    uint32_t second = ((const Entry *)b)->oid;

    return (first > second) - (first < second);
}

static void free_entry(void *entry)
{
    free(((Entry *)entry)->key);
    free(entry);
}

OidRegistry *oid_registry_create(void)
{
    OidRegistry *registry = NEW(OidRegistry);

    mutex_init(&registry->mutex);
    return registry;
}

void oid_registry_free(OidRegistry *registry)
{
    tdestroy(registry->by_oid, free_entry);
    mutex_destroy(&registry->mutex);
    free(registry);
}

uint32_t oid_registry_get(OidRegistry *registry, OidKind kind, const char *schema, const char *name)
{
    Entry *entry = NEW(Entry);
    const Entry *found = NULL;

    entry->key = text_format("%d %zu %s%s", (int)kind, strlen(schema), schema, name);
    mutex_lock(&registry->mutex);
    for (uint64_t seed = 0; found == NULL || !text_equal(found->key, entry->key); seed++) {
        uint64_t hash = XXH3_64bits_withSeed(entry->key, strlen(entry->key), seed);

        entry->oid = OID_FIRST_USER + (uint32_t)(hash % OID_COUNT);
        found = *(Entry **)memory_require(tsearch(entry, &registry->by_oid, compare_entries));
    }
    mutex_unlock(&registry->mutex);
    if (found != entry)
        free_entry(entry);
    return found->oid;
}
