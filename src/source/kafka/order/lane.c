#include "source/kafka/order/lane.h"

#include "base/text.h"

/* The offsets of another generation say nothing of this one. */
static int64_t offset_in(const Places *places, const Lane *lane)
{
    const TopicPlace *topic = places != NULL ? places_find(places, lane->topic->topic) : NULL;

    if (topic == NULL || topic->generation != lane->topic->generation)
        return -1;
    const PartitionPlace *place = place_find_partition(topic, lane->partition);

    return place != NULL ? place->offset : -1;
}

void lane_open(Lane *lane, const SequencerOptions *options, const TopicPlace *topic,
               const PartitionPlace *start)
{
    *lane = (Lane){.options = options, .topic = topic, .partition = start->partition};
    lane->until = options->until != NULL ? offset_in(options->until, lane) : INT64_MAX;
    lane->ahead = offset_in(options->ahead, lane);
    lane_seek(lane, start->offset, start->witness);
}

static void forget_head(Lane *lane)
{
    free(lane->fault);
    lane->fault = NULL;
    lane->head = NULL;
}

void lane_close(Lane *lane)
{
    forget_head(lane);
    event_free(&lane->event);
    cursor_close(lane->cursor);
}

void lane_seek(Lane *lane, int64_t offset, int64_t witness)
{
    forget_head(lane);
    if (lane->cursor != NULL)
        cursor_close(lane->cursor);
    lane->cursor =
        cursor_open(lane->options->fetcher, lane->topic->topic, lane->partition, offset + 1);
    lane->offset = offset;
    lane->witness = witness;
}

bool lane_look(Lane *lane, Error *err)
{
    if (lane->head != NULL)
        return true;
    const Message *message = cursor_peek(lane->cursor);
    Decoder *decoder = lane->options->decoder;

    if (message == NULL || message->offset > lane->until)
        return true;
    if (!decoder->decode(decoder, message, &lane->event, err)) {
        if (err->kind != ERROR_FATAL)
            return false;
        lane->fault = text_copy(err->message);
    }
    lane->event.age = AGE_UNKNOWN;
    lane->head = message;
    return true;
}

void lane_pop(Lane *lane)
{
    lane->offset = lane->head->offset;
    lane->witness = MAX_OF(lane->head->timestamp_ms, 0);
    forget_head(lane);
    cursor_pop(lane->cursor);
}

static const char *mark_head(const Lane *lane, Buffer *mark)
{
    return place_mark_offset(lane->topic, lane->partition, lane->head->offset, mark);
}

bool lane_deliver(Lane *lane, const Event *former, Buffer *mark, Error *err)
{
    const Outlet *outlet = &lane->options->outlet;

    return outlet->deliver(outlet->context, &lane->event, former, mark_head(lane, mark), err);
}

bool lane_reject(Lane *lane, Buffer *mark, Error *err)
{
    const Outlet *outlet = &lane->options->outlet;

    return outlet->reject(outlet->context, lane->head, lane->fault, mark_head(lane, mark), err);
}

/* A producer's commit takes an offset too. If we stayed before it, retention could seem to have
 * taken a message. */
int64_t lane_passed(const Lane *lane)
{
    int64_t passed = cursor_offset(lane->cursor) - 1;

    return MAX_OF(lane->offset, MIN_OF(passed, lane->until));
}

bool lane_is_drained(const Lane *lane)
{
    return lane->head == NULL &&
           (lane_passed(lane) >= lane->until || cursor_is_at_end(lane->cursor));
}

int64_t lane_goal(const Lane *lane, const Places *places)
{
    int64_t goal = offset_in(places, lane);

    return MIN_OF(goal, lane->until);
}

void lane_report(const Lane *lane, const char *mark, Places *places)
{
    int64_t passed = lane_passed(lane);

    lane_report_at(lane, passed, passed == lane->offset ? lane->witness : 0, mark, places);
}

void lane_report_at(const Lane *lane, int64_t offset, int64_t witness, const char *mark,
                    Places *places)
{
    TopicPlace own = {.topic = lane->topic->topic, .generation = lane->topic->generation};
    PartitionPlace *place = place_require_partition(&own, lane->partition);

    place->offset = offset;
    place->witness = witness;
    text_replace(&place->mark, mark);
    place_merge(places_require(places, own.topic), &own);
    own.topic = NULL;
    place_free(&own);
}
