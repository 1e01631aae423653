#include "pipeline/log_writer.h"

#include "base/clock.h"
#include "pipeline/log_schema.h"

#define SEQ_BLOCK INT64_C(10000000000)

static const LogOp op_of_kind[] = {
    [CHANGE_INSERT] = OP_INSERT, [CHANGE_UPDATE] = OP_UPDATE,     [CHANGE_DELETE] = OP_DELETE,
    [CHANGE_MOVE] = OP_INSERT,   [CHANGE_TRUNCATE] = OP_TRUNCATE, [CHANGE_PUT] = OP_INSERT,
    [CHANGE_READ] = OP_READ,     [CHANGE_PUT_MOVED] = OP_INSERT,
};

struct LogWriter {
    Table *table;
    const Source *source;
    const char *floor;
    Arena arena; /* of the next two */
    Schema schema;
    LogShape shape;
    atomic_int_fast64_t next_seq;
    LoadList loads; /* of this round */

    /* Of the batch in hand. */
    const ChangeBatch *changes;
    int64_t *owed; /* for each row its number, or 0 once that is written; NULL if all are plain */
    LogLoad load;
};

LogWriter *log_writer_create(Table *table, int64_t next_seq)
{
    LogWriter *writer = NEW(LogWriter);

    writer->table = table;
    writer->schema = *table_schema(table);
    atomic_init(&writer->next_seq, next_seq);
    return writer;
}

void log_writer_free(LogWriter *writer)
{
    if (writer == NULL)
        return;
    loads_discard(&writer->loads);
    arena_free(&writer->arena);
    free(writer);
}

void log_writer_set_floor(LogWriter *writer, const Source *source, const char *position)
{
    writer->source = source;
    writer->floor = position;
}

void log_writer_evolve(LogWriter *writer, const Layout *layout, const Selection *selection)
{
    Arena arena = {0};
    LogShape shape = log_shape_make(writer->table, layout, selection, &arena);
    Schema schema = log_schema_evolve(&writer->schema, &shape.schema, &arena);

    arena_free(&writer->arena);
    writer->arena = arena;
    writer->schema = schema;
    writer->shape = shape;
}

static bool is_plain(const LogWriter *writer, const Batch *rows)
{
    for (size_t i = 0; i < rows->column_count; i++)
        if (changes_leave_column(&rows->columns[i], 0, rows->count))
            return false;
    return writer->floor == NULL;
}

/* Where positions are in one order, the first transaction that is new ends the need to ask. */
static bool has_already(LogWriter *writer, size_t transaction, Buffer *text)
{
    if (writer->floor == NULL)
        return false;
    text->size = 0;
    buffer_append_slice(text, column_bytes(&writer->changes->marks, transaction));
    if (source_covers(writer->source, writer->floor, buffer_text(text)))
        return true;
    if (source_covers(writer->source, buffer_text(text), writer->floor))
        writer->floor = NULL;
    return false;
}

static void number_rows(LogWriter *writer)
{
    const ChangeBatch *changes = writer->changes;
    int64_t seq = atomic_load(&writer->next_seq);
    Buffer text = {0};

    writer->owed = NEW_ARRAY(int64_t, changes->rows.count);
    for (size_t i = 0; i < changes->marks.count; i++) {
        size_t end = has_already(writer, i, &text) ? 0 : changes_mark_start(changes, i + 1);

        for (size_t row = changes_mark_start(changes, i); row < end; row++)
            writer->owed[row] = seq++;
    }
    atomic_store(&writer->next_seq, seq);
    buffer_free(&text);
}

void log_writer_begin(LogWriter *writer, const ChangeBatch *changes, size_t slice_bytes)
{
    CHECK(atomic_load(&writer->next_seq) > 0);
    writer->changes = changes;
    writer->load = (LogLoad){writer->table, &writer->shape, .slice_bytes = slice_bytes};
    if (!is_plain(writer, &changes->rows))
        number_rows(writer);
}

static LogEntry entry_of(const ChangeBatch *changes, size_t transaction, size_t row, int64_t seq)
{
    return (LogEntry){op_of_kind[changes_kind(changes, row)],
                      column_bytes(&changes->marks, transaction), seq,
                      changes_commit(changes, transaction)};
}

bool log_writer_fill(LogWriter *writer, size_t row, const ValueRef *values, Error *err)
{
    const ChangeBatch *changes = writer->changes;
    LogEntry entry =
        entry_of(changes, changes_transaction_of(changes, row), row, writer->owed[row]);

    writer->owed[row] = 0;
    return entry.seq == 0 || log_load_add(&writer->load, &entry, values, err);
}

