#include "query/wire/peer.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "query/session/message.h"
#include "query/wire/handshake.h"

static bool drain(void *context, Buffer *bytes, const Interrupt *interrupt, SqlError *err)
{
    Peer *peer = context;

    return peer->calls->send(peer, bytes, interrupt, err);
}

static bool has_timed_out(const SqlError *err)
{
    return text_equal(err->state, SQLSTATE_CANCELLED);
}

static bool too_many_clients(SqlError *err)
{
    sql_fail(err, SQLSTATE_TOO_MANY_CONNECTIONS, "sorry, too many clients already");
    return sql_hint(err, "try again later, or raise --query-max-connections");
}

static bool admit(Handshake *handshake, Session **out, SqlError *err)
{
    Peer *peer = handshake->inbox->peer;
    SessionOptions options = {
        .user = handshake->user,
        .database = handshake->database,
        .process_id = peer->id,
        .outlet = {peer, drain},
        .logs_faults = true,
        .cancel = &peer->cancel,
        .is_ending = &peer->is_ending,
    };
    Properties settings = {handshake->settings.items, handshake->settings.count};

    if (!peer->calls->admit(peer))
        return too_many_clients(err);
    if (!session_start(peer->door->service, &options, settings, out, err))
        return false;
    log_debug("%s is connected from %s, as session %d", handshake->user, peer->name, peer->id);
    return handshake_send(handshake, err) && session_greet(*out, peer->secret, err);
}

/* Leaves `*out` NULL if the client came only to cancel. */
static bool let_in(Handshake *handshake, Session **out, SqlError *err)
{
    Peer *peer = handshake->inbox->peer;

    if (handshake_start(handshake, err) &&
        (handshake->user == NULL || handshake_authenticate(handshake, err)))
        return handshake->user == NULL || admit(handshake, out, err);
    if (has_timed_out(err))
        return sql_fail(err, SQLSTATE_CANCELLED, "canceling authentication due to timeout");
    /* Its place in the queue has gone to a newer connection. */
    return atomic_load(&peer->is_ending) && too_many_clients(err);
}

static bool read_kind(Inbox *inbox, const Session *session, uint8_t *kind, SqlError *err)
{
    SqlError expiry;
    int64_t limit_ms = session_idle_limit_ms(session, &expiry);

    if (inbox_kind(inbox, limit_ms > 0 ? clock_monotonic_ms() + limit_ms : 0, kind, err))
        return true;
    if (limit_ms > 0 && has_timed_out(err))
        *err = expiry;
    return false;
}

static bool read_body(Inbox *inbox, uint8_t kind, Slice *body, SqlError *err)
{
    size_t size_max = session_message_max(kind);
    int64_t stall_ms = inbox->peer->door->stall_ms;

    if (size_max == 0)
        return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION, "invalid frontend message type %d", kind);
    if (inbox_body(inbox, size_max, clock_monotonic_ms() + stall_ms, body, err))
        return true;
    return has_timed_out(err) &&
           sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION,
                    "the rest of a message did not arrive within %lld ms", (long long)stall_ms);
}

/* Returns true if the client says goodbye. */
static bool converse(Inbox *inbox, Session *session, SqlError *err)
{
    Peer *peer = inbox->peer;
    uint8_t kind;
    Slice body;

    while (read_kind(inbox, session, &kind, err)) {
        if (kind == 'X')
            return true;
        if (!read_body(inbox, kind, &body, err))
            return false;
        /* A cancel that came between two messages is not meant for the second. The flag may have
         * been raised to end the peer, so that is looked at afterwards. */
        if (flag_is_raised(&peer->cancel))
            flag_lower(&peer->cancel);
        if (atomic_load(&peer->is_ending))
            return sql_fail(err, SQLSTATE_CONNECTION_FAILURE, "the connection is ending");
        if (!session_handle(session, kind, body, err))
            return atomic_load(&peer->is_ending) &&
                   sql_fail(err, SQLSTATE_CONNECTION_FAILURE, "the connection is ending");
    }
    return false;
}

/* It is sent only if that takes no waiting. */
static void say_last_word(Peer *peer, Buffer *out, SqlError *err)
{
    if (atomic_load(&peer->door->is_stopping))
        sql_error_format(err, SQLSTATE_SHUTDOWN,
                         "terminating connection due to administrator command");
    log_debug("the connection from %s ends: %s", peer->name, err->error.message);
    if (text_equal(err->state, SQLSTATE_CONNECTION_FAILURE))
        return;
    message_report(out, "FATAL", err, NULL);
    peer_end(peer);
    (void)!peer->calls->send(peer, out, NULL, err);
}

void peer_serve(Peer *peer)
{
    Inbox inbox = {.peer = peer};
    Handshake handshake = {.inbox = &inbox,
                           .deadline_ms = clock_monotonic_ms() + peer->door->startup_ms};
    Session *session = NULL;
    SqlError err;

    if (!let_in(&handshake, &session, &err) ||
        (session != NULL && !converse(&inbox, session, &err)))
        say_last_word(peer, session != NULL ? session_output(session) : &handshake.out, &err);
    session_end(session);
    handshake_free(&handshake);
    buffer_free(&inbox.bytes);
}
