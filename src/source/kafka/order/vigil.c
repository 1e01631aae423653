#include "source/kafka/order/vigil.h"

#include "base/clock.h"

enum {
    /* The sender's clock may be slow, and what the brokers last said may be stale. */
    LEAST_MS = 3000,
    GRACE_MS = 1000,
};

bool vigil_is_old(int64_t sent_ms, int64_t limit_ms)
{
    return sent_ms >= 0 && clock_wall_us() / 1000 - sent_ms >= limit_ms;
}

bool vigil_is_over(Vigil *vigil, int64_t sent_ms, int64_t limit_ms)
{
    if (vigil->is_over)
        return true;
    int64_t now_ms = clock_monotonic_ms();
    bool is_old = vigil_is_old(sent_ms, limit_ms);

    if (!vigil->is_waiting)
        vigil->since_ms = now_ms;
    int64_t waited_ms = now_ms - vigil->since_ms;

    vigil->is_waiting = true;
    vigil->is_over =
        waited_ms >= limit_ms || (is_old && (waited_ms >= LEAST_MS || now_ms < vigil->grace_ms));
    vigil->is_long = !vigil->is_over && !is_old && limit_ms > LEAST_MS;
    if (vigil->is_over)
        vigil->grace_ms = now_ms + GRACE_MS;
    return vigil->is_over;
}
