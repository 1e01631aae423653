#include "source/mysql/wire.h"

#include <errno.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/memory.h"

#define LOST "lost the connection to the server"
#define READ_AHEAD_BYTES (256 * KIB)
#define KEPT_BYTES_MAX (32 * MIB)
#define PACKET_BYTES_MAX (4 * GIB)

enum {
    STALL_MS = 1000
};

/* What one call of the socket did. */
typedef struct {
    size_t size;
    short awaited; /* the event to wait for, if it moved nothing */
} Transfer;

void my_wire_init(MyWire *wire, int socket, SSL *tls, const Flag *cancel)
{
    *wire = (MyWire){.socket = socket, .tls = tls, .cancel = cancel};
    if (tls == NULL)
        return;
    /* Or else each record takes two system calls. The size holds for the next buffer it makes. */
    SSL_set_read_ahead(tls, 1);
    SSL_set_default_read_buffer_len(tls, READ_AHEAD_BYTES);
    (void)SSL_free_buffers(tls);
}

void my_wire_free(MyWire *wire)
{
    buffer_free(&wire->input);
}

static bool check_going_on(const MyWire *wire, Error *err)
{
    if (wire->cancel != NULL && flag_is_raised(wire->cancel))
        return error_set(err, ERROR_CANCELLED, "cancelled");
    return true;
}

static bool lose(int code, Error *err)
{
    if (code == 0)
        return error_set(err, ERROR_RETRY, LOST ": the other end closed it");
    error_system(err, code, LOST);
    err->kind = ERROR_RETRY;
    return false;
}

static bool judge_plain(ssize_t result, short event, Transfer *out, Error *err)
{
    *out = (Transfer){result > 0 ? (size_t)result : 0, event};
    if (result > 0 || (result < 0 && (errno == EAGAIN || errno == EINTR)))
        return true;
    return lose(result == 0 ? 0 : errno, err);
}

static bool judge_tls(const MyWire *wire, int result, Transfer *out, Error *err)
{
    int code = errno;
    int outcome = SSL_get_error(wire->tls, result);

    *out = (Transfer){result > 0 ? (size_t)result : 0,
                      outcome == SSL_ERROR_WANT_WRITE ? POLLOUT : POLLIN};
    if (result > 0 || outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_WANT_WRITE)
        return true;
    const char *reason = ERR_reason_error_string(ERR_get_error());

    ERR_clear_error();
    if (outcome == SSL_ERROR_SSL && reason != NULL)
        return error_set(err, ERROR_RETRY, LOST ": %s", reason);
    return lose(outcome == SSL_ERROR_SYSCALL ? code : 0, err);
}

static bool receive(MyWire *wire, uint8_t *room, size_t size, Transfer *out, Error *err)
{
    if (wire->tls == NULL)
        return judge_plain(recv(wire->socket, room, size, 0), POLLIN, out, err);
    ERR_clear_error();
    return judge_tls(wire, SSL_read(wire->tls, room, (int)MIN_OF(size, INT_MAX)), out, err);
}

static bool transmit(MyWire *wire, const uint8_t *data, size_t size, Transfer *out, Error *err)
{
    if (wire->tls == NULL)
        return judge_plain(send(wire->socket, data, size, MSG_NOSIGNAL), POLLOUT, out, err);
    ERR_clear_error();
    return judge_tls(wire, SSL_write(wire->tls, data, (int)MIN_OF(size, INT_MAX)), out, err);
}

/* It may end early. */
static bool await(const MyWire *wire, short event, int64_t timeout_ms, const Flag *wake, Error *err)
{
    struct pollfd watched[] = {
        {.fd = wire->socket, .events = event},
        {.fd = wire->cancel != NULL ? wire->cancel->descriptor : -1, .events = POLLIN},
        {.fd = wake != NULL ? wake->descriptor : -1, .events = POLLIN},
    };

    return poll(watched, COUNT_OF(watched), (int)MIN_OF(timeout_ms, INT_MAX)) >= 0 ||
           errno == EINTR || error_system(err, errno, "cannot wait for the server");
}

static bool send_all(MyWire *wire, Slice bytes, Error *err)
{
    Transfer done;

    for (size_t sent = 0; sent < bytes.size; sent += done.size)
        if (!check_going_on(wire, err) ||
            !transmit(wire, bytes.data + sent, bytes.size - sent, &done, err) ||
            (done.size == 0 && !await(wire, done.awaited, MY_WAIT_FOREVER, NULL, err)))
            return false;
    return true;
}

