/* The packets of a connection that is logged in. The client library would read 16 KB at a time,
 * copy each packet, and hide from poll() what it has read ahead. */
#ifndef WALBERG_SOURCE_MYSQL_WIRE_H
#define WALBERG_SOURCE_MYSQL_WIRE_H

#include "base/buffer.h"
#include "base/flag.h"

#define MY_WAIT_FOREVER INT64_MAX

enum {
    MY_FRAME_HEADER_SIZE = 4,
    MY_FRAME_SIZE_MAX = 0xFFFFFF, /* a frame of this size is not its packet's last */
    MY_PACKET_ERROR = 0xFF,       /* as the first byte */
};

/* It borrows the socket, which must not block, and the TLS session. */
typedef struct {
    int socket;
    struct ssl_st *tls; /* NULL for none */
    const Flag *cancel; /* may be NULL */

    Buffer input;
    size_t taken;     /* of the input */
    uint8_t sequence; /* of the next frame */
} MyWire;

void my_wire_init(MyWire *wire, int socket, struct ssl_st *tls, const Flag *cancel);
void my_wire_free(MyWire *wire);

MUST_CHECK bool my_wire_send(MyWire *wire, uint8_t command, Slice body, Error *err);

MUST_CHECK bool my_wire_fetch(MyWire *wire, int64_t timeout_ms, const Flag *wake, Slice *out,
                              Error *err);

/* As my_read_packet, but an error packet is one like any other. */
MUST_CHECK static inline bool my_wire_read(MyWire *wire, int64_t timeout_ms, const Flag *wake,
                                           Slice *out, Error *err)
{
    size_t left = wire->input.size - wire->taken;
    uint32_t header;

    if (UNLIKELY(left < sizeof header))
        return my_wire_fetch(wire, timeout_ms, wake, out, err);
    const uint8_t *frame = wire->input.data + wire->taken;

    memcpy(&header, frame, sizeof header);
    size_t size = header & MY_FRAME_SIZE_MAX;

    if (UNLIKELY(size > left - sizeof header || size == MY_FRAME_SIZE_MAX ||
                 header >> 24 != wire->sequence))
        return my_wire_fetch(wire, timeout_ms, wake, out, err);
    wire->taken += sizeof header + size;
    wire->sequence++;
    *out = slice_make(frame + sizeof header, size);
    return true;
}

#endif
