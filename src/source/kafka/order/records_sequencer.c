/* Plain records have no order but that of their partitions, which take turns. */
#include "source/kafka/order/lane.h"

enum {
    TURN_MESSAGES_MAX = 256
};

typedef struct {
    Sequencer base;
    LIST(Lane) lanes;
    size_t turn;
    Buffer mark;
} RecordsSequencer;

static Sequencer *create(const SequencerOptions *options)
{
    RecordsSequencer *self = NEW(RecordsSequencer);

    self->base.kind = &records_sequencer;
    for (size_t t = 0; t < options->from->count; t++) {
        const TopicPlace *topic = &options->from->items[t];

        for (size_t p = 0; p < topic->partitions.count; p++) {
            Lane lane;

            lane_open(&lane, options, topic, &topic->partitions.items[p]);
            LIST_PUSH(&self->lanes, lane);
        }
    }
    return &self->base;
}

static void free_sequencer(Sequencer *sequencer)
{
    RecordsSequencer *self = (RecordsSequencer *)sequencer;

    for (size_t i = 0; i < self->lanes.count; i++)
        lane_close(&self->lanes.items[i]);
    free(self->lanes.items);
    buffer_free(&self->mark);
    free(self);
}

static bool hand_over(RecordsSequencer *self, Lane *lane, Error *err)
{
    if (lane->fault != NULL)
        return lane_reject(lane, &self->mark, err);
    return lane->event.kind == EVENT_NOTICE || lane_deliver(lane, NULL, &self->mark, err);
}

static bool take_turn(RecordsSequencer *self, Lane *lane, size_t *budget, Error *err)
{
    for (size_t taken = 0; taken<TURN_MESSAGES_MAX && * budget> 0; taken++) {
        if (!lane_look(lane, err))
            return false;
        if (lane->head == NULL)
            break;
        if (!hand_over(self, lane, err))
            return false;
        lane_pop(lane);
        (*budget)--;
    }
    return true;
}

static bool step(Sequencer *sequencer, size_t *budget, bool stop_at_commit, Error *err)
{
    RecordsSequencer *self = (RecordsSequencer *)sequencer;

    for (size_t idle = 0; !stop_at_commit && *budget > 0 && idle < self->lanes.count;) {
        size_t before = *budget;

        if (!take_turn(self, &self->lanes.items[self->turn], budget, err))
            return false;
        self->turn = (self->turn + 1) % self->lanes.count;
        idle = *budget == before ? idle + 1 : 0;
    }
    return true;
}

static bool in_transaction(const Sequencer *sequencer)
{
    (void)sequencer;
    return false;
}

static void report(const Sequencer *sequencer, Places *places)
{
    const RecordsSequencer *self = (const RecordsSequencer *)sequencer;

    for (size_t i = 0; i < self->lanes.count; i++)
        lane_report(&self->lanes.items[i], NULL, places);
}

static bool has_reached(const Sequencer *sequencer, const Places *places)
{
    const RecordsSequencer *self = (const RecordsSequencer *)sequencer;

    for (size_t i = 0; i < self->lanes.count; i++) {
        const Lane *lane = &self->lanes.items[i];

        if (lane_passed(lane) < lane_goal(lane, places))
            return false;
    }
    return true;
}

const SequencerKind records_sequencer = {
    .create = create,
    .free = free_sequencer,
    .step = step,
    .in_transaction = in_transaction,
    .report = report,
    .has_reached = has_reached,
};
