#include "pipeline/copy_pass.h"

#include "base/clock.h"
#include "base/log.h"
#include "pipeline/progress.h"

enum {
    PROGRESS_STEP_MS = 250,
    WATCH_INTERVAL_MS = 500,
};

typedef struct {
    Copy *copy;         /* NULL once it is handed on, and for a table that is not in this pass */
    size_t chunks_left; /* not yet read and handed in */
    bool is_started;
    bool is_spoiled; /* a part of it is missing */
} TableWork;

typedef struct {
    const CopyOrder *order;
    SourceSnapshot *snapshot;
    const SnapshotPlan *plan;
    atomic_uint_fast64_t row_count;

    Mutex mutex; /* over the rest */
    Condition ended;
    TableWork *tables;
    size_t next_chunk;
    size_t running_workers;
    uint64_t done_weight;
    bool has_failed;
    Error first_error;
} Pass;

/* A worker keeps its files open over the chunks that it reads of one table. */
typedef struct {
    Pass *pass;
    size_t index;
    Thread thread;
    size_t table;
    size_t chunk_count; /* read since it last handed in */
    uint64_t row_count;
    TableLoad *load;
    RejectBuffer rejects;
} Worker;

static bool is_passing(const Error *err)
{
    return err->kind == ERROR_RETRY || err->kind == ERROR_CONFLICT || err->kind == ERROR_CANCELLED;
}

static void note_failure(Pass *pass, size_t table, const Error *err)
{
    if (!is_passing(err))
        fault_report(&pass->order->session->fault, err);
    mutex_lock(&pass->mutex);
    pass->tables[table].is_spoiled = true;
    if (!pass->has_failed)
        pass->first_error = *err;
    pass->has_failed = true;
    mutex_unlock(&pass->mutex);
}

static bool take_rows(void *context, const Batch *rows, Error *err)
{
    Worker *worker = context;
    const CopyOrder *order = worker->pass->order;

    if (flag_is_raised(order->cancel))
        return error_set(err, ERROR_CANCELLED, "cancelled");
    if (worker->load == NULL)
        worker->load =
            table_load_create(order->session->mirrors[worker->table].table,
                              table_schema(order->session->mirrors[worker->table].table));
    worker->row_count += rows->count;
    atomic_fetch_add(&worker->pass->row_count, rows->count);
    return table_load_append(worker->load, rows, err) && reject_buffer_flush(&worker->rejects, err);
}

static void take_reject(void *context, const Reject *reject)
{
    reject_buffer_add(&((Worker *)context)->rejects, reject);
}

/* With the mutex held. */
static void hand_on_if_whole(Pass *pass, TableWork *work)
{
    if (work->chunks_left > 0 || work->is_spoiled)
        return;
    pass->order->on_copy(pass->order->context, work->copy);
    work->copy = NULL;
}

static void drop_work(Worker *worker)
{
    table_load_discard(worker->load);
    reject_buffer_free(&worker->rejects);
    worker->load = NULL;
    worker->chunk_count = 0;
    worker->row_count = 0;
}

static void hand_in(Worker *worker)
{
    Pass *pass = worker->pass;
    TableWork *work = &pass->tables[worker->table];
    Quarantined quarantined = {0};
    Error err;

    if (worker->chunk_count == 0)
        return;
    if ((worker->load != NULL && !table_load_finish(worker->load, &err)) ||
        !reject_buffer_finish(&worker->rejects, &quarantined, &err)) {
        error_wrap(&err, "copying %s", pass->order->session->mirrors[worker->table].source->label);
        note_failure(pass, worker->table, &err);
    } else {
        mutex_lock(&pass->mutex);
        if (worker->load != NULL)
            LIST_PUSH(&work->copy->loads, worker->load);
        worker->load = NULL;
        quarantined_move(&quarantined, &work->copy->quarantined);
        work->copy->row_count += worker->row_count;
        work->chunks_left -= worker->chunk_count;
        hand_on_if_whole(pass, work);
        mutex_unlock(&pass->mutex);
    }
    drop_work(worker);
}

/* `done_weight` is that of the worker's last chunk. */
static bool next_chunk(Pass *pass, uint64_t done_weight, size_t *chunk)
{
    const SnapshotPlan *plan = pass->plan;

    mutex_lock(&pass->mutex);
    pass->done_weight += done_weight;
    while (pass->next_chunk < plan->chunk_count &&
           pass->tables[plan->chunks[pass->next_chunk].table].is_spoiled)
        pass->done_weight += plan->chunks[pass->next_chunk++].weight;
    bool found = pass->next_chunk < plan->chunk_count;

    if (found) {
        *chunk = pass->next_chunk++;
        size_t table = plan->chunks[*chunk].table;

        if (!pass->tables[table].is_started)
            log_info("copying %s", pass->order->session->mirrors[table].source->label);
        pass->tables[table].is_started = true;
    }
    mutex_unlock(&pass->mutex);
    return found;
}

