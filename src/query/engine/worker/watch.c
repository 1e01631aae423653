#include "query/engine/worker/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "base/thread.h"
#include "query/engine/spill.h"

#define MEMORY_FILE "/proc/self/statm"

/* A process may pass DuckDB's limit by a quarter and this much, for what DuckDB does not count. */
#define MEMORY_ALLOWANCE ((IS_SANITIZED ? 1024 : 128) * MIB)

enum {
    TICK_MS = 10
};

static struct {
    const WorkerSetup *setup;
    duckdb_connection connection;
    int memory_file;
    Flag is_awake; /* lowered at a tick that finds no query, so that an idle worker sleeps */
    Mutex mutex;   /* so that an interrupt never reaches the next query */
    bool is_running;
    _Atomic uint64_t query_count;
    _Atomic uint64_t cancelled;
} watch = {.mutex = MUTEX_INITIALIZER};

/* Without the pages of files, such as DuckDB's code, which all workers share. */
static uint64_t memory_in_use(void)
{
    char text[128] = {0};
    char *next = text;

    if (pread(watch.memory_file, text, sizeof text - 1, 0) <= 0)
        return 0;
    (void)strtoull(next, &next, 10);
    uint64_t resident = strtoull(next, &next, 10);
    uint64_t shared = strtoull(next, &next, 10);

    return (resident - MIN_OF(shared, resident)) * (uint64_t)getpagesize();
}

void watch_leave(void)
{
    if (watch.setup != NULL && watch.setup->spill_folder[0] != '\0') {
        char *folder = text_copy(watch.setup->spill_folder);

        spill_remove_folder(folder);
        (void)rmdir(dirname(folder));
        free(folder);
    }
    _exit(0);
}

static void read_control(void)
{
    uint64_t number;
    ssize_t size = recv(WORKER_CONTROL_DESCRIPTOR, &number, sizeof number, MSG_WAITALL);

    if (size == sizeof number)
        atomic_store(&watch.cancelled, number);
    else if (size >= 0 || errno != EINTR)
        watch_leave();
}

bool watch_is_cancelled(void)
{
    return atomic_load(&watch.cancelled) == atomic_load(&watch.query_count);
}

/* DuckDB forgets an interrupt at each new step, so it is repeated. */
static void tick(void)
{
    uint64_t limit = watch.setup->memory_bytes;

    mutex_lock(&watch.mutex);
    bool is_running = watch.is_running;

    if (!is_running)
        flag_lower(&watch.is_awake);
    else if (watch_is_cancelled())
        duck.interrupt(watch.connection);
    mutex_unlock(&watch.mutex);
    if (is_running && memory_in_use() > limit + limit / 4 + MEMORY_ALLOWANCE)
        _exit(WORKER_OUT_OF_MEMORY_STATUS);
}

static void *run(void *unused)
{
    (void)unused;
    for (bool is_awake = false;; is_awake = flag_is_raised(&watch.is_awake)) {
        struct pollfd watched[] = {
            {.fd = WORKER_CONTROL_DESCRIPTOR, .events = POLLIN},
            {.fd = is_awake ? -1 : watch.is_awake.descriptor, .events = POLLIN},
        };

        (void)poll(watched, COUNT_OF(watched), is_awake ? TICK_MS : -1);
        if (watched[0].revents != 0)
            read_control();
        if (is_awake || watched[0].revents != 0)
            tick();
    }
    return NULL;
}

bool watch_start(const WorkerSetup *setup, duckdb_connection connection, SqlError *err)
{
    watch.setup = setup;
    watch.connection = connection;
    watch.memory_file = open(MEMORY_FILE, O_RDONLY | O_CLOEXEC);
    if (watch.memory_file < 0)
        error_system(&err->error, errno, "cannot open " MEMORY_FILE);
    if (watch.memory_file < 0 || !flag_init(&watch.is_awake, &err->error))
        return sql_classify(err, SQLSTATE_INSUFFICIENT_RESOURCES);
    (void)thread_start("query-watch", run, NULL);
    return true;
}

void watch_begin_query(void)
{
    mutex_lock(&watch.mutex);
    watch.is_running = true;
    atomic_fetch_add(&watch.query_count, 1);
    if (!flag_is_raised(&watch.is_awake))
        flag_raise(&watch.is_awake);
    mutex_unlock(&watch.mutex);
}

void watch_end_query(void)
{
    mutex_lock(&watch.mutex);
    watch.is_running = false;
    mutex_unlock(&watch.mutex);
}

bool watch_is_bloated(void)
{
    return memory_in_use() > (watch.setup->memory_bytes + MEMORY_ALLOWANCE) / 2;
}
