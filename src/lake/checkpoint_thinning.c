/* A checkpoint's rows go before its pins do, so that no row names a snapshot that we expired. */
#include "base/clock.h"
#include "base/ids.h"
#include "lake/checkpoint_layout.h"
#include "lake/expiry.h"
#include "lake/format.h"
#include "lake/thinning.h"

typedef struct {
    int64_t number; /* 0 for another pipeline's */
    int64_t created_ms;
    int64_t snapshot_id;
} Row;

typedef struct {
    const char *pipeline;
    LIST(Row) rows;
    LIST(int64_t) dropped; /* numbers, rising */
    bool has_outdated;
} Census;

static int64_t own_number(const Census *census, const Batch *rows, size_t row)
{
    if (!slice_is(column_bytes(&rows->columns[CHECKPOINT_PIPELINE], row), census->pipeline))
        return 0;
    return MAX_OF(column_int64(&rows->columns[CHECKPOINT_NUMBER], row), 0);
}

static bool take_rows(void *context, const Batch *rows)
{
    Census *census = context;

    for (size_t row = 0; row < rows->count; row++)
        LIST_PUSH(&census->rows,
                  (Row){own_number(census, rows, row),
                        column_int64(&rows->columns[CHECKPOINT_CREATED_AT], row) / 1000,
                        column_int64(&rows->columns[CHECKPOINT_SNAPSHOT], row)});
    return true;
}

static bool is_dropped(const Census *census, int64_t number)
{
    return ids_hold(census->dropped.items, census->dropped.count, number);
}

static bool keeps_row(const void *context, const Batch *rows, size_t row)
{
    return !is_dropped(context, own_number(context, rows, row));
}

static void choose(Census *census, ThinningRule rule)
{
    const Row *rows = census->rows.items;
    LIST(int64_t) numbers = {0};
    LIST(int64_t) times_ms = {0};

    if (census->rows.count > 0)
        qsort(census->rows.items, census->rows.count, sizeof(Row), ids_compare);
    for (size_t i = 0; i < census->rows.count; i++) {
        if (rows[i].number == (i > 0 ? rows[i - 1].number : 0))
            continue;
        LIST_PUSH(&numbers, rows[i].number);
        LIST_PUSH(&times_ms, rows[i].created_ms);
    }
    Fate *fates = NEW_ARRAY(Fate, numbers.count);

    thinning_judge(rule, times_ms.items, times_ms.count, fates);
    for (size_t i = 0; i < numbers.count; i++) {
        if (fates[i] != FATE_KEPT)
            LIST_PUSH(&census->dropped, numbers.items[i]);
        census->has_outdated |= fates[i] == FATE_OUTDATED;
    }
    free(fates);
    free(numbers.items);
    free(times_ms.items);
}

/* Another pipeline's old rows matter to a table that we took over from it no longer. A guest may be
 * about to expire that pipeline's own tables, though. */
static void pin(const Census *census, int64_t others_after_ms, SnapshotPins *pins)
{
    for (size_t i = 0; i < census->rows.count; i++) {
        const Row *row = &census->rows.items[i];

        if (row->number != 0 ? !is_dropped(census, row->number) : row->created_ms > others_after_ms)
            LIST_PUSH(pins, row->snapshot_id);
    }
    pins->count = ids_sort(pins->items, pins->count);
}

bool table_thin_checkpoints(Table *table, const char *pipeline, Retention retention,
                            bool is_dry_run, SnapshotPins *pins, ExpiryReport *report, Error *err)
{
    bool is_guest = table->sharing == TABLE_GUEST;
    ThinningRule rule = (is_guest ? thinning_rule : thinning_rule_in_steps)(clock_wall_us() / 1000,
                                                                            retention.snapshots_ms);
    Census census = {.pipeline = pipeline};
    bool ok = schema_match(&checkpoint_schema, table_schema(table), err) &&
              table_scan(table, take_rows, &census, err);

    choose(&census, rule);
    if (!is_guest && !thinning_is_worthwhile(census.dropped.count, census.has_outdated))
        census.dropped.count = 0;
    ok = ok && (is_dry_run || census.dropped.count == 0 ||
                table_drop_rows(table, (RowFilter){keeps_row, &census}, err));
    if (ok) {
        pin(&census, is_guest ? INT64_MIN : rule.horizon_ms, pins);
        report->checkpoints += census.dropped.count;
    }
    free(census.rows.items);
    free(census.dropped.items);
    return ok || error_wrap(err, "thinning the checkpoints");
}
