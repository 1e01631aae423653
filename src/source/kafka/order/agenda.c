#include "source/kafka/order/agenda.h"

#include "source/kafka/order/digest.h"
#include "source/kafka/order/lane.h"
#include "source/kafka/order/vigil.h"

enum {
    ENTRIES_MAX = 16384,
    BUCKET_COUNT = 2 * ENTRIES_MAX,
    SHARES_KEPT_MAX = 64,     /* of room, when an entry is used again */
    SHARES_MAX = 1024 * 1024, /* in all the entries that are awaited */
};

typedef struct {
    Lane lane;
    int64_t delivered; /* the place must cover what has gone to the outlet */
} Feed;

/* The place before a message. */
typedef struct {
    const Feed *feed; /* NULL if there was none */
    int64_t offset;
    int64_t witness;
} Spot;

typedef struct {
    Announcement announcement;
    Spot spots[2];  /* of its BEGIN and its END */
    uint64_t chain; /* the number of the entry that was in its bucket before */
} Entry;

struct Agenda {
    Collections *collections;
    Feed *feeds;
    size_t width;
    Entry *entries; /* a ring, by their numbers */
    uint64_t *buckets;
    uint64_t newest;
    uint64_t awaited; /* the first whose changes may yet come */
    size_t share_count;
    int64_t done_ms; /* when the latest that is done was sent */
    Buffer mark;
};

Agenda *agenda_create(const SequencerOptions *options, const TopicPlace *topic,
                      Collections *collections)
{
    Agenda *agenda = NEW(Agenda);

    *agenda = (Agenda){
        .collections = collections,
        .feeds = NEW_ARRAY(Feed, topic->partitions.count),
        .width = topic->partitions.count,
        .entries = NEW_ARRAY(Entry, ENTRIES_MAX),
        .buckets = NEW_ARRAY(uint64_t, BUCKET_COUNT),
        .awaited = 1,
    };
    for (size_t i = 0; i < agenda->width; i++) {
        lane_open(&agenda->feeds[i].lane, options, topic, &topic->partitions.items[i]);
        agenda->feeds[i].delivered = -1;
    }
    return agenda;
}

static Entry *entry_at(const Agenda *agenda, uint64_t number)
{
    bool is_kept = number > 0 && number <= agenda->newest && agenda->newest - number < ENTRIES_MAX;

    return is_kept ? &agenda->entries[number % ENTRIES_MAX] : NULL;
}

void agenda_free(Agenda *agenda)
{
    for (size_t i = 0; i < agenda->width; i++)
        lane_close(&agenda->feeds[i].lane);
    for (uint64_t number = agenda->newest; entry_at(agenda, number) != NULL; number--)
        free(entry_at(agenda, number)->announcement.shares.items);
    free(agenda->feeds);
    free(agenda->entries);
    free(agenda->buckets);
    buffer_free(&agenda->mark);
    free(agenda);
}

static uint64_t *bucket_of(const Agenda *agenda, uint64_t transaction)
{
    return &agenda->buckets[(transaction >> 32) % BUCKET_COUNT];
}

static Entry *find_entry(const Agenda *agenda, uint64_t transaction)
{
    Entry *entry = entry_at(agenda, *bucket_of(agenda, transaction));

    while (entry != NULL && entry->announcement.transaction != transaction)
        entry = entry_at(agenda, entry->chain);
    return entry;
}

Announcement *agenda_find(const Agenda *agenda, uint64_t transaction)
{
    Entry *entry = find_entry(agenda, transaction);

    return entry != NULL ? &entry->announcement : NULL;
}

Announcement *agenda_at(const Agenda *agenda, uint64_t number)
{
    Entry *entry = entry_at(agenda, number);

    return entry != NULL ? &entry->announcement : NULL;
}

uint64_t agenda_newest(const Agenda *agenda)
{
    return agenda->newest;
}

static bool concerns_us(const Agenda *agenda, const Announcement *announcement)
{
    for (size_t i = 0; i < announcement->shares.count; i++) {
        const Collection *collection = announcement->shares.items[i].collection;

        if (collection->carrier != NULL || collection_is_missed(agenda->collections, collection))
            return true;
    }
    return !announcement->has_end;
}

