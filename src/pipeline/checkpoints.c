#include "pipeline/checkpoints.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/answers.h"
#include "pipeline/system_table.h"

#define NOTE_JOINING "joining"
#define NOTE_EVIDENCE "evidence"
#define NOTE_GAP "gap"
#define NOTE_ROW_COUNT "checkpoint-rows" /* of the last */

enum {
    NUMBER_TEXT_SIZE = 24
};

static int64_t read_number(const Table *table, const char *note)
{
    const char *text = table ? table_note(table, note) : NULL;
    int64_t number;

    return text != NULL && text_to_int64(text, &number) && number < INT64_MAX / 2 ? number : 0;
}

bool checkpoints_open(Checkpoints *checkpoints, Lake *lake, const PipelineConfig *config,
                      const Source *source, Error *err)
{
    *checkpoints = (Checkpoints){
        .name = {config->system_namespace, CHECKPOINTS_TABLE},
        .pipeline = config->name,
        .options = config->options,
        .source = source,
    };
    if (!system_table_open(lake, checkpoints->name, &checkpoint_schema, &checkpoints->table, err))
        return false;
    checkpoints->last_number = read_number(checkpoints->table, NOTE_LAST_CHECKPOINT);
    checkpoints->first_number = MAX_OF(read_number(checkpoints->table, NOTE_FIRST_CHECKPOINT), 1);
    checkpoints->era = read_number(checkpoints->table, NOTE_ERA);

    Stamp stamp = checkpoints->table ? table_stamp(checkpoints->table) : (Stamp){0};

    checkpoints->is_of_other_source =
        stamp.source != NULL && !source_continues(source, stamp.source, stamp.position);
    return true;
}

void checkpoints_close(Checkpoints *checkpoints)
{
    table_close(checkpoints->table);
}

const char *checkpoints_position(const Checkpoints *checkpoints)
{
    return system_table_position(checkpoints->table, checkpoints->source);
}

const char *checkpoints_evidence(const Checkpoints *checkpoints)
{
    return checkpoints->table ? table_note(checkpoints->table, NOTE_EVIDENCE) : NULL;
}

const char *checkpoints_slot(const Checkpoints *checkpoints)
{
    return checkpoints->table ? table_note(checkpoints->table, NOTE_SLOT) : NULL;
}

bool checkpoints_have_begun(const Checkpoints *checkpoints)
{
    return checkpoints_position(checkpoints) != NULL ||
           (checkpoints->era > 0 && !checkpoints->is_of_other_source);
}

const char *checkpoints_gap(const Checkpoints *checkpoints)
{
    const char *gap = table_note(checkpoints->table, NOTE_GAP);

    return gap != NULL ? gap : "there was a gap in the log";
}

typedef struct {
    Checkpoints *checkpoints;
    Roll *roll;
    int64_t wanted_count; /* 0 if unknown */
} Search;

static void take_row(Search *search, const Column *columns, size_t row)
{
    Arena *arena = &search->roll->arena;
    RollEntry entry = {
        .label = arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_SOURCE_TABLE], row)),
        .name = {arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_NAMESPACE], row)),
                 arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_NAME], row))},
        .recorded = {arena_slice_text(arena,
                                      column_bytes(&columns[CHECKPOINT_TABLE_POSITION], row)),
                     column_int64(&columns[CHECKPOINT_SNAPSHOT], row)},
    };

    if (checkpoints_position(search->checkpoints) == NULL)
        entry.recorded = (Standing){0};
    LIST_PUSH(&search->roll->entries, entry);
    search->checkpoints->row_count++;
}

/* A rewrite may part a checkpoint's rows, so only their count tells that all were seen. */
static bool visit_rows(void *context, const Batch *rows)
{
    Search *search = context;
    const Column *columns = rows->columns;

    for (size_t row = 0; row < rows->count; row++) {
        if (column_int64(&columns[CHECKPOINT_NUMBER], row) != search->checkpoints->last_number ||
            !slice_is(column_bytes(&columns[CHECKPOINT_PIPELINE], row),
                      search->checkpoints->pipeline))
            continue;
        take_row(search, columns, row);
    }
    return search->wanted_count == 0 ||
           (int64_t)search->checkpoints->row_count < search->wanted_count;
}

bool checkpoints_read_roll(Checkpoints *checkpoints, Roll *roll, Error *err)
{
    Search search = {checkpoints, roll, read_number(checkpoints->table, NOTE_ROW_COUNT)};

    if (checkpoints->table == NULL)
        return true;
    if (checkpoints->last_number >= checkpoints->first_number &&
        !table_scan(checkpoints->table, visit_rows, &search, err))
        return error_wrap(err, "reading the last checkpoint");
    if (!roll_parse_behind(roll, table_note(checkpoints->table, NOTE_BEHIND), err) ||
        !roll_parse_joining(roll, table_note(checkpoints->table, NOTE_JOINING), err))
        return error_wrap(err, "reading %s.%s", checkpoints->name.space, checkpoints->name.name);
    roll_sort(roll);
    return true;
}

