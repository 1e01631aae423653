#include "source/kafka/order/gate.h"

#include "base/clock.h"
#include "base/log.h"
#include "source/kafka/order/lineup.h"
#include "source/kafka/order/tally.h"
#include "source/kafka/order/vigil.h"

enum {
    NEW_TOPIC_MS = 10000,
    WARNING_INTERVAL_MS = 60000,
    OPEN_TRANSACTIONS_MAX = 1024,
};

struct Gate {
    const SequencerOptions *options;
    Carriers carriers;
    Collections collections;
    Agenda *agenda;
    bool
        has_ordered_ends; /* they come by one partition, so none is lost while a later one is not */
    Tally tally;

    Lineup lineup;             /* those that are ready */
    LIST(Carrier *) unsettled; /* those that are not that, nor idle */

    uint64_t begun;       /* the highest number of an announcement that was */
    uint64_t unannounced; /* the last transaction that was begun with none */
    Vigil for_end;
    Vigil for_topic;
    Vigil for_earlier;
    Vigil for_changes;
    bool awaits_later; /* nothing more can go through until the connector sends more */
    int64_t quiet_until_ms;
};

Gate *gate_create(const SequencerOptions *options, const TopicPlace *transactions,
                  Braid *const *braids, size_t count)
{
    Gate *gate = NEW(Gate);

    gate->options = options;
    gate->has_ordered_ends = transactions->partitions.count == 1;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&gate->carriers, (Carrier){.braid = braids[i]});
    gate->collections = (Collections){.options = options, .carriers = &gate->carriers};
    gate->agenda = agenda_create(options, transactions, &gate->collections);
    return gate;
}

void gate_free(Gate *gate)
{
    agenda_free(gate->agenda);
    tally_release(&gate->tally);
    collections_free(&gate->collections);
    free(gate->carriers.items);
    free(gate->lineup.items);
    free(gate->unsettled.items);
    free(gate);
}

static void warn(Gate *gate, const Carrier *carrier, const char *what)
{
    int64_t now_ms = clock_monotonic_ms();

    if (now_ms < gate->quiet_until_ms)
        return;
    gate->quiet_until_ms = now_ms + WARNING_INTERVAL_MS;
    log_warn("a transaction in topic %s %s in %s, so a checkpoint may hold only a part of it; see "
             "that the connector is running, and that no filter, compaction or retention takes "
             "messages from either topic",
             braid_topic(carrier->braid)->topic, what, gate->options->transactions);
}

static bool is_open(const Gate *gate)
{
    return gate->tally.transactions.count > 0;
}

static void close_all(Gate *gate)
{
    tally_close(&gate->tally);
    vigil_end(&gate->for_changes);
}

/* A change is counted first, as it does not outlast its taking. It does not count twice. */
static bool take(Gate *gate, Carrier *carrier, size_t *budget, Error *err)
{
    const Sighting *former = braid_next_former(carrier->braid);
    const Sighting *next = braid_next(carrier->braid);

    if (next->event == NULL) {
        carrier->bad_count++;
    } else if (tally_has(&gate->tally, next->transaction)) {
        Collection *collection = collections_meet(&gate->collections, next, carrier);

        if (former != NULL)
            tally_count(&gate->tally, former, collection);
        tally_count(&gate->tally, next, collection);
    }
    if (!braid_take(carrier->braid, err))
        return false;
    if (!gate->for_changes.is_over && is_open(gate))
        vigil_end(&gate->for_changes);
    lineup_remove(&gate->lineup, carrier);
    LIST_PUSH(&gate->unsettled, carrier);
    *budget -= MIN_OF(*budget, 1);
    return true;
}

/* What a rewound topic shows has been counted before. */
static bool prepare(Braid *braid, size_t *budget, Error *err)
{
    for (;; (*budget)--) {
        if (!braid_prepare(braid, budget, err))
            return false;
        if (*budget == 0 || !braid_is_rewound(braid) || braid_state(braid) != BRAID_READY)
            return true;
        if (!braid_take(braid, err))
            return false;
    }
}

static bool settle(Gate *gate, size_t *budget, Error *err)
{
    for (size_t i = gate->unsettled.count; i-- > 0;) {
        Carrier *carrier = gate->unsettled.items[i];

        if (!prepare(carrier->braid, budget, err))
            return false;
        BraidState state = braid_state(carrier->braid);

        if (state == BRAID_READY)
            lineup_add(&gate->lineup, braid_next(carrier->braid), carrier);
        if (state == BRAID_READY || state == BRAID_IDLE)
            gate->unsettled.items[i] = gate->unsettled.items[--gate->unsettled.count];
    }
    return true;
}

/* How long an END may yet take, or -1 for as long as the connector is away. What has been announced
 * since with an earlier time was only sent again. */
