#include "base/errand.h"

#include <stddef.h>

#include "base/clock.h"

static _Thread_local const Errand *current;

const Errand *errand_switch(const Errand *errand)
{
    const Errand *before = current;

    current = errand;
    return before;
}

const Errand *errand_current(void)
{
    return current;
}

bool errand_is_over(void)
{
    if (current == NULL)
        return false;
    return (current->cancel != NULL && flag_is_raised(current->cancel)) ||
           (current->deadline_ms != 0 && clock_monotonic_ms() >= current->deadline_ms);
}

bool errand_check(Error *err)
{
    return !errand_is_over() || error_set(err, ERROR_CANCELLED, "nobody waits for it any more");
}
