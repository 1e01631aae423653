#include "pipeline/writer.h"

#include <inttypes.h>

#include "base/log.h"
#include "pipeline/recasting.h"
#include "row/format.h"

typedef struct {
    const Writer *writer;
    LogWriter *log; /* NULL if there is none */
    RejectBuffer *rejects;
    Buffer text;
    bool has_failed;
    Error err;
} Filling;

static void report_unfilled(void *context, const ChangeBatch *changes, size_t row, size_t column)
{
    Filling *filling = context;
    const Schema *schema = &filling->writer->layout->schema;
    Buffer *text = &filling->text;

    if (filling->has_failed)
        return;
    text->size = 0;
    format_key(schema, &changes->rows, row, text);
    buffer_append_byte(text, '\0');
    size_t position_at = text->size;
    buffer_append_slice(text, changes_mark_of(changes, row));
    const char *key = buffer_text(text);

    reject_buffer_add(
        filling->rejects,
        &(Reject){
            .table = filling->writer->mirror->label,
            .position = key + position_at,
            .key = key,
            .column = schema->fields[column].name,
            .reason = "left unchanged by an update of a row that the lake did not have",
        });
    if (filling->rejects->bytes >= filling->writer->session->budget.copy_batch_bytes)
        filling->has_failed = !reject_buffer_flush(filling->rejects, &filling->err);
}

static bool log_filled(void *context, size_t row, const ValueRef *values, Error *err)
{
    return log_writer_fill(((Filling *)context)->log, row, values, err);
}

/* With a key, each such row is right again after its change. With none, the row that was meant may
 * be there with other values, and would stay. */
static bool judge_missing(const Writer *writer, uint64_t count, Error *err)
{
    const char *label = writer->mirror->label;

    error_set(err, ERROR_DECISION, "%" PRIu64 " updated or deleted rows of %s were not in the lake",
              count, label);
    error_hint(err,
               "something else has written to its table, or the source's log lacks some of its "
               "changes; " CURE_RESYNC,
               label);
    if (!schema_has_key(&writer->layout->schema))
        return false;
    log_error(LOG_WARN, err);
    return true;
}

/* Such a source may send a delete twice, or begin after the row was added. A key makes that
 * harmless. */
static void warn_of_missing(const Writer *writer, uint64_t count)
{
    Error warning;

    if (!writer->session->traits.has_only_log || schema_has_key(&writer->layout->schema))
        return;
    error_set(&warning, ERROR_DECISION,
              "%" PRIu64 " updates or deletes found no row of %s with their old values; if the "
              "rows are there with other values, as from before a change of columns, they stay",
              count, writer->mirror->label);
    error_hint(&warning, "if some of its columns name one row, set them as `key` under "
                         "table-options");
    log_error(LOG_WARN, &warning);
}

static LogWriter *log_of(const Writer *writer)
{
    const Mirror *log = mirror_log(writer->mirror);

    return log != NULL ? log->log_writer : NULL;
}

static bool apply_to_mirror(Writer *writer, const ChangeBatch *changes, RejectBuffer *rejects,
                            Error *err)
{
    Filling filling = {.writer = writer, .log = log_of(writer), .rejects = rejects};
    ApplyReport report = {.on_unfilled = report_unfilled,
                          .on_filled = filling.log != NULL ? log_filled : NULL,
                          .context = &filling};
    bool ok = table_apply(writer->mirror->table, changes, &report, err);

    buffer_free(&filling.text);
    if (filling.has_failed)
        *err = filling.err;
    if (ok && report.missing_rows > 0)
        warn_of_missing(writer, report.missing_rows);
    return ok && !filling.has_failed &&
           (report.missing_rows == 0 || !writer->is_complete ||
            judge_missing(writer, report.missing_rows, err));
}

bool writer_apply(Writer *writer, const ChangeBatch *changes, RejectBuffer *rejects, Error *err)
{
    LogWriter *log = log_of(writer);

    if (log == NULL)
        return apply_to_mirror(writer, changes, rejects, err);
    log_writer_begin(log, changes, writer->session->budget.copy_batch_bytes);
    return log_writer_end(
        log, writer->mirror->is_log || apply_to_mirror(writer, changes, rejects, err), err);
}

static void evolve_log(const Writer *writer, const Layout *layout)
{
    if (layout != NULL)
        log_writer_evolve(log_of(writer), layout, &writer->session->config->selection);
}

