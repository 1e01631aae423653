#include "base/clock.h"
#include "base/reader.h"
#include "query/engine/pool.h"

struct Rows {
    Engine *engine;
    Process *process; /* NULL once the last frame has come */
    Buffer last_frame;
    Reader unread;
    bool has_failed;
};

bool interrupt_check(const Interrupt *interrupt, SqlError *err)
{
    if (interrupt->cancel != NULL && flag_is_raised(interrupt->cancel))
        return sql_fail(err, SQLSTATE_CANCELLED, "canceling statement due to user request");
    if (interrupt->deadline_ms == 0 || clock_monotonic_ms() < interrupt->deadline_ms)
        return true;
    sql_error_format(err, SQLSTATE_CANCELLED, "canceling statement due to statement timeout");
    return sql_hint(err, "the limit is the lower of statement_timeout and --query-timeout");
}

static void release_worker(Rows *rows)
{
    if (rows->process != NULL)
        engine_give_back(rows->engine, rows->process);
    rows->process = NULL;
}

/* The worker goes back as soon as it can, so a small result holds none while it is read. */
static bool receive(Rows *rows, const Interrupt *interrupt, SqlError *err)
{
    Frame frame;

    if (!process_receive(rows->process, interrupt, &frame, err)) {
        rows->has_failed = true;
        release_worker(rows);
        return false;
    }
    rows->unread = reader_over(frame.body);
    if (frame.kind == FRAME_END) {
        rows->last_frame = process_take_frame(rows->process);
        release_worker(rows);
    }
    return true;
}

bool engine_run(Engine *engine, const EngineQuery *query, const Interrupt *interrupt, Rows **out,
                SqlError *err)
{
    Process *process;

    if (!interrupt_check(interrupt, err) || !engine_take(engine, interrupt, &process, err))
        return false;
    Rows *rows = NEW(Rows);

    *rows = (Rows){.engine = engine, .process = process};
    if (!process_send_query(process, query, interrupt, err) || !receive(rows, interrupt, err)) {
        rows_close(rows);
        return false;
    }
    *out = rows;
    return true;
}

bool rows_next(Rows *rows, const Interrupt *interrupt, Slice *message, SqlError *err)
{
    *message = (Slice){0};
    while (rows->unread.left == 0) {
        if (rows->process == NULL)
            return !rows->has_failed ||
                   sql_fail(err, SQLSTATE_WRONG_STATE, "the query has already failed");
        if (!receive(rows, interrupt, err))
            return false;
    }
    Reader header = rows->unread;

    (void)reader_u8(&header);
    *message = reader_slice(&rows->unread, 1 + (uint64_t)reader_u32_be(&header));
    return (!header.failed && !rows->unread.failed) ||
           sql_fail(err, SQLSTATE_INTERNAL, "the query's process sent half a row");
}

void rows_close(Rows *rows)
{
    if (rows == NULL)
        return;
    release_worker(rows);
    buffer_free(&rows->last_frame);
    free(rows);
}
