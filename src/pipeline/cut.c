/* Each table is in one of three cases, so that a crash after this round loses nothing:
 *
 *   current  its changes up to the position are in this round or an earlier one;
 *   holding  it has new parts, drains, replays, or cannot be written and gets no park. Its changes
 *            wait, so the foothold stays where it was, in all that bears on the table;
 *   behind   it has missed changes, and is listed as such together with the foothold, and with
 *            a ticket for those changes if they are in a park with a name. */
#include "pipeline/cut.h"

#include "base/clock.h"
#include "base/text.h"
#include "pipeline/requests.h"

enum {
    /* A new partition is usually copied by then. A checkpoint without its table would let a join
     * see half a transaction. */
    CHECKPOINT_PATIENCE_MS = 10000
};

static const char *keep(Round *round, const char *text)
{
    return text != NULL && text[0] != '\0' ? arena_text(&round->arena, text) : NULL;
}

static void write_rows(Courses *courses, Course *course, Round *round, RoundTable *table)
{
    char *position = intake_position(courses->intake, course->mirror->index, round->position);

    table->is_written = true;
    table->update.position = keep(round, position);
    table->update.layout = layout_hold(course->layout);
    table->update.state = course->state;
    table->update.era = courses->session->checkpoints.era;
    table->update.has_copied_rows = course->has_copy || course->has_parts;
    if (course->has_copy && course->state != MIRROR_PARTIAL)
        table->update.copied_at = keep(round, course->copied_at);
    if (course->state == MIRROR_COPIED)
        table->update.copy_record = copy_record_format(&course->mirror->copy, &round->arena);
    table->report = keep(round, course->report);
    if (course->status == TABLE_FOLLOWS)
        schema_changes_move(&course->notices, &table->changes);
    schema_changes_move(&course->changes, &table->changes);
    text_replace(&course->report, NULL);
    course->has_position = true;
    course->is_behind = false;
    course->is_blocked = false;
    course->has_work = false;
    course->has_copy = false;
    course->has_parts = false;
    free(position);
}

/* One that is only waiting for its parts stays as it is, since it can go on from there. */
static void write_mark(Course *course, Round *round, RoundTable *table)
{
    const Error *error = course->setback.error;

    schema_changes_move(&course->notices, &table->changes);
    if (!course->is_open || course->is_failing || (course->has_copy && !course->is_behind))
        return;
    table->is_written = true;
    table->update.state = course->state;
    if (course->is_behind && !course_is_retired(course))
        table->update.state = course->has_position ? MIRROR_BEHIND : MIRROR_COPYING;
    table->update.cause = keep(round, error ? error->message : course->cause);
    table->update.cure = keep(round, error ? error->hint : NULL);
    table->update.is_blocked = course->is_blocked && !course_is_over(course);
}

static void push_table(Round *round, RoundTable table)
{
    atomic_fetch_add(&table.mirror->head->users, 1);
    LIST_PUSH(&round->tables, table);
}

/* A companion gets each commit that its head gets, even with no rows, so it is never behind it. */
static void add_companion(const Courses *courses, const Course *course, Round *round,
                          MirrorUpdate update)
{
    Mirror *log = course->mirror->companion;

    update.change_count = 0;
    if (update.layout != NULL)
        update.layout = layout_hold(course->log_layout);
    if (update.layout != NULL && log->floor != NULL) {
        char *position = source_merge(courses->session->source, update.position, log->floor);

        update.is_past_floor = source_covers(courses->session->source, update.position, log->floor);
        update.position = keep(round, position);
        free(position);
    }
    push_table(round, (RoundTable){.mirror = log, .is_written = true, .update = update});
}

static void add_table(Courses *courses, Course *course, Round *round)
{
    size_t index = course->mirror->index;
    bool is_whole = course_follows(course) || (course->status == TABLE_HAS_ENDED &&
                                               intake_flow(courses->intake, index) == FLOW_APPLY);
    RoundTable table = {.mirror = course->mirror, .is_failing = course->is_failing};

    if (is_whole && (intake_flush(courses->intake, index) || course->has_work))
        write_rows(courses, course, round, &table);
    if (course->wants_mark && !course_follows(course))
        write_mark(course, round, &table);
    if (course->status == TABLE_HAS_ENDED && is_whole)
        course_let_go(courses, course);
    course->wants_mark = false;
    if (!table.is_written && table.changes.count == 0)
        return;
    table.update.change_count = table.changes.count;
    push_table(round, table);
    if (table.is_written && course->mirror->companion != NULL)
        add_companion(courses, course, round, table.update);
}