static bool add_owed(LogWriter *writer, Error *err)
{
    const Batch *rows = &writer->changes->rows;
    ValueRef *values = NEW_ARRAY(ValueRef, rows->column_count);
    bool ok = true;

    for (size_t row = 0; ok && row < rows->count; row++) {
        if (writer->owed[row] == 0)
            continue;
        for (size_t i = 0; i < rows->column_count; i++)
            values[i] = (ValueRef){&rows->columns[i], row};
        ok = log_writer_fill(writer, row, values, err);
    }
    free(values);
    return ok;
}

static bool add_plain(LogWriter *writer, Error *err)
{
    const ChangeBatch *changes = writer->changes;
    int64_t first_seq = atomic_fetch_add(&writer->next_seq, (int64_t)changes->rows.count);

    for (size_t i = 0; i < changes->marks.count; i++) {
        size_t end = changes_mark_start(changes, i + 1);

        for (size_t row = changes_mark_start(changes, i); row < end; row++) {
            LogEntry entry = entry_of(changes, i, row, first_seq + (int64_t)row);

            log_load_note(&writer->load, &entry);
        }
    }
    return log_load_add_noted(&writer->load, &changes->rows, err);
}

bool log_writer_end(LogWriter *writer, bool is_wanted, Error *err)
{
    bool ok = is_wanted &&
              (writer->owed != NULL ? add_owed(writer, err) : add_plain(writer, err)) &&
              log_load_finish(&writer->load, &writer->loads, err);

    log_load_free(&writer->load);
    free(writer->owed);
    writer->owed = NULL;
    return ok;
}

void log_copy_free(LogCopy *copy)
{
    loads_discard(&copy->loads);
    layout_release(copy->layout);
    arena_free(&copy->arena);
}

/* At least half a block is left for the changes that come before the copy. */
void log_writer_plan_copy(const LogWriter *writer, const Selection *selection, LogCopy *copy)
{
    int64_t written = atomic_load(&writer->next_seq);
    int64_t taken = atomic_load(&copy->next_seq);
    int64_t least = MAX_OF(written, taken);

    copy->shape = log_shape_make(writer->table, copy->layout, selection, &copy->arena);
    copy->block = least > 0 ? ((least + SEQ_BLOCK / 2) / SEQ_BLOCK + 1) * SEQ_BLOCK : 0;
    copy->time_us = clock_wall_us();
    atomic_store(&copy->next_seq, copy->block + 1);
}

bool log_copy_add(LogCopy *copy, const char *position, const Batch *rows, LogLoad *load, Error *err)
{
    LogEntry entry = {OP_READ, slice_of_text(position),
                      atomic_fetch_add(&copy->next_seq, (int64_t)rows->count),
                      (ChangeCommit){.time_us = copy->time_us}};

    for (size_t row = 0; row < rows->count; row++, entry.seq++)
        log_load_note(load, &entry);
    return log_load_add_noted(load, rows, err);
}

bool log_writer_cut(LogWriter *writer, const LogCopy *copy, const char *position, Error *err)
{
    LogEntry entry = {OP_TRUNCATE, slice_of_text(position), copy->block,
                      (ChangeCommit){.time_us = copy->time_us}};
    LogLoad load = {.table = writer->table, .shape = &writer->shape};

    writer->floor = NULL;
    if (!copy->keeps_changes)
        loads_discard(&writer->loads);
    bool ok = copy->block == 0 || (log_load_add(&load, &entry, NULL, err) &&
                                   log_load_finish(&load, &writer->loads, err));

    log_load_free(&load);
    return ok;
}

bool log_writer_adopt(LogWriter *writer, LogCopy *copy, Error *err)
{
    if (atomic_load(&writer->next_seq) > copy->block)
        return error_set(err, ERROR_RETRY, "its changes have used up the numbers before its copy");
    atomic_store(&writer->next_seq, atomic_load(&copy->next_seq));
    loads_move(&copy->loads, &writer->loads);
    return true;
}

bool log_writer_seal(LogWriter *writer, TableDelta **out, int64_t *next_seq, Error *err)
{
    *next_seq = atomic_load(&writer->next_seq);
    return table_evolve(writer->table, &writer->schema, &writer->shape.arrangement, err) &&
           loads_adopt(&writer->loads, writer->table, err) && table_seal(writer->table, out, err);
}
