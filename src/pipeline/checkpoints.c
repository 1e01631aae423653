#include "pipeline/checkpoints.h"

#include <inttypes.h>

#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/answers.h"
#include "pipeline/checkpoint_rows.h"
#include "pipeline/checkpoint_stamp.h"
#include "pipeline/system_table.h"

static void note_reach(Checkpoints *checkpoints)
{
    free(checkpoints->peers.reach);
    checkpoints->peers.reach = system_table_own_position(checkpoints->table, checkpoints->source);
}

static void note_start(Checkpoints *checkpoints)
{
    const Table *table = checkpoints->table;

    text_replace(&checkpoints->position, system_table_position(table, checkpoints->source));
    text_replace(&checkpoints->gap, table != NULL ? table_note(table, NOTE_GAP) : NULL);
    note_reach(checkpoints);
}

bool checkpoints_open(Checkpoints *checkpoints, Lake *lake, const PipelineConfig *config,
                      const Source *source, Error *err)
{
    *checkpoints = (Checkpoints){
        .name = {config->system_namespace, CHECKPOINTS_TABLE},
        .pipeline = config->name,
        .options = config->options,
        .source = source,
        .is_shared = source_traits(config->source).is_shared,
    };
    if (!system_table_open(lake, checkpoints->name, &checkpoint_schema, &checkpoints->table, err))
        return false;
    checkpoint_stamp_read_numbers(checkpoints);
    checkpoints->start_number = checkpoints->last_number;
    checkpoints->own_number = checkpoints->last_number;
    checkpoints->era = checkpoint_stamp_era(checkpoints);
    note_start(checkpoints);

    Stamp stamp = checkpoints->table ? table_stamp(checkpoints->table) : (Stamp){0};

    if (checkpoints->table != NULL)
        text_replace(&checkpoints->copies, table_note(checkpoints->table, NOTE_COPIES));
    checkpoints->is_of_other_source =
        stamp.source != NULL && !source_continues(source, stamp.source, stamp.position);
    return true;
}

void checkpoints_close(Checkpoints *checkpoints)
{
    table_close(checkpoints->table);
    peers_free(&checkpoints->peers);
    free(checkpoints->position);
    free(checkpoints->gap);
    free(checkpoints->copies);
}

const char *checkpoints_position(const Checkpoints *checkpoints)
{
    return checkpoints->position;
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
    return checkpoints->gap != NULL ? checkpoints->gap : "there was a gap in the log";
}

static bool read_last(const Checkpoints *checkpoints, Roll *roll, Error *err)
{
    CheckpointName name = {checkpoints->pipeline, checkpoints->last_number};

    return checkpoints->last_number < checkpoints->first_number ||
           checkpoint_rows_read(checkpoints->table, name, checkpoints->row_count, roll, err);
}

bool checkpoints_read_roll(Checkpoints *checkpoints, Roll *roll, Error *err)
{
    if (checkpoints->table == NULL)
        return true;
    if (!read_last(checkpoints, roll, err))
        return false;
    checkpoints->row_count = roll->entries.count;
    checkpoints->own_count = roll->entries.count;
    for (size_t i = 0; checkpoints->position == NULL && i < roll->entries.count; i++)
        roll->entries.items[i].recorded = (Standing){0};
    return checkpoint_stamp_read_lists(checkpoints, roll, err);
}

void checkpoints_adopt(Checkpoints *checkpoints, const Roll *own)
{
    peers_adopt_roll(&checkpoints->peers, own);
    checkpoints->own_count = 0;
    for (size_t i = 0; i < own->entries.count; i++)
        checkpoints->own_count += own->entries.items[i].recorded.position != NULL;
}

static void list_joining(const Checkpoints *checkpoints, const MirrorList *enrolled, Roll *roll)
{
    for (size_t i = 0; i < enrolled->count; i++) {
        const Mirror *mirror = enrolled->items[i];

        if (mirror->recorded_in < MAX_OF(checkpoints->own_number, checkpoints->first_number))
            LIST_PUSH(&roll->entries, (RollEntry){.label = mirror->label, .name = mirror->name});
    }
}

static const char *format_joining(const Checkpoints *checkpoints, const MirrorList *enrolled,
                                  Arena *arena)
{
    Roll roll = {0};

    list_joining(checkpoints, enrolled, &roll);
    const char *note = roll_format_joining(&roll, arena);

    roll_free(&roll);
    return note;
}

bool checkpoints_read_copies(const Checkpoints *checkpoints, Roll *roll, Error *err)
{
    if (!roll_parse_joining(roll, checkpoints->copies, err))
        return error_wrap(err, "reading %s.%s", checkpoints->name.space, checkpoints->name.name);
    roll_sort(roll);
    return true;
}

