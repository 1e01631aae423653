#include "query/tables/checkpoint.h"

#include <inttypes.h>

#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/system_schema.h"

typedef struct {
    const char *pipeline;
    int64_t last_number;
    int64_t as_of_us;
    Checkpoint *best;
    int64_t number_before; /* the best's, before the commit that is being read */
} Search;

static int by_name(const void *a, const void *b)
{
    TableName first = ((const CheckpointRow *)a)->name;
    TableName second = ((const CheckpointRow *)b)->name;
    int order = strcmp(first.name, second.name);

    return order != 0 ? order : strcmp(first.space, second.space);
}

static void clear_rows(Cached *cached)
{
    free(((Checkpoint *)cached)->rows.items);
}

static Checkpoint *create_checkpoint(void)
{
    Checkpoint *checkpoint = CACHED_NEW(Checkpoint);

    checkpoint->cached.clear = clear_rows;
    return checkpoint;
}

static void take_row(Checkpoint *checkpoint, const Column *columns, size_t row)
{
    Arena *arena = &checkpoint->cached.arena;
    CheckpointRow taken = {
        .name = {arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_NAMESPACE], row)),
                 arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_NAME], row))},
        .uuid = arena_slice_text(arena, column_bytes(&columns[CHECKPOINT_UUID], row)),
        .snapshot_id = column_int64(&columns[CHECKPOINT_SNAPSHOT], row),
    };

    LIST_PUSH(&checkpoint->rows, taken);
}

static void visit_rows(void *context, const Batch *rows)
{
    Search *search = context;
    Checkpoint *best = search->best;
    const Column *columns = rows->columns;

    for (size_t row = 0; row < rows->count; row++) {
        int64_t number = column_int64(&columns[CHECKPOINT_NUMBER], row);
        int64_t created_us = column_int64(&columns[CHECKPOINT_CREATED_AT], row);

        if (number < MAX_OF(best->number, 1) || number > search->last_number ||
            created_us > search->as_of_us ||
            !slice_is(column_bytes(&columns[CHECKPOINT_PIPELINE], row), search->pipeline))
            continue;
        if (number > best->number) {
            arena_reset(&best->cached.arena);
            best->rows.count = 0;
        }
        best->number = number;
        best->created_us = created_us;
        take_row(best, columns, row);
    }
}

/* A pipeline appends its checkpoints in order, so what came before the best has no better one. That
 * says nothing if the best is from a rewrite, which may be committed after later appends. */
static bool is_done(void *context, bool was_append)
{
    Search *search = context;
    bool is_better = search->best->number > search->number_before;

    search->number_before = search->best->number;
    return search->best->number == search->last_number || (was_append && is_better);
}

/* A checkpoint is created after the commit of the one before it. So the pipeline's first commit
 * after that time has all that were created by then. */
static int64_t find_last_commit(const TableVersion *table, const Search *search)
{
    for (size_t i = 0; search->as_of_us != MOMENT_LATEST && i < table->snapshot_count; i++) {
        const TableSnapshot *snapshot = &table->snapshots[i];

        if (snapshot->time_ms > search->as_of_us / 1000 &&
            version_stamp(table, snapshot, search->pipeline).owner != NULL)
            return snapshot->sequence_number;
    }
    return INT64_MAX;
}

static bool read_rows(Shelf *shelf, const TableVersion *table, Search *search, TableColumns columns,
                      const Schema *schema, Error *err)
{
    bool is_latest = search->as_of_us == MOMENT_LATEST;
    TestValue pipeline = {.bytes = slice_of_text(search->pipeline)};
    TestValue limit = {.number = is_latest ? search->last_number : search->as_of_us};
    ColumnTest tests[] = {
        {&columns.items[CHECKPOINT_PIPELINE], TEST_ONE_OF, &pipeline, 1},
        is_latest ? (ColumnTest){&columns.items[CHECKPOINT_NUMBER], TEST_ONE_OF, &limit, 1}
                  : (ColumnTest){&columns.items[CHECKPOINT_CREATED_AT], TEST_AT_MOST, &limit, 1},
    };
    RowSearch rows = {
        .schema = schema,
        .tests = {tests, COUNT_OF(tests)},
        .sequence_number_max = find_last_commit(table, search),
        .visit = visit_rows,
        .is_done = is_done,
        .context = search,
    };

    if (!lake_reader_search(shelf->reader, table, &rows, err))
        return false;
    if (!is_latest || search->best->number == search->last_number)
        return true;
    error_set(err, ERROR_FATAL, "their table has lost the newest, number %" PRId64,
              search->last_number);
    return error_hint(err, "walberg sync writes another with its next commit");
}