static int64_t end_limit_ms(const Gate *gate, const Sighting *change, const Announcement *begin)
{
    int64_t time_ms = MAX_OF((int64_t)(change->point.time_us / 1000), begin ? begin->time_ms : 0);
    int64_t limit_ms = begin != NULL && !is_open(gate) ? -1 : VIGIL_RESTART_MS;
    const Announcement *other;

    for (uint64_t number = agenda_newest(gate->agenda);
         (other = agenda_at(gate->agenda, number)) != begin && other != NULL &&
         other->sent_ms >= change->message->timestamp_ms;
         number--) {
        if (other->is_done || other->time_ms < time_ms)
            continue;
        if (other->time_ms > time_ms)
            return gate->has_ordered_ends ? VIGIL_RACE_MS : VIGIL_RESTART_MS;
        limit_ms = VIGIL_RESTART_MS;
    }
    return limit_ms;
}

static bool awaits_end(Gate *gate, Carrier *carrier, const Sighting *change,
                       const Announcement *begin)
{
    if (gate->options->until != NULL || (begin == NULL && carrier->lacks_ends))
        return false;
    int64_t limit_ms = end_limit_ms(gate, change, begin);

    if (limit_ms >= 0 && vigil_is_over(&gate->for_end, change->message->timestamp_ms, limit_ms)) {
        carrier->lacks_ends = limit_ms == VIGIL_RESTART_MS;
        return false;
    }
    gate->awaits_later = limit_ms < 0 || gate->for_end.is_long;
    return true;
}

/* A table's topic is made with its first change. */
static bool awaits_topic(Gate *gate, const Announcement *announcement)
{
    for (size_t i = 0; i < announcement->shares.count; i++) {
        Collection *collection = announcement->shares.items[i].collection;

        if (!collection_is_missed(&gate->collections, collection))
            continue;
        if (!vigil_is_over(&gate->for_topic, -1, NEW_TOPIC_MS)) {
            gate->options->outlet.miss_topic(gate->options->outlet.context);
            return true;
        }
        collection->is_missed = false;
    }
    return false;
}

static bool lacks_changes(const Announcement *announcement)
{
    for (size_t i = 0; i < announcement->shares.count; i++) {
        const Share *share = &announcement->shares.items[i];
        const Carrier *carrier = share->collection->carrier;

        if (carrier != NULL && braid_state(carrier->braid) == BRAID_IDLE &&
            share->count > carrier->bad_count)
            return true;
    }
    return false;
}

/* So that checkpoints follow the order of the commits, even if these share no table. */
static bool awaits_earlier(Gate *gate, const Announcement *announcement)
{
    const Announcement *earlier;

    for (uint64_t number = announcement->number - 1;
         number > gate->begun && (earlier = agenda_at(gate->agenda, number)) != NULL; number--)
        if (!earlier->is_done && lacks_changes(earlier))
            return !vigil_is_over(&gate->for_earlier, announcement->sent_ms, VIGIL_RACE_MS);
    return false;
}

/* It is better to wait before a transaction than in it, where no round can end. */
static bool awaits_changes(Gate *gate, const Announcement *announcement)
{
    if (is_open(gate) || gate->options->until != NULL)
        return false;
    if (awaits_topic(gate, announcement) || awaits_earlier(gate, announcement))
        return true;
    if (!lacks_changes(announcement) ||
        vigil_is_over(&gate->for_changes, announcement->sent_ms, VIGIL_RESTART_MS))
        return false;
    gate->awaits_later = gate->for_changes.is_long;
    return true;
}

static void begin(Gate *gate, Carrier *carrier, const Sighting *change, Announcement *announcement)
{
    tally_open(&gate->tally, change, announcement);
    if (announcement == NULL || !announcement->has_end)
        warn(gate, carrier, "has no END");
    if (announcement == NULL) {
        gate->unannounced = change->transaction;
    } else {
        carrier->lacks_ends = false;
        gate->begun = MAX_OF(gate->begun, announcement->number);
        agenda_tick_off(gate->agenda, announcement);
    }
    vigil_end(&gate->for_end);
    vigil_end(&gate->for_topic);
    vigil_end(&gate->for_earlier);
}

/* Says whether what the topic has next may go through, and begins its transaction if need be. */
static bool admit(Gate *gate, Carrier *carrier, size_t *budget, bool *out, Error *err)
{
    const Sighting *change = braid_next(carrier->braid);
    AgendaState state;

    *out = change->transaction == 0 || change->transaction == gate->unannounced;
    if (*out)
        return true;
    if (!agenda_seek(gate->agenda, change, budget, &state, err))
        return false;
    Announcement *announcement = agenda_find(gate->agenda, change->transaction);

    *out = announcement != NULL && announcement->is_done;
    if (*out || state == AGENDA_FETCHING)
        return true;
    (void)collections_meet(&gate->collections, change, carrier);
    *out = state == AGENDA_FOUND
               ? !awaits_changes(gate, announcement)
               : state == AGENDA_FULL || !awaits_end(gate, carrier, change, announcement);
    if (*out)
        begin(gate, carrier, change, announcement);
    return true;
}