static bool store_copies(Checkpoints *checkpoints, Lake *lake, const char *note, CommitPlan *plan,
                         Error *err)
{
    const Property notes[] = {{NOTE_COPIES, note}};

    if (!system_table_require(lake, checkpoints->name, &checkpoint_schema, &checkpoints->table,
                              err))
        return false;
    Stamp stamp = table_stamp(checkpoints->table);

    commit_plan_add(plan, STAGE_CHECKPOINT, checkpoints->table, NULL,
                    &(StampUpdate){stamp.position, stamp.source, {notes, COUNT_OF(notes)}});
    return commit_plan_run(plan, lake, err);
}

bool checkpoints_store_copies(Checkpoints *checkpoints, Lake *lake, const Roll *roll, Error *err)
{
    CommitPlan plan = {0};
    const char *note = roll_format_joining(roll, &plan.arena);
    bool ok =
        text_equal(note, checkpoints->copies) || store_copies(checkpoints, lake, note, &plan, err);

    text_replace(&checkpoints->copies, note);
    commit_plan_free(&plan, NULL);
    return ok || error_wrap(err, "writing %s.%s", checkpoints->name.space, checkpoints->name.name);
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
    note_start(checkpoints);
    return ok || error_wrap(err, "writing %s.%s", checkpoints->name.space, checkpoints->name.name);
}

/* These must be in the lake before any table is made, retired or copied. Among peers nobody is to
 * be fenced, and a table that is new is met again after a crash. */
static bool claim(Checkpoints *checkpoints, Lake *lake, const MirrorList *enrolled, Error *err)
{
    Table *table = checkpoints->table;
    Stamp stamp = table_stamp(table);
    CommitPlan plan = {0};
    const Property notes[] = {
        {NOTE_OPTIONS, checkpoints->options},
        {NOTE_SLOT, source_slot(checkpoints->source)},
        {NOTE_JOINING, checkpoints->is_shared
                           ? table_note(table, NOTE_JOINING)
                           : format_joining(checkpoints, enrolled, &plan.arena)}};
    bool is_stored = true;

    for (size_t i = 0; i < COUNT_OF(notes); i++)
        is_stored &= text_equal(notes[i].value, table_note(table, notes[i].key));
    if (!is_stored)
        commit_plan_add(&plan, STAGE_CHECKPOINT, table, NULL,
                        &(StampUpdate){stamp.position, stamp.source, {notes, COUNT_OF(notes)}});
    bool ok = is_stored ? (checkpoints->is_shared ? table_mend : table_claim)(table, err)
                        : commit_plan_run(&plan, lake, err);

    commit_plan_free(&plan, NULL);
    return ok;
}

static bool report_peer_began(Error *err)
{
    return error_set(err, ERROR_RETRY, "another process has just begun the pipeline");
}

bool checkpoints_begin(Checkpoints *checkpoints, Lake *lake, const char *position,
                       const char *evidence, const MirrorList *enrolled, bool resuming, Error *err)
{
    if (!system_table_require(lake, checkpoints->name, &checkpoint_schema, &checkpoints->table,
                              err))
        return false;
    if (resuming && checkpoints->position != NULL)
        return claim(checkpoints, lake, enrolled, err);
    if (checkpoints->is_shared &&
        system_table_position(checkpoints->table, checkpoints->source) != NULL)
        return report_peer_began(err);
    CommitPlan plan = {0};

    checkpoints->first_number = checkpoints->last_number + 1;
    checkpoints->row_count = 0;
    checkpoints->own_count = 0;
    StampLists lists = {.behind = table_note(checkpoints->table, NOTE_BEHIND),
                        .joining = format_joining(checkpoints, enrolled, &plan.arena)};
    bool ok = checkpoint_stamp_plan(checkpoints, position, evidence, lists, &plan, err) &&
              commit_plan_run(&plan, lake, err);

    commit_plan_free(&plan, NULL);
    note_start(checkpoints);
    return ok;
}

/* Takes in what peers have written since our last commit. */
static bool follow_peers(Checkpoints *checkpoints, const Round *round, Error *err)
{
    const Table *table = checkpoints->table;
    Peers *peers = &checkpoints->peers;
    int64_t epoch = table_stamp(table).epoch;

    peers_adopt_mirrors(peers, &round->enrolled);
    peers_adopt_roll(peers, &round->behind);
    checkpoint_stamp_read_numbers(checkpoints);
    if (epoch == peers->epoch)
        return true;
    if (checkpoint_stamp_era(checkpoints) != checkpoints->era ||
        system_table_position(table, checkpoints->source) == NULL)
        return report_peer_began(err);
    if (!text_equal(table_note(table, NOTE_COPIES), checkpoints->copies))
        return error_set(err, ERROR_RETRY, "another process has changed which copies are awaited");
    roll_free(&peers->others);
    peers->others = (Roll){0};
    if (!system_table_check_reach(table, checkpoints->source, peers->reach, err) ||
        !read_last(checkpoints, &peers->others, err) ||
        !checkpoint_stamp_read_lists(checkpoints, &peers->others, err))
        return false;
    peers->epoch = epoch;
    return true;
}

