#include "source/kafka/order/braid.h"

#include "source/kafka/order/courier.h"
#include "source/kafka/order/key_change.h"
#include "source/kafka/order/lineup.h"
#include "source/kafka/order/recents.h"
#include "source/kafka/order/track.h"
#include "source/kafka/order/vigil.h"

/* A track, and where the braid has it. */
typedef struct {
    Track track;
    bool is_lined_up;
    bool is_listed; /* as hungry or drained */
} Ply;

typedef LIST(Ply *) Plies;

struct Braid {
    const SequencerOptions *options;
    const TopicPlace *topic;
    Ply *plies;
    size_t width;
    Floors floors;
    Recents recents;
    Courier courier;

    Lineup lineup; /* those that have a front */
    Plies hungry;  /* those that may have a head if they look */
    Plies drained; /* the rest of those that have none */

    BraidState state;
    Ply *next;
    Ply *next_former; /* whose former goes with the head of `next`; or NULL */
    bool next_is_half;

    Vigil vigil;
    bool has_lone_half; /* half of a change of key went alone, so the other need not wait */
    LogPoint lone_half;
    bool is_rewound;
    bool is_behind_tables;
};

/* For a track whose front has gone, or is yet to be found. */
static void unsettle(Braid *braid, Ply *ply)
{
    if (ply->is_lined_up)
        lineup_remove(&braid->lineup, ply);
    ply->is_lined_up = false;
    if (!ply->is_listed)
        LIST_PUSH(&braid->hungry, ply);
    ply->is_listed = true;
}

static void unsettle_all(Braid *braid)
{
    braid_wake(braid);
    for (size_t i = 0; i < braid->width; i++)
        unsettle(braid, &braid->plies[i]);
}

Braid *braid_create(const SequencerOptions *options, const TopicPlace *topic)
{
    Braid *braid = NEW(Braid);

    braid->options = options;
    braid->topic = topic;
    braid->width = topic->partitions.count;
    braid->plies = NEW_ARRAY(Ply, braid->width);
    braid->is_behind_tables = braid->width > 1;
    courier_init(&braid->courier, options, topic);
    braid->recents = (Recents){.newest = braid->courier.newest, .horizon = braid->courier.newest};
    for (size_t i = 0; i < braid->width; i++)
        track_open(&braid->plies[i].track, options, topic, &topic->partitions.items[i],
                   braid->width > 1 ? &braid->floors : NULL);
    unsettle_all(braid);
    return braid;
}

void braid_free(Braid *braid)
{
    for (size_t i = 0; i < braid->width; i++)
        track_close(&braid->plies[i].track);
    floors_free(&braid->floors);
    recents_forget(&braid->recents);
    courier_free(&braid->courier);
    free(braid->plies);
    free(braid->lineup.items);
    free(braid->hungry.items);
    free(braid->drained.items);
    free(braid);
}

const TopicPlace *braid_topic(const Braid *braid)
{
    return braid->topic;
}

void braid_wake(Braid *braid)
{
    for (size_t i = 0; i < braid->drained.count; i++)
        LIST_PUSH(&braid->hungry, braid->drained.items[i]);
    braid->drained.count = 0;
}

static void pop(Braid *braid, Ply *ply)
{
    if (ply == braid->lineup.items[0].owner)
        vigil_end(&braid->vigil);
    unsettle(braid, ply);
    track_pop(&ply->track);
}

static bool look(Braid *braid, size_t *budget, Error *err)
{
    for (size_t i = braid->hungry.count; i-- > 0 && *budget > 0;) {
        Ply *ply = braid->hungry.items[i];
        Track *track = &ply->track;

        if (!track_look(track, budget, err))
            return false;
        if (!track->has_head && !track_is_drained(track))
            continue;
        if (!ply->is_lined_up && track_front(track) != NULL) {
            lineup_add(&braid->lineup, track_front(track), ply);
            ply->is_lined_up = true;
        }
        braid->hungry.items[i] = braid->hungry.items[--braid->hungry.count];
        ply->is_listed = !track->has_head;
        if (ply->is_listed)
            LIST_PUSH(&braid->drained, ply);
    }
    return true;
}

/* What has no key may have come by another partition before. */
static bool is_repeat(const Braid *braid, const Sighting *sighting)
{
    if (!sighting_is(sighting, EVENT_TRUNCATE))
        return sighting->event != NULL && recents_have(&braid->recents, sighting);
    const Floor *floor = floors_find(&braid->floors, sighting->event);

    return floor_buries(floor, sighting) && !floor_doubts(floor, sighting);
}

static bool feed(Braid *braid, size_t *budget, Error *err)
{
    for (;; *budget -= MIN_OF(*budget, 1)) {
        if (!look(braid, budget, err))
            return false;
        Ply *first = braid->lineup.count > 0 ? braid->lineup.items[0].owner : NULL;

        if (first == NULL || !first->track.has_head || !is_repeat(braid, &first->track.head))
            return true;
        unsettle(braid, first);
        track_pop_head(&first->track);
    }
}