static const char *format_joining(const Checkpoints *checkpoints, const MirrorList *enrolled,
                                  Arena *arena)
{
    Roll roll = {0};

    for (size_t i = 0; i < enrolled->count; i++) {
        const Mirror *mirror = enrolled->items[i];

        if (mirror->recorded_in < MAX_OF(checkpoints->last_number, checkpoints->first_number))
            LIST_PUSH(&roll.entries, (RollEntry){.label = mirror->label, .name = mirror->name});
    }
    const char *note = roll_format_joining(&roll, arena);

    roll_free(&roll);
    return note;
}

typedef struct {
    const char *behind;
    const char *joining;
    const char *answers;
} Lists;

static bool plan_stamp(Checkpoints *checkpoints, const char *position, const char *evidence,
                       Lists lists, CommitPlan *plan, Error *err)
{
    char last[NUMBER_TEXT_SIZE];
    char first[NUMBER_TEXT_SIZE];
    char rows[NUMBER_TEXT_SIZE];
    const Property notes[] = {{NOTE_LAST_CHECKPOINT, last},
                              {NOTE_FIRST_CHECKPOINT, first},
                              {NOTE_ROW_COUNT, rows},
                              {NOTE_EVIDENCE, evidence},
                              {NOTE_BEHIND, lists.behind},
                              {NOTE_JOINING, lists.joining},
                              {NOTE_ANSWERS, lists.answers},
                              {NOTE_OPTIONS, checkpoints->options},
                              {NOTE_SLOT, source_slot(checkpoints->source)}};
    StampUpdate update = {position, source_identity(checkpoints->source), {notes, COUNT_OF(notes)}};

    (void)snprintf(last, sizeof last, "%" PRId64, checkpoints->last_number);
    (void)snprintf(first, sizeof first, "%" PRId64, checkpoints->first_number);
    (void)snprintf(rows, sizeof rows, "%zu", checkpoints->row_count);
    return commit_plan_seal(plan, STAGE_CHECKPOINT, checkpoints->table, &update, err);
}

bool checkpoints_start_over(Checkpoints *checkpoints, Lake *lake, int64_t era, const char *gap,
                            const char *behind, Error *err)
{
    CommitPlan plan = {0};
    const Property notes[] = {{NOTE_ERA, arena_printf(&plan.arena, "%" PRId64, era)},
                              {NOTE_GAP, gap},
                              {NOTE_EVIDENCE, NULL},
                              {NOTE_BEHIND, behind},
                              {NOTE_SLOT, source_slot(checkpoints->source)}};
    StampUpdate update = {NULL, source_identity(checkpoints->source), {notes, COUNT_OF(notes)}};
    bool ok = system_table_require(lake, checkpoints->name, &checkpoint_schema, &checkpoints->table,
                                   err) &&
              commit_plan_seal(&plan, STAGE_CHECKPOINT, checkpoints->table, &update, err) &&
              commit_plan_run(&plan, lake, err);

    commit_plan_free(&plan, NULL);
    checkpoints->era = era;
    checkpoints->is_of_other_source = false;
    return ok || error_wrap(err, "writing %s.%s", checkpoints->name.space, checkpoints->name.name);
}

/* These must be in the lake before any table is made, retired or copied. */
static bool claim(Checkpoints *checkpoints, Lake *lake, const MirrorList *enrolled, Error *err)
{
    Table *table = checkpoints->table;
    Stamp stamp = table_stamp(table);
    CommitPlan plan = {0};
    const Property notes[] = {{NOTE_OPTIONS, checkpoints->options},
                              {NOTE_SLOT, source_slot(checkpoints->source)},
                              {NOTE_JOINING, format_joining(checkpoints, enrolled, &plan.arena)}};
    bool is_stored = true;

    for (size_t i = 0; i < COUNT_OF(notes); i++)
        is_stored &= text_equal(notes[i].value, table_note(table, notes[i].key));
    if (!is_stored)
        commit_plan_add(&plan, STAGE_CHECKPOINT, table, NULL,
                        &(StampUpdate){stamp.position, stamp.source, {notes, COUNT_OF(notes)}});
    bool ok = is_stored ? table_claim(table, err) : commit_plan_run(&plan, lake, err);

    commit_plan_free(&plan, NULL);
    return ok;
}

