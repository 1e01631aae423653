#include "pipeline/intake.h"

#include "base/text.h"
#include "pipeline/writer.h"

typedef struct {
    Flow flow;
    const SourceTable *version;
    char *floor; /* it has all up to here; NULL once the stream is past */
    ChangeBatch gathered;
    size_t weight; /* these two as of the last settling */
    size_t row_count;
    bool is_unsettled;
    bool has_applied;
    uint64_t parked_bytes;
} Inlet;

struct Intake {
    Session *session;
    Encoder *encoder;
    LIST(Inlet) inlets;
    LIST(size_t) unsettled;
    size_t gathered_bytes;
    size_t gathering_count; /* of inlets with a weight */
    RejectBuffer rejects;
    Buffer mark;
    char *horizon; /* the latest floor */
    Round *round;
    IntakeState state;
};

Intake *intake_create(Session *session, Encoder *encoder)
{
    Intake *intake = NEW(Intake);

    intake->session = session;
    intake->encoder = encoder;
    intake->round = round_create();
    reject_buffer_init(&intake->rejects, &session->quarantine);
    return intake;
}

void intake_free(Intake *intake)
{
    for (size_t i = 0; i < intake->inlets.count; i++) {
        changes_free(&intake->inlets.items[i].gathered);
        source_table_release(intake->inlets.items[i].version);
        free(intake->inlets.items[i].floor);
    }
    round_free(intake->round);
    reject_buffer_free(&intake->rejects);
    buffer_free(&intake->mark);
    free(intake->inlets.items);
    free(intake->unsettled.items);
    free(intake->horizon);
    free(intake);
}

static Inlet *inlet_of(Intake *intake, size_t table)
{
    while (intake->inlets.count <= table)
        LIST_PUSH(&intake->inlets, (Inlet){0});
    return &intake->inlets.items[table];
}

Flow intake_flow(const Intake *intake, size_t table)
{
    return table < intake->inlets.count ? intake->inlets.items[table].flow : FLOW_DROP;
}

uint64_t intake_parked_bytes(const Intake *intake, size_t table)
{
    return table < intake->inlets.count ? intake->inlets.items[table].parked_bytes : 0;
}

void intake_await(Intake *intake, const char *position)
{
    char *horizon = source_merge(intake->session->source, position,
                                 intake->horizon ? intake->horizon : position);

    free(intake->horizon);
    intake->horizon = horizon;
    intake->state.is_behind = true;
}

void intake_set_floor(Intake *intake, size_t table, const char *position)
{
    intake_await(intake, position);
    text_replace(&inlet_of(intake, table)->floor, position);
}

bool intake_wants(const Intake *intake, size_t table, const char *mark)
{
    if (intake_flow(intake, table) == FLOW_DROP)
        return false;
    const char *floor = intake->inlets.items[table].floor;

    return floor == NULL || !source_covers(intake->session->source, floor, mark);
}

ChangeBatch *intake_batch_for(Intake *intake, size_t table, const char *mark, ChangeCommit commit,
                              bool is_of_parts)
{
    if (!intake_wants(intake, table, mark))
        return NULL;
    Inlet *inlet = &intake->inlets.items[table];

    if (!inlet->is_unsettled) {
        inlet->is_unsettled = true;
        LIST_PUSH(&intake->unsettled, table);
        if (inlet->gathered.rows.columns == NULL) {
            changes_init(&inlet->gathered, &inlet->version->schema);
            inlet->gathered.wants_old_values =
                mirror_log(intake->session->mirrors.items[table]) != NULL;
        }
    }
    if (UNLIKELY(is_of_parts)) {
        CHECK(inlet->flow == FLOW_PARK);
        intake->mark.size = 0;
        buffer_printf(&intake->mark, "%c%s", MARK_OF_PARTS, mark);
        mark = buffer_text(&intake->mark);
    }
    changes_mark(&inlet->gathered, slice_of_text(mark), commit);
    return &inlet->gathered;
}

void intake_reject(Intake *intake, const Reject *reject)
{
    reject_buffer_add(&intake->rejects, reject);
    intake->state.has_changes = true;
}

static void weigh(Intake *intake, Inlet *inlet)
{
    if (!inlet->is_unsettled)
        return;
    size_t weight = budget_weight(&inlet->gathered);
    size_t added_rows = inlet->gathered.rows.count - inlet->row_count;

    intake->gathering_count += inlet->weight == 0;
    intake->gathered_bytes += weight - inlet->weight;
    intake->state.change_count += added_rows;
    if (inlet->flow == FLOW_APPLY) {
        inlet->has_applied = true;
        intake->state.has_changes = true;
        intake->state.round_bytes += weight - inlet->weight;
        intake->round->change_count += added_rows;
    }
    inlet->weight = weight;
    inlet->row_count += added_rows;
    inlet->is_unsettled = false;
}

