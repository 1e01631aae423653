#include "source/kafka/canal/feed.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"

#define REASON_LATE                                                                                \
    "it came after the topic had passed its commit timestamp without this partition's watermark, " \
    "as when TiCDC starts to use a new one: run walberg resync for its table"

enum {
    ENDING_PATIENCE_MS = 15000, /* where no other topic shows that the changefeed has gone on */
    STALL_WARNING_MS = 30000,
};

#define FOR_EACH_TAP(tap, feed) \
    for (Tap * (tap) = (feed)->taps.items; (tap) < (feed)->taps.items + (feed)->taps.count; (tap)++)

static uint64_t commit_ts_in(const Places *places, const TopicPlace *topic)
{
    const TopicPlace *place = places_find(places, topic->topic);

    return place != NULL && place->generation == topic->generation ? place->commit_ts : 0;
}

void feed_open(Feed *feed, const SequencerOptions *options, const TopicPlace *topic, Spool *spool)
{
    uint64_t until = options->until != NULL ? commit_ts_in(options->until, topic) : UINT64_MAX;

    *feed = (Feed){
        .options = options,
        .topic = topic,
        .taps.items = NEW_ARRAY(Tap, topic->partitions.count),
        .taps.count = topic->partitions.count,
        .queue.spool = spool,
        .applied = topic->commit_ts,
        .until = MAX_OF(until, topic->commit_ts),
        .target = topic->commit_ts,
    };
    for (size_t i = 0; i < feed->taps.count; i++)
        tap_open(&feed->taps.items[i], options, topic, &topic->partitions.items[i]);
}

static bool has_watermark(const Feed *feed)
{
    FOR_EACH_TAP(tap, feed)
    {
        if (tap->has_watermark)
            return true;
    }
    return false;
}

static bool is_awaited(const Feed *feed, const Tap *tap)
{
    return tap->settled <= feed->applied && !tap_is_excused(tap);
}

static void warn_of_stall(const Feed *feed)
{
    const char *topic = feed->topic->topic;

    if (!has_watermark(feed)) {
        log_warn("the topic %s has changes but no watermark, so none of them is applied: see that "
                 "its changefeed runs, with enable-tidb-extension=true in its sink URI",
                 topic);
        return;
    }
    FOR_EACH_TAP(tap, feed)
    {
        if (is_awaited(feed, tap)) {
            log_warn("changes in the topic %s wait for a watermark in partition %" PRId32
                     ": see that its changefeed advances, and that its partition-num is not lower "
                     "than it was",
                     topic, tap->lane.partition);
            return;
        }
    }
}

static bool is_stalled(const Feed *feed)
{
    return held_queue_peek(&feed->queue) != NULL && feed_settled(feed) == feed->applied &&
           feed_is_dry(feed);
}

void feed_close(Feed *feed)
{
    /* A short run would otherwise end with nothing done, and nothing said. */
    if (feed->stalled_ms < STALL_WARNING_MS && !has_watermark(feed) && is_stalled(feed))
        warn_of_stall(feed);
    FOR_EACH_TAP(tap, feed)
    {
        tap_close(tap);
    }
    free(feed->taps.items);
    held_queue_free(&feed->queue);
    buffer_free(&feed->identity);
    buffer_free(&feed->mark);
    sieve_free(&feed->sieve);
}

/* Had it gone to the quarantine at once, a restart from before it would send it there again. */
static bool take_bad(Feed *feed, Tap *tap, const char *reason, Error *err)
{
    const Outlet *outlet = &feed->options->outlet;
    const Message *message = tap->lane.head;

    if (message->offset > tap->until)
        return true;
    uint64_t commit_ts = tap_promise(tap);

    if (commit_ts > 0) {
        held_queue_push(&feed->queue, (Held){.commit_ts = commit_ts, .rank = RANK_BAD},
                        slice_make(reason, strlen(reason) + 1), message);
        return true;
    }
    return outlet->reject(
        outlet->context, message, reason,
        place_mark_offset(feed->topic, message->partition, message->offset, &feed->mark), err);
}

