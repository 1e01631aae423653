/* TiCDC sends changes in no order, and some of them twice. Only its watermarks say what is
 * complete.
 *
 * So this takes turns: it reads each partition up to its next watermark, and then delivers all that
 * lies below the lowest of those, the cut. To the caller that is one transaction, as a transaction
 * of TiDB may have rows in any of the topics. A report has the cut, and offsets from before all
 * that is still held, so a crash loses only what the next sequencer reads again.
 *
 * A topic is left out of the cut once it has kept the others waiting with nothing more to read. It
 * then goes by its own watermarks, until they have caught up. */
#include "source/kafka/canal/canal_sequencer.h"

#include "base/clock.h"
#include "source/kafka/canal/feed.h"

enum {
    PATIENCE_MS = 3000,
    PATIENCE_WITH_CHANGES_MS = 15000, /* what it holds may be a part of the others' transactions */
    STEP_MS_MAX = 250, /* a longer gap is our own stall, in which no topic could be heard */
};

typedef struct {
    Sequencer base;
    const SequencerOptions *options;
    int64_t (*now_ms)(void);
    int64_t last_ms;
    Feed *feeds;
    size_t feed_count;
    size_t turn;
    Spool spool;

    bool is_delivering;
    bool is_first_sieved; /* the first that is due has passed, and its delivery has failed */
    Event event;
    Buffer mark;
} CanalSequencer;

#define FOR_EACH_FEED(feed, self) \
    for (Feed * (feed) = (self)->feeds; (feed) < (self)->feeds + (self)->feed_count; (feed)++)

Sequencer *canal_sequencer_create(const SequencerOptions *options, int64_t (*now_ms)(void))
{
    CanalSequencer *self = NEW(CanalSequencer);

    *self = (CanalSequencer){
        .base.kind = &canal_sequencer,
        .options = options,
        .now_ms = now_ms,
        .last_ms = now_ms(),
        .feeds = NEW_ARRAY(Feed, options->from->count),
        .feed_count = options->from->count,
        .spool.file.folder = options->cache_folder,
    };
    for (size_t i = 0; i < self->feed_count; i++)
        feed_open(&self->feeds[i], options, &options->from->items[i], &self->spool);
    return &self->base;
}

static Sequencer *create(const SequencerOptions *options)
{
    return canal_sequencer_create(options, clock_monotonic_ms);
}

static void free_sequencer(Sequencer *sequencer)
{
    CanalSequencer *self = (CanalSequencer *)sequencer;

    FOR_EACH_FEED(feed, self)
    {
        feed_close(feed);
    }
    free(self->feeds);
    event_free(&self->event);
    buffer_free(&self->mark);
    free(self);
}

/* A buffer may have twice the room that it uses. */
static bool keep_within_memory(CanalSequencer *self, Error *err)
{
    HeldQueue *largest = &self->feeds[0].queue;

    if (self->spool.bytes_in_memory <= self->options->memory_bytes / 2)
        return true;
    FOR_EACH_FEED(feed, self)
    {
        if (feed->queue.bytes.size > largest->bytes.size)
            largest = &feed->queue;
    }
    return held_queue_spill(largest, err);
}

static bool read_feed(CanalSequencer *self, Feed *feed, size_t *budget, Error *err)
{
    for (size_t i = 0; i < feed->taps.count; i++) {
        for (bool has_read = true; has_read && *budget > 0; *budget -= has_read)
            if (!feed_read(feed, &feed->taps.items[i], &has_read, err) ||
                !keep_within_memory(self, err))
                return false;
    }
    return true;
}

static bool read_feeds(CanalSequencer *self, size_t *budget, Error *err)
{
    for (size_t i = 0; i<self->feed_count && * budget> 0; i++) {
        self->turn = (self->turn + 1) % self->feed_count;
        if (!read_feed(self, &self->feeds[self->turn], budget, err))
            return false;
    }
    return true;
}

static bool is_in_cut(const Feed *feed)
{
    return !feed->is_left_behind && feed->applied < feed->until;
}

