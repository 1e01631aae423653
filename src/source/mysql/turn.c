#include "source/mysql/turn.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"

enum {
    /* How long the server leaves the lock with a process that says nothing. */
    SILENCE_S_MAX = 20,
    PING_INTERVAL_MS = 1000,
    LOOK_INTERVAL_MS = 250,
};

struct MyTurn {
    MyConnection *connection;
    Flag stop;
    Thread keeper;
    _Atomic int64_t proven_ms; /* when the last ping that was answered set out */
    atomic_bool is_lost;
    Error loss; /* written once, before that */
};

/* Locks are of the whole server, which may feed many lakes under one pipeline's name. */
const char *my_lock_name(const MyServer *server, const char *purpose, Arena *arena)
{
    const SourceOptions *options = server->options;
    const char *key =
        arena_printf(arena, "%s\n%s", options->pipeline, options->lake ? options->lake : "");

    return arena_printf(arena, "'walberg-%s-%016" PRIx64 "'", purpose,
                        XXH3_64bits(key, strlen(key)));
}

bool my_lock_holder(const MyServer *server, const char *purpose, uint64_t *out, Error *err)
{
    Arena arena = {0};
    MyRows row;
    bool ok = my_query_row(server->control, &arena, 1, &row, err, "SELECT IS_USED_LOCK(%s)",
                           my_lock_name(server, purpose, &arena));

    *out = ok ? strtoull(my_cell_text(&row, 0, 0), NULL, 10) : 0;
    arena_free(&arena);
    return ok;
}

static bool check_free(const MyServer *server, Error *err)
{
    uint64_t holder;

    return my_lock_holder(server, "turn", &holder, err) &&
           (holder == 0 ||
            error_set(err, ERROR_CONFLICT,
                      "another process of this pipeline has the stream, and its lock is with the "
                      "server's connection %" PRIu64,
                      holder));
}

static bool lock(const MyServer *server, MyConnection *connection, Error *err)
{
    Arena arena = {0};
    MyRows row;
    bool ok = my_execute(connection, err, "SET wait_timeout = %d", SILENCE_S_MAX) &&
              my_query_row(connection, &arena, 1, &row, err, "SELECT GET_LOCK(%s, 0)",
                           my_lock_name(server, "turn", &arena)) &&
              (text_equal(my_cell(&row, 0, 0), "1") ||
               error_set(err, ERROR_CONFLICT, "another process of this pipeline has the stream"));

    arena_free(&arena);
    return ok;
}

static void *keep(void *argument)
{
    MyTurn *turn = argument;

    while (!flag_wait(&turn->stop, PING_INTERVAL_MS)) {
        int64_t began_ms = clock_monotonic_ms();

        if (!my_execute(turn->connection, &turn->loss, "DO 0")) {
            atomic_store(&turn->is_lost, true);
            break;
        }
        atomic_store(&turn->proven_ms, began_ms);
    }
    return NULL;
}

bool my_turn_take(const MyServer *server, MyTurn **out, Error *err)
{
    MyTurn *turn = NEW(MyTurn);

    *out = NULL;
    if (!my_server_connect(server, server->options->cancel, &turn->connection, err) ||
        !lock(server, turn->connection, err) || !flag_init(&turn->stop, err)) {
        my_close(turn->connection);
        free(turn);
        return false;
    }
    turn->proven_ms = clock_monotonic_ms();
    my_set_cancel(turn->connection, &turn->stop);
    turn->keeper = thread_start("mysql turn", keep, turn);
    *out = turn;
    return true;
}

void my_turn_give_up(MyTurn *turn)
{
    if (turn == NULL)
        return;
    flag_raise(&turn->stop);
    thread_join(turn->keeper);
    my_close(turn->connection);
    flag_destroy(&turn->stop);
    free(turn);
}

bool my_turn_check(const MyTurn *turn, Error *err)
{
    if (atomic_load(&turn->is_lost))
        return error_set(err, ERROR_RETRY, "lost the pipeline's lock: %s", turn->loss.message);
    return clock_monotonic_ms() - atomic_load(&turn->proven_ms) < SILENCE_S_MAX * INT64_C(1000) ||
           error_set(err, ERROR_RETRY,
                     "lost the pipeline's lock, as its connection has been silent for %d s",
                     SILENCE_S_MAX);
}

bool my_turn_is_taken(const MyServer *server, bool *is_taken, Error *err)
{
    *is_taken = !check_free(server, err);
    return !*is_taken || err->kind == ERROR_CONFLICT;
}

static bool keep_looking(const MyServer *server, StandbyJudge *keeps_waiting, void *context,
                         Error *err)
{
    for (bool is_taken; my_turn_is_taken(server, &is_taken, err);) {
        if (!keeps_waiting(context, is_taken ? err->message : NULL))
            return !is_taken;
        if (flag_wait(server->options->cancel, LOOK_INTERVAL_MS))
            return error_set(err, ERROR_CANCELLED, "cancelled");
    }
    return false;
}

/* A lost connection of our own may still have the lock, but only for SILENCE_S_MAX. */
bool my_turn_stand_by(const SourceOptions *options, const SourceFootprint *footprint,
                      StandbyJudge *keeps_waiting, void *context, Error *err)
{
    MyServer server;
    bool ok =
        my_server_open(&server, options, err) && keep_looking(&server, keeps_waiting, context, err);

    (void)footprint;
    my_server_close(&server);
    return ok;
}
