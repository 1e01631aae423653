#include "pipeline/checkpoint_rows.h"

#include "base/clock.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/system_table.h"

typedef struct {
    CheckpointName name;
    Roll *roll;
    size_t wanted_count;
    size_t count;
} Search;

static void take_row(Roll *roll, const Column *columns, size_t row)
{
    Arena *arena = &roll->arena;
    RollEntry entry = {
        .label = arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_SOURCE_TABLE], row)),
        .name = {arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_NAMESPACE], row)),
                 arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_NAME], row))},
        .recorded = {arena_slice_text(arena,
                                      column_bytes(&columns[CHECKPOINT_TABLE_POSITION], row)),
                     column_int64(&columns[CHECKPOINT_SNAPSHOT], row)},
        .uuid = arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_UUID], row)),
    };

    LIST_PUSH(&roll->entries, entry);
}

/* A rewrite may part a checkpoint's rows, so only their count tells that all were seen. */
static bool visit_rows(void *context, const Batch *rows)
{
    Search *search = context;
    const Column *columns = rows->columns;

    for (size_t row = 0; row < rows->count; row++) {
        if (column_int64(&columns[CHECKPOINT_NUMBER], row) != search->name.number ||
            !slice_is(column_bytes(&columns[CHECKPOINT_PIPELINE], row), search->name.pipeline))
            continue;
        take_row(search->roll, columns, row);
        search->count++;
    }
    return search->wanted_count == 0 || search->count < search->wanted_count;
}

bool checkpoint_rows_read(Table *table, CheckpointName name, size_t count, Roll *roll, Error *err)
{
    return table_scan(table, visit_rows, &(Search){name, roll, count, 0}, err) ||
           error_wrap(err, "reading the last checkpoint");
}

bool checkpoint_rows_write(Table *table, CheckpointName name, const char *position,
                           const Roll *roll, Error *err)
{
    /* Snapshots are timed in milliseconds, and those of this round must not seem older. */
    int64_t now_us = clock_wall_us() / 1000 * 1000;
    Batch rows;

    batch_init(&rows, &checkpoint_schema);
    for (size_t i = 0; i < roll->entries.count; i++) {
        const RollEntry *entry = &roll->entries.items[i];
        Column *columns = rows.columns;

        system_append_text(&columns[CHECKPOINT_PIPELINE], name.pipeline);
        column_append_int64(&columns[CHECKPOINT_NUMBER], name.number);
        system_append_text(&columns[CHECKPOINT_POSITION],
                           position != NULL ? position : entry->recorded.position);
        column_append_int64(&columns[CHECKPOINT_CREATED_AT], now_us);
        system_append_text(&columns[CHECKPOINT_SOURCE_TABLE], entry->label);
        system_append_text(&columns[CHECKPOINT_NAMESPACE], entry->name.space);
        system_append_text(&columns[CHECKPOINT_NAME], entry->name.name);
        system_append_text(&columns[CHECKPOINT_UUID], entry->uuid);
        column_append_int64(&columns[CHECKPOINT_SNAPSHOT], entry->recorded.snapshot_id);
        system_append_text(&columns[CHECKPOINT_TABLE_POSITION], entry->recorded.position);
        batch_end_row(&rows);
    }
    bool ok = system_table_append(table, &rows, err);

    batch_free(&rows);
    return ok;
}
