#include "source/postgres/activity.h"

#include "source/postgres/oid.h"
#include "source/postgres/sql.h"

/* The counts start over after a crash or a reset, and another server has its own. So they are
 * offset by when they began, which a clean restart keeps. */
#define EPOCH_SQL                                                                                \
    "(select abs(hashtext(concat(a.stats_reset, pg_stat_get_db_stat_reset_time(d.oid)))::int8) " \
    "<< 30"                                                                                      \
    " from pg_stat_archiver a, pg_database d where d.datname = current_database())"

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
    bool ok =
        connection_query(&server->control, &result, err,
                         "select pg_stat_get_tuples_updated(id) + pg_stat_get_tuples_deleted(id)"
                         " + " EPOCH_SQL " from unnest(%s) id order by id",
                         sql_oids(&arena, oids, activity->count));

    arena_free(&arena);
    if (!ok)
        return error_wrap(err, "reading the statistics of the tables that have no key");
    for (size_t i = 0; i < activity->count; i++)
        activity->items[i].count = (uint64_t)result_number(result, (int)i, 0);
    PQclear(result);
    return true;
}

uint64_t activity_of(const Activity *activity, uint32_t oid)
{
    const LeafActivity *leaf = oid_find(oid, activity->items, activity->count, sizeof *leaf);

    return leaf != NULL ? leaf->count : 0;
}