bool my_wire_send(MyWire *wire, uint8_t command, Slice body, Error *err)
{
    Buffer packet = {0};
    Buffer frames = {0};
    size_t size = MY_FRAME_SIZE_MAX;

    buffer_append_byte(&packet, command);
    buffer_append_slice(&packet, body);
    wire->sequence = 0;
    for (size_t at = 0; size == MY_FRAME_SIZE_MAX; at += size) {
        size = MIN_OF(packet.size - at, MY_FRAME_SIZE_MAX);
        uint32_t header = (uint32_t)size | (uint32_t)wire->sequence++ << 24;

        buffer_append(&frames, &header, sizeof header);
        buffer_append(&frames, packet.data + at, size);
    }
    bool ok = send_all(wire, buffer_slice(&frames), err);

    buffer_free(&frames);
    buffer_free(&packet);
    return ok;
}

static size_t frame_size(const uint8_t *frame)
{
    return frame[0] | (size_t)frame[1] << 8 | (size_t)frame[2] << 16;
}

/* How many bytes the next packet is known to take, with its headers. A server that hangs up says
 * why in a packet that is out of sequence. */
static bool measure(const MyWire *wire, size_t *extent, Error *err)
{
    size_t left = wire->input.size - wire->taken;
    uint8_t sequence = wire->sequence;
    size_t size = MY_FRAME_SIZE_MAX;

    for (*extent = 0; size == MY_FRAME_SIZE_MAX; *extent += size) {
        size_t start = *extent;

        *extent += MY_FRAME_HEADER_SIZE;
        if (*extent > left)
            break;
        const uint8_t *frame = wire->input.data + wire->taken + start;

        size = frame_size(frame);
        if (frame[3] != sequence++ &&
            (start > 0 || size == 0 ||
             (left > MY_FRAME_HEADER_SIZE && frame[MY_FRAME_HEADER_SIZE] != MY_PACKET_ERROR)))
            return error_set(err, ERROR_RETRY, LOST ": its packets are out of order");
    }
    return *extent <= PACKET_BYTES_MAX ||
           error_set(err, ERROR_FATAL, "the server sends a row or an event of more than 4 GiB");
}

/* Closes up the headers between its frames. */
static Slice take(MyWire *wire)
{
    uint8_t *packet = wire->input.data + wire->taken + MY_FRAME_HEADER_SIZE;
    size_t total = 0;

    for (size_t size = MY_FRAME_SIZE_MAX; size == MY_FRAME_SIZE_MAX; total += size) {
        const uint8_t *frame = wire->input.data + wire->taken;

        size = frame_size(frame);
        if (total > 0)
            memmove(packet + total, frame + MY_FRAME_HEADER_SIZE, size);
        wire->taken += MY_FRAME_HEADER_SIZE + size;
        wire->sequence++;
    }
    return slice_make(packet, total);
}

static void drop_taken(MyWire *wire)
{
    Buffer *input = &wire->input;

    if (wire->taken == 0)
        return;
    Slice rest = slice_make(input->data + wire->taken, input->size - wire->taken);

    if (input->capacity > KEPT_BYTES_MAX) {
        Buffer smaller = {0};

        buffer_append_slice(&smaller, rest);
        buffer_free(input);
        *input = smaller;
    } else {
        memmove(input->data, rest.data, rest.size);
        input->size = rest.size;
    }
    wire->taken = 0;
}

/* It reads before it waits, since TLS can hold bytes that the socket no longer shows. `*has_more`
 * is false if the wait ended with nothing. */
static bool fill(MyWire *wire, size_t extent, int64_t timeout_ms, const Flag *wake, bool *has_more,
                 Error *err)
{
    int64_t began_ms = -1;
    Transfer done;

    drop_taken(wire);
    size_t wanted = MAX_OF(extent, READ_AHEAD_BYTES) - wire->input.size;
    uint8_t *room = buffer_reserve(&wire->input, wanted);

    while (check_going_on(wire, err) && receive(wire, room, wanted, &done, err)) {
        wire->input.size += done.size;
        *has_more = done.size > 0;
        if (*has_more || (wake != NULL && flag_is_raised(wake)))
            return true;
        int64_t now_ms = clock_monotonic_ms();

        if (began_ms < 0)
            began_ms = now_ms;
        if (now_ms - began_ms >= timeout_ms)
            return true;
        if (!await(wire, done.awaited, timeout_ms - (now_ms - began_ms), wake, err))
            break;
    }
    return false;
}

bool my_wire_fetch(MyWire *wire, int64_t timeout_ms, const Flag *wake, Slice *out, Error *err)
{
    size_t extent;

    *out = (Slice){0};
    for (bool has_more = true; has_more;) {
        size_t left = wire->input.size - wire->taken;

        if (!check_going_on(wire, err) || !measure(wire, &extent, err))
            return false;
        if (extent <= left) {
            *out = take(wire);
            return true;
        }
        if (!fill(wire, extent, left > 0 ? MAX_OF(timeout_ms, STALL_MS) : timeout_ms,
                  left > 0 ? NULL : wake, &has_more, err))
            return false;
    }
    return true;
}