static bool read_checkpoint(Shelf *shelf, const TableVersion *table, Search *search, Error *err)
{
    Checkpoint *best = search->best;
    Arena arena = {0};
    Schema schema = schema_copy(&checkpoint_schema, &arena);
    TableColumns columns;
    bool ok = version_columns(table, NULL, &arena, &columns, err) &&
              system_schema_bind(&schema, columns, err) &&
              read_rows(shelf, table, search, columns, &schema, err);

    if (best->rows.count > 0)
        qsort(best->rows.items, best->rows.count, sizeof(CheckpointRow), by_name);
    best->cached.outside_bytes = best->rows.capacity * sizeof(CheckpointRow);
    arena_free(&arena);
    return ok;
}

static bool recall_or_read(Shelf *shelf, const TableVersion *table, Search search,
                           const Checkpoint **out, Error *err)
{
    /* Any commit may have thinned away the answer for an earlier time. */
    int64_t number = search.as_of_us == MOMENT_LATEST || table->current == NULL
                         ? search.last_number
                         : table->current->id;
    char *key = text_format("checkpoint %s %" PRId64 " %" PRId64 " %s", table->uuid, number,
                            search.as_of_us, search.pipeline);

    *out = cache_get(shelf->cache, key);
    if (*out == NULL) {
        search.best = create_checkpoint();
        if (read_checkpoint(shelf, table, &search, err)) {
            cache_put(shelf->cache, key, search.best);
            *out = search.best;
        } else {
            cached_release(search.best);
        }
    }
    free(key);
    return *out != NULL ||
           error_wrap(err, "reading the checkpoints of the pipeline \"%s\"", search.pipeline);
}

static int64_t read_number(const TableVersion *table, const char *pipeline, const char *note)
{
    const char *text = table != NULL ? version_note(table, pipeline, note) : NULL;
    int64_t number;

    return text != NULL && text_to_int64(text, &number) ? number : 0;
}

bool checkpoint_is_outlived(const Checkpoint *checkpoint, const TableVersion *table,
                            const char *pipeline)
{
    return checkpoint->number == read_number(table, pipeline, NOTE_LAST_CHECKPOINT) &&
           checkpoint->number < read_number(table, pipeline, NOTE_FIRST_CHECKPOINT);
}

bool checkpoint_find(Shelf *shelf, const TableVersion *table, const char *pipeline,
                     int64_t as_of_us, const Checkpoint **out, Error *err)
{
    Search search = {.pipeline = pipeline,
                     .last_number = read_number(table, pipeline, NOTE_LAST_CHECKPOINT),
                     .as_of_us = MOMENT_LATEST};

    if (search.last_number <= 0) {
        *out = create_checkpoint();
        return true;
    }
    if (!recall_or_read(shelf, table, search, out, err))
        return false;
    if ((*out)->created_us <= as_of_us)
        return true;
    cached_release(*out);
    search.as_of_us = as_of_us;
    return recall_or_read(shelf, table, search, out, err);
}

const CheckpointRow *checkpoint_row(const Checkpoint *checkpoint, TableName name)
{
    CheckpointRow probe = {.name = name};

    if (checkpoint->rows.count == 0)
        return NULL;
    return bsearch(&probe, checkpoint->rows.items, checkpoint->rows.count, sizeof probe, by_name);
}
