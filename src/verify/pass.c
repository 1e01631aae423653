#include "verify/pass.h"

#include "base/thread.h"
#include "verify/lake_file.h"

#define AHEAD_BYTES_MAX (64 * MIB)

enum {
    WATCH_INTERVAL_MS = 250,
    AHEAD_SHARE = 8, /* of the memory, for all threads together */
};

/* A chunk of the source's, or a file of the lake's. */
typedef struct {
    Comparison *comparison;
    size_t index;
} Task;

typedef struct {
    LIST(Task) tasks;
    atomic_size_t taken;
} TaskQueue;

typedef struct {
    const VerifyConfig *config;
    Audit *audit;
    TaskQueue queues[2]; /* by Side */
    atomic_bool is_abandoned;
    atomic_size_t running;
    Flag finished;
    _Atomic uint64_t rows;
    _Atomic uint64_t done_bytes;
    uint64_t total_bytes;
} Pass;

typedef struct {
    Pass *pass;
    Side side;
    size_t reader;
    Thread thread;
    Comparison *comparison; /* of the task at hand */
    RowHashes hashes;
} Worker;

static bool may_go_on(const Worker *worker, Error *err)
{
    const Pass *pass = worker->pass;

    if (pass->is_abandoned || flag_is_raised(pass->config->stop) || worker->comparison->has_failed)
        return error_set(err, ERROR_CANCELLED, "cancelled");
    return true;
}

static bool see_source_rows(void *context, const Batch *rows, Error *err)
{
    Worker *worker = context;
    Comparison *comparison = worker->comparison;

    row_hashes_compute(&worker->hashes, &comparison->shape, rows);
    for (size_t row = 0; row < rows->count; row++) {
        Sighting sighting = sighting_of(&worker->hashes, rows, row, SIDE_SOURCE);

        comparison_see(comparison, &sighting);
    }
    comparison->source_rows += rows->count;
    worker->pass->rows += rows->count;
    return may_go_on(worker, err);
}

static bool see_lake_rows(void *context, const Batch *rows, const bool *is_deleted, Error *err)
{
    Worker *worker = context;
    Comparison *comparison = worker->comparison;

    row_hashes_compute(&worker->hashes, &comparison->shape, rows);
    for (size_t row = 0; row < rows->count; row++) {
        Sighting sighting = sighting_of(&worker->hashes, rows, row, SIDE_LAKE);

        if (!is_deleted[row] && !pending_holds_back(&comparison->pending, &sighting))
            comparison_see(comparison, &sighting);
    }
    return may_go_on(worker, err);
}

static uint64_t task_bytes(Task task, Side side)
{
    const AuditTable *source = task.comparison->source;

    return side == SIDE_LAKE ? task.comparison->files.files.items[task.index].bytes
                             : source->bytes / source->chunk_count;
}

static bool run_task(Worker *worker, Task task, Error *err)
{
    const VerifyConfig *config = worker->pass->config;
    Comparison *comparison = task.comparison;
    size_t ahead_bytes = MIN_OF(config->memory_bytes / AHEAD_SHARE / config->jobs, AHEAD_BYTES_MAX);

    worker->comparison = comparison;
    if (!may_go_on(worker, err))
        return false;
    if (worker->side == SIDE_SOURCE)
        return audit_read_chunk(worker->pass->audit, worker->reader, comparison->source, task.index,
                                (RowVisitor){see_source_rows, worker}, err);
    return lake_file_read(config->store, &comparison->files.files.items[task.index],
                          &comparison->schema, ahead_bytes, (FileVisitor){see_lake_rows, worker},
                          err);
}

static void leave(Pass *pass)
{
    if (--pass->running == 0)
        flag_raise(&pass->finished);
}

static void *work(void *argument)
{
    Worker *worker = argument;
    TaskQueue *queue = &worker->pass->queues[worker->side];
    Error err;

    for (size_t at = queue->taken++; at < queue->tasks.count; at = queue->taken++) {
        Task task = queue->tasks.items[at];

        if (!run_task(worker, task, &err))
            comparison_fail(task.comparison, &err);
        worker->pass->done_bytes += task_bytes(task, worker->side);
    }
    row_hashes_free(&worker->hashes);
    leave(worker->pass);
    return NULL;
}

static void add_tasks(Pass *pass, Comparison *comparison, Side side, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        LIST_PUSH(&pass->queues[side].tasks, (Task){comparison, i});
        pass->total_bytes += task_bytes((Task){comparison, i}, side);
    }
}

static bool supervise(Pass *pass, const char *activity, Error *err)
{
    const VerifyConfig *config = pass->config;
    bool ok = true;

    while (ok && !flag_wait(&pass->finished, WATCH_INTERVAL_MS)) {
        config->on_progress(
            config->context,
            &(VerifyProgress){activity, pass->rows, pass->done_bytes, pass->total_bytes});
        ok = audit_watch(pass->audit, err);
    }
    pass->is_abandoned = !ok;
    config->on_progress(config->context, NULL);
    return ok;
}

static bool run_workers(Pass *pass, const char *activity, Error *err)
{
    size_t readers = MIN_OF(pass->config->copy_jobs, pass->queues[SIDE_SOURCE].tasks.count);
    size_t count = readers + MIN_OF(pass->config->jobs, pass->queues[SIDE_LAKE].tasks.count);
    Worker *workers = NEW_ARRAY(Worker, count);

    pass->running = count + 1;
    for (size_t i = 0; i < count; i++) {
        workers[i] = (Worker){pass, i < readers ? SIDE_SOURCE : SIDE_LAKE, .reader = i};
        workers[i].thread = thread_start("verify", work, &workers[i]);
    }
    leave(pass);
    bool ok = supervise(pass, activity, err);

    for (size_t i = 0; i < count; i++)
        thread_join(workers[i].thread);
    free(workers);
    return ok;
}

bool pass_run(const VerifyConfig *config, Audit *audit, Comparison *const *comparisons,
              size_t count, const char *activity, Error *err)
{
    Pass pass = {.config = config, .audit = audit};

    if (!flag_init(&pass.finished, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        Comparison *comparison = comparisons[i];

        comparison->source_rows = 0;
        add_tasks(&pass, comparison, SIDE_SOURCE, comparison->source->chunk_count);
        if (!comparison->pending.is_truncated)
            add_tasks(&pass, comparison, SIDE_LAKE, comparison->files.files.count);
    }
    bool ok = run_workers(&pass, activity, err);

    for (size_t i = 0; ok && i < count; i++)
        pending_finish(&comparisons[i]->pending, comparison_see, comparisons[i]);
    free(pass.queues[SIDE_SOURCE].tasks.items);
    free(pass.queues[SIDE_LAKE].tasks.items);
    flag_destroy(&pass.finished);
    return ok && (!flag_is_raised(config->stop) || error_set(err, ERROR_CANCELLED, "cancelled"));
}