static bool joins(const Braid *braid, const Ply *former, const Ply *insert)
{
    return former->track.has_former && insert->track.has_head &&
           (former == insert || !insert->track.has_former) &&
           key_change_joins(&former->track.former.sighting, &insert->track.head, braid->width == 1);
}

/* A table that has just one half must not get it again with the other. */
static void choose_pair(Braid *braid, Ply *former, Ply *insert)
{
    bool has_delete = former->track.former.message.offset <= former->track.lane.ahead;
    bool has_insert = insert->track.head.message->offset <= insert->track.lane.ahead;

    braid->next_is_half = has_delete != has_insert;
    braid->next = braid->next_is_half ? former : insert;
    braid->next_former = braid->next_is_half ? NULL : former;
}

static bool choose_with_other_half(Braid *braid, Ply *ply)
{
    for (size_t i = 0; i < braid->lineup.count; i++) {
        Ply *other = braid->lineup.items[i].owner;
        Ply *former = ply->track.has_former ? ply : other;
        Ply *insert = ply->track.has_former ? other : ply;

        if (joins(braid, former, insert)) {
            choose_pair(braid, former, insert);
            return true;
        }
    }
    return false;
}

static bool is_later(const Sighting *sighting, const Sighting *other)
{
    return log_point_order(&sighting->point, &other->point) == POINT_LATER;
}

/* Headers are read only if some other partition could have the delete. */
static bool is_half(const Braid *braid, size_t at)
{
    const Lineup *lineup = &braid->lineup;
    const Track *track = &((const Ply *)lineup->items[at].owner)->track;
    bool is_clear_first = at == 0 && braid->drained.count == 0 &&
                          (lineup->count == 1 || is_later(lineup->items[1].sighting, &track->head));

    return track->has_former || (!is_clear_first && key_change_ends(&track->head));
}

static bool must_linger(Braid *braid, const Sighting *sighting, int64_t limit_ms)
{
    return braid->drained.count > 0 && !braid->is_rewound && braid->options->until == NULL &&
           !vigil_is_over(&braid->vigil, sighting->message->timestamp_ms, limit_ms);
}

static bool is_other_half_gone(const Braid *braid, const Sighting *half)
{
    return braid->has_lone_half && half->point.major == braid->lone_half.major &&
           half->point.minor == braid->lone_half.minor;
}

/* Where the log does not say which front is first, the other half may be behind any of them. */
static BraidState choose(Braid *braid)
{
    const Sighting *first = braid->lineup.items[0].sighting;

    braid->next = braid->lineup.items[0].owner;
    braid->next_former = NULL;
    braid->next_is_half = false;
    if (sighting_is(first, EVENT_TRUNCATE))
        return must_linger(braid, first, VIGIL_RACE_MS) ? BRAID_LINGERING : BRAID_READY;
    for (size_t i = 0; i < braid->lineup.count; i++) {
        Contender contender = braid->lineup.items[i];

        if (i > 0 && (is_later(contender.sighting, first) ||
                      sighting_is(contender.sighting, EVENT_TRUNCATE) ||
                      is_repeat(braid, contender.sighting)))
            break;
        if (!is_half(braid, i)) {
            braid->next = contender.owner;
            return BRAID_READY;
        }
        if (choose_with_other_half(braid, contender.owner))
            return BRAID_READY;
    }
    braid->next_is_half = true;
    return is_other_half_gone(braid, first) || !must_linger(braid, first, VIGIL_RESTART_MS)
               ? BRAID_READY
               : BRAID_LINGERING;
}

static bool is_behind_tables(const Braid *braid)
{
    for (size_t i = 0; i < braid->width; i++) {
        const Track *track = &braid->plies[i].track;

        if (track_passed(track) < MIN_OF(track->lane.ahead, track->lane.until))
            return true;
    }
    return false;
}

bool braid_prepare(Braid *braid, size_t *budget, Error *err)
{
    braid->state = BRAID_FETCHING;
    if (!feed(braid, budget, err))
        return false;
    if (braid->is_rewound && braid->hungry.count == 0 && braid->lineup.count == 0) {
        for (size_t i = 0; i < braid->width; i++)
            track_read_on(&braid->plies[i].track);
        braid->is_rewound = false;
        unsettle_all(braid);
        if (!feed(braid, budget, err))
            return false;
    }
    if (braid->is_behind_tables && !braid->is_rewound)
        braid->is_behind_tables = is_behind_tables(braid);
    if (braid->hungry.count == 0)
        braid->state = braid->lineup.count > 0 ? choose(braid) : BRAID_IDLE;
    return true;
}

BraidState braid_state(const Braid *braid)
{
    return braid->state;
}

bool braid_has_drained_partition(const Braid *braid)
{
    return braid->drained.count > 0 && braid->options->until == NULL;
}