static bool evolve_mirror(const Writer *writer, const Layout *layout, const char *position,
                          RejectBuffer *rejects, Error *err)
{
    const Mirror *mirror = writer->mirror;
    const Layout *before = writer->layout ? writer->layout : mirror->stored.layout;

    if (schema_equal(&before->schema, &layout->schema) &&
        arrangement_equal(&before->arrangement, &layout->arrangement))
        return true;
    if (layout_recasts(before, layout))
        return recasting_run(
            &(Recasting){writer->session, mirror, before, layout, position, rejects}, err);
    return table_evolve(mirror->table, &layout->schema, &layout->arrangement, err);
}

bool writer_evolve(Writer *writer, const Layout *layout, const Layout *log_layout,
                   const char *position, RejectBuffer *rejects, Error *err)
{
    bool ok = writer->mirror->is_log || evolve_mirror(writer, layout, position, rejects, err);

    layout_put(&writer->layout, layout_hold(layout));
    evolve_log(writer, log_layout);
    return ok;
}

/* Changes were parked from before the copy's snapshot was taken. Of those, the copy has the ones to
 * its own rows. The others come before it, since a row may have moved into a new part. */
typedef struct {
    Writer *writer;
    Copy *copy;
    RejectBuffer *rejects;
    ChangeBatch due;
    bool is_adopted;
} Replay;

static bool apply_due(Replay *replay, Error *err)
{
    bool ok = replay->due.rows.count == 0 ||
              writer_apply(replay->writer, &replay->due, replay->rejects, err);

    changes_free(&replay->due);
    changes_init(&replay->due, &replay->writer->layout->schema);
    return ok;
}

static bool adopt(Replay *replay, Error *err)
{
    LogWriter *log = log_of(replay->writer);

    if (replay->is_adopted)
        return true;
    replay->is_adopted = true;
    return apply_due(replay, err) &&
           loads_adopt(&replay->copy->loads, replay->writer->mirror->table, err) &&
           (log == NULL || log_writer_adopt(log, &replay->copy->log, err));
}

static bool replay_batch(Replay *replay, const ChangeBatch *parked, Error *err)
{
    const Session *session = replay->writer->session;
    const Copy *copy = replay->copy;
    Buffer text = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < parked->marks.count; i++) {
        text.size = 0;
        buffer_append_slice(&text, column_bytes(&parked->marks, i));
        bool is_of_parts = buffer_text(&text)[0] == MARK_OF_PARTS;
        const char *mark = buffer_text(&text) + is_of_parts;
        bool is_earlier = source_covers(session->source, copy->position, mark);

        if (is_earlier && (is_of_parts || copy->scope != SCOPE_PARTS))
            continue;
        ok = is_earlier || adopt(replay, err);
        changes_mark(&replay->due, slice_of_text(mark), changes_commit(parked, i));
        for (size_t row = changes_mark_start(parked, i); row < changes_mark_start(parked, i + 1);
             row++)
            changes_append_from(&replay->due, parked, row);
    }
    buffer_free(&text);
    return ok &&
           (budget_weight(&replay->due) < session->budget.work_bytes / 2 || apply_due(replay, err));
}

static bool make_way(Writer *writer, const Copy *copy, Error *err)
{
    Table *table = writer->mirror->table;
    LogWriter *log = log_of(writer);
    bool is_whole = copy->scope == SCOPE_WHOLE;

    layout_put(&writer->layout, layout_hold(copy->layout));
    evolve_log(writer, copy->log.layout);
    if (is_whole && log != NULL && !log_writer_cut(log, &copy->log, copy->position, err))
        return false;
    return writer->mirror->is_log ||
           ((!is_whole || table_clear(table, err)) &&
            table_evolve(table, &copy->layout->schema, &copy->layout->arrangement, err));
}

bool writer_swap(Writer *writer, Copy *copy, RejectBuffer *rejects, Error *err)
{
    Replay replay = {.writer = writer, .copy = copy, .rejects = rejects};
    Park *park = &writer->mirror->park;
    bool ok = make_way(writer, copy, err);

    changes_init(&replay.due, &copy->layout->schema);
    while (ok && park_has_more(park)) {
        ChangeBatch parked;

        changes_init(&parked, &copy->layout->schema);
        ok = park_read(park, &parked, err) && replay_batch(&replay, &parked, err);
        changes_free(&parked);
    }
    ok = ok && adopt(&replay, err) && apply_due(&replay, err);
    changes_free(&replay.due);
    park_close(park);
    return ok;
}

void writer_close(Writer *writer)
{
    layout_release(writer->layout);
}
