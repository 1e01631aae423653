#include "source/kafka/schema_registry.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cache.h"
#include "base/clock.h"
#include "codec/avro/datum_reader.h"
#include "source/kafka/schemas/lookup.h"

#define CACHE_BYTES (32 * MIB)

enum {
    ABSENCE_MS = 5000, /* for which an id that the registry lacks is not asked for again */
    LIKELY_ID_MAX = 1 << 24,
};

typedef struct {
    Cached cached;
    SchemaId id;
    WriterSchema schema;
    const AvroType *type; /* NULL if the registry lacks it */
    const char *absence;
    int64_t asked_ms;
} Entry;

struct SchemaRegistry {
    SchemaLookup *lookup; /* NULL with no URL */
    Cache *cache;
    const Entry *last[MESSAGE_PART_COUNT]; /* held */
    uint64_t serial;
};

bool schema_registry_create(const char *url, const Flag *cancel, SchemaRegistry **out, Error *err)
{
    SchemaLookup *lookup = NULL;

    if (url != NULL && !schema_lookup_create(url, cancel, &lookup, err))
        return false;
    *out = NEW(SchemaRegistry);
    (*out)->lookup = lookup;
    (*out)->cache = cache_create(CACHE_BYTES);
    return true;
}

void schema_registry_free(SchemaRegistry *registry)
{
    if (registry == NULL)
        return;
    for (size_t i = 0; i < MESSAGE_PART_COUNT; i++)
        cached_release(registry->last[i]);
    cache_free(registry->cache);
    schema_lookup_free(registry->lookup);
    free(registry);
}

static bool ask_for_url(const Message *message, const Frame *frame, Error *err)
{
    if (!frame->is_in_header && frame->id.number >= LIKELY_ID_MAX)
        return error_set(err, ERROR_FATAL, "it is not JSON; if it is Avro, give --schema-registry");
    error_set(err, ERROR_USAGE, "a message of %s is Avro, and there is no --schema-registry",
              message->topic);
    return error_hint(err, "give --schema-registry the URL that the connector's converter has");
}

static const Entry *fetch(SchemaRegistry *registry, const char *topic, SchemaId id, Error *err)
{
    Entry *entry = CACHED_NEW(Entry);

    entry->id = id;
    entry->schema.serial = ++registry->serial;
    if (schema_lookup_find(registry->lookup, topic, id, &entry->cached.arena, &entry->schema,
                           &entry->type, err))
        return entry;
    if (err->kind != ERROR_FATAL) {
        cached_release(entry);
        return NULL;
    }
    entry->absence = arena_text(&entry->cached.arena, err->message);
    entry->asked_ms = clock_monotonic_ms();
    return entry;
}

/* Gives it held. */
static const Entry *find(SchemaRegistry *registry, const char *topic, SchemaId id, Error *err)
{
    char key[64];

    (void)snprintf(key, sizeof key, "%d %" PRIx64 " %" PRIx64, (int)id.kind,
                   (uint64_t)(id.number >> 64), (uint64_t)id.number);
    const Entry *entry = cache_get(registry->cache, key);

    if (entry != NULL &&
        (entry->type != NULL || clock_monotonic_ms() < entry->asked_ms + ABSENCE_MS))
        return entry;
    cached_release(entry);
    entry = fetch(registry, topic, id, err);
    if (entry != NULL)
        cache_put(registry->cache, key, entry);
    return entry;
}

bool schema_registry_read(SchemaRegistry *registry, const Message *message, MessagePart part,
                          Document *out, const WriterSchema **schema, Error *err)
{
    const Entry *entry = registry->last[part];
    Frame frame;

    if (!frame_parse(message, part, &frame, err))
        return false;
    if (registry->lookup == NULL)
        return ask_for_url(message, &frame, err);
    if (entry == NULL || entry->type == NULL || entry->id.kind != frame.id.kind ||
        entry->id.number != frame.id.number) {
        cached_release(entry);
        entry = registry->last[part] = find(registry, message->topic, frame.id, err);
        if (entry == NULL)
            return false;
        if (entry->type == NULL)
            return error_set(err, ERROR_FATAL, "%s", entry->absence);
    }
    *schema = &entry->schema;
    if (!avro_read_datum(entry->type, frame.body, out, err))
        return false;
    document_hold(out, entry);
    return true;
}
