#include "source/kafka/order/collections.h"

#include "base/scan.h"
#include "source/kafka/order/digest.h"

enum {
    COLLECTIONS_MAX = 100000
};

void collections_free(Collections *collections)
{
    for (size_t i = 0; i < collections->known.count; i++)
        free(collections->known.items[i]);
    free(collections->known.items);
}

static Collection *require(Collections *collections, uint64_t digest, bool *is_new)
{
    size_t count = collections->known.count;
    size_t low = 0;

    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (collections->known.items[middle]->digest < digest)
            low = middle + 1;
        else
            high = middle;
    }
    *is_new = low == count || collections->known.items[low]->digest != digest;
    if (!*is_new)
        return collections->known.items[low];
    if (count == COLLECTIONS_MAX)
        return NULL;
    LIST_PUSH(&collections->known, NULL);
    for (size_t at = count; at > low; at--)
        collections->known.items[at] = collections->known.items[at - 1];
    collections->known.items[low] = NEW(Collection);
    collections->known.items[low]->digest = digest;
    return collections->known.items[low];
}

/* Debezium puts one _ for each character that a topic's name cannot have. */
static void append_part(Buffer *topic, Slice part)
{
    buffer_append_byte(topic, '.');
    for (size_t i = 0; i < part.size; i++) {
        uint8_t byte = part.data[i];

        if (ascii_is_letter(byte) || ascii_is_digit(byte) || byte == '-')
            buffer_append_byte(topic, byte);
        else if ((byte & 0xC0) != 0x80)
            buffer_append_byte(topic, '_');
    }
}

static void find_topic(const Collections *collections, Collection *collection, CollectionName name)
{
    const SequencerOptions *options = collections->options;
    const char *dot = strrchr(options->transactions, '.');
    Buffer topic = {0};

    buffer_append(&topic, options->transactions, dot ? (size_t)(dot - options->transactions) : 0);
    append_part(&topic, name.space);
    append_part(&topic, name.table);
    for (size_t i = 0; i < collections->carriers->count; i++) {
        Carrier *carrier = &collections->carriers->items[i];

        if (strcmp(braid_topic(carrier->braid)->topic, buffer_text(&topic)) == 0)
            collection->carrier = carrier;
    }
    collection->is_missed = collection->carrier == NULL && name.space.size > 0 &&
                            client_subscribes_to(options->options, buffer_text(&topic));
    buffer_free(&topic);
}

Collection *collections_name(Collections *collections, Slice name)
{
    CollectionName parts = collection_name_cut(name);
    const Outlet *outlet = &collections->options->outlet;
    bool is_new;
    Collection *collection = require(collections, digest_collection(parts), &is_new);

    if (collection == NULL || !is_new)
        return collection;
    find_topic(collections, collection, parts);
    if (collection_is_missed(collections, collection))
        outlet->miss_topic(outlet->context);
    return collection;
}

Collection *collections_meet(Collections *collections, const Sighting *change, Carrier *carrier)
{
    bool is_new;
    Collection *collection = require(collections, change->collection, &is_new);

    if (collection == NULL)
        return NULL;
    collections->is_routed = collections->is_routed || collection->is_missed;
    collection->is_missed = false;
    collection->carrier = carrier;
    return collection;
}
