/* A row's versions form a chain through the batch, which starts at its root: a stored row, or
 * nothing. An unchanged value is that of the nearest version that has one.
 *
 * Sorted by root, the changes read each data file once from front to back. The values can be far
 * larger than the changes were, so they pass through in slices. */
#include "lake/iceberg/rows/fill.h"

#include "lake/iceberg/files/file_queue.h"
#include "lake/iceberg/index/key_sort.h"

#define FROM_ROOT UINT32_MAX
#define NOT_TAKEN SIZE_MAX

enum {
    TAKE_ROWS_MAX = 16 /* bounds the surprise when small values are followed by large ones */
};

typedef struct {
    const TableContext *context;
    Collapse *collapse;
    const Batch *rows;
    const ApplyReport *report;
    DataWriter *writer;
    /* For each column, NULL if it needs no filling. Otherwise for each row of the stretch, the row
     * of the batch that has its value, or FROM_ROOT. */
    uint32_t **sources;
    KeyEntry *gapped; /* the rows to fill; the key orders their roots */
    size_t gapped_count;
    bool *survives;       /* for each row of the stretch */
    ValueRef *values;     /* of the row in hand */
    size_t *taken_column; /* for each column that the current file is read for, its place there */
    Batch filled;
} Fill;

static uint32_t *trace_column(const Collapse *collapse, const Column *column)
{
    uint32_t *sources = memory_resize(NULL, collapse->count, sizeof *sources);

    for (size_t i = 0; i < collapse->count; i++) {
        Version previous = collapse->previous[i];

        if (column_state(column, collapse->first + i) != VALUE_UNCHANGED)
            sources[i] = (uint32_t)(collapse->first + i);
        else if (previous.kind == VERSION_IN_BATCH)
            sources[i] = sources[previous.row - collapse->first];
        else
            sources[i] = FROM_ROOT;
    }
    return sources;
}

/* Turns each row's previous version into its root. */
static void trace_roots(Collapse *collapse)
{
    for (size_t i = 0; i < collapse->count; i++)
        if (collapse->previous[i].kind == VERSION_IN_BATCH)
            collapse->previous[i] = collapse->previous[collapse->previous[i].row - collapse->first];
}

static uint32_t source_of(const Fill *fill, size_t column, uint32_t row)
{
    return fill->sources[column] ? fill->sources[column][row - fill->collapse->first] : row;
}

static Version *root_of(const Fill *fill, uint32_t row)
{
    return &fill->collapse->previous[row - fill->collapse->first];
}

/* Adds the row to `gapped` if it has unchanged values, and forgets a root that needs no reading. */
static bool note_if_gapped(Fill *fill, uint32_t row)
{
    Version *root = root_of(fill, row);
    bool has_gap = false;
    bool needs_root = false;

    for (size_t column = 0; column < fill->rows->column_count; column++) {
        has_gap |= source_of(fill, column, row) != row;
        needs_root |= source_of(fill, column, row) == FROM_ROOT;
    }
    if (!needs_root)
        *root = (Version){0};
    Key order = root->file ? (Key){root->file->id.high, root->row} : (Key){0};

    if (has_gap)
        fill->gapped[fill->gapped_count++] = (KeyEntry){.key = order, .row = row};
    return has_gap;
}

/* Leaves only the survivors that are whole. */
static void set_gapped_aside(Fill *fill)
{
    Collapse *collapse = fill->collapse;
    bool wants_all = fill->report->on_filled != NULL;
    size_t whole_count = 0;

    fill->gapped = memory_resize(NULL, wants_all ? collapse->count : collapse->survivor_count,
                                 sizeof(KeyEntry));
    fill->survives = NEW_ARRAY(bool, collapse->count);
    for (size_t i = 0; i < collapse->survivor_count; i++) {
        uint32_t row = collapse->survivors[i];

        fill->survives[row - collapse->first] = true;
        if (!note_if_gapped(fill, row))
            collapse->survivors[whole_count++] = row;
    }
    for (size_t i = 0; wants_all && i < collapse->count; i++)
        if (!fill->survives[i])
            (void)note_if_gapped(fill, (uint32_t)(collapse->first + i));
    collapse->survivor_count = whole_count;
    key_sort(fill->gapped, fill->gapped_count);
}