bool braid_may_have(const Braid *braid, int64_t count)
{
    for (size_t i = 0; i < braid->width && count > 0; i++) {
        const Track *track = &braid->plies[i].track;
        int64_t backlog = cursor_backlog(track->lane.cursor);

        count -= MIN_OF(backlog, count) + track->has_former;
    }
    return count <= 0;
}

const Sighting *braid_next(const Braid *braid)
{
    const Track *track = &braid->next->track;

    return braid->next_former != NULL ? &track->head : track_front(track);
}

const Sighting *braid_next_former(const Braid *braid)
{
    return braid->next_former != NULL ? &braid->next_former->track.former.sighting : NULL;
}

static bool has_overrun(const Braid *braid, const Sighting *truncate)
{
    Floor floor = {.point = truncate->point, .sent_ms = truncate->message->timestamp_ms};

    for (size_t i = 0; i < braid->width; i++)
        if (track_has_overrun(&braid->plies[i].track, &floor))
            return true;
    return false;
}

static bool find_earliest(const Braid *braid, OffsetQuestion *questions, Error *err)
{
    for (size_t i = 0; i < braid->width; i++)
        questions[i] = (OffsetQuestion){.topic = braid->topic->topic,
                                        .partition = braid->plies[i].track.lane.partition};
    return fetcher_find_offsets(braid->options->fetcher, TIME_EARLIEST, questions, braid->width,
                                err);
}

static bool take_truncate(Braid *braid, const Sighting *truncate, Error *err)
{
    OffsetQuestion *earliest = NEW_ARRAY(OffsetQuestion, braid->width);
    bool is_late = has_overrun(braid, truncate);
    TopicPlace under;
    bool ok = (!is_late || find_earliest(braid, earliest, err)) &&
              courier_truncate(&braid->courier, (size_t)(braid->next - braid->plies), truncate,
                               &under, err);

    if (ok) {
        const Floor *floor = floors_raise(&braid->floors, truncate, under);

        pop(braid, braid->next);
        if (is_late) {
            unsettle_all(braid);
            for (size_t i = 0; i < braid->width; i++)
                track_rewind(&braid->plies[i].track, floor, earliest[i].offset);
            braid->is_rewound = true;
        }
    }
    free(earliest);
    return ok;
}

static bool deliver(Braid *braid, const Sighting *next, const Floor *floor, Error *err)
{
    const Sighting *former = braid_next_former(braid);
    bool may_be_taken =
        floor != NULL && floor->under.topic != NULL &&
        (braid->is_rewound || next->message->offset <= braid->next->track.lane.ahead);

    return courier_deliver(&braid->courier, (size_t)(braid->next - braid->plies), next,
                           former != NULL ? former->event : NULL, may_be_taken ? floor : NULL, err);
}

bool braid_take(Braid *braid, Error *err)
{
    CHECK(braid->state == BRAID_READY);
    const Sighting *next = braid_next(braid);
    const Floor *floor = next->event != NULL ? floors_find(&braid->floors, next->event) : NULL;

    braid->state = BRAID_FETCHING;
    if (floor_doubts(floor, next) && next == &braid->next->track.head && !braid->is_rewound)
        track_doubt_head(&braid->next->track);
    if (next->event == NULL) {
        if (!lane_reject(&braid->next->track.lane, &braid->courier.mark, err))
            return false;
    } else if (!floor_buries(floor, next)) {
        if (next->event->kind == EVENT_TRUNCATE)
            recents_forget(&braid->recents);
        if (next->event->kind == EVENT_TRUNCATE && braid->width > 1)
            return take_truncate(braid, next, err);
        if (!deliver(braid, next, floor, err))
            return false;
        recents_add(&braid->recents, next);
    }
    if (braid->next_is_half) {
        braid->has_lone_half = !is_other_half_gone(braid, next);
        braid->lone_half = next->point;
    }
    if (braid->next_former == braid->next)
        track_pop(&braid->next->track);
    else if (braid->next_former != NULL)
        pop(braid, braid->next_former);
    pop(braid, braid->next);
    return true;
}

bool braid_is_rewound(const Braid *braid)
{
    return braid->is_rewound;
}

/* A table's position would take in what it had before, though a truncate may yet have to mend that,
 * or has just taken it. */
bool braid_in_transaction(const Braid *braid)
{
    return braid->is_rewound || (braid->is_behind_tables && braid->courier.has_delivered);
}

void braid_report(const Braid *braid, Places *places)
{
    for (size_t i = 0; i < braid->width; i++)
        track_report(&braid->plies[i].track, places);
}

bool braid_has_reached(const Braid *braid, const Places *places)
{
    bool awaits_later = braid->state == BRAID_LINGERING && braid->vigil.is_long;

    if (braid_in_transaction(braid))
        return false;
    for (size_t i = 0; i < braid->width; i++) {
        const Track *track = &braid->plies[i].track;
        int64_t passed = awaits_later ? lane_passed(&track->lane) : track_passed(track);

        if (passed < lane_goal(&track->lane, places))
            return false;
    }
    return true;
}
