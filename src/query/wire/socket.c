#include "query/wire/socket.h"

#include <errno.h>
#include <limits.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"

#define RECEIVE_STEP (16 * KIB)

/* What came of one try: some bytes, or the event to wait for, or neither if it is broken. */
typedef struct {
    size_t size;
    short wanted;
} Progress;

static Progress plain_progress(ssize_t count, short event)
{
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return (Progress){.wanted = event};
    return (Progress){.size = (size_t)MAX_OF(count, 0)};
}

static Progress secure_progress(const Socket *socket, int count)
{
    switch (SSL_get_error(socket->secured, count)) {
    case SSL_ERROR_NONE:
        return (Progress){.size = (size_t)count};
    case SSL_ERROR_WANT_READ:
        return (Progress){.wanted = POLLIN};
    case SSL_ERROR_WANT_WRITE:
        return (Progress){.wanted = POLLOUT};
    default:
        return (Progress){0};
    }
}

static Progress try_receive(Socket *socket, uint8_t *room)
{
    if (socket->secured == NULL)
        return plain_progress(recv(socket->descriptor, room, RECEIVE_STEP, 0), POLLIN);
    ERR_clear_error();
    return secure_progress(socket, SSL_read(socket->secured, room, RECEIVE_STEP));
}

static Progress try_send(Socket *socket, const uint8_t *data, size_t size)
{
    if (socket->secured == NULL)
        return plain_progress(send(socket->descriptor, data, size, MSG_NOSIGNAL), POLLOUT);
    ERR_clear_error();
    return secure_progress(socket, SSL_write(socket->secured, data, (int)MIN_OF(size, INT_MAX)));
}

static bool lose(Socket *socket, const char *why, SqlError *err)
{
    socket->is_broken = true;
    atomic_store(&socket->peer.is_ending, true);
    return sql_fail(err, SQLSTATE_CONNECTION_FAILURE, "%s", why);
}

/* Closing then resets the connection. Otherwise the kernel would go on trying to send. */
static bool give_up(Socket *socket, SqlError *err)
{
    struct linger at_once = {.l_onoff = 1};

    (void)setsockopt(socket->descriptor, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    return lose(socket, "the client has stopped reading", err);
}

/* Waits until it is worth trying again. A cancel is dropped unless the interrupt is for it. */
static bool wait_for(Socket *socket, Progress progress, const Interrupt *interrupt,
                     int64_t stall_deadline_ms, SqlError *err)
{
    Peer *peer = &socket->peer;
    struct pollfd watched[] = {{.fd = socket->descriptor, .events = progress.wanted},
                               {.fd = peer->cancel.descriptor, .events = POLLIN}};
    int64_t now_ms = clock_monotonic_ms();
    int64_t wait_ms = MIN_OF(stall_deadline_ms - now_ms, INT_MAX);

    if (progress.wanted == 0) {
        socket->is_broken = true;
        return sql_fail(err, SQLSTATE_CONNECTION_FAILURE, "the client has gone");
    }
    if (interrupt->cancel == NULL && flag_is_raised(&peer->cancel))
        flag_lower(&peer->cancel);
    if (atomic_load(&peer->is_ending))
        return sql_fail(err, SQLSTATE_CONNECTION_FAILURE, "the connection is ending");
    if (!interrupt_check(interrupt, err))
        return false;
    if (wait_ms <= 0)
        return give_up(socket, err);
    if (interrupt->deadline_ms != 0)
        wait_ms = MIN_OF(wait_ms, MAX_OF(interrupt->deadline_ms - now_ms, 1));
    (void)poll(watched, COUNT_OF(watched), (int)wait_ms);
    return true;
}

bool socket_receive(Peer *peer, Buffer *in, int64_t deadline_ms, SqlError *err)
{
    Socket *socket = (Socket *)peer;
    Progress progress;

    while ((progress = try_receive(socket, buffer_reserve(in, RECEIVE_STEP))).size == 0)
        if (!wait_for(socket, progress, &(Interrupt){.deadline_ms = deadline_ms}, INT64_MAX, err))
            return false;
    in->size += progress.size;
    return true;
}

bool socket_send(Peer *peer, Buffer *out, const Interrupt *interrupt, SqlError *err)
{
    static const Interrupt none = {0};
    Socket *socket = (Socket *)peer;
    int64_t stall_deadline_ms = 0;
    size_t sent = 0;
    bool ok = !socket->is_broken || lose(socket, "the client has gone", err);

    while (ok && sent < out->size) {
        Progress progress = try_send(socket, out->data + sent, out->size - sent);

        sent += progress.size;
        if (progress.size > 0 || stall_deadline_ms == 0)
            stall_deadline_ms = clock_monotonic_ms() + peer->door->stall_ms;
        if (progress.size == 0)
            ok = wait_for(socket, progress, interrupt != NULL ? interrupt : &none,
                          stall_deadline_ms, err);
    }
    out->size -= sent;
    if (out->size > 0)
        memmove(out->data, out->data + sent, out->size);
    return ok;
}

bool socket_secure(Peer *peer, int64_t deadline_ms, SqlError *err)
{
    Socket *socket = (Socket *)peer;
    Progress progress;

    socket->secured = memory_require(SSL_new(socket->tls->context));
    CHECK(SSL_set_fd(socket->secured, socket->descriptor) == 1);
    ERR_clear_error();
    while ((progress = secure_progress(socket, SSL_accept(socket->secured))).size == 0) {
        if (!wait_for(socket, progress, &(Interrupt){.deadline_ms = deadline_ms}, INT64_MAX, err)) {
            socket->is_broken = true;
            return sql_fail(err, SQLSTATE_CONNECTION_FAILURE, "the TLS handshake failed: %s",
                            tls_take_reason());
        }
    }
    return true;
}

void socket_finish(Socket *socket)
{
    if (socket->secured != NULL && !socket->is_broken)
        (void)SSL_shutdown(socket->secured);
    SSL_free(socket->secured);
    socket->secured = NULL;
    ERR_clear_error();
    (void)shutdown(socket->descriptor, SHUT_WR);
}
