/* Work that someone is waiting for, and may stop waiting for. While a thread is on an errand that
 * is over, its calls to services give up, and those of other threads go on. The tasks of a
 * pool_for_each are on their caller's errand. */
#ifndef WALBERG_BASE_ERRAND_H
#define WALBERG_BASE_ERRAND_H

#include "base/flag.h"

typedef struct {
    const Flag *cancel;  /* may be NULL */
    int64_t deadline_ms; /* by clock_monotonic_ms; 0 for none */
    bool is_impatient;   /* no call is tried again, */
    int64_t grace_ms;    /* unless within this of its first failure */
    /* Set when one of its calls has a lasting error, or an impatient one gives up. That ends it:
     * the next would fare no better, and take as long to find that out. May be NULL. */
    atomic_bool *is_hopeless;
} Errand;

/* The thread's errand, if any, with that flag. */
Errand errand_within(atomic_bool *is_hopeless);

/* Puts the thread on `errand`, which may be NULL, and returns the one that it was on. */
const Errand *errand_switch(const Errand *errand);
const Errand *errand_current(void);

bool errand_is_over(void);
bool errand_is_impatient(void);
bool errand_allows_retry(int64_t trouble_ms);
bool errand_is_hopeless(void);
void errand_lose_hope(void);

/* Fails with ERROR_CANCELLED if it is. */
MUST_CHECK bool errand_check(Error *err);

#endif
