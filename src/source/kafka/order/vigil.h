/* A wait, of limited length, for messages that may never come. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_VIGIL_H
#define WALBERG_SOURCE_KAFKA_ORDER_VIGIL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    VIGIL_RACE_MS = 500,      /* for one partition to catch up with another */
    VIGIL_RESTART_MS = 60000, /* for a connector to come back and send what was lost */
};

/* Zeroed is not waiting. */
typedef struct {
    bool is_waiting;
    bool is_over;
    bool is_long; /* it has more than a few seconds to go */
    int64_t since_ms;
    int64_t grace_ms; /* until when no wait is needed for the sake of an old message */
} Vigil;

/* Begins to wait, or goes on. The limit counts from `sent_ms`, the timestamp of the message that is
 * held back (or -1), so that waits delay a stream by that much in all, and not each. */
bool vigil_is_over(Vigil *vigil, int64_t sent_ms, int64_t limit_ms);

static inline void vigil_end(Vigil *vigil)
{
    vigil->is_waiting = false;
    vigil->is_over = false;
    vigil->is_long = false;
}

bool vigil_is_old(int64_t sent_ms, int64_t limit_ms);

#endif
