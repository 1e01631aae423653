#include "pipeline/inspection.h"

#include "base/clock.h"

enum {
    QUIET_COMMIT_INTERVALS = 30,
    QUIET_MS_MIN = 3000,
    QUIET_MS_MAX = 15 * 60 * 1000,
    TABLES_AT_ONCE_MAX = 64, /* a round that comes meanwhile must wait */
};

static bool inspect(Session *session, void *mirrors, size_t item, Error *err)
{
    Mirror *mirror = ((Mirror **)mirrors)[item];
    int64_t before = mirror->standing.snapshot_id;

    if (!table_inspect(mirror->table, &mirror->standing.snapshot_id, err)) {
        error_wrap(err, "looking at the table of %s", mirror->label);
        session_blame_commit(session, mirror, err);
        return false;
    }
    mirror->seen_ms = clock_monotonic_ms();
    if (mirror->standing.snapshot_id != before)
        atomic_store(&session->wants_checkpoint, true);
    return true;
}

/* Those that have waited longest go first. */
static int by_time_seen(const void *a, const void *b)
{
    int64_t first = (*(Mirror *const *)a)->seen_ms;
    int64_t second = (*(Mirror *const *)b)->seen_ms;

    return (first > second) - (first < second);
}

void inspection_run(Session *session, Mirror *const *mirrors, size_t count)
{
    int64_t quiet_ms =
        MIN_OF(session->config->commit_interval_ms * QUIET_COMMIT_INTERVALS, QUIET_MS_MAX);
    int64_t due_ms = clock_monotonic_ms() - MAX_OF(quiet_ms, QUIET_MS_MIN);
    MirrorList due = {0};
    Error err;

    for (size_t i = 0; i < count; i++)
        if (mirrors[i]->seen_ms <= due_ms)
            LIST_PUSH(&due, mirrors[i]);
    if (due.count == 0)
        return;
    qsort(due.items, due.count, sizeof(Mirror *), by_time_seen);
    if (!session_for_each(session, MIN_OF(due.count, TABLES_AT_ONCE_MAX), inspect, due.items, &err))
        CHECK(fault_is_raised(&session->fault));
    free(due.items);
}