/* Some are never ticked off: those that were sent again, or whose changes were filtered out. */
static bool is_awaited(const Agenda *agenda, const Announcement *announcement, bool is_idle)
{
    bool is_going_on = !announcement->has_end && announcement->number == agenda->newest;

    return !announcement->is_done && concerns_us(agenda, announcement) &&
           announcement->sent_ms >= agenda->done_ms - VIGIL_RESTART_MS &&
           (!is_idle || is_going_on || !vigil_is_old(announcement->sent_ms, VIGIL_RESTART_MS));
}

static void retire_first(Agenda *agenda)
{
    Announcement *first = agenda_at(agenda, agenda->awaited++);

    agenda->share_count -= first->shares.count;
    if (first->shares.capacity > SHARES_KEPT_MAX) {
        free(first->shares.items);
        memset(&first->shares, 0, sizeof first->shares);
    }
}

static void retire(Agenda *agenda, bool is_idle)
{
    while (agenda->awaited <= agenda->newest &&
           !is_awaited(agenda, agenda_at(agenda, agenda->awaited), is_idle))
        retire_first(agenda);
}

void agenda_tick_off(Agenda *agenda, Announcement *announcement)
{
    announcement->is_done = true;
    agenda->done_ms = MAX_OF(agenda->done_ms, announcement->sent_ms);
    retire(agenda, false);
}

static bool make_room(Agenda *agenda, const Sighting *change)
{
    while (agenda->newest + 1 - agenda->awaited == ENTRIES_MAX ||
           agenda->share_count > SHARES_MAX) {
        const Announcement *first = agenda_at(agenda, agenda->awaited);

        if (change != NULL && first->sent_ms >= change->message->timestamp_ms &&
            (uint64_t)first->time_ms >= change->point.time_us / 1000)
            return false;
        retire_first(agenda);
    }
    return true;
}

static Entry *add_entry(Agenda *agenda, uint64_t transaction)
{
    uint64_t *bucket = bucket_of(agenda, transaction);
    Entry *entry = entry_at(agenda, ++agenda->newest);

    *entry = (Entry){
        .announcement = {transaction, agenda->newest, .shares = entry->announcement.shares},
        .chain = *bucket,
    };
    entry->announcement.shares.count = 0;
    *bucket = agenda->newest;
    return entry;
}

static int64_t count_of(const Datum *object, const char *name)
{
    const Datum *count = datum_member(object, name);

    return datum_is(count, DATUM_INTEGER) ? MAX_OF(count->integer, 0) : 0;
}

static void read_shares(Agenda *agenda, Announcement *announcement, const Datum *list)
{
    if (!datum_is(list, DATUM_ARRAY) || announcement->number < agenda->awaited)
        return;
    DATUM_FOR_EACH(item, list)
    {
        const Datum *name = datum_member(item, "data_collection");
        int64_t count = count_of(item, "event_count");

        if (!datum_is(name, DATUM_STRING) || count == 0 || count > UINT32_MAX)
            continue;
        Share share = {collections_name(agenda->collections, name->text), count};

        if (share.collection != NULL)
            LIST_PUSH(&announcement->shares, share);
    }
    agenda->share_count += announcement->shares.count;
}

/* One whose END comes after it was retired is entered anew. */
static void note_boundary(Agenda *agenda, const Feed *feed)
{
    const Lane *lane = &feed->lane;
    const Datum *body = lane->event.transaction;
    uint64_t transaction = digest_transaction(body);
    Entry *entry = find_entry(agenda, transaction);
    bool is_end = lane->event.kind == EVENT_END;

    if (transaction == 0 ||
        (entry != NULL && (entry->announcement.has_end || entry->announcement.is_done || !is_end)))
        return;
    if (entry == NULL || entry->announcement.number < agenda->awaited)
        entry = add_entry(agenda, transaction);
    entry->spots[is_end] = (Spot){feed, lane->offset, lane->witness};
    if (lane->head->offset > lane->offset + 1)
        entry->spots[is_end] = (Spot){feed, lane->head->offset - 1, 0};
    entry->announcement.sent_ms = lane->head->timestamp_ms;
    entry->announcement.time_ms = count_of(body, "ts_ms");
    entry->announcement.has_end = is_end;
    if (is_end)
        read_shares(agenda, &entry->announcement, datum_member(body, "data_collections"));
}

