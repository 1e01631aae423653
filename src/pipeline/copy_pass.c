#include "pipeline/copy_pass.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "pipeline/progress.h"

enum {
    PROGRESS_STEP_MS = 250,
    WATCH_INTERVAL_MS = 500,
};

typedef struct {
    Copy *copy;         /* NULL once it is handed on */
    size_t chunks_left; /* not yet read and handed in */
    bool is_started;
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
    Error loss; /* why the last worker that could not go on stopped */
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
    LogLoad log_load;
    RejectBuffer rejects;
} Worker;

/* Its table is not whole while the worker has a part of it, so the copy stays. */
static Copy *copy_of(const Worker *worker)
{
    return worker->pass->tables[worker->table].copy;
}

static bool is_spoiled(const TableWork *work)
{
    return work->copy->failure != NULL || atomic_load(&work->copy->is_void);
}

static void note_failure(const Worker *worker, const Error *err)
{
    mutex_lock(&worker->pass->mutex);
    copy_fail(copy_of(worker), err);
    mutex_unlock(&worker->pass->mutex);
}

static bool add_to_mirror(Worker *worker, const Batch *rows, Error *err)
{
    const Copy *copy = copy_of(worker);

    if (copy->mirror->is_log)
        return true;
    if (worker->load == NULL)
        worker->load = table_load_create(copy->mirror->table, &copy->layout->schema,
                                         &copy->layout->arrangement);
    return table_load_append(worker->load, rows, err);
}

static bool add_to_log(Worker *worker, const Batch *rows, Error *err)
{
    Copy *copy = copy_of(worker);
    const Mirror *log = mirror_log(copy->mirror);

    if (log == NULL)
        return true;
    if (worker->log_load.table == NULL)
        worker->log_load = (LogLoad){.table = log->table, .shape = &copy->log.shape};
    return log_copy_add(&copy->log, copy->position, rows, &worker->log_load, err);
}

static bool take_rows(void *context, const Batch *rows, Error *err)
{
    Worker *worker = context;

    if (flag_is_raised(worker->pass->order->cancel))
        return error_set(err, ERROR_CANCELLED, "cancelled");
    worker->row_count += rows->count;
    atomic_fetch_add(&worker->pass->row_count, rows->count);
    return add_to_mirror(worker, rows, err) && add_to_log(worker, rows, err) &&
           reject_buffer_flush(&worker->rejects, err);
}

/* If the source is idle, a snapshot has a position that the quarantine may have reached. */
static void take_reject(void *context, const Reject *reject)
{
    Reject own = *reject;

    own.is_new = true;
    reject_buffer_add(&((Worker *)context)->rejects, &own);
}

/* With the mutex held. */
static void hand_on_if_whole(Pass *pass, TableWork *work)
{
    if (work->chunks_left > 0 || is_spoiled(work))
        return;
    pass->order->on_copy(pass->order->context, work->copy);
    work->copy = NULL;
}

static void drop_work(Worker *worker)
{
    table_load_discard(worker->load);
    log_load_free(&worker->log_load);
    reject_buffer_free(&worker->rejects);
    worker->load = NULL;
    worker->chunk_count = 0;
    worker->row_count = 0;
}

static bool find_horizon(const Worker *worker, Error *err)
{
    Pass *pass = worker->pass;
    const Session *session = pass->order->session;
    Copy *copy = copy_of(worker);
    char *horizon = NULL;

    if (session_has_stream(session) && !source_snapshot_horizon(pass->snapshot, &horizon, err))
        return false;
    if (horizon == NULL)
        return true;
    mutex_lock(&pass->mutex);
    char *latest = source_merge(session->source, horizon, copy->horizon ? copy->horizon : horizon);

    free(copy->horizon);
    copy->horizon = latest;
    mutex_unlock(&pass->mutex);
    free(horizon);
    return true;
}

