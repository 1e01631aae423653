/* Each partition is a track, which drops what was sent before. The tracks of a topic are merged in
 * a braid. The braids take turns, or with a transaction topic all go through one gate. */
#include "base/text.h"
#include "source/kafka/order/digest.h"
#include "source/kafka/order/gate.h"
#include "source/kafka/order/vigil.h"

enum {
    TURN_MESSAGES_MAX = 256,
    TRANSACTION_TOPIC_MS = 3000,
};

typedef struct {
    Sequencer base;
    const SequencerOptions *options;
    LIST(Braid *) braids;
    size_t turn; /* it passes only between transactions */
    Gate *gate;  /* or NULL */
    Vigil for_transactions;
} DebeziumSequencer;

static Sequencer *create(const SequencerOptions *options)
{
    DebeziumSequencer *self = NEW(DebeziumSequencer);
    const TopicPlace *transactions = NULL;

    self->base.kind = &debezium_sequencer;
    self->options = options;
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

static bool subscribes_to_transactions(const SequencerOptions *options, const char *topic)
{
    CollectionName name = collection_name_cut(slice_of_text(topic));
    int size = name.space.size > 0 ? (int)((const char *)name.space.data - topic) : 0;
    char *wanted = text_format("%.*stransaction", size, topic);
    bool is_wanted = size > 0 && client_subscribes_to(options->options, wanted);

    free(wanted);
    return is_wanted;
}

/* The transaction topic is made with the first transaction, which may be after the topics were
 * listed. If it is found, another sequencer takes over. */
static bool awaits_transactions(DebeziumSequencer *self, const Sighting *next)
{
    const SequencerOptions *options = self->options;

    if (next->transaction == 0 || self->for_transactions.is_over || options->until != NULL)
        return false;
    bool is_expected = subscribes_to_transactions(options, next->message->topic);

    if (vigil_is_over(&self->for_transactions, -1, is_expected ? TRANSACTION_TOPIC_MS : 0))
        return false;
    options->outlet.miss_topic(options->outlet.context);
    return true;
}

static bool take_turn(DebeziumSequencer *self, Braid *braid, size_t most, size_t *budget,
                      Error *err)
{
    braid_wake(braid);
    for (size_t taken = 0; *budget > 0; taken++, (*budget)--) {
        if (!braid_prepare(braid, budget, err))
            return false;
        if (*budget == 0 || braid_state(braid) != BRAID_READY ||
            (taken >= most && !braid_in_transaction(braid)) ||
            awaits_transactions(self, braid_next(braid)))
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

        if (!take_turn(self, braid, stop_at_commit ? 0 : TURN_MESSAGES_MAX, budget, err))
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