static bool take(Agenda *agenda, Feed *feed, Error *err)
{
    Lane *lane = &feed->lane;
    EventKind kind = lane->event.kind;

    if (lane->fault == NULL && (kind == EVENT_BEGIN || kind == EVENT_END)) {
        note_boundary(agenda, feed);
    } else if (lane->fault != NULL || (kind != EVENT_NOTICE && kind != EVENT_TOMBSTONE)) {
        if (lane->fault != NULL ? !lane_reject(lane, &agenda->mark, err)
                                : !lane_deliver(lane, NULL, &agenda->mark, err))
            return false;
        feed->delivered = lane->head->offset;
    }
    lane_pop(lane);
    return true;
}

/* The one whose head was sent first; NULL with the reason in `state`. */
static bool choose_feed(Agenda *agenda, Feed **out, AgendaState *state, Error *err)
{
    *out = NULL;
    *state = AGENDA_DRAINED;
    for (size_t i = 0; i < agenda->width; i++) {
        Feed *feed = &agenda->feeds[i];
        const Lane *lane = &feed->lane;

        if (!lane_look(&feed->lane, err))
            return false;
        if (lane->head == NULL && !lane_is_drained(lane)) {
            *out = NULL;
            *state = AGENDA_FETCHING;
            break;
        }
        if (lane->head != NULL &&
            (*out == NULL || lane->head->timestamp_ms < (*out)->lane.head->timestamp_ms))
            *out = feed;
    }
    return true;
}

bool agenda_seek(Agenda *agenda, const Sighting *change, size_t *budget, AgendaState *out,
                 Error *err)
{
    for (;; (*budget)--) {
        const Announcement *sought = change ? agenda_find(agenda, change->transaction) : NULL;
        Feed *feed = NULL;

        if (sought != NULL && (sought->has_end || sought->is_done))
            *out = AGENDA_FOUND;
        else if (*budget == 0)
            *out = AGENDA_FETCHING;
        else if (!make_room(agenda, change))
            *out = AGENDA_FULL;
        else if (!choose_feed(agenda, &feed, out, err))
            return false;
        if (feed == NULL)
            break;
        if (!take(agenda, feed, err))
            return false;
    }
    if (change == NULL)
        retire(agenda, true);
    return true;
}

static Spot find_resumption(const Agenda *agenda, const Feed *feed)
{
    Spot first = {.offset = INT64_MAX};

    for (uint64_t number = agenda->awaited; number <= agenda->newest; number++) {
        const Entry *entry = entry_at(agenda, number);

        for (size_t i = 0; i < COUNT_OF(entry->spots) && !entry->announcement.is_done; i++)
            if (entry->spots[i].feed == feed && entry->spots[i].offset < first.offset)
                first = entry->spots[i];
    }
    return first.offset < feed->delivered ? (Spot){feed, feed->delivered, 0} : first;
}

void agenda_report(const Agenda *agenda, Places *places)
{
    for (size_t i = 0; i < agenda->width; i++) {
        const Feed *feed = &agenda->feeds[i];
        Spot spot = find_resumption(agenda, feed);

        if (spot.feed != NULL)
            lane_report_at(&feed->lane, spot.offset, spot.witness, NULL, places);
        else
            lane_report(&feed->lane, NULL, places);
    }
}

bool agenda_has_reached(const Agenda *agenda, const Places *places)
{
    for (size_t i = 0; i < agenda->width; i++) {
        const Lane *lane = &agenda->feeds[i].lane;

        if (lane_passed(lane) < lane_goal(lane, places))
            return false;
    }
    return true;
}
