#include "source/kafka/order/track.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "source/kafka/order/key_change.h"

enum {
    MILESTONE_MESSAGES = 1024,
    MILESTONES_MAX = 32,
};

static Stand stand_of(const Track *track)
{
    if (track->has_former)
        return track->former.before;
    const Lane *lane = &track->lane;
    Stand stand = {lane_passed(lane), lane->witness, track->pointless_ms, track->mark};

    if (stand.offset > lane->offset) {
        stand.witness = 0;
        stand.mark.phase = PHASE_GAP;
    }
    return stand;
}

static void add_milestone(Track *track)
{
    if (track->milestones.count == MILESTONES_MAX) {
        track->milestones.count /= 2;
        for (size_t i = 0; i < track->milestones.count; i++)
            track->milestones.items[i] = track->milestones.items[2 * i];
    }
    LIST_PUSH(&track->milestones, stand_of(track));
    track->since_milestone = 0;
}

/* To forget a mark that cannot be read, as one of a later version, can only repeat changes. */
void track_open(Track *track, const SequencerOptions *options, const TopicPlace *topic,
                const PartitionPlace *start, Floors *floors)
{
    Slice text = slice_of_text(start->mark != NULL ? start->mark : "");

    *track = (Track){.floors = floors};
    lane_open(&track->lane, options, topic, start);
    if (!mark_scan(&text, &track->mark) ||
        (floors != NULL && !floors_scan(&text, start->partition, floors)))
        track->mark = (Mark){0};
    if (track->mark.point.kind == POINT_NONE)
        track->pointless_ms = start->witness;
    add_milestone(track);
}

void track_close(Track *track)
{
    lane_close(&track->lane);
    event_free(&track->former.event);
    buffer_free(&track->former.bytes);
    free(track->milestones.items);
}

void track_pop_head(Track *track)
{
    track->mark = track->head_mark;
    track->has_head = false;
    lane_pop(&track->lane);
    if (++track->since_milestone >= MILESTONE_MESSAGES && track->floors != NULL &&
        track->redone == NULL)
        add_milestone(track);
}

void track_pop(Track *track)
{
    const Sighting *front = track_front(track);

    if (front->event != NULL && front->point.kind == POINT_NONE)
        track->pointless_ms = MAX_OF(track->pointless_ms, front->message->timestamp_ms);
    if (track->has_former)
        track->has_former = false;
    else
        track_pop_head(track);
}

static bool is_change(EventKind kind)
{
    return kind == EVENT_INSERT || kind == EVENT_READ || kind == EVENT_UPDATE ||
           kind == EVENT_DELETE || kind == EVENT_TOMBSTONE || kind == EVENT_TRUNCATE;
}

static bool is_redone(const Floor *floor, const Sighting *head)
{
    return head->event->kind != EVENT_TOMBSTONE && floor_concerns(floor, head->event) &&
           floor_is_below(floor, &head->point, head->message->timestamp_ms);
}

static void warn_of_other_log(Track *track)
{
    const Message *message = track->lane.head;

    if (track->has_warned || track->redone != NULL)
        return;
    track->has_warned = true;
    log_warn("the event at topic %s, partition %" PRId32 ", offset %" PRId64 " does not go on from "
             "the positions before it, as after a new snapshot, a failover or a restore, so those "
             "no longer hold events back; rows that the database has lost stay in the table",
             message->topic, message->partition, message->offset);
}

void track_doubt_head(Track *track)
{
    track->lane.fault = text_copy(
        "it comes before changes that were applied by its position in the log, but a little after "
        "them by source.ts_ms; if it was only sent again, nothing is amiss; if the database was "
        "restored or replaced, have the connector take a new snapshot");
    track->head = (Sighting){.message = track->lane.head, .is_doubted = true};
}

/* Whether the lane's head is for the outlet. */
static bool judge_head(Track *track)
{
    Lane *lane = &track->lane;
    Sighting *head = &track->head;

    track->head_mark = track->mark;
    if (lane->head->offset > lane->offset + 1)
        track->head_mark.phase = PHASE_GAP;
    if (lane->fault == NULL && !is_change(lane->event.kind))
        return false;
    sighting_read(head, lane->head, lane->fault == NULL ? &lane->event : NULL);
    if (head->event == NULL)
        return track->redone == NULL;
    if (track->redone != NULL && !is_redone(track->redone, head))
        return false;
    if (track->has_former && sighting_is(head, EVENT_TOMBSTONE) &&
        track->head_mark.tombstones == TOMBSTONES_DELETE &&
        slice_equal(head->message->key, track->former.message.key))
        return false;
    bool is_stray = track->floors != NULL &&
                    (head->message->key.data == NULL || sighting_is(head, EVENT_TRUNCATE));
    Ruling ruling = mark_admit(&track->head_mark, head, is_stray);

    if (ruling == RULING_APPLY_ANEW)
        warn_of_other_log(track);
    if (ruling != RULING_DOUBT)
        return ruling != RULING_DROP;
    track_doubt_head(track);
    return track->redone == NULL;
}

