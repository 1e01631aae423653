#include "source/kafka/order/floors.h"

#include "base/scan.h"
#include "source/kafka/order/digest.h"

#define FLOOR_SIGN '!'

enum {
    FLOORS_STORED_MAX = 16
};

static void free_floor(Floor *floor)
{
    place_free(&floor->under);
    free(floor);
}

void floors_free(Floors *floors)
{
    for (size_t i = 0; i < floors->count; i++)
        free_floor(floors->items[i]);
    free(floors->items);
}

static size_t index_of(const Floors *floors, uint64_t table)
{
    size_t at = 0;

    while (at < floors->count && floors->items[at]->table != table)
        at++;
    return at;
}

static bool is_merged(const Event *event)
{
    return datum_member(event->key, SHARD_FIELD) != NULL;
}

bool floor_concerns(const Floor *floor, const Event *event)
{
    return digest_table(event) == floor->table && !is_merged(event);
}

Floor *floors_find(const Floors *floors, const Event *event)
{
    size_t at = floors->count > 0 ? index_of(floors, digest_table(event)) : 0;

    return at < floors->count && !is_merged(event) ? floors->items[at] : NULL;
}

static Floor *put(Floors *floors, Floor floor)
{
    size_t at = index_of(floors, floor.table);

    if (at == floors->count)
        LIST_PUSH(floors, NEW(Floor));
    Floor *slot = floors->items[at];

    for (; at + 1 < floors->count; at++)
        floors->items[at] = floors->items[at + 1];
    floors->items[at] = slot;
    place_free(&slot->under);
    *slot = floor;
    return slot;
}

Floor *floors_raise(Floors *floors, const Sighting *truncate, TopicPlace under)
{
    const Message *message = truncate->message;

    return put(floors, (Floor){digest_table(truncate->event), truncate->point, message->partition,
                               message->timestamp_ms, under});
}

bool floor_buries(const Floor *floor, const Sighting *sighting)
{
    const LogPoint *point = &sighting->point;

    return floor != NULL &&
           (log_point_is_behind(point, &floor->point) ||
            (sighting_is(sighting, EVENT_TRUNCATE) && !log_point_outlives(point, &floor->point) &&
             log_point_order(point, &floor->point) == POINT_SAME));
}

bool floor_doubts(const Floor *floor, const Sighting *sighting)
{
    return floor != NULL && sighting->point.time_us > floor->point.time_us &&
           log_point_is_behind(&sighting->point, &floor->point);
}

bool floor_is_below(const Floor *floor, const LogPoint *point, int64_t sent_ms)
{
    if (log_point_order(point, &floor->point) == POINT_UNRELATED)
        return sent_ms > floor->sent_ms;
    return !log_point_is_earlier(point, &floor->point);
}

void floors_format(const Floors *floors, int32_t partition, Buffer *out)
{
    for (size_t i = floors->count - MIN_OF(floors->count, FLOORS_STORED_MAX); i < floors->count;
         i++) {
        const Floor *floor = floors->items[i];

        if (floor->partition != partition)
            continue;
        buffer_append_byte(out, FLOOR_SIGN);
        log_number_format(floor->table, out);
        log_point_format(&floor->point, out);
    }
}

bool floors_scan(Slice *text, int32_t partition, Floors *floors)
{
    for (size_t count = 0; count < FLOORS_STORED_MAX && scan_byte(text, FLOOR_SIGN); count++) {
        Floor floor = {.partition = partition};

        if (!log_number_scan(text, UINT64_MAX, &floor.table) || !log_point_scan(text, &floor.point))
            return false;
        size_t at = index_of(floors, floor.table);

        if (at == floors->count || !log_point_is_behind(&floor.point, &floors->items[at]->point))
            (void)put(floors, floor);
    }
    return text->size == 0;
}