/* For a topic that has nothing more to read, while another has settled up to `waiting`. */
static void stop_waiting(const CanalSequencer *self, Feed *feed, uint64_t waiting)
{
    bool has_changes = held_queue_peek(&feed->queue) != NULL;
    uint64_t before = feed_settled(feed);

    for (size_t i = 0; has_changes && i < self->feed_count; i++) {
        uint64_t ending = endings_find(&feed->endings, &self->feeds[i].endings);

        feed_end_at(feed, MIN_OF(ending, waiting));
    }
    if (feed_settled(feed) == before && (!has_changes || feed->lag_ms >= PATIENCE_WITH_CHANGES_MS))
        feed->is_left_behind = true;
}

/* Watermarks reach the topics of one changefeed moments apart, and those moments are forgiven. */
static void pass_time(CanalSequencer *self)
{
    int64_t now_ms = self->now_ms();
    int64_t elapsed_ms = MIN_OF(now_ms - self->last_ms, STEP_MS_MAX);
    uint64_t waiting = 0;

    self->last_ms = now_ms;
    if (elapsed_ms == 0)
        return;
    FOR_EACH_FEED(feed, self)
    {
        uint64_t settled = feed_settled(feed);

        if (is_in_cut(feed) && settled > feed->applied)
            waiting = MAX_OF(waiting, settled);
    }
    FOR_EACH_FEED(feed, self)
    {
        bool lags = is_in_cut(feed) && feed_settled(feed) < waiting && feed_is_dry(feed);

        feed->lag_ms = lags ? feed->lag_ms + elapsed_ms : MAX_OF(feed->lag_ms - elapsed_ms, 0);
        if (lags && feed->lag_ms >= PATIENCE_MS)
            stop_waiting(self, feed, waiting);
        feed_pass_time(feed, elapsed_ms);
    }
}

/* Whether any topic can go on. */
static bool set_targets(CanalSequencer *self)
{
    uint64_t cut = UINT64_MAX;
    bool has_risen = false;

    FOR_EACH_FEED(feed, self)
    {
        feed->target = feed_settled(feed);
        if (is_in_cut(feed))
            cut = MIN_OF(cut, feed->target);
    }
    FOR_EACH_FEED(feed, self)
    {
        if (feed->is_left_behind && feed->target >= cut) {
            feed->is_left_behind = false;
            feed->lag_ms = 0;
        }
        feed->target = MAX_OF(MIN_OF(feed->target, cut), feed->applied);
        has_risen = has_risen || feed->target > feed->applied;
    }
    return has_risen;
}

static const Held *first_due(const Feed *feed)
{
    const Held *held = held_queue_peek(&feed->queue);

    return held != NULL && held->commit_ts <= feed->target ? held : NULL;
}

static Feed *find_next_feed(const CanalSequencer *self)
{
    const Held *first = NULL;
    Feed *next = NULL;

    FOR_EACH_FEED(feed, self)
    {
        const Held *held = first_due(feed);

        if (held != NULL && (first == NULL || held_compare_turns(held, first) < 0)) {
            first = held;
            next = feed;
        }
    }
    return next;
}

/* The row as it was, from an update that may name only what it changed. */
static const Datum *whole_before(Event *event)
{
    Datum *row =
        ARENA_ARRAY(&event->arena, Datum, (size_t)event->after->span + event->before->span);
    const Datum *old = event->before + 1;

    row[0] = (Datum){.count = event->after->count, .span = 1, .kind = DATUM_OBJECT};
    DATUM_FOR_EACH(value, event->after)
    {
        bool has_changed =
            old < event->before + event->before->span && slice_equal(old->name, value->name);
        const Datum *chosen = has_changed ? old : value;

        memcpy(row + row->span, chosen, chosen->span * sizeof *row);
        row->span += chosen->span;
        old += has_changed ? old->span : 0;
    }
    return row;
}

/* A change of key is held twice. The row of a delete may be only its key, and so must not pass for
 * the table's newest columns. */
