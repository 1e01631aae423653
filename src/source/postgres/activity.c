#include "source/postgres/activity.h"

#include "source/postgres/oid.h"
#include "source/postgres/sql.h"

/* The counts start over after a crash or a reset. Then so does one of these times, which a clean
 * restart keeps. A log file's name begins with the timeline. */
#define COUNTS_SQL                                                                             \
    "with counter as materialized (select"                                                     \
    "  ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int timeline,"        \
    "  hashtext(concat(a.stats_reset, pg_stat_get_db_stat_reset_time(d.oid))) since"           \
    "  from pg_stat_archiver a, pg_database d where d.datname = current_database())"           \
    " select pg_stat_get_tuples_updated(id) + pg_stat_get_tuples_deleted(id), timeline, since" \
    " from counter, unnest(%s) id order by id"

/* Where a reading has its parts, from the lowest: the count, its beginning, and the timeline. */
enum {
    SINCE_SHIFT = 32,
    TIMELINE_SHIFT = 55,
};

static uint64_t reading_of(const PGresult *result, int row)
{
    uint64_t since = result_oid(result, row, 2) & ((1U << (TIMELINE_SHIFT - SINCE_SHIFT)) - 1);
    uint64_t timeline = (uint8_t)result_number(result, row, 1);

    return result_oid(result, row, 0) | since << SINCE_SHIFT | timeline << TIMELINE_SHIFT;
}

bool activity_has_only_moved(uint64_t before, uint64_t after)
{
    return before >> TIMELINE_SHIFT != after >> TIMELINE_SHIFT && (uint32_t)before == 0 &&
           (uint32_t)after == 0;
}

bool activity_read(Activity *activity, Server *server, Error *err)
{
    Arena arena = {0};
    PGresult *result;

    if (activity->count == 0)
        return true;
    uint32_t *oids = ARENA_ARRAY(&arena, uint32_t, activity->count);

    oid_sort(activity->items, activity->count, sizeof(LeafActivity));
    for (size_t i = 0; i < activity->count; i++)
        oids[i] = activity->items[i].oid;
    bool ok = connection_query(&server->control, &result, err, COUNTS_SQL,
                               sql_oids(&arena, oids, activity->count));

    arena_free(&arena);
    if (!ok)
        return error_wrap(err, "reading the statistics of the tables that have no key");
    for (size_t i = 0; i < activity->count; i++)
        activity->items[i].reading = reading_of(result, (int)i);
    PQclear(result);
    return true;
}

uint64_t activity_of(const Activity *activity, uint32_t oid)
{
    const LeafActivity *leaf = oid_find(oid, activity->items, activity->count, sizeof *leaf);

    return leaf != NULL ? leaf->reading : 0;
}
