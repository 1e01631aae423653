/* A worker's main thread: it takes one query at a time, and sends its rows as they come. Writing
 * blocks while the engine does not read, and DuckDB then stops producing. */
#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "query/engine/data_row.h"
#include "query/engine/deletes.h"
#include "query/engine/duck_error.h"
#include "query/engine/worker/calls.h"
#include "query/engine/worker/chunk.h"
#include "query/engine/worker/confine.h"
#include "query/engine/worker/database.h"
#include "query/engine/worker/watch.h"

/* Two of these fit in a socket's usual buffer, so that both sides can work at once. */
#define ROWS_FRAME_SIZE (64 * KIB)
#define KEPT_BUFFER_MAX (4 * MIB)

/* It takes nothing but one SELECT. And it plans that once, where a query over files that was itself
 * prepared would be planned again when it runs. Only what was prepared can stream its rows. */
#define RUNNER_SQL "SELECT * FROM query($1)"

typedef struct {
    WorkerSetup setup;
    duckdb_connection connection;
    duckdb_prepared_statement runner;
    Buffer request;
    Buffer reply;   /* starts with room for its header */
    bool is_broken; /* DuckDB has met a fault of its own, after which it refuses all queries */
} Worker;

static void read_exactly(void *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(WORKER_DATA_DESCRIPTOR, (uint8_t *)out + done, size - done);

        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            watch_leave();
    }
}

static void empty(Buffer *buffer)
{
    if (buffer->capacity > KEPT_BUFFER_MAX)
        buffer_free(buffer);
    buffer->size = 0;
}

static void receive(Worker *worker, FrameKind kind)
{
    FrameHeader header;

    empty(&worker->request);
    read_exactly(&header, sizeof header);
    CHECK(header.kind == kind);
    read_exactly(buffer_extend(&worker->request, header.size), header.size);
}

static void reply(Worker *worker, FrameKind kind, bool is_spent)
{
    Buffer *frame = &worker->reply;
    FrameHeader header = {(uint16_t)kind, is_spent, (uint32_t)(frame->size - sizeof header)};
    Error ignored;

    memcpy(frame->data, &header, sizeof header);
    if (!file_write(WORKER_DATA_DESCRIPTOR, "the engine", buffer_slice(frame), &ignored))
        watch_leave();
    empty(frame);
    (void)buffer_extend(frame, sizeof header);
}

/* Rows that have not been sent before an error are dropped. */
static void conclude(Worker *worker, bool ok, const SqlError *error, bool is_spent)
{
    if (!ok) {
        worker->reply.size = sizeof(FrameHeader);
        buffer_append(&worker->reply, error, sizeof *error);
    }
    reply(worker, ok ? FRAME_END : FRAME_ERROR, is_spent);
}

static bool fail_as_duckdb(Worker *worker, const char *text, SqlError *err)
{
    text = text != NULL ? text : "DuckDB failed";
    worker->is_broken = text_starts_with(text, "INTERNAL") || text_starts_with(text, "FATAL");
    return duck_error_unpack(text, worker->setup.memory_bytes, err);
}

static bool send_chunk(Worker *worker, RowEncoder *encoder, duckdb_data_chunk chunk, SqlError *err)
{
    size_t count = duck.data_chunk_get_size(chunk);
    Arena arena = {0};
    Vector *columns;
    bool ok = chunk_view(chunk, encoder->count, &arena, &columns, err);

    for (size_t row = 0; ok && row < count; row++) {
        if (worker->reply.size >= ROWS_FRAME_SIZE) {
            reply(worker, FRAME_ROWS, false);
            ok = !watch_is_cancelled() || sql_fail(err, SQLSTATE_CANCELLED, "cancelled");
        }
        ok = ok && data_row_append(encoder, columns, row, &worker->reply, err);
    }
    arena_free(&arena);
    return ok;
}

static bool send_rows(Worker *worker, const EngineQuery *query, duckdb_result *result,
                      SqlError *err)
{
    RowEncoder encoder = {
        .outputs = query->outputs, .count = query->output_count, .style = &query_conventions};
    bool ok = duck.column_count(result) >= query->output_count ||
              sql_fail(err, SQLSTATE_INTERNAL, "the query has too few columns");

    for (duckdb_data_chunk chunk; ok && (chunk = duck.fetch_chunk(*result)) != NULL;) {
        ok = send_chunk(worker, &encoder, chunk, err);
        duck.destroy_data_chunk(&chunk);
    }
    arena_free(&encoder.scratch);
    return ok && (duck.result_error(result) == NULL ||
                  fail_as_duckdb(worker, duck.result_error(result), err));
}

/* A result that was not read to its end keeps its memory, and its threads may still call our
 * functions, until the next statement starts. */
static void abandon_result(Worker *worker)
{
    if (duck.query(worker->connection, "SELECT 1", NULL) != DuckDBSuccess)
        worker->is_broken = true;
}

static bool execute(Worker *worker, const EngineQuery *query, SqlError *err)
{
    duckdb_result result = {0};
    bool ok = duck.bind_varchar(worker->runner, 1, query->sql) == DuckDBSuccess ||
              sql_fail(err, SQLSTATE_BAD_CHARACTER, "the query holds bytes that are not UTF-8");

    if (ok && duck.execute_prepared_streaming(worker->runner, &result) != DuckDBSuccess)
        ok = fail_as_duckdb(worker, duck.result_error(&result), err);
    ok = ok && send_rows(worker, query, &result, err);
    duck.destroy_result(&result);
    return ok;
}

static void serve_query(Worker *worker)
{
    Arena arena = {0};
    EngineQuery query;
    SqlError error;

    receive(worker, FRAME_QUERY);
    watch_begin_query();
    query_unpack(buffer_slice(&worker->request), &arena, &query);
    deletes_use(query.deletes, query.delete_count);
    bool ok = conventions_resolve(&query.style, &query_conventions, &error) &&
              execute(worker, &query, &error);

    watch_end_query();
    if (!ok)
        abandon_result(worker);
    deletes_drop();
    arena_free(&arena);
    conclude(worker, ok, &error, worker->is_broken || watch_is_bloated());
}

static bool prepare_runner(Worker *worker, SqlError *err)
{
    return duck.prepare(worker->connection, RUNNER_SQL, &worker->runner) == DuckDBSuccess ||
           fail_as_duckdb(worker, duck.prepare_error(worker->runner), err);
}

void worker_serve(void)
{
    static Worker worker;
    SqlError error;

    (void)buffer_extend(&worker.reply, sizeof(FrameHeader));
    receive(&worker, FRAME_SETUP);
    CHECK(worker.request.size == sizeof worker.setup);
    memcpy(&worker.setup, worker.request.data, sizeof worker.setup);
    confine_worker(&worker.setup);
    bool ok = duck_load(&error) && database_open(&worker.setup, &worker.connection, &error) &&
              prepare_runner(&worker, &error) &&
              watch_start(&worker.setup, worker.connection, &error);

    conclude(&worker, ok, &error, false);
    for (;;) /* after an error the engine sends nothing, and ends us */
        serve_query(&worker);
}