static void list_behind(const Courses *courses, const Course *course, const Mirror *mirror,
                        Round *round)
{
    const Error *error = course->setback.error;
    RollEntry entry = {.label = mirror->label,
                       .name = mirror->name,
                       .is_behind = true,
                       .is_blocked = course->is_blocked};

    /* Its own table may take no mark. */
    if (course->is_failing && error != NULL) {
        entry.cause = keep(round, error->message);
        entry.cure = keep(round, error->hint);
    }
    if (course_has_park(course)) {
        char *until = intake_position(courses->intake, mirror->index, round->position);

        entry.parked = mirror->parked;
        entry.parked.until = keep(round, until);
        free(until);
    }
    LIST_PUSH(&round->behind.entries, entry);
}

static bool is_listed_behind(const Course *course)
{
    return !course_follows(course) && course->is_behind && course->has_position &&
           course->state != MIRROR_RETIRED;
}

/* The round's list is complete, so its entries stay where they are. */
static void take_tickets(const Courses *courses, Round *round)
{
    RollEntry *entry = round->behind.entries.items;

    for (size_t i = 0; i < courses->list.count; i++) {
        if (!is_listed_behind(courses->list.items[i]))
            continue;
        if (course_has_park(courses->list.items[i])) {
            (void)intake_flush(courses->intake, i);
            encoder_take_ticket(courses->encoder, round, i, &entry->parked.ticket);
        }
        entry += courses->list.items[i]->mirror->companion != NULL ? 2 : 1;
    }
}

static void hold_back(const Courses *courses, const Course *course, char **reach)
{
    if (*reach == NULL)
        return;
    char *held = source_hold_back(courses->session->source, course->version, *reach,
                                  courses->foothold.position);

    free(*reach);
    *reach = held;
}

static const char *find_examined(const Courses *courses, Round *round)
{
    char *reach = round->position != NULL ? text_copy(round->position) : NULL;

    for (size_t i = 0; i < courses->list.count; i++) {
        const Course *course = courses->list.items[i];

        if (!course->is_behind &&
            (course->status == TABLE_IS_HALTED || intake_flow(courses->intake, i) == FLOW_DROP))
            hold_back(courses, course, &reach);
    }
    const char *examined = keep(round, reach);

    free(reach);
    return examined;
}

/* Sets `*reach` back for the tables that hold the log, and returns whether there is one. */
static bool call_roll(Courses *courses, Round *round, char **reach)
{
    int64_t due_ms = 0;
    bool is_held = false;

    for (size_t i = 0; i < courses->list.count; i++) {
        const Course *course = courses->list.items[i];

        if (course->has_name && !is_listed_behind(course) && !course_is_retired(course))
            mirror_list_add(&round->enrolled, course->mirror);
        if (course_follows(course)) {
            mirror_list_add(&round->current, course->mirror);
        } else if (!course->is_behind) {
            is_held = true;
            hold_back(courses, course, reach);
            due_ms = MAX_OF(due_ms, course->growing_ms + CHECKPOINT_PATIENCE_MS);
        } else if (is_listed_behind(course)) {
            for (const Mirror *mirror = course->mirror; mirror != NULL; mirror = mirror->companion)
                list_behind(courses, course, mirror, round);
        }
    }
    round->skips_checkpoint = clock_monotonic_ms() < due_ms;
    courses->checkpoint_due_ms = round->skips_checkpoint ? due_ms : 0;
    take_tickets(courses, round);
    return is_held;
}

Round *cut_make(Courses *courses, const char *position)
{
    Round *round = intake_round(courses->intake);
    Foothold *foothold = &courses->foothold;

    round->position = keep(round, position);
    for (size_t i = 0; i < courses->list.count; i++)
        add_table(courses, courses->list.items[i], round);
    round->examined = find_examined(courses, round);
    char *reach = position != NULL ? text_copy(position) : NULL;

    if (!call_roll(courses, round, &reach) && position != NULL)
        text_replace(&foothold->evidence, source_evidence(courses->session->source));
    free(foothold->position);
    foothold->position = reach;
    if (position != NULL)
        round->foothold = (Foothold){arena_text(&round->arena, foothold->position),
                                     arena_text(&round->arena, foothold->evidence)};
    for (size_t i = 0; i < round->tables.count; i++)
        if (round->tables.items[i].update.layout != NULL)
            encoder_seal(courses->encoder, round, &round->tables.items[i]);
    round->answers = requests_answer(courses, &round->arena);
    text_replace(&courses->position, position);
    courses->has_copy = false;
    courses->round_count++;
    return intake_end_round(courses->intake);
}
