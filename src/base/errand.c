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

Errand errand_within(atomic_bool *is_hopeless)
{
    Errand errand = current != NULL ? *current : (Errand){0};

    errand.is_hopeless = is_hopeless;
    return errand;
}

bool errand_is_impatient(void)
{
    return current != NULL && current->is_impatient;
}

bool errand_allows_retry(int64_t trouble_ms)
{
    return !errand_is_impatient() || trouble_ms < current->grace_ms;
}

bool errand_is_hopeless(void)
{
    return current != NULL && current->is_hopeless != NULL && atomic_load(current->is_hopeless);
}

void errand_lose_hope(void)
{
    if (current != NULL && current->is_hopeless != NULL)
        atomic_store(current->is_hopeless, true);
}

bool errand_is_over(void)
{
    if (current == NULL)
        return false;
    return errand_is_hopeless() || (current->cancel != NULL && flag_is_raised(current->cancel)) ||
           (current->deadline_ms != 0 && clock_monotonic_ms() >= current->deadline_ms);
}

bool errand_check(Error *err)
{
    return !errand_is_over() || error_set(err, ERROR_CANCELLED, "nobody waits for it any more");
}