static void fit_to_rank(Event *event, HeldRank rank)
{
    event->age = rank == RANK_DELETE ? AGE_UNKNOWN : AGE_NEWEST;
    if (event->kind != EVENT_UPDATE || rank == RANK_UPDATE)
        return;
    if (rank == RANK_INSERT) {
        event->kind = EVENT_INSERT;
        event->before = NULL;
    } else {
        event->kind = EVENT_DELETE;
        event->before = event->has_sparse_before ? whole_before(event) : event->before;
        event->after = NULL;
    }
    event->has_sparse_before = false;
}

static bool hand_over(CanalSequencer *self, const Feed *feed, const Held *held, Error *err)
{
    const Outlet *outlet = &self->options->outlet;
    Slice identity = held_identity(held);
    const uint8_t *key = identity.data + identity.size;
    Decoder *decoder = self->options->decoder;
    Message message = {
        .topic = feed->topic->topic,
        .partition = held->partition,
        .offset = held->offset,
        .timestamp_ms = held->timestamp_ms,
        .key = slice_make(held->has_key ? key : NULL, held->key_size),
        .value = slice_make(held->has_value ? key + held->key_size : NULL, held->value_size),
    };

    if (held->rank == RANK_BAD)
        return outlet->reject(
            outlet->context, &message, (const char *)identity.data,
            place_mark_offset(feed->topic, held->partition, held->offset, &self->mark), err);
    if (!decoder->decode(decoder, &message, &self->event, err))
        return false;
    fit_to_rank(&self->event, held->rank);
    return outlet->deliver(outlet->context, &self->event, NULL,
                           place_mark_commit_ts(feed->topic, held->commit_ts, &self->mark), err);
}

/* Those of its first timestamp and rank. */
static bool deliver_turn(CanalSequencer *self, Feed *feed, size_t *budget, Error *err)
{
    const Held *held = held_queue_peek(&feed->queue);
    Held first = *held;

    for (; *budget > 0 && held != NULL && held_compare_turns(held, &first) == 0; (*budget)--) {
        self->is_first_sieved = self->is_first_sieved || sieve_passes(&feed->sieve, held);
        if (self->is_first_sieved && !hand_over(self, feed, held, err))
            return false;
        self->is_first_sieved = false;
        if (!held_queue_pop(&feed->queue, err))
            return false;
        held = held_queue_peek(&feed->queue);
    }
    return true;
}

static bool deliver(CanalSequencer *self, size_t *budget, Error *err)
{
    for (Feed *next; (next = find_next_feed(self)) != NULL;) {
        if (*budget == 0)
            return true;
        if (!deliver_turn(self, next, budget, err))
            return false;
    }
    FOR_EACH_FEED(feed, self)
    {
        feed_set_applied(feed, feed->target);
    }
    self->is_delivering = false;
    return true;
}

static bool step(Sequencer *sequencer, size_t *budget, bool stop_at_commit, Error *err)
{
    CanalSequencer *self = (CanalSequencer *)sequencer;

    pass_time(self);
    while (*budget > 0) {
        size_t before = *budget;

        if (self->is_delivering) {
            if (!deliver(self, budget, err))
                return false;
            continue;
        }
        if (stop_at_commit)
            break;
        self->is_delivering = set_targets(self);
        if (self->is_delivering)
            continue;
        if (!read_feeds(self, budget, err))
            return false;
        if (*budget == before)
            break;
    }
    return true;
}

static bool in_transaction(const Sequencer *sequencer)
{
    return ((const CanalSequencer *)sequencer)->is_delivering;
}

static void report(const Sequencer *sequencer, Places *places)
{
    const CanalSequencer *self = (const CanalSequencer *)sequencer;

    CHECK(!self->is_delivering);
    FOR_EACH_FEED(feed, self)
    {
        feed_report(feed, places);
    }
}

static bool has_reached(const Sequencer *sequencer, const Places *places)
{
    const CanalSequencer *self = (const CanalSequencer *)sequencer;

    FOR_EACH_FEED(feed, self)
    {
        if (!feed_has_reached(feed, places))
            return false;
    }
    return !self->is_delivering;
}

const SequencerKind canal_sequencer = {
    .create = create,
    .free = free_sequencer,
    .step = step,
    .in_transaction = in_transaction,
    .report = report,
    .has_reached = has_reached,
};