bool checkpoints_begin(Checkpoints *checkpoints, Lake *lake, const char *position,
                       const char *evidence, const MirrorList *enrolled, bool resuming, Error *err)
{
    if (!system_table_require(lake, checkpoints->name, &checkpoint_schema, &checkpoints->table,
                              err))
        return false;
    if (resuming && checkpoints_position(checkpoints) != NULL)
        return claim(checkpoints, lake, enrolled, err);
    CommitPlan plan = {0};

    checkpoints->first_number = checkpoints->last_number + 1;
    checkpoints->row_count = 0;
    Lists lists = {.behind = table_note(checkpoints->table, NOTE_BEHIND),
                   .joining = format_joining(checkpoints, enrolled, &plan.arena)};
    bool ok = plan_stamp(checkpoints, position, evidence, lists, &plan, err) &&
              commit_plan_run(&plan, lake, err);

    commit_plan_free(&plan, NULL);
    return ok;
}

static bool is_due(const Checkpoints *checkpoints, const Round *round, const Standing *standings)
{
    bool moved = round->current.count != checkpoints->row_count;

    for (size_t i = 0; i < round->current.count; i++) {
        const Standing *recorded = &round->current.items[i]->recorded;

        if (!source_covers(checkpoints->source, round->position, standings[i].position))
            return false;
        moved |= !text_equal(standings[i].position, recorded->position) ||
                 standings[i].snapshot_id != recorded->snapshot_id;
    }
    return moved && !round->skips_checkpoint;
}

static void append_row(const Checkpoints *checkpoints, const Mirror *mirror, const char *position,
                       int64_t now_us, Batch *rows)
{
    Column *columns = rows->columns;

    system_append_text(&columns[CHECKPOINT_PIPELINE], checkpoints->pipeline);
    column_append_int64(&columns[CHECKPOINT_NUMBER], checkpoints->last_number);
    system_append_text(&columns[CHECKPOINT_POSITION], position);
    column_append_int64(&columns[CHECKPOINT_CREATED_AT], now_us);
    system_append_text(&columns[CHECKPOINT_SOURCE_TABLE], mirror->label);
    system_append_text(&columns[CHECKPOINT_NAMESPACE], mirror->name.space);
    system_append_text(&columns[CHECKPOINT_NAME], mirror->name.name);
    system_append_text(&columns[CHECKPOINT_UUID], table_uuid(mirror->table));
    column_append_int64(&columns[CHECKPOINT_SNAPSHOT], mirror->recorded.snapshot_id);
    system_append_text(&columns[CHECKPOINT_TABLE_POSITION], mirror->recorded.position);
    batch_end_row(rows);
}

/* A checkpoint of no tables has no rows. It then only ends the count of those before it. */
static bool add_checkpoint(Checkpoints *checkpoints, const Round *round, const Standing *standings,
                           Error *err)
{
    /* Snapshots are timed in milliseconds, and those of this round must not seem older. */
    int64_t now_us = clock_wall_us() / 1000 * 1000;
    Batch rows;

    checkpoints->row_count = round->current.count;
    if (round->current.count == 0)
        checkpoints->first_number = checkpoints->last_number + 1;
    else
        checkpoints->last_number++;
    batch_init(&rows, &checkpoint_schema);
    for (size_t i = 0; i < round->current.count; i++) {
        Mirror *mirror = round->current.items[i];

        text_replace(&mirror->recorded.position, standings[i].position);
        mirror->recorded.snapshot_id = standings[i].snapshot_id;
        mirror->recorded_in = checkpoints->last_number;
        append_row(checkpoints, mirror, round->position, now_us, &rows);
    }
    bool ok = system_table_append(checkpoints->table, &rows, err);

    batch_free(&rows);
    return ok;
}

bool checkpoints_plan(Checkpoints *checkpoints, const Round *round, const Standing *standings,
                      CommitPlan *plan, Error *err)
{
    const Foothold *foothold = &round->foothold;
    const Table *table = checkpoints->table;
    bool due = is_due(checkpoints, round, standings);
    bool ok = !due || add_checkpoint(checkpoints, round, standings, err);
    Lists lists = {roll_format_behind(&round->behind, &plan->arena),
                   format_joining(checkpoints, &round->enrolled, &plan->arena), round->answers};

    if (!due && text_equal(foothold->position, checkpoints_position(checkpoints)) &&
        text_equal(lists.behind, table_note(table, NOTE_BEHIND)) &&
        text_equal(lists.joining, table_note(table, NOTE_JOINING)) &&
        text_equal(lists.answers, table_note(table, NOTE_ANSWERS)))
        return true;
    return (ok &&
            plan_stamp(checkpoints, foothold->position, foothold->evidence, lists, plan, err)) ||
           error_wrap(err, "writing %s.%s", checkpoints->name.space, checkpoints->name.name);
}
