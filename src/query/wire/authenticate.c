#include "base/log.h"
#include "base/text.h"
#include "query/session/message.h"
#include "query/wire/handshake.h"
#include "query/wire/scram.h"

typedef enum {
    STEP_OK = 0,
    STEP_OFFER = 10,
    STEP_CONTINUE = 11,
    STEP_FINAL = 12,
} Step;

/* Empties `data`. */
static void write_step(Handshake *handshake, Step step, Buffer *data)
{
    size_t start = message_begin(&handshake->out, 'R');

    message_u32(&handshake->out, step);
    buffer_append_slice(&handshake->out, buffer_slice(data));
    message_end(&handshake->out, start);
    data->size = 0;
}

static bool ask(Handshake *handshake, Step step, Buffer *data, Slice *answer, SqlError *err)
{
    uint8_t kind;

    write_step(handshake, step, data);
    if (!handshake_send(handshake, err) ||
        !inbox_kind(handshake->inbox, handshake->deadline_ms, &kind, err))
        return false;
    if (kind != 'p')
        return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION,
                        "expected SASL response, got message type %d", kind);
    return inbox_body(handshake->inbox, HANDSHAKE_MESSAGE_MAX, handshake->deadline_ms, answer, err);
}

static bool exchange(Handshake *handshake, Scram *scram, Buffer *data, SqlError *err)
{
    Slice answer;

    if (scram->certificate_hash.size > 0)
        message_text(data, SCRAM_BOUND);
    message_text(data, SCRAM_PLAIN);
    message_text(data, "");
    if (!ask(handshake, STEP_OFFER, data, &answer, err))
        return false;
    Reader reader = reader_over(answer);
    const char *mechanism = arena_text(&handshake->arena, reader_text(&reader));
    bool has_first = row_value(&reader, &answer);

    if (reader.failed || reader.left > 0)
        return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION, "invalid message format");
    if ((!has_first && !ask(handshake, STEP_CONTINUE, data, &answer, err)) ||
        !scram_first(scram, mechanism, answer, data, err) ||
        !ask(handshake, STEP_CONTINUE, data, &answer, err) ||
        !scram_final(scram, answer, data, err))
        return false;
    write_step(handshake, STEP_FINAL, data);
    return true;
}

static bool check_password(Handshake *handshake, SqlError *err)
{
    const Peer *peer = handshake->inbox->peer;
    Scram scram = {.arena = &handshake->arena};
    Buffer data = {0};

    if (!users_find(peer->door->users, handshake->user, &scram.secret, &err->error)) {
        error_wrap(&err->error, "no one can log in for queries");
        log_error(LOG_WARN, &err->error);
        sql_fail(err, SQLSTATE_INVALID_AUTHORIZATION, "the server cannot read its file of users");
        return sql_hint(err, "see walberg's log");
    }
    if (handshake->is_secure)
        scram.certificate_hash = peer->door->certificate_hash;
    bool ok = exchange(handshake, &scram, &data, err);

    buffer_free(&data);
    if (!ok && text_equal(err->state, SQLSTATE_INVALID_PASSWORD)) {
        sql_fail(err, SQLSTATE_INVALID_PASSWORD, "password authentication failed for user \"%s\"",
                 handshake->user);
        log_warn("%s from %s", err->error.message, peer->name);
    }
    return ok;
}

bool handshake_authenticate(Handshake *handshake, SqlError *err)
{
    if (handshake->inbox->peer->door->users != NULL && !check_password(handshake, err))
        return false;
    write_step(handshake, STEP_OK, &(Buffer){0});
    return true;
}
