#include "pipeline/checkpoint_stamp.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/answers.h"
#include "pipeline/system_table.h"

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

void checkpoint_stamp_read_numbers(Checkpoints *checkpoints)
{
    checkpoints->last_number = read_number(checkpoints->table, NOTE_LAST_CHECKPOINT);
    checkpoints->first_number = MAX_OF(read_number(checkpoints->table, NOTE_FIRST_CHECKPOINT), 1);
    checkpoints->row_count = (size_t)MAX_OF(read_number(checkpoints->table, NOTE_ROW_COUNT), 0);
}

int64_t checkpoint_stamp_era(const Checkpoints *checkpoints)
{
    return read_number(checkpoints->table, NOTE_ERA);
}

bool checkpoint_stamp_read_lists(const Checkpoints *checkpoints, Roll *roll, Error *err)
{
    if (!roll_parse_behind(roll, table_note(checkpoints->table, NOTE_BEHIND), err) ||
        !roll_parse_joining(roll, table_note(checkpoints->table, NOTE_JOINING), err))
        return error_wrap(err, "reading %s.%s", checkpoints->name.space, checkpoints->name.name);
    roll_sort(roll);
    return true;
}

bool checkpoint_stamp_plan(Checkpoints *checkpoints, const char *position, const char *evidence,
                           StampLists lists, CommitPlan *plan, Error *err)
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

bool checkpoint_stamp_is(const Checkpoints *checkpoints, const char *position, StampLists lists)
{
    const Table *table = checkpoints->table;

    return text_equal(position, system_table_position(table, checkpoints->source)) &&
           text_equal(lists.behind, table_note(table, NOTE_BEHIND)) &&
           text_equal(lists.joining, table_note(table, NOTE_JOINING)) &&
           text_equal(lists.answers, table_note(table, NOTE_ANSWERS));
}