static bool flush(Fill *fill, Error *err)
{
    bool ok = data_writer_append_all(fill->writer, &fill->filled, err);

    batch_clear(&fill->filled);
    return ok;
}

static bool add_survivor(Fill *fill, uint32_t row, Error *err)
{
    const ApplyReport *report = fill->report;

    for (size_t column = 0; column < fill->rows->column_count; column++) {
        Column *out = &fill->filled.columns[column];
        ValueRef value = fill->values[column];

        if (column_state(value.column, value.row) != VALUE_UNCHANGED) {
            column_append_from(out, value.column, value.row);
            continue;
        }
        column_append_absent(out, VALUE_NULL);
        if (report->on_unfilled != NULL)
            report->on_unfilled(report->context, fill->collapse->changes, row, column);
    }
    batch_end_row(&fill->filled);
    return batch_size(&fill->filled) < context_work_bytes(fill->context, WORK_SLICE) ||
           flush(fill, err);
}

/* The root is row `taken_row` of `taken`, which is NULL if there is none. */
static bool add_row(Fill *fill, uint32_t row, const Batch *taken, size_t taken_row, Error *err)
{
    const ApplyReport *report = fill->report;

    for (size_t column = 0; column < fill->rows->column_count; column++) {
        uint32_t source = source_of(fill, column, row);

        if (source == FROM_ROOT && taken != NULL)
            fill->values[column] =
                (ValueRef){&taken->columns[fill->taken_column[column]], taken_row};
        else
            fill->values[column] =
                (ValueRef){&fill->rows->columns[column], source != FROM_ROOT ? source : row};
    }
    return (report->on_filled == NULL ||
            report->on_filled(report->context, row, fill->values, err)) &&
           (!fill->survives[row - fill->collapse->first] || add_survivor(fill, row, err));
}

/* Whether number `at` has another root than the one before it. Both are in one file. */
static bool starts_root(const KeyEntry *gapped, size_t at)
{
    return at == 0 || !key_equal(gapped[at].key, gapped[at - 1].key);
}

/* Where the rows end whose roots are in the same file as that of number `start`. */
static size_t file_end(const Fill *fill, size_t start)
{
    const DataFile *file = root_of(fill, fill->gapped[start].row)->file;
    size_t end = start + 1;

    while (end < fill->gapped_count && root_of(fill, fill->gapped[end].row)->file == file)
        end++;
    return end;
}

/* Fills in `taken_column`, and returns how many columns are taken. */
static size_t choose_columns(Fill *fill, const KeyEntry *gapped, size_t count)
{
    size_t taken_count = 0;

    for (size_t column = 0; column < fill->rows->column_count; column++) {
        bool is_taken = false;

        for (size_t i = 0; fill->sources[column] != NULL && !is_taken && i < count; i++)
            is_taken = source_of(fill, column, gapped[i].row) == FROM_ROOT;
        fill->taken_column[column] = is_taken ? taken_count++ : NOT_TAKEN;
    }
    return taken_count;
}

static FileRead plan_read(Fill *fill, const KeyEntry *gapped, size_t count, Arena *arena)
{
    const Schema *schema = &data_writer_shape(fill->writer)->schema;
    uint64_t *positions = ARENA_ARRAY(arena, uint64_t, count);
    Schema *taken = ARENA_NEW(arena, Schema);
    size_t root_count = 0;

    taken->count = choose_columns(fill, gapped, count);
    taken->fields = ARENA_ARRAY(arena, Field, taken->count);
    for (size_t column = 0; column < schema->count; column++)
        if (fill->taken_column[column] != NOT_TAKEN)
            taken->fields[fill->taken_column[column]] = schema->fields[column];
    for (size_t i = 0; i < count; i++)
        if (starts_root(gapped, i))
            positions[root_count++] = root_of(fill, gapped[i].row)->row;
    return (FileRead){&root_of(fill, gapped[0].row)->file->facts, taken, positions, root_count};
}

