/* Each partition is a track, which drops what was sent before. The tracks of a topic are merged in
 * a braid. The braids take turns, or with a transaction topic all go through one gate. */
#include "base/text.h"
#include "source/kafka/order/gate.h"

enum {
    TURN_MESSAGES_MAX = 256
};

typedef struct {
    Sequencer base;
    LIST(Braid *) braids;
    size_t turn; /* it passes only between transactions */
    Gate *gate;  /* or NULL */
} DebeziumSequencer;

static Sequencer *create(const SequencerOptions *options)
{
    DebeziumSequencer *self = NEW(DebeziumSequencer);
    const TopicPlace *transactions = NULL;

    self->base.kind = &debezium_sequencer;
    for (size_t i = 0; i < options->from->count; i++) {
        const TopicPlace *topic = &options->from->items[i];

        if (text_equal(topic->topic, options->transactions))
            transactions = topic;
        else
            LIST_PUSH(&self->braids, braid_create(options, topic));
    }
    if (transactions != NULL)
        self->gate = gate_create(options, transactions, self->braids.items, self->braids.count);
    return &self->base;
}

static void free_sequencer(Sequencer *sequencer)
{
    DebeziumSequencer *self = (DebeziumSequencer *)sequencer;

    if (self->gate != NULL)
        gate_free(self->gate);
    for (size_t i = 0; i < self->braids.count; i++)
        braid_free(self->braids.items[i]);
    free(self->braids.items);
    free(self);
}

static bool in_transaction(const Sequencer *sequencer)
{
    const DebeziumSequencer *self = (const DebeziumSequencer *)sequencer;

    if (self->gate != NULL)
        return gate_in_transaction(self->gate);
    return self->braids.count > 0 && braid_in_transaction(self->braids.items[self->turn]);
}

static bool take_turn(Braid *braid, size_t most, size_t *budget, Error *err)
{
    braid_wake(braid);
    for (size_t taken = 0; *budget > 0; taken++, (*budget)--) {
        if (!braid_prepare(braid, budget, err))
            return false;
        if (*budget == 0 || braid_state(braid) != BRAID_READY ||
            (taken >= most && !braid_in_transaction(braid)))
            break;
        if (!braid_take(braid, err))
            return false;
    }
    return true;
}

static bool step(Sequencer *sequencer, size_t *budget, bool stop_at_commit, Error *err)
{
    DebeziumSequencer *self = (DebeziumSequencer *)sequencer;

    if (stop_at_commit && !in_transaction(sequencer))
        return true;
    if (self->gate != NULL)
        return gate_step(self->gate, budget, stop_at_commit, err);
    for (size_t idle = 0; *budget > 0 && idle < self->braids.count;) {
        Braid *braid = self->braids.items[self->turn];
        size_t before = *budget;

        if (!take_turn(braid, stop_at_commit ? 0 : TURN_MESSAGES_MAX, budget, err))
            return false;
        if (stop_at_commit || braid_in_transaction(braid))
            break;
        self->turn = (self->turn + 1) % self->braids.count;
        idle = *budget == before ? idle + 1 : 0;
    }
    return true;
}

static void report(const Sequencer *sequencer, Places *places)
{
    const DebeziumSequencer *self = (const DebeziumSequencer *)sequencer;

    for (size_t i = 0; i < self->braids.count; i++)
        braid_report(self->braids.items[i], places);
    if (self->gate != NULL)
        gate_report(self->gate, places);
}

static bool has_reached(const Sequencer *sequencer, const Places *places)
{
    const DebeziumSequencer *self = (const DebeziumSequencer *)sequencer;

    if (self->gate != NULL)
        return gate_has_reached(self->gate, places);
    for (size_t i = 0; i < self->braids.count; i++)
        if (!braid_has_reached(self->braids.items[i], places))
            return false;
    return true;
}

const SequencerKind debezium_sequencer = {
    .create = create,
    .free = free_sequencer,
    .step = step,
    .in_transaction = in_transaction,
    .report = report,
    .has_reached = has_reached,
};
