#include "pipeline/checkpoints.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/system_table.h"

#define NOTE_FIRST "first-checkpoint"
#define NOTE_EVIDENCE "evidence"

enum {
    NUMBER_TEXT_SIZE = 24
};

static int64_t read_number(const Table *table, const char *note)
{
    const char *text = table ? table_note(table, note) : NULL;
    int64_t number;

    return text != NULL && text_to_int64(text, &number) && number < INT64_MAX / 2 ? number : 0;
}

bool checkpoints_open(Checkpoints *checkpoints, Lake *lake, const char *space, const char *pipeline,
                      const Source *source, Error *err)
{
    *checkpoints = (Checkpoints){
        .name = {space, CHECKPOINTS_TABLE},
        .pipeline = pipeline,
        .source = source,
        .table_count = source_table_count(source),
        .recorded = NEW_ARRAY(Recorded, source_table_count(source)),
    };
    if (!system_table_open(lake, checkpoints->name, &checkpoint_schema, &checkpoints->table, err))
        return false;
    checkpoints->last_number = read_number(checkpoints->table, NOTE_LAST_CHECKPOINT);
    checkpoints->first_number = MAX_OF(read_number(checkpoints->table, NOTE_FIRST), 1);
    return true;
}

void checkpoints_close(Checkpoints *checkpoints)
{
    for (size_t i = 0; i < checkpoints->table_count; i++)
        free(checkpoints->recorded[i].position);
    free(checkpoints->recorded);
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

typedef struct {
    Checkpoints *checkpoints;
    const Mirror *mirrors;
    size_t next_guess; /* the rows are in the order of the tables, unless those have changed */
    bool found;
} Search;

static bool is_of(const Mirror *mirror, const Column *columns, size_t row)
{
    return slice_is(column_bytes(&columns[CHECKPOINT_NAME], row), mirror->name.name) &&
           slice_is(column_bytes(&columns[CHECKPOINT_NAMESPACE], row), mirror->name.space);
}

static void take_row(Search *search, const Column *columns, size_t row)
{
    Checkpoints *checkpoints = search->checkpoints;
    Slice position = column_bytes(&columns[CHECKPOINT_TABLE_POSITION], row);
    Slice label = column_bytes(&columns[CHECKPOINT_SOURCE_TABLE], row);

    for (size_t step = 0; step < checkpoints->table_count; step++) {
        size_t index = (search->next_guess + step) % checkpoints->table_count;

        if (!is_of(&search->mirrors[index], columns, row))
            continue;
        free(checkpoints->recorded[index].position);
        checkpoints->recorded[index] =
            (Recorded){text_format("%.*s", (int)position.size, position.data),
                       column_int64(&columns[CHECKPOINT_SNAPSHOT], row)};
        search->next_guess = index + 1;
        return;
    }
    log_warn("the lake table that mirrored %.*s is not kept current any more", (int)label.size,
             label.data);
}

/* A checkpoint's rows are together, so the search ends with the first batch that is past them. */
static bool visit_rows(void *context, const Batch *rows)
{
    Search *search = context;
    const Column *columns = rows->columns;
    bool found_here = false;

    for (size_t row = 0; row < rows->count; row++) {
        if (column_int64(&columns[CHECKPOINT_NUMBER], row) != search->checkpoints->last_number ||
            !slice_is(column_bytes(&columns[CHECKPOINT_PIPELINE], row),
                      search->checkpoints->pipeline))
            continue;
        take_row(search, columns, row);
        found_here = true;
    }
    search->found |= found_here;
    return found_here || !search->found;
}

bool checkpoints_check(Checkpoints *checkpoints, const Mirror *mirrors, Error *err)
{
    const Source *source = checkpoints->source;
    Search search = {.checkpoints = checkpoints, .mirrors = mirrors};

    if (checkpoints_position(checkpoints) == NULL ||
        checkpoints->last_number < checkpoints->first_number)
        return true;
    if (!table_scan(checkpoints->table, visit_rows, &search, err))
        return error_wrap(err, "reading the last checkpoint");

    for (size_t i = 0; i < checkpoints->table_count; i++) {
        const char *recorded = checkpoints->recorded[i].position;
        const char *label = mirrors[i].source->label;

        if (!mirrors[i].resumes || recorded == NULL || !source_is_position(source, recorded) ||
            source_covers(source, mirrors[i].position, recorded))
            continue;
        error_set(err, ERROR_GAP,
                  "the lake table of %s was rolled back, which leaves a gap: it is at %s, but had "
                  "reached %s",
                  label, mirrors[i].position, recorded);
        return error_hint(err, CURE_MOVE_AWAY, label);
    }
    return true;
}

static bool plan_stamp(Checkpoints *checkpoints, const char *position, const char *evidence,
                       CommitPlan *plan, Error *err)
{
    char last[NUMBER_TEXT_SIZE];
    char first[NUMBER_TEXT_SIZE];
    const Property notes[] = {
        {NOTE_LAST_CHECKPOINT, last}, {NOTE_FIRST, first}, {NOTE_EVIDENCE, evidence}};
    StampUpdate update = {position, source_identity(checkpoints->source), {notes, COUNT_OF(notes)}};

    (void)snprintf(last, sizeof last, "%" PRId64, checkpoints->last_number);
    (void)snprintf(first, sizeof first, "%" PRId64, checkpoints->first_number);
    return commit_plan_seal(plan, STAGE_CHECKPOINT, checkpoints->table, &update, err);
}

bool checkpoints_begin(Checkpoints *checkpoints, Lake *lake, const char *position,
                       const char *evidence, bool resuming, Error *err)
{
    if (!system_table_require(lake, checkpoints->name, &checkpoint_schema, &checkpoints->table,
                              err))
        return false;
    if (resuming && checkpoints_position(checkpoints) != NULL)
        return table_claim(checkpoints->table, err);
    CommitPlan plan = {0};

    checkpoints->first_number = checkpoints->last_number + 1;
    bool ok = plan_stamp(checkpoints, position, evidence, &plan, err) &&
              commit_plan_run(&plan, lake, err);

    commit_plan_free(&plan, NULL);
    return ok;
}

static bool is_due(const Checkpoints *checkpoints, const Standing *standings, const char *position)
{
    bool moved = false;

    for (size_t i = 0; i < checkpoints->table_count; i++) {
        if (standings[i].position == NULL)
            continue;
        if (!source_covers(checkpoints->source, position, standings[i].position))
            return false;
        moved |= !text_equal(standings[i].position, checkpoints->recorded[i].position) ||
                 standings[i].snapshot_id != checkpoints->recorded[i].snapshot_id;
    }
    return moved;
}

static void append_rows(Checkpoints *checkpoints, const Mirror *mirrors, const Standing *standings,
                        const char *position, Batch *rows)
{
    Column *columns = rows->columns;
    /* Snapshots are timed in milliseconds, and those of this round must not seem older. */
    int64_t now_us = clock_wall_us() / 1000 * 1000;

    checkpoints->last_number++;
    for (size_t i = 0; i < checkpoints->table_count; i++) {
        const Mirror *mirror = &mirrors[i];

        text_replace(&checkpoints->recorded[i].position, standings[i].position);
        checkpoints->recorded[i].snapshot_id = standings[i].snapshot_id;
        if (standings[i].position == NULL)
            continue;
        system_append_text(&columns[CHECKPOINT_PIPELINE], checkpoints->pipeline);
        column_append_int64(&columns[CHECKPOINT_NUMBER], checkpoints->last_number);
        system_append_text(&columns[CHECKPOINT_POSITION], position);
        column_append_int64(&columns[CHECKPOINT_CREATED_AT], now_us);
        system_append_text(&columns[CHECKPOINT_SOURCE_TABLE], mirror->source->label);
        system_append_text(&columns[CHECKPOINT_NAMESPACE], mirror->name.space);
        system_append_text(&columns[CHECKPOINT_NAME], mirror->name.name);
        system_append_text(&columns[CHECKPOINT_UUID], table_uuid(mirror->table));
        column_append_int64(&columns[CHECKPOINT_SNAPSHOT], standings[i].snapshot_id);
        system_append_text(&columns[CHECKPOINT_TABLE_POSITION], standings[i].position);
        batch_end_row(rows);
    }
}

static bool add_checkpoint(Checkpoints *checkpoints, const Mirror *mirrors,
                           const Standing *standings, const char *position, Error *err)
{
    TableLoad *load = table_load_create(checkpoints->table, table_schema(checkpoints->table));
    Batch rows;

    batch_init(&rows, &checkpoint_schema);
    append_rows(checkpoints, mirrors, standings, position, &rows);
    bool written = table_load_append(load, &rows, err) && table_load_finish(load, err);

    batch_free(&rows);
    if (!written)
        table_load_discard(load);
    return written && table_adopt(checkpoints->table, load, err);
}

bool checkpoints_plan(Checkpoints *checkpoints, const Mirror *mirrors, const Standing *standings,
                      const char *position, const char *evidence, CommitPlan *plan, Error *err)
{
    bool due = is_due(checkpoints, standings, position);

    if (!due && text_equal(position, checkpoints_position(checkpoints)))
        return true;
    return ((!due || add_checkpoint(checkpoints, mirrors, standings, position, err)) &&
            plan_stamp(checkpoints, position, evidence, plan, err)) ||
           error_wrap(err, "writing %s.%s", checkpoints->name.space, checkpoints->name.name);
}
