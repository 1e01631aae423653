#include "source/kafka/order/courier.h"

#include "base/text.h"
#include "source/kafka/order/mark.h"

static EventAge age_of(const Courier *courier, const Sighting *sighting)
{
    const LogPoint *point = &sighting->point;

    if (sighting_is(sighting, EVENT_READ))
        return sighting->message->timestamp_ms < courier->newest_sent_ms ? AGE_OLDER : AGE_NEWEST;
    if (point->kind == POINT_NONE)
        return AGE_UNKNOWN;
    if (log_point_is_earlier(point, &courier->newest))
        return AGE_OLDER;
    return point->time_us >= courier->newest.time_us ? AGE_NEWEST : AGE_UNKNOWN;
}

static void note_place(Courier *courier, const TopicPlace *place)
{
    marks_raise(&courier->newest, place);
    for (size_t i = 0; i < place->partitions.count; i++)
        courier->newest_sent_ms =
            MAX_OF(courier->newest_sent_ms, place->partitions.items[i].witness);
}

void courier_init(Courier *courier, const SequencerOptions *options, const TopicPlace *topic)
{
    const TopicPlace *ahead = options->ahead ? places_find(options->ahead, topic->topic) : NULL;

    *courier = (Courier){
        .outlet = &options->outlet,
        .topic = topic,
        .delivered = NEW_ARRAY(int64_t, topic->partitions.count),
        .newest_sent_ms = -1,
    };
    for (size_t i = 0; i < topic->partitions.count; i++)
        courier->delivered[i] = -1;
    note_place(courier, topic);
    if (ahead != NULL && ahead->generation == topic->generation)
        note_place(courier, ahead);
}

void courier_free(Courier *courier)
{
    free(courier->delivered);
    buffer_free(&courier->mark);
}

static bool hand_over(Courier *courier, size_t index, const Sighting *sighting, const Event *former,
                      Error *err)
{
    const Outlet *outlet = courier->outlet;
    const Message *message = sighting->message;

    sighting->event->age = age_of(courier, sighting);
    if (!outlet->deliver(outlet->context, sighting->event, former, buffer_text(&courier->mark),
                         err))
        return false;
    log_point_raise(&courier->newest, &sighting->point);
    courier->newest_sent_ms = MAX_OF(courier->newest_sent_ms, message->timestamp_ms);
    courier->delivered[index] = MAX_OF(courier->delivered[index], message->offset);
    courier->has_delivered = true;
    return true;
}

static TopicPlace address_of(const Courier *courier, const Message *message)
{
    TopicPlace place = {.topic = text_copy(courier->topic->topic),
                        .generation = courier->topic->generation};

    place_require_partition(&place, message->partition)->offset = message->offset;
    return place;
}

static void set_mark(Courier *courier, TopicPlace *place)
{
    char *text = places_format(&(Places){.items = place, .count = 1});

    courier->mark.size = 0;
    buffer_append_text(&courier->mark, text);
    free(text);
}

bool courier_deliver(Courier *courier, size_t index, const Sighting *sighting, const Event *former,
                     const Floor *floor, Error *err)
{
    const Message *message = sighting->message;

    if (floor == NULL) {
        (void)place_mark_offset(courier->topic, message->partition, message->offset,
                                &courier->mark);
    } else {
        TopicPlace both = address_of(courier, message);

        place_merge(&both, &floor->under);
        set_mark(courier, &both);
        place_free(&both);
    }
    return hand_over(courier, index, sighting, former, err);
}

bool courier_truncate(Courier *courier, size_t index, const Sighting *sighting, TopicPlace *under,
                      Error *err)
{
    const TopicPlace *topic = courier->topic;

    *under = address_of(courier, sighting->message);
    for (size_t i = 0; i < topic->partitions.count; i++) {
        PartitionPlace *at = place_require_partition(under, topic->partitions.items[i].partition);

        at->offset = MAX_OF(at->offset, courier->delivered[i]);
    }
    set_mark(courier, under);
    if (hand_over(courier, index, sighting, NULL, err))
        return true;
    place_free(under);
    return false;
}
