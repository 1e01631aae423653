#include "source/kafka/order/gate.h"

#include "base/clock.h"
#include "base/log.h"
#include "source/kafka/order/lineup.h"
#include "source/kafka/order/mark.h"
#include "source/kafka/order/tally.h"
#include "source/kafka/order/usher.h"

enum {
    WARNING_INTERVAL_MS = 60000,
    OPEN_TRANSACTIONS_MAX = 1024,
};

struct Gate {
    const SequencerOptions *options;
    Carriers carriers;
    Collections collections;
    Agenda *agenda;
    Usher usher;
    Tally tally;

    Lineup lineup;             /* those that are ready */
    LIST(Carrier *) unsettled; /* those that are not that, nor idle */

    uint64_t unannounced; /* the last transaction that was begun with none */
    bool is_repeat;       /* all the open transactions are suspected of being sent again */
    int64_t quiet_until_ms;
};

Gate *gate_create(const SequencerOptions *options, const TopicPlace *transactions,
                  Braid *const *braids, size_t count)
{
    Gate *gate = NEW(Gate);

    gate->options = options;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&gate->carriers, (Carrier){.braid = braids[i]});
    gate->collections = (Collections){.options = options, .carriers = &gate->carriers};
    gate->agenda = agenda_create(options, transactions, &gate->collections);
    gate->usher = (Usher){
        .options = options,
        .agenda = gate->agenda,
        .collections = &gate->collections,
        .has_ordered_ends = transactions->partitions.count == 1,
    };
    for (size_t i = 0; i < count; i++)
        marks_raise(&gate->usher.start, braid_topic(braids[i]));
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
    gate->is_repeat = false;
    vigil_end(&gate->usher.for_changes);
}

/* A change is counted first, as it does not outlast its taking. It does not count twice. */
static bool take(Gate *gate, Carrier *carrier, size_t *budget, Error *err)
{
    const Sighting *former = braid_next_former(carrier->braid);
    const Sighting *next = braid_next(carrier->braid);

    if (next->event == NULL) {
        carrier->bad_count += !next->is_doubted;
    } else if (tally_has(&gate->tally, next->transaction)) {
        Collection *collection = collections_meet(&gate->collections, next, carrier);

        if (former != NULL)
            tally_count(&gate->tally, former, collection);
        tally_count(&gate->tally, next, collection);
    }
    if (!braid_take(carrier->braid, err))
        return false;
    if (!gate->usher.for_changes.is_over && is_open(gate))
        vigil_end(&gate->usher.for_changes);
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

static void begin(Gate *gate, Carrier *carrier, const Sighting *change, Announcement *announcement)
{
    bool is_repeat = usher_suspects_repeat(&gate->usher, change);

    /* What a repeat is short of must not hold up another transaction. */
    if (gate->is_repeat && !is_repeat)
        close_all(gate);
    if (!is_open(gate))
        gate->is_repeat = is_repeat;
    tally_open(&gate->tally, change, is_repeat == gate->is_repeat ? announcement : NULL);
    if (announcement == NULL || !announcement->has_end)
        warn(gate, carrier, "has no END");
    if (announcement == NULL)
        gate->unannounced = change->transaction;
    usher_let_in(&gate->usher, carrier, announcement);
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
    if (state == AGENDA_FOUND)
        *out = is_open(gate) || !usher_awaits_changes(&gate->usher, change, announcement);
    else
        *out = state == AGENDA_FULL ||
               !usher_awaits_end(&gate->usher, carrier, change, announcement, is_open(gate));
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
    bool may_be_behind = !gate->is_repeat && braid_topic(debtor->braid)->partitions.count > 1 &&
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
    if (may_come && !vigil_is_over(&gate->usher.for_changes, gate->tally.sent_ms,
                                   gate->is_repeat ? VIGIL_RACE_MS : VIGIL_RESTART_MS))
        return NULL;
    if (short_of != NULL && !gate->is_repeat)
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
        gate->usher.awaits_later = false;
        if (!settle(gate, budget, err) || (*budget > 0 && !advance(gate, budget, &has_moved, err)))
            return false;
        gate->usher.awaits_later = gate->usher.awaits_later && !has_moved;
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
    if (gate->usher.awaits_later)
        return true;
    for (size_t i = 0; i < gate->carriers.count; i++) {
        const Braid *braid = gate->carriers.items[i].braid;

        if (!braid_has_reached(braid, places))
            return false;
        is_idle = is_idle && braid_state(braid) == BRAID_IDLE;
    }
    return !is_idle || agenda_has_reached(gate->agenda, places);
}
