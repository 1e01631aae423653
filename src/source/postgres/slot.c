#include "source/postgres/slot.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"

enum {
    DROP_TRIES_MAX = 100,
    DROP_PAUSE_MS = 50,
};

bool slot_read(Server *server, SlotState *out, Error *err)
{
    PGresult *result;

    if (!connection_query_row(
            &server->control, &result, err,
            "select slot_name is not null, plugin = 'pgoutput' and datoid = %u,"
            " wal_status = 'lost', active_pid, confirmed_flush_lsn,"
            " pg_current_wal_insert_lsn(), to_jsonb(s) ->> 'invalidation_reason'"
            " from (select) one left join pg_replication_slots s on slot_name = '%s'",
            server->database_oid, server->slot))
        return error_wrap(err, "reading the replication slot \"%s\"", server->slot);
    *out = (SlotState){
        .exists = result_bool(result, 0, 0),
        .is_ours = result_bool(result, 0, 1),
        .is_invalid = result_bool(result, 0, 2),
        .user_pid = result_number(result, 0, 3),
        .confirmed = result_lsn(result, 4),
        .log_end = result_lsn(result, 5),
    };
    (void)snprintf(out->invalid_reason, sizeof out->invalid_reason, "%s", PQgetvalue(result, 0, 6));
    PQclear(result);
    return true;
}

static bool check_continuity(const char *name, const SlotState *slot, Lsn position, Error *err)
{
    char lake[LSN_TEXT_SIZE];
    char confirmed[LSN_TEXT_SIZE];

    lsn_format(position, lake);
    if (!slot->exists)
        return error_set(err, ERROR_GAP,
                         "the replication slot \"%s\" is gone: it was dropped, or a standby was "
                         "promoted that had not synchronized it",
                         name);
    if (slot->is_invalid)
        return error_set(
            err, ERROR_GAP, "Postgres has invalidated the replication slot \"%s\" (%s)", name,
            slot->invalid_reason[0] != '\0' ? slot->invalid_reason : "see max_slot_wal_keep_size");
    if (slot->confirmed > position)
        return error_set(err, ERROR_GAP,
                         "the replication slot \"%s\" is at %s, ahead of the lake at %s: it was "
                         "made again or read by someone else, or the lake was restored",
                         name, lsn_format(slot->confirmed, confirmed), lake);
    return true;
}

bool slot_check(const Server *server, const SlotState *slot, Lsn position, Error *err)
{
    if (slot->exists && !slot->is_ours) {
        error_set(err, ERROR_USAGE,
                  "the replication slot \"%s\" belongs to another database or another plugin",
                  server->slot);
        return error_hint(err, "choose another name with --slot");
    }
    if (position == 0)
        return true;
    if (position > slot->log_end) {
        error_set(err, ERROR_GAP,
                  "the source's log ends before the lake's position, which leaves a gap: the "
                  "source was restored to an earlier state");
        return error_hint(err, CURE_LOG_GAP);
    }
    if (check_continuity(server->slot, slot, position, err))
        return true;
    error_wrap(err, "there is a gap in the log");
    return error_hint(err, CURE_LOG_GAP);
}

static bool explain_creation(const Connection *connection, Error *err)
{
    if (connection_failed_with(connection, SQLSTATE_LIMIT_EXCEEDED) ||
        connection_failed_with(connection, SQLSTATE_WRONG_STATE))
        error_hint(err, "drop a slot that is no longer needed, or raise max_replication_slots and "
                        "restart Postgres: walberg needs one, and one more to start a copy");
    return error_wrap(err, "cannot make a replication slot");
}

/* A server that waits for transactions would not notice that we were killed. Only a statement of
 * SQL starts the timer, which then runs on through the next command. Not every system has it. */
static bool watch_for_our_death(Connection *connection, Error *err)
{
    if (connection_query(connection, NULL, err,
                         "set client_connection_check_interval = '1s'; select"))
        return true;
    log_error(LOG_DEBUG, err);
    return err->kind == ERROR_FATAL;
}

bool slot_create(Server *server, Error *err)
{
    bool failover = connection_version(&server->control) >= VERSION_WITH_FAILOVER;

    log_info("making the replication slot \"%s\", once the running transactions have ended",
             server->slot);
    if (!watch_for_our_death(&server->control, err) ||
        !connection_query(&server->control, NULL, err,
                          "select pg_create_logical_replication_slot('%s', 'pgoutput'%s)",
                          server->slot, failover ? ", failover => true" : ""))
        return explain_creation(&server->control, err);
    return true;
}

bool slot_drop(Server *server, Error *err)
{
    for (unsigned tries = 1;; tries++) {
        if (connection_query(&server->control, NULL, err, "select pg_drop_replication_slot('%s')",
                             server->slot) ||
            connection_failed_with(&server->control, SQLSTATE_UNDEFINED_OBJECT))
            return true;
        if (err->kind != ERROR_RETRY || tries == DROP_TRIES_MAX)
            return error_wrap(err, "cannot drop the replication slot \"%s\"", server->slot);
        clock_sleep_ms(DROP_PAUSE_MS);
    }
}

bool slot_export_open(SlotExport *export, const Server *server, const Flag *cancel, Error *err)
{
    PGresult *result;

    *export = (SlotExport){0};
    (void)snprintf(export->slot, sizeof export->slot, "walberg_copy_%016" PRIx64, random_u64());
    if (!server_connect(server, &export->connection, CONNECTION_REPLICATION, cancel, err))
        return false;
    if (!watch_for_our_death(&export->connection, err) ||
        !connection_query_row(
            &export->connection, &result, err,
            "CREATE_REPLICATION_SLOT %s TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT",
            export->slot)) {
        explain_creation(&export->connection, err);
        connection_close(&export->connection);
        return false;
    }
    export->position = result_lsn(result, 1);
    (void)snprintf(export->snapshot, sizeof export->snapshot, "%s", PQgetvalue(result, 0, 2));
    PQclear(result);
    return true;
}

/* The slot would go with the connection, but only some time after we have moved on. */
void slot_export_close(SlotExport *export)
{
    Error err;

    if (export->connection.pg != NULL &&
        !connection_query(&export->connection, NULL, &err, "DROP_REPLICATION_SLOT %s",
                          export->slot))
        log_error(LOG_DEBUG, &err);
    connection_close(&export->connection);
}