static bool is_wanted(const Feed *feed, uint64_t commit_ts)
{
    return commit_ts > feed->applied && commit_ts <= feed->until;
}

static void hold(Feed *feed, Tap *tap, HeldRank rank)
{
    const Event *event = &tap->lane.event;
    Held head = {.commit_ts = event->commit_ts,
                 .sending = copies_identify(&tap->sendings, event, rank, &feed->identity),
                 .rank = rank};

    if (!is_wanted(feed, head.commit_ts))
        return;
    tap_anchor(tap, head.commit_ts);
    held_queue_push(&feed->queue, head, buffer_slice(&feed->identity), tap->lane.head);
}

/* It need be no copy, yet some table cannot take it any more. */
static bool is_late(const Feed *feed, const Tap *tap, uint64_t commit_ts)
{
    return commit_ts > tap->settled &&
           (commit_ts <= feed->applied ||
            (commit_ts > tap->missed_after && commit_ts <= tap->missed_until));
}

static bool take_change(Feed *feed, Tap *tap, Error *err)
{
    const Event *event = &tap->lane.event;

    endings_note(&feed->endings, event);
    if (copies_is_key_change(event)) {
        hold(feed, tap, RANK_DELETE);
        hold(feed, tap, RANK_INSERT);
    } else {
        hold(feed, tap,
             event->kind == EVENT_DELETE   ? RANK_DELETE
             : event->kind == EVENT_UPDATE ? RANK_UPDATE
             : event->kind == EVENT_INSERT ? RANK_INSERT
                                           : RANK_DDL);
    }
    if (!is_late(feed, tap, event->commit_ts))
        return true;
    if (!feed->has_warned_of_late)
        log_warn("a change in the topic %s cannot be applied, as " REASON_LATE, feed->topic->topic);
    feed->has_warned_of_late = true;
    return take_bad(feed, tap, REASON_LATE, err);
}

/* One that is not applied yet is anchored, as a restart must find it again. */
static void take_watermark(const Feed *feed, Tap *tap)
{
    uint64_t settled = MIN_OF(tap->lane.event.commit_ts - 1, feed->until);

    tap->has_watermark = true;
    tap->settled = MAX_OF(tap->settled, settled);
    if (is_wanted(feed, settled))
        tap_anchor(tap, settled);
}

/* The decoder stops at a changefeed that is set up wrongly. Where there have been watermarks, such
 * a message is rather a stray one, and nothing could take the stream past it. */
static bool look(Tap *tap, Error *err)
{
    if (lane_look(&tap->lane, err))
        return true;
    if (err->kind != ERROR_DECISION || !tap->has_watermark)
        return error_wrap(err, "reading partition %" PRId32 " of the topic %s", tap->lane.partition,
                          tap->lane.topic->topic);
    tap->lane.head = cursor_peek(tap->lane.cursor);
    tap->lane.fault = text_copy(err->message);
    return true;
}

bool feed_read(Feed *feed, Tap *tap, bool *has_read, Error *err)
{
    Lane *lane = &tap->lane;
    bool ok = true;

    *has_read = false;
    if (tap->settled > feed->applied ||
        (tap->settled == feed->until && lane_passed(lane) >= tap->until))
        return true;
    if (!look(tap, err))
        return false;
    if (lane->head == NULL) {
        /* All that an earlier report had applied was in the topic before this one began. */
        if (feed->options->until != NULL && lane_passed(lane) >= tap->until &&
            lane_is_drained(lane))
            tap->settled = feed->until;
        return true;
    }
    tap->is_unused = false;
    if (lane->fault != NULL)
        ok = take_bad(feed, tap, lane->fault, err);
    else if (lane->event.kind == EVENT_WATERMARK)
        take_watermark(feed, tap);
    else if (lane->event.kind != EVENT_NOTICE)
        ok = take_change(feed, tap, err);
    if (ok)
        lane_pop(lane);
    *has_read = ok;
    return ok;
}

