#include "pipeline/writer.h"

#include <inttypes.h>

#include "base/log.h"
#include "row/format.h"

typedef struct {
    const Writer *writer;
    RejectBuffer *rejects;
    Buffer text;
    bool has_failed;
    Error err;
} Unfilled;

static void report_unfilled(void *context, const ChangeBatch *changes, size_t row, size_t column)
{
    Unfilled *unfilled = context;
    const Schema *schema = &unfilled->writer->layout->schema;
    Buffer *text = &unfilled->text;

    if (unfilled->has_failed)
        return;
    text->size = 0;
    format_key(schema, &changes->rows, row, text);
    buffer_append_byte(text, '\0');
    size_t position_at = text->size;
    buffer_append_slice(text, changes_mark_of(changes, row));
    const char *key = buffer_text(text);

    reject_buffer_add(
        unfilled->rejects,
        &(Reject){
            .table = unfilled->writer->mirror->label,
            .position = key + position_at,
            .key = key,
            .column = schema->fields[column].name,
            .reason = "left unchanged by an update of a row that the lake did not have",
        });
    if (unfilled->rejects->bytes >= unfilled->writer->session->budget.copy_batch_bytes)
        unfilled->has_failed = !reject_buffer_flush(unfilled->rejects, &unfilled->err);
}

/* With a key, each such row is right again after its change. With none, the row that was meant may
 * be there with other values, and would stay. */
static bool judge_missing(const Writer *writer, uint64_t count, Error *err)
{
    const char *label = writer->mirror->label;

    error_set(err, ERROR_DECISION, "%" PRIu64 " updated or deleted rows of %s were not in the lake",
              count, label);
    error_hint(err,
               "something else has written to its table, or Postgres needs its latest minor "
               "release; " CURE_RESYNC,
               label);
    if (!schema_has_key(&writer->layout->schema))
        return false;
    log_error(LOG_WARN, err);
    return true;
}

bool writer_apply(Writer *writer, const ChangeBatch *changes, RejectBuffer *rejects, Error *err)
{
    Unfilled unfilled = {.writer = writer, .rejects = rejects};
    ApplyReport report = {.on_unfilled = report_unfilled, .context = &unfilled};
    bool ok = table_apply(writer->mirror->table, changes, &report, err);

    buffer_free(&unfilled.text);
    if (unfilled.has_failed)
        *err = unfilled.err;
    return ok && !unfilled.has_failed &&
           (report.missing_rows == 0 || !writer->is_complete ||
            judge_missing(writer, report.missing_rows, err));
}

bool writer_evolve(Writer *writer, const Layout *layout, Error *err)
{
    const Layout *before = writer->layout ? writer->layout : writer->mirror->stored.layout;
    bool is_same = schema_equal(&before->schema, &layout->schema) &&
                   arrangement_equal(&before->arrangement, &layout->arrangement);

    layout_put(&writer->layout, layout_hold(layout));
    return is_same ||
           table_evolve(writer->mirror->table, &layout->schema, &layout->arrangement, err);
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
    if (replay->is_adopted)
        return true;
    replay->is_adopted = true;
    return apply_due(replay, err) &&
           loads_adopt(&replay->copy->loads, replay->writer->mirror->table, err);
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

bool writer_swap(Writer *writer, Copy *copy, RejectBuffer *rejects, Error *err)
{
    Replay replay = {.writer = writer, .copy = copy, .rejects = rejects};
    Table *table = writer->mirror->table;
    Park *park = &writer->mirror->park;

    layout_put(&writer->layout, layout_hold(copy->layout));
    bool ok = (copy->scope != SCOPE_WHOLE || table_clear(table, err)) &&
              table_evolve(table, &copy->layout->schema, &copy->layout->arrangement, err);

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
