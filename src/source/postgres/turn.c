#include "source/postgres/turn.h"

#include <inttypes.h>

#include "source/postgres/publication.h"

/* It takes a publication's name. */
#define LOCK_KEY_SQL "hashtextextended('walberg %s', 0)"

/* Left to itself, the server would take two hours to free the lock of a machine that is gone. */
#define NOTICE_DEATH_SQL                                                                          \
    "set tcp_keepalives_idle = 30; set tcp_keepalives_interval = 10; set tcp_keepalives_count = " \
    "3;"

enum {
    LOOK_INTERVAL_MS = 250
};

static const char *lock_name(const Server *server)
{
    return server->publications[PUBLICATION_CHANGES];
}

static bool is_streamed(const SlotState *slot)
{
    return slot->is_ours && slot->user_pid != 0;
}

/* The lock comes first: a process lets go of it only once it has the slot. */
static bool try_turn(Server *server, const char *lock_function, SlotState *slot, Error *err)
{
    PGresult *result;

    if (!connection_query_row(&server->control, &result, err, "select %s(" LOCK_KEY_SQL ")",
                              lock_function, lock_name(server)))
        return false;
    bool has_lock = result_bool(result, 0, 0);

    PQclear(result);
    if (!slot_read(server, slot, err))
        return false;
    if (is_streamed(slot))
        return error_set(err, ERROR_CONFLICT,
                         "the replication slot \"%s\" is in use by the server process %" PRId64,
                         server->slot, slot->user_pid);
    return has_lock ||
           error_set(err, ERROR_CONFLICT, "another process of this pipeline is starting");
}

bool turn_take(Server *server, SlotState *slot, Error *err)
{
    return connection_query(&server->control, NULL, err, NOTICE_DEATH_SQL) &&
           try_turn(server, "pg_try_advisory_lock", slot, err);
}

bool turn_look(Server *server, Error *err)
{
    SlotState slot;

    return try_turn(server, "pg_try_advisory_xact_lock_shared", &slot, err);
}

bool turn_lock(Server *server, Error *err)
{
    return connection_query(&server->control, NULL, err,
                            "set local lock_timeout = '5s';"
                            " select pg_advisory_lock(" LOCK_KEY_SQL ")",
                            lock_name(server));
}

bool turn_unlock(Server *server, Error *err)
{
    return connection_query(&server->control, NULL, err,
                            "select pg_advisory_unlock(" LOCK_KEY_SQL ")", lock_name(server));
}

/* Each start leaves its token. If the last is ours, the slot's user is no rival, but a connection
 * of ours whose end the server has yet to notice. */
static bool check_for_rival(Server *server, const SourceFootprint *footprint, Error *err)
{
    SlotState slot;
    bool started_last;

    if (!slot_read(server, &slot, err) ||
        !publications_have_token(server, footprint->token, &started_last, err))
        return false;
    if (!started_last || !is_streamed(&slot))
        return true;
    error_set(err, ERROR_RETRY,
              "the replication slot \"%s\" is still in use by the server process %" PRId64,
              server->slot, slot.user_pid);
    return error_hint(err, "Postgres frees a lost connection's slot after wal_sender_timeout");
}

static bool keep_looking(Server *server, StandbyJudge *keeps_waiting, void *context, Error *err)
{
    for (;;) {
        bool is_free = turn_look(server, err);

        if (!is_free && err->kind != ERROR_CONFLICT)
            return false;
        if (!keeps_waiting(context, is_free ? NULL : err->message))
            return is_free;
        if (flag_wait(server->control.cancel, LOOK_INTERVAL_MS))
            return error_set(err, ERROR_CANCELLED, "cancelled");
    }
}

bool turn_stand_by(const SourceOptions *options, const SourceFootprint *footprint,
                   StandbyJudge *keeps_waiting, void *context, Error *err)
{
    Server server;
    bool ok = server_open(&server, options, err) && check_for_rival(&server, footprint, err) &&
              keep_looking(&server, keeps_waiting, context, err);

    server_close(&server);
    return ok;
}