static Slice copy_part(Buffer *bytes, Slice part)
{
    if (part.data == NULL)
        return part;
    uint8_t *copy = buffer_extend(bytes, part.size);

    return slice_make(memcpy(copy, part.data, part.size), part.size);
}

static bool hold_head(Track *track, Error *err)
{
    Decoder *decoder = track->lane.options->decoder;
    Former *former = &track->former;
    Message *copy = &former->message;

    *copy = *track->lane.head;
    former->bytes.size = 0;
    (void)buffer_reserve(&former->bytes, copy->key.size + copy->value.size);
    copy->key = copy_part(&former->bytes, copy->key);
    copy->value = copy_part(&former->bytes, copy->value);
    if (!decoder->decode(decoder, copy, &former->event, err))
        return false;
    copy->find_header = NULL;
    copy->handle = NULL;
    sighting_read(&former->sighting, copy, &former->event);
    former->before = stand_of(track);
    track->has_former = true;
    return true;
}

bool track_look(Track *track, size_t *budget, Error *err)
{
    for (; *budget > 0; (*budget)--) {
        if (!lane_look(&track->lane, err))
            return false;
        if (track->lane.head == NULL)
            return true;
        track->has_head = track->has_head || judge_head(track);
        if (track->has_head && (track->has_former || !key_change_begins(&track->head)))
            return true;
        if (track->has_head && !hold_head(track, err))
            return false;
        track_pop_head(track);
    }
    return true;
}

bool track_is_drained(const Track *track)
{
    const Lane *lane = &track->lane;

    return lane->until < INT64_MAX ? lane_passed(lane) >= lane->until : lane_is_drained(lane);
}

int64_t track_passed(const Track *track)
{
    return track->has_former ? track->former.before.offset : lane_passed(&track->lane);
}

void track_report(const Track *track, Places *places)
{
    Stand stand = stand_of(track);
    Buffer text = {0};

    CHECK(track->redone == NULL);
    if (stand.offset >= 0)
        mark_format(&stand.mark, &text);
    if (stand.offset >= 0 && track->floors != NULL)
        floors_format(track->floors, track->lane.partition, &text);
    lane_report_at(&track->lane, stand.offset, stand.witness,
                   text.size > 0 ? buffer_text(&text) : NULL, places);
    buffer_free(&text);
}

/* A witness of 0 is not known, and so may be late. */
static bool is_past(const Stand *stand, const Floor *floor)
{
    const LogPoint *point = &stand->mark.point;
    int64_t sent_ms = stand->witness > 0 ? stand->witness : INT64_MAX;

    return stand->pointless_ms > floor->sent_ms ||
           (point->kind != POINT_NONE && floor_is_below(floor, point, sent_ms));
}

static bool cannot_place(const Stand *stand, const Floor *floor)
{
    const LogPoint *point = &stand->mark.point;

    return point->kind != POINT_NONE && log_point_order(point, &floor->point) == POINT_UNRELATED;
}

bool track_has_overrun(const Track *track, const Floor *floor)
{
    Stand stand = stand_of(track);

    return is_past(&stand, floor) || cannot_place(&stand, floor);
}

static int64_t find_offset_before(const Track *track, const Floor *floor)
{
    if (!is_past(&track->resumed, floor))
        return track->resumed.offset;
    for (size_t i = track->milestones.count; i-- > 0;)
        if (!is_past(&track->milestones.items[i], floor))
            return track->milestones.items[i].offset;
    return -1;
}

void track_rewind(Track *track, const Floor *floor, int64_t earliest)
{
    if (track->redone == NULL) {
        track->resumed = stand_of(track);
        track->until = track->lane.until;
    }
    int64_t offset = find_offset_before(track, floor);

    if (cannot_place(&track->resumed, floor))
        mark_clear(&track->resumed.mark);
    offset = MAX_OF(offset, earliest - 1);
    lane_seek(&track->lane, MIN_OF(offset, track->resumed.offset), 0);
    track->lane.until = track->resumed.offset;
    track->redone = floor;
    track->mark = (Mark){0};
    track->has_head = false;
    track->has_former = false;
}

void track_read_on(Track *track)
{
    track->lane.offset = track->resumed.offset;
    track->lane.witness = track->resumed.witness;
    track->lane.until = track->until;
    track->mark = track->resumed.mark;
    track->redone = NULL;
}