static Carrier *find_ready(const Gate *gate, bool is_of_open)
{
    for (size_t i = 0; i < gate->lineup.count; i++) {
        uint64_t transaction = gate->lineup.items[i].sighting->transaction;

        if (is_of_open ? tally_has(&gate->tally, transaction) : transaction == 0)
            return gate->lineup.items[i].owner;
    }
    return NULL;
}

static bool is_fetching(const Gate *gate)
{
    for (size_t i = 0; i < gate->unsettled.count; i++)
        if (braid_state(gate->unsettled.items[i]->braid) == BRAID_FETCHING)
            return true;
    return false;
}

/* Which topic must go on for the debtor to come to what it owes, or NULL if it is past that. A
 * change with no key that was lost may be sent again to any partition, behind later ones. */
static Carrier *find_detour(const Gate *gate, Carrier *debtor)
{
    const Sighting *next = braid_next(debtor->braid);

    if (gate->tally.transactions.count == OPEN_TRANSACTIONS_MAX)
        return NULL;
    if (next->transaction == 0 || !tally_ends_before(&gate->tally, next))
        return debtor;
    bool may_be_behind = braid_topic(debtor->braid)->partitions.count > 1 &&
                         next->message->timestamp_ms - VIGIL_RESTART_MS < gate->tally.sent_ms;

    return may_be_behind ? gate->lineup.items[0].owner : NULL;
}

/* For open transactions of which no topic has a change next. Gives the topic that may have some
 * behind what it has, or else closes them, or else leaves them to wait. */
static Carrier *pursue(Gate *gate)
{
    Carrier *short_of = NULL;
    bool may_come = false;

    for (size_t i = 0; i < gate->tally.collections.count; i++) {
        Carrier *debtor = tally_debtor(&gate->tally, i);

        if (debtor == NULL)
            continue;
        BraidState state = braid_state(debtor->braid);

        if (state == BRAID_LINGERING)
            return NULL;
        Carrier *detour = state == BRAID_READY ? find_detour(gate, debtor) : NULL;

        if (detour != NULL)
            return detour;
        short_of = debtor;
        may_come = may_come || braid_has_drained_partition(debtor->braid);
    }
    if (may_come && !vigil_is_over(&gate->for_changes, gate->tally.sent_ms, VIGIL_RESTART_MS))
        return NULL;
    if (short_of != NULL)
        warn(gate, short_of, "has fewer changes than were counted");
    close_all(gate);
    return NULL;
}

/* Does one thing, if there is any to do. */
static bool advance(Gate *gate, size_t *budget, bool *has_moved, Error *err)
{
    Carrier *carrier = NULL;
    bool may_pass = true;
    AgendaState state;

    *has_moved = false;
    if (is_open(gate)) {
        if (is_fetching(gate))
            return true;
        carrier = find_ready(gate, true);
        if (carrier == NULL && (carrier = pursue(gate)) != NULL &&
            !admit(gate, carrier, budget, &may_pass, err))
            return false;
        *has_moved = !is_open(gate);
    } else if (gate->unsettled.count == 0) {
        if (gate->lineup.count == 0)
            return agenda_seek(gate->agenda, NULL, budget, &state, err);
        carrier = gate->lineup.items[0].owner;
        if (!admit(gate, carrier, budget, &may_pass, err))
            return false;
        if (!may_pass && *budget > 0) {
            carrier = find_ready(gate, false);
            may_pass = true;
        }
    }
    if (carrier == NULL || !may_pass)
        return true;
    *has_moved = true;
    return take(gate, carrier, budget, err);
}

bool gate_step(Gate *gate, size_t *budget, bool stop_at_commit, Error *err)
{
    gate->lineup.count = 0;
    gate->unsettled.count = 0;
    for (size_t i = 0; i < gate->carriers.count; i++) {
        braid_wake(gate->carriers.items[i].braid);
        LIST_PUSH(&gate->unsettled, &gate->carriers.items[i]);
    }
    for (bool has_moved = true; has_moved && *budget > 0;) {
        if (stop_at_commit && !gate_in_transaction(gate))
            break;
        gate->awaits_later = false;
        if (!settle(gate, budget, err) || (*budget > 0 && !advance(gate, budget, &has_moved, err)))
            return false;
        gate->awaits_later = gate->awaits_later && !has_moved;
    }
    return true;
}

bool gate_in_transaction(const Gate *gate)
{
    if (is_open(gate))
        return true;
    for (size_t i = 0; i < gate->carriers.count; i++)
        if (braid_in_transaction(gate->carriers.items[i].braid))
            return true;
    return false;
}

void gate_report(const Gate *gate, Places *places)
{
    agenda_report(gate->agenda, places);
}

bool gate_has_reached(const Gate *gate, const Places *places)
{
    bool is_idle = true;

    if (gate_in_transaction(gate))
        return false;
    if (gate->awaits_later)
        return true;
    for (size_t i = 0; i < gate->carriers.count; i++) {
        const Braid *braid = gate->carriers.items[i].braid;

        if (!braid_has_reached(braid, places))
            return false;
        is_idle = is_idle && braid_state(braid) == BRAID_IDLE;
    }
    return !is_idle || agenda_has_reached(gate->agenda, places);
}
