#include "source/kafka/place.h"

#include "base/text.h"

static void drop_partitions(TopicPlace *place)
{
    for (size_t i = 0; i < place->partitions.count; i++)
        free(place->partitions.items[i].mark);
    place->partitions.count = 0;
}

void place_free(TopicPlace *place)
{
    drop_partitions(place);
    free(place->partitions.items);
    free(place->topic);
}

void places_free(Places *places)
{
    for (size_t i = 0; i < places->count; i++)
        place_free(&places->items[i]);
    free(places->items);
    *places = (Places){0};
}

static int by_topic(const void *topic, const void *place)
{
    return strcmp(topic, ((const TopicPlace *)place)->topic);
}

static int by_partition(const void *partition, const void *place)
{
    int32_t a = *(const int32_t *)partition;
    int32_t b = ((const PartitionPlace *)place)->partition;

    return (a > b) - (a < b);
}

TopicPlace *places_find(const Places *places, const char *topic)
{
    if (places->count == 0)
        return NULL;
    return bsearch(topic, places->items, places->count, sizeof(TopicPlace), by_topic);
}

PartitionPlace *place_find_partition(const TopicPlace *place, int32_t partition)
{
    if (place->partitions.count == 0)
        return NULL;
    return bsearch(&partition, place->partitions.items, place->partitions.count,
                   sizeof(PartitionPlace), by_partition);
}

TopicPlace *places_require(Places *places, const char *topic)
{
    TopicPlace *found = places_find(places, topic);
    size_t at = places->count;

    if (found != NULL)
        return found;
    LIST_PUSH(places, (TopicPlace){0});
    for (; at > 0 && by_topic(topic, &places->items[at - 1]) < 0; at--)
        places->items[at] = places->items[at - 1];
    places->items[at] = (TopicPlace){.topic = text_copy(topic)};
    return &places->items[at];
}

PartitionPlace *place_require_partition(TopicPlace *place, int32_t partition)
{
    PartitionPlace *found = place_find_partition(place, partition);
    size_t at = place->partitions.count;

    if (found != NULL)
        return found;
    LIST_PUSH(&place->partitions, (PartitionPlace){0});
    PartitionPlace *items = place->partitions.items;

    for (; at > 0 && items[at - 1].partition > partition; at--)
        items[at] = items[at - 1];
    items[at] = (PartitionPlace){.partition = partition, .offset = -1};
    return &items[at];
}

/* At the same offset `other` wins, as a mark may move when another partition does. */
void place_merge(TopicPlace *place, const TopicPlace *other)
{
    if (other->generation < place->generation)
        return;
    if (other->generation > place->generation) {
        drop_partitions(place);
        place->commit_ts = 0;
    }
    place->generation = other->generation;
    place->has_left_out |= other->has_left_out;
    place->commit_ts = MAX_OF(place->commit_ts, other->commit_ts);
    for (size_t i = 0; i < other->partitions.count; i++) {
        const PartitionPlace *from = &other->partitions.items[i];
        PartitionPlace *to = place_require_partition(place, from->partition);

        if (from->offset < to->offset)
            continue;
        to->offset = from->offset;
        to->witness = from->witness;
        text_replace(&to->mark, from->mark);
    }
}

void places_add(Places *places, const TopicPlace *place)
{
    place_merge(places_require(places, place->topic), place);
}

bool place_covers(const TopicPlace *place, const TopicPlace *other)
{
    if (place->generation != other->generation)
        return place->generation > other->generation;
    for (size_t i = 0; i < other->partitions.count; i++) {
        const PartitionPlace *wanted = &other->partitions.items[i];
        const PartitionPlace *own = place_find_partition(place, wanted->partition);

        if (wanted->offset > (own != NULL ? own->offset : -1))
            return false;
    }
    return place->commit_ts >= other->commit_ts;
}
