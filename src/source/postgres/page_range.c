#include "source/postgres/page_range.h"

#include <inttypes.h>

#include "base/log.h"
#include "source/postgres/sql.h"

/* Small enough that a lock is held for a fraction of a second, and that readers end together. */
#define RANGE_BYTES (16 * MIB)

/* How long someone may wait for a lock of ours. */
#define PATIENCE_SQL "interval '500 ms'"

/* `bytes` includes the values stored out of line, which take time to read but no pages here. */
static void add_ranges(PageRanges *ranges, PageRange range, uint64_t pages, uint64_t bytes)
{
    uint64_t count = MAX_OF(MIN_OF(bytes / RANGE_BYTES, pages), 1);

    range.bytes = bytes / count;
    for (uint64_t i = 0; i < count; i++) {
        range.first_page = pages * i / count;
        range.end_page = i + 1 < count ? pages * (i + 1) / count : 0;
        LIST_PUSH(ranges, range);
    }
}

bool page_ranges_cut(Connection *connection, const uint32_t *oids, size_t count, Arena *arena,
                     PageRanges *out, Error *err)
{
    PGresult *sizes;

    if (!connection_query(connection, &sizes, err,
                          "select pg_relation_size(id) / current_setting('block_size')::int,"
                          " pg_table_size(id), id::regclass"
                          " from unnest(%s) with ordinality t(id, n) order by n",
                          sql_oids(arena, oids, count)))
        return false;
    for (size_t i = 0; i < count; i++) {
        PageRange range = {.leaf = i, .oid = oids[i]};
        const char *name = PQgetvalue(sizes, (int)i, 2);

        /* With no search path every name is qualified, and a dropped table is just its number. */
        if (strchr(name, '.') != NULL)
            range.sql_name = arena_text(arena, name);
        add_ranges(out, range, (uint64_t)result_number(sizes, (int)i, 0),
                   (uint64_t)result_number(sizes, (int)i, 1));
    }
    PQclear(sizes);
    return true;
}

/* Left to itself the planner may answer a range with a scan of the whole table. */
bool page_range_connect(const Server *server, Connection *connection, const char *snapshot,
                        const Flag *cancel, int *pid, Error *err)
{
    PGresult *result;

    if (!server_connect(server, connection, CONNECTION_SQL, cancel, err) ||
        !connection_query_row(connection, &result, err,
                              BEGIN_READING_SQL "set transaction snapshot '%s';"
                                                "set enable_seqscan = off;"
                                                "set max_parallel_workers_per_gather = 0;"
                                                "savepoint unlocked; select pg_backend_pid()",
                              snapshot))
        return false;
    *pid = (int)result_number(result, 0, 0);
    PQclear(result);
    return true;
}

/* pg_class is read as of the snapshot; the name and pg_relation_filenode are resolved as of now. */
bool page_range_lock(Connection *connection, const PageRange *range, Error *err)
{
    Arena arena = {0};
    PGresult *result;

    if (range->sql_name == NULL)
        return error_set(err, ERROR_CONFLICT, "it was dropped after the snapshot was taken");
    bool ok =
        connection_query_row(connection, &result, err,
                             "lock table only %s in access share mode;"
                             "select exists (select from pg_class where oid = %u"
                             " and oid = %s::regclass and relfilenode = pg_relation_filenode(oid))",
                             range->sql_name, range->oid, sql_literal(&arena, range->sql_name));

    arena_free(&arena);
    if (!ok)
        return false;
    bool is_same = result_bool(result, 0, 0);

    PQclear(result);
    return is_same || error_set(err, ERROR_CONFLICT,
                                "it was rewritten or truncated after the snapshot was taken");
}

bool page_range_unlock(Connection *connection, Error *err)
{
    return connection_query(connection, NULL, err, "rollback to unlocked");
}

bool page_range_request(Connection *connection, const PageRange *range, const char *columns,
                        const char *format, Error *err)
{
    Buffer end = {0};

    if (range->end_page != 0)
        buffer_printf(&end, " and t.ctid < '(%" PRIu64 ",0)'", range->end_page);
    bool ok = connection_query(
        connection, NULL, err,
        "copy (select %s from only %s t where t.ctid >= '(%" PRIu64 ",0)'%s) to stdout (format %s)",
        columns, range->sql_name, range->first_page, buffer_text(&end), format);

    buffer_free(&end);
    return ok;
}

void page_range_explain(const Connection *connection, Error *err)
{
    if (connection_failed_with(connection, SQLSTATE_UNDEFINED_TABLE) ||
        connection_failed_with(connection, SQLSTATE_UNDEFINED_COLUMN) ||
        connection_failed_with(connection, SQLSTATE_UNDEFINED_SCHEMA))
        err->kind = ERROR_CONFLICT;
    if (connection_failed_with(connection, SQLSTATE_NO_PRIVILEGE))
        error_hint(err, "let walberg's user read all of its rows: GRANT SELECT, and BYPASSRLS if "
                        "it has row-level security");
}

/* A cancel would not reach a server process that is blocked on sending to us. */
bool page_ranges_give_way(Connection *connection, const char *pids, const char *reader, Error *err)
{
    PGresult *stopped;

    if (!connection_query(connection, &stopped, err,
                          "select pg_terminate_backend(pid) from (select distinct held.pid"
                          " from pg_locks held join pg_locks wanted using (database, relation)"
                          " where held.granted and held.pid in (%s) and not wanted.granted"
                          " and wanted.mode = 'AccessExclusiveLock'"
                          " and wanted.waitstart < clock_timestamp() - " PATIENCE_SQL ") blocking",
                          pids))
        return error_wrap(err, "looking for statements that %s blocks", reader);
    if (PQntuples(stopped) > 0)
        log_warn("%s was blocking a statement that needs its table alone, and gave way", reader);
    PQclear(stopped);
    return true;
}