static bool is_due(const Checkpoints *checkpoints, const Round *round, const Standing *standings)
{
    bool moved = round->current.count != checkpoints->own_count;

    for (size_t i = 0; i < round->current.count; i++) {
        const Standing *recorded = &round->current.items[i]->recorded;

        if (!source_covers(checkpoints->source, round->position, standings[i].position))
            return false;
        moved |= !text_equal(standings[i].position, recorded->position) ||
                 standings[i].snapshot_id != recorded->snapshot_id;
    }
    return moved && !round->skips_checkpoint;
}

/* A checkpoint of no tables has no rows. It then only ends the count of those before it. */
static bool add_checkpoint(Checkpoints *checkpoints, const Round *round, const Standing *standings,
                           const Roll *others, Error *err)
{
    Roll rows = {0};

    for (size_t i = 0; i < others->entries.count; i++)
        if (others->entries.items[i].recorded.position != NULL)
            LIST_PUSH(&rows.entries, others->entries.items[i]);
    checkpoints->own_count = round->current.count;
    checkpoints->row_count = round->current.count + rows.entries.count;
    if (checkpoints->row_count == 0)
        checkpoints->first_number = checkpoints->last_number + 1;
    else
        checkpoints->last_number++;
    checkpoints->own_number = checkpoints->last_number;
    for (size_t i = 0; i < round->current.count; i++) {
        Mirror *mirror = round->current.items[i];

        text_replace(&mirror->recorded.position, standings[i].position);
        mirror->recorded.snapshot_id = standings[i].snapshot_id;
        mirror->recorded_in = checkpoints->last_number;
        LIST_PUSH(&rows.entries, (RollEntry){mirror->label, mirror->name, mirror->recorded,
                                             .uuid = table_uuid(mirror->table)});
    }
    CheckpointName name = {checkpoints->pipeline, checkpoints->last_number};
    const char *position = checkpoints->is_shared ? NULL : round->position;
    bool ok = checkpoint_rows_write(checkpoints->table, name, position, &rows, err);

    roll_free(&rows);
    return ok;
}

static StampLists make_lists(const Checkpoints *checkpoints, const Round *round, const Roll *others,
                             Arena *arena)
{
    Roll roll = {0};

    for (size_t i = 0; i < round->behind.entries.count; i++)
        LIST_PUSH(&roll.entries, round->behind.entries.items[i]);
    list_joining(checkpoints, &round->enrolled, &roll);
    for (size_t i = 0; i < others->entries.count; i++)
        if (others->entries.items[i].is_behind ||
            others->entries.items[i].recorded.position == NULL)
            LIST_PUSH(&roll.entries, others->entries.items[i]);
    StampLists lists = {roll_format_behind(&roll, arena), roll_format_joining(&roll, arena),
                        round->answers};

    if (checkpoints->is_shared)
        lists.answers = answers_merge(table_note(checkpoints->table, NOTE_ANSWERS),
                                      checkpoints->peers.answers, round->answers, arena);
    roll_free(&roll);
    return lists;
}

bool checkpoints_plan(Checkpoints *checkpoints, const Round *round, const Standing *standings,
                      CommitPlan *plan, Error *err)
{
    const Foothold *foothold = &round->foothold;
    Roll others = {0};

    if (checkpoints->is_shared && !follow_peers(checkpoints, round, err))
        return false;
    peers_list_others(&checkpoints->peers, &others);
    checkpoints->is_owed |= is_due(checkpoints, round, standings);
    bool ok = !checkpoints->is_owed || add_checkpoint(checkpoints, round, standings, &others, err);
    StampLists lists = make_lists(checkpoints, round, &others, &plan->arena);
    char *position =
        system_table_merge(checkpoints->table, checkpoints->source, foothold->position);

    if (checkpoints->is_owed || !checkpoint_stamp_is(checkpoints, position, lists))
        ok = ok &&
             checkpoint_stamp_plan(checkpoints, position, foothold->evidence, lists, plan, err);
    free(position);
    roll_free(&others);
    return ok || error_wrap(err, "writing %s.%s", checkpoints->name.space, checkpoints->name.name);
}

void checkpoints_note_commit(Checkpoints *checkpoints, const Round *round)
{
    checkpoints->is_owed = false;
    checkpoints->peers.epoch = table_stamp(checkpoints->table).epoch;
    text_replace(&checkpoints->peers.answers, round->answers);
    note_reach(checkpoints);
}