/* A value's size is not known before it is read. So the steps start at one row, and grow only as
 * far as the largest rows so far allow. */
static size_t next_step(const Fill *fill, const Batch *taken, size_t *row_bytes)
{
    *row_bytes = MAX_OF(*row_bytes, batch_size(taken) / taken->count);
    size_t fitting = context_work_bytes(fill->context, WORK_SLICE) / *row_bytes;

    return MIN_OF(MIN_OF(2 * taken->count, TAKE_ROWS_MAX), MAX_OF(fitting, 1));
}

static bool add_from_file(Fill *fill, FileReader *reader, const KeyEntry *gapped, size_t count,
                          Error *err)
{
    size_t row_bytes = 1;
    bool ok = true;

    (void)choose_columns(fill, gapped, count);
    for (size_t done = 0; ok && done < count;) {
        size_t step = done > 0 ? next_step(fill, &reader->rows, &row_bytes) : 1;

        ok = file_reader_next(reader, step, err);
        for (size_t i = 0; ok && i < reader->rows.count; i++) {
            do
                ok = add_row(fill, gapped[done++].row, &reader->rows, i, err);
            while (ok && done < count && !starts_root(gapped, done));
        }
    }
    return ok;
}

static bool add_gapped(Fill *fill, FileQueue *queue, Error *err)
{
    const KeyEntry *gapped = fill->gapped;
    FileReader *reader;
    bool ok = true;

    for (size_t start = 0, end; ok && start < fill->gapped_count; start = end) {
        if (root_of(fill, gapped[start].row)->file == NULL) {
            end = start + 1;
            ok = add_row(fill, gapped[start].row, NULL, 0, err);
        } else {
            end = file_end(fill, start);
            ok = file_queue_next(queue, &reader, err) &&
                 add_from_file(fill, reader, gapped + start, end - start, err);
        }
    }
    return ok;
}

static bool write_gapped(Fill *fill, Error *err)
{
    FileQueue queue = {.context = fill->context,
                       .ahead_bytes = context_work_bytes(fill->context, WORK_AHEAD)};
    Arena arena = {0};

    for (size_t start = 0, end; start < fill->gapped_count; start = end) {
        end = file_end(fill, start);
        if (root_of(fill, fill->gapped[start].row)->file != NULL)
            LIST_PUSH(&queue.reads, plan_read(fill, fill->gapped + start, end - start, &arena));
    }
    bool ok = add_gapped(fill, &queue, err);

    file_queue_free(&queue);
    arena_free(&arena);
    return ok && flush(fill, err);
}

/* Returns whether any column needs filling. */
static bool trace_columns(Fill *fill)
{
    const Collapse *collapse = fill->collapse;
    bool any = false;

    for (size_t i = 0; i < fill->rows->column_count; i++) {
        if (changes_leave_column(&fill->rows->columns[i], collapse->first, collapse->count)) {
            fill->sources[i] = trace_column(collapse, &fill->rows->columns[i]);
            any = true;
        }
    }
    return any;
}

bool fill_and_write(const TableContext *context, Collapse *collapse, const ApplyReport *report,
                    DataWriter *writer, Error *err)
{
    const Schema *schema = &data_writer_shape(writer)->schema;
    Fill fill = {.context = context,
                 .collapse = collapse,
                 .rows = &collapse->changes->rows,
                 .report = report,
                 .writer = writer,
                 .sources = NEW_ARRAY(uint32_t *, schema->count)};

    if (trace_columns(&fill)) {
        trace_roots(collapse);
        set_gapped_aside(&fill);
        fill.taken_column = NEW_ARRAY(size_t, schema->count);
        fill.values = NEW_ARRAY(ValueRef, schema->count);
        batch_init(&fill.filled, schema);
    }
    bool ok =
        data_writer_append(writer, fill.rows, collapse->survivors, collapse->survivor_count, err) &&
        write_gapped(&fill, err);

    for (size_t i = 0; i < schema->count; i++)
        free(fill.sources[i]);
    free(fill.sources);
    free(fill.gapped);
    free(fill.survives);
    free(fill.values);
    free(fill.taken_column);
    batch_free(&fill.filled);
    return ok;
}