static void *run_worker(void *argument)
{
    Worker *worker = argument;
    Pass *pass = worker->pass;
    CopySink sink = {take_rows, take_reject, worker, pass->order->session->budget.copy_batch_bytes};
    uint64_t weight = 0;
    size_t chunk;
    Error err;

    while (next_chunk(pass, weight, &chunk)) {
        weight = pass->plan->chunks[chunk].weight;
        if (pass->plan->chunks[chunk].table != worker->table)
            hand_in(worker);
        worker->table = pass->plan->chunks[chunk].table;
        worker->chunk_count++;
        if (source_snapshot_read(pass->snapshot, worker->index, chunk, &sink, &err))
            continue;
        note_failure(pass, worker->table, &err);
        drop_work(worker);
        if (err.kind != ERROR_CONFLICT)
            break;
    }
    hand_in(worker);
    mutex_lock(&pass->mutex);
    pass->running_workers--;
    condition_broadcast(&pass->ended);
    mutex_unlock(&pass->mutex);
    return NULL;
}

/* Returns whether a worker is still running. */
static bool wait_a_step(Pass *pass, uint64_t *done_weight)
{
    mutex_lock(&pass->mutex);
    if (pass->running_workers > 0)
        condition_wait_ms(&pass->ended, &pass->mutex, PROGRESS_STEP_MS);
    bool running = pass->running_workers > 0;
    *done_weight = pass->done_weight;
    mutex_unlock(&pass->mutex);
    return running;
}

static void supervise(Pass *pass)
{
    Progress progress = progress_start("copying", "rows");
    int64_t watched_ms = clock_monotonic_ms();
    uint64_t total_weight = 0;
    uint64_t done_weight;
    bool has_warned = false;
    Error err;

    for (size_t i = 0; i < pass->plan->chunk_count; i++)
        total_weight += pass->plan->chunks[i].weight;
    while (wait_a_step(pass, &done_weight)) {
        progress_update(&progress, atomic_load(&pass->row_count), done_weight, total_weight);
        if (clock_monotonic_ms() - watched_ms < WATCH_INTERVAL_MS ||
            flag_is_raised(pass->order->cancel))
            continue;
        if (!source_snapshot_watch(pass->snapshot, &err) && err.kind != ERROR_CANCELLED &&
            !has_warned) {
            log_error(LOG_WARN, &err);
            has_warned = true;
        }
        watched_ms = clock_monotonic_ms();
    }
    progress_end(&progress);
}

static void run_workers(Pass *pass)
{
    size_t count = pass->plan->worker_count;
    Worker *workers = NEW_ARRAY(Worker, count);

    pass->running_workers = count;
    for (size_t i = 0; i < count; i++) {
        workers[i] = (Worker){.pass = pass, .index = i};
        reject_buffer_init(&workers[i].rejects, &pass->order->session->quarantine);
        workers[i].thread = thread_start("copy", run_worker, &workers[i]);
    }
    supervise(pass);
    for (size_t i = 0; i < count; i++)
        thread_join(workers[i].thread);
    free(workers);
}

bool copy_pass_run(const CopyOrder *order, const size_t *tables, size_t count, Error *err)
{
    Session *session = order->session;
    Pass pass = {.order = order};

    if (!source_snapshot_open(session->source, tables, count, session->budget.copy_workers,
                              order->cancel, &pass.snapshot, err))
        return false;
    pass.plan = source_snapshot_plan(pass.snapshot);
    pass.tables = NEW_ARRAY(TableWork, session->mirror_count);
    mutex_init(&pass.mutex);
    condition_init(&pass.ended);
    for (size_t i = 0; i < pass.plan->chunk_count; i++)
        pass.tables[pass.plan->chunks[i].table].chunks_left++;
    for (size_t i = 0; i < count; i++) {
        pass.tables[tables[i]].copy = copy_create(tables[i], pass.plan->position);
        hand_on_if_whole(&pass, &pass.tables[tables[i]]);
    }

    run_workers(&pass);

    source_snapshot_close(pass.snapshot);
    for (size_t i = 0; i < count; i++)
        copy_free(pass.tables[tables[i]].copy);
    free(pass.tables);
    condition_destroy(&pass.ended);
    mutex_destroy(&pass.mutex);
    if (pass.has_failed)
        *err = pass.first_error;
    return !pass.has_failed;
}