static void hand_in(Worker *worker)
{
    Pass *pass = worker->pass;
    TableWork *work = &pass->tables[worker->table];
    Quarantined quarantined = {0};
    LoadList logged = {0};
    Error err;

    if (worker->chunk_count == 0)
        return;
    if (!find_horizon(worker, &err) ||
        (worker->load != NULL && !table_load_finish(worker->load, &err)) ||
        !log_load_finish(&worker->log_load, &logged, &err) ||
        !reject_buffer_finish(&worker->rejects, &quarantined, &err)) {
        error_wrap(&err, "copying %s", work->copy->mirror->label);
        note_failure(worker, &err);
        loads_discard(&logged);
    } else {
        mutex_lock(&pass->mutex);
        if (worker->load != NULL)
            LIST_PUSH(&work->copy->loads, worker->load);
        worker->load = NULL;
        loads_move(&logged, &work->copy->log.loads);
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
           is_spoiled(&pass->tables[plan->chunks[pass->next_chunk].table]))
        pass->done_weight += plan->chunks[pass->next_chunk++].weight;
    bool found = pass->next_chunk < plan->chunk_count;

    if (found) {
        *chunk = pass->next_chunk++;
        TableWork *work = &pass->tables[plan->chunks[*chunk].table];

        if (!work->is_started)
            log_info("copying %s%s", work->copy->scope == SCOPE_PARTS ? "new partitions of " : "",
                     work->copy->mirror->label);
        work->is_started = true;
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
    bool is_lost = false;
    size_t chunk;
    Error err;

    while (!is_lost && next_chunk(pass, weight, &chunk)) {
        weight = pass->plan->chunks[chunk].weight;
        if (pass->plan->chunks[chunk].table != worker->table)
            hand_in(worker);
        worker->table = pass->plan->chunks[chunk].table;
        worker->chunk_count++;
        if (source_snapshot_read(pass->snapshot, worker->index, chunk, &sink, &err))
            continue;
        note_failure(worker, &err);
        drop_work(worker);
        is_lost = err.kind == ERROR_RETRY || err.kind == ERROR_CANCELLED;
    }
    hand_in(worker);
    mutex_lock(&pass->mutex);
    if (is_lost)
        pass->loss = err;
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

static void read_snapshot(Pass *pass, size_t count)
{
    pass->plan = source_snapshot_plan(pass->snapshot);
    mutex_init(&pass->mutex);
    condition_init(&pass->ended);
    error_set(&pass->loss, ERROR_CANCELLED, "cancelled");
    for (size_t i = 0; i < pass->plan->chunk_count; i++)
        pass->tables[pass->plan->chunks[i].table].chunks_left++;
    for (size_t i = 0; i < count; i++) {
        pass->tables[i].copy->position = text_copy(pass->plan->position);
        text_replace(&pass->tables[i].copy->view, source_snapshot_view(pass->snapshot));
        hand_on_if_whole(pass, &pass->tables[i]);
    }
    run_workers(pass);
    source_snapshot_close(pass->snapshot);
    condition_destroy(&pass->ended);
    mutex_destroy(&pass->mutex);
}

/* Returns false, with none of the copies handed on, if they cannot share a snapshot. */
static bool copy_together(const CopyOrder *order, Copy *const *copies, size_t count)
{
    const SourceTable **sources = NEW_ARRAY(const SourceTable *, count);
    Pass pass = {.order = order, .tables = NEW_ARRAY(TableWork, count)};

    for (size_t i = 0; i < count; i++) {
        pass.tables[i].copy = copies[i];
        sources[i] = source_table_hold(copies[i]->source);
    }
    bool is_open = source_snapshot_open(order->session->source, sources, count, order->workers_max,
                                        order->cancel, &pass.snapshot, &pass.loss);
    bool must_part = !is_open && count > 1 && pass.loss.kind == ERROR_CONFLICT;

    if (is_open)
        read_snapshot(&pass, count);
    for (size_t i = 0; i < count; i++) {
        source_table_release(sources[i]);
        if (must_part || pass.tables[i].copy == NULL)
            continue;
        copy_fail(pass.tables[i].copy, &pass.loss);
        order->on_copy(order->context, pass.tables[i].copy);
    }
    if (must_part) {
        error_wrap(&pass.loss, "copying %zu tables one at a time, each at its own position", count);
        log_error(LOG_INFO, &pass.loss);
    }
    free(sources);
    free(pass.tables);
    return !must_part;
}

void copy_pass_run(const CopyOrder *order, Copy *const *copies, size_t count)
{
    if (copy_together(order, copies, count))
        return;
    for (size_t i = 0; i < count; i++) {
        if (atomic_load(&copies[i]->is_void))
            order->on_copy(order->context, copies[i]);
        else
            CHECK(copy_together(order, &copies[i], 1));
    }
}
