#include "lake/iceberg/expiry/side_commit.h"

#include "base/clock.h"
#include "base/errand.h"
#include "base/random.h"

enum {
    /* A pipeline that commits without a break pauses after 20 commits. */
    TRIES_MAX = 40,
    BACKOFF_MS_MIN = 1,
    BACKOFF_MS_MAX = 20,
};

bool side_commit_persist(Ledger *ledger, SideAttempt *attempt, void *context, Error *err)
{
    for (unsigned tries = 1; errand_check(err) && ledger_refresh(ledger, err); tries++) {
        if (attempt(ledger, context, err))
            return true;
        if (err->kind != ERROR_CONFLICT)
            return false;
        if (tries == TRIES_MAX)
            return error_wrap(err, "other writers got ahead %d times", TRIES_MAX) ||
                   error_hint(err, "try again, or give them a longer --commit-interval");
        clock_sleep_ms(random_backoff_ms(tries, BACKOFF_MS_MIN, BACKOFF_MS_MAX));
    }
    return false;
}

static bool set_property(Ledger *ledger, void *property, Error *err)
{
    return ledger_commit_aside(ledger, &(SideCommit){.properties = {property, 1}}, err);
}

bool side_commit_property(Ledger *ledger, Property property, Error *err)
{
    return side_commit_persist(ledger, set_property, &property, err);
}