uint64_t feed_settled(const Feed *feed)
{
    uint64_t lowest = UINT64_MAX;

    FOR_EACH_TAP(tap, feed)
    {
        if (!tap_is_excused(tap))
            lowest = MIN_OF(lowest, tap->settled);
    }
    lowest = lowest == UINT64_MAX ? feed->ended : MAX_OF(lowest, feed->ended);
    return MAX_OF(lowest, feed->applied);
}

void feed_end_at(Feed *feed, uint64_t commit_ts)
{
    FOR_EACH_TAP(tap, feed)
    {
        if (!lane_is_drained(&tap->lane))
            return;
    }
    feed->ended = MAX_OF(feed->ended, MIN_OF(commit_ts, feed->until));
}

bool feed_is_dry(const Feed *feed)
{
    uint64_t settled = feed_settled(feed);

    FOR_EACH_TAP(tap, feed)
    {
        if (tap->settled <= settled && !lane_is_drained(&tap->lane))
            return false;
    }
    return true;
}

static bool has_waiting_tap(const Feed *feed)
{
    FOR_EACH_TAP(tap, feed)
    {
        if (tap->settled > feed->applied)
            return true;
    }
    return false;
}

void feed_pass_time(Feed *feed, int64_t elapsed_ms)
{
    bool has_warned = feed->stalled_ms >= STALL_WARNING_MS;

    if (has_waiting_tap(feed)) {
        FOR_EACH_TAP(tap, feed)
        {
            if (tap->is_unused && lane_is_drained(&tap->lane))
                tap->unused_ms += elapsed_ms;
        }
    }
    if (is_stalled(feed))
        feed->stalled_ms += elapsed_ms;
    if (feed->stalled_ms >= ENDING_PATIENCE_MS)
        feed_end_at(feed, feed->endings.table_ts);
    if (!has_warned && feed->stalled_ms >= STALL_WARNING_MS)
        warn_of_stall(feed);
}

void feed_set_applied(Feed *feed, uint64_t applied)
{
    if (applied == feed->applied)
        return;
    feed->applied = applied;
    feed->stalled_ms = 0;
    FOR_EACH_TAP(tap, feed)
    {
        tap_release(tap, applied);
    }
    held_queue_shrink(&feed->queue);
}

void feed_report(const Feed *feed, Places *places)
{
    TopicPlace own = {text_copy(feed->topic->topic), feed->topic->generation,
                      .commit_ts = feed->applied};

    FOR_EACH_TAP(tap, feed)
    {
        tap_report(tap, &own);
    }
    place_merge(places_require(places, own.topic), &own);
    place_free(&own);
}

static int64_t goal_of(const Tap *tap, const Places *places)
{
    int64_t goal = lane_goal(&tap->lane, places);

    return MIN_OF(goal, tap->until);
}

static bool has_passed(const Feed *feed, const Places *places)
{
    FOR_EACH_TAP(tap, feed)
    {
        if (tap_offset(tap) < goal_of(tap, places))
            return false;
    }
    return true;
}

bool feed_has_reached(const Feed *feed, const Places *places)
{
    uint64_t goal = commit_ts_in(places, feed->topic);
    bool is_short = feed->applied < MIN_OF(goal, feed->until);

    if (!is_short && has_passed(feed, places))
        return true;
    if (feed_settled(feed) > feed->applied)
        return false;
    /* Only the partitions that it waits for count: the others cannot be read without them. */
    FOR_EACH_TAP(tap, feed)
    {
        if (!is_awaited(feed, tap))
            continue;
        if (lane_passed(&tap->lane) < goal_of(tap, places) ||
            (is_short && (feed->options->until != NULL || !lane_is_drained(&tap->lane))) ||
            (tap->is_unused && has_waiting_tap(feed)))
            return false;
    }
    return true;
}
