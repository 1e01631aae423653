#include "source/kafka/broker/listing.h"

#include "base/log.h"
#include "base/text.h"
#include "source/kafka/broker/dealing.h"

static size_t find_place(const Listing *listing, const char *name)
{
    size_t low = 0;

    for (size_t high = listing->topics.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(listing->topics.items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void listing_add(Listing *listing, const char *name, int32_t partition_count)
{
    size_t at = find_place(listing, name);
    size_t later = listing->topics.count - at;

    if (later == 0 || !text_equal(listing->topics.items[at].name, name)) {
        LIST_PUSH(&listing->topics, (DealtTopic){0});
        memmove(listing->topics.items + at + 1, listing->topics.items + at,
                later * sizeof(DealtTopic));
        listing->topics.items[at] = (DealtTopic){.name = arena_text(&listing->arena, name)};
    }
    DealtTopic *topic = &listing->topics.items[at];

    topic->partition_count = MAX_OF(topic->partition_count, partition_count);
}

bool listing_read(Link *link, const TopicFilter *filter, Listing *out, Error *err)
{
    const rd_kafka_metadata_t *metadata;

    *out = (Listing){0};
    if (!link_list(link, &metadata, err))
        return false;
    for (int i = 0; i < metadata->topic_cnt; i++) {
        const rd_kafka_metadata_topic_t *topic = &metadata->topics[i];

        if (topic->partition_cnt > 0 && topic_filter_takes(filter, topic->topic))
            listing_add(out, topic->topic, topic->partition_cnt);
    }
    rd_kafka_metadata_destroy(metadata);
    return true;
}

static bool has_topic(const Listing *listing, const char *name)
{
    return dealing_find(listing->topics.items, listing->topics.count, name) != NULL;
}

void listing_tell_of_missing(const Listing *listing, const Listing *former,
                             const TopicFilter *filter)
{
    if (filter->has_pattern && listing->topics.count == 0)
        log_warn("no topic that this user may see matches --topics; waiting for one");
    for (size_t i = 0; i < filter->names.count; i++) {
        const char *name = filter->names.items[i];

        if (!has_topic(listing, name) && (former == NULL || has_topic(former, name)))
            log_warn("the topic %s does not exist, or this user may not see it; waiting for it",
                     name);
    }
}

void listing_subscribe(const Listing *listing, Link *link)
{
    rd_kafka_topic_partition_list_t *names = rd_kafka_topic_partition_list_new(0);

    for (size_t i = 0; i < listing->topics.count; i++)
        rd_kafka_topic_partition_list_add(names, listing->topics.items[i].name,
                                          RD_KAFKA_PARTITION_UA);
    /* These fail only after a fatal error, which the group's events tell of. */
    (void)(names->cnt > 0 ? rd_kafka_subscribe(link->handle, names)
                          : rd_kafka_unsubscribe(link->handle));
    rd_kafka_topic_partition_list_destroy(names);
}

bool listing_has_same_names(const Listing *a, const Listing *b)
{
    if (a->topics.count != b->topics.count)
        return false;
    for (size_t i = 0; i < a->topics.count; i++)
        if (!text_equal(a->topics.items[i].name, b->topics.items[i].name))
            return false;
    return true;
}

void listing_free(Listing *listing)
{
    free(listing->topics.items);
    arena_free(&listing->arena);
    *listing = (Listing){0};
}