static void hand_over(Intake *intake, size_t table)
{
    Inlet *inlet = inlet_of(intake, table);

    weigh(intake, inlet);
    if (inlet->weight == 0)
        return;
    if (inlet->flow == FLOW_APPLY) {
        encoder_apply(intake->encoder, intake->round, table, &inlet->gathered);
    } else if (inlet->flow == FLOW_PARK) {
        inlet->parked_bytes += changes_size(&inlet->gathered);
        intake->state.parked_count++;
        encoder_park(intake->encoder, intake->round, table, &inlet->gathered);
    } else {
        changes_free(&inlet->gathered);
        inlet->gathered = (ChangeBatch){0};
    }
    intake->gathered_bytes -= inlet->weight;
    intake->gathering_count--;
    inlet->weight = 0;
    inlet->row_count = 0;
}

void intake_direct(Intake *intake, size_t table, Flow flow, const SourceTable *version)
{
    Inlet *inlet = inlet_of(intake, table);

    hand_over(intake, table);
    if (flow == FLOW_APPLY)
        inlet->parked_bytes = 0;
    inlet->flow = flow;
    source_table_replace(&inlet->version, version);
}

void intake_resume_parking(Intake *intake, size_t table, uint64_t parked_bytes)
{
    Inlet *inlet = inlet_of(intake, table);

    inlet->flow = FLOW_PARK;
    inlet->parked_bytes = parked_bytes;
}

void intake_drop(Intake *intake, size_t table)
{
    Inlet *inlet = inlet_of(intake, table);

    if (inlet->flow == FLOW_PARK)
        encoder_forget(intake->encoder, intake->round, table);
    inlet->flow = FLOW_DROP;
    hand_over(intake, table);
    inlet->parked_bytes = 0;
    inlet->has_applied = false;
    text_replace(&inlet->floor, NULL);
}

static void hand_over_rejects(Intake *intake)
{
    if (intake->rejects.count > 0)
        encoder_quarantine(intake->encoder, intake->round, &intake->rejects);
}

/* The batches of at least half the average size hold at least half of the memory. The smaller ones
 * go on growing, which makes for fewer files. */
static void make_room(Intake *intake)
{
    size_t least = intake->gathered_bytes / (2 * MAX_OF(intake->gathering_count, 1));

    for (size_t i = 0; i < intake->inlets.count; i++)
        if (intake->inlets.items[i].weight >= least)
            hand_over(intake, i);
    hand_over_rejects(intake);
}

void intake_settle(Intake *intake)
{
    const Budget *budget = &intake->session->budget;

    for (size_t i = 0; i < intake->unsettled.count; i++) {
        size_t table = intake->unsettled.items[i];
        Inlet *inlet = &intake->inlets.items[table];

        weigh(intake, inlet);
        /* A parked batch is read back whole, out of an encoder's own share. */
        if (inlet->flow == FLOW_PARK && inlet->weight >= budget->copy_batch_bytes)
            hand_over(intake, table);
    }
    intake->unsettled.count = 0;
    if (intake->gathered_bytes + intake->rejects.bytes >= budget->gathered_bytes)
        make_room(intake);
}

void intake_note_work(Intake *intake)
{
    intake->state.has_changes = true;
}

Round *intake_round(const Intake *intake)
{
    return intake->round;
}

bool intake_advance(Intake *intake, const char *position)
{
    if (intake->horizon == NULL || position == NULL ||
        !source_covers(intake->session->source, position, intake->horizon))
        return false;
    for (size_t i = 0; i < intake->inlets.count; i++)
        text_replace(&intake->inlets.items[i].floor, NULL);
    text_replace(&intake->horizon, NULL);
    intake->state.is_behind = false;
    return true;
}

bool intake_flush(Intake *intake, size_t table)
{
    hand_over(intake, table);
    bool has_applied = intake->inlets.items[table].has_applied;

    intake->inlets.items[table].has_applied = false;
    return has_applied;
}

char *intake_position(const Intake *intake, size_t table, const char *position)
{
    const Source *source = intake->session->source;
    const Inlet *inlet = &intake->inlets.items[table];
    char *part = position != NULL ? source_part(source, inlet->version, position) : NULL;
    char *merged =
        source_merge(source, inlet->floor ? inlet->floor : part, part ? part : inlet->floor);

    free(part);
    return merged;
}

Round *intake_end_round(Intake *intake)
{
    Round *round = intake->round;

    hand_over_rejects(intake);
    intake->round = round_create();
    intake->state.has_changes = false;
    intake->state.round_bytes = 0;
    return round;
}

const IntakeState *intake_state(const Intake *intake)
{
    return &intake->state;
}
