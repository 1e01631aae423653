#include "base/patience.h"

#include <stddef.h>

#include "base/errand.h"
#include "base/thread.h"

enum {
    HURRIED_LIMIT_MS = 5000,
    UNANSWERED_SHARE = 6,
};

/* One for all, so that a Patience needs no setting up. */
static Mutex outage_mutex = MUTEX_INITIALIZER;

bool patience_allows(Patience *patience, int64_t trouble_ms, bool has_answered)
{
    int64_t limit_ms = has_answered ? patience->limit_ms : patience->limit_ms / UNANSWERED_SHARE;
    bool is_hurried = atomic_load(&patience->is_hurried) ||
                      (patience->stop != NULL && flag_is_raised(patience->stop));

    if (patience->limit_ms != 0 && trouble_ms > limit_ms) {
        atomic_store(&patience->has_passed_limit, true);
        atomic_store(&patience->has_run_out, true);
    }
    if (is_hurried && trouble_ms > HURRIED_LIMIT_MS)
        atomic_store(&patience->has_run_out, true);
    return !atomic_load(&patience->has_run_out) && !errand_is_over();
}

void patience_note_outage(Patience *patience, const Error *outage)
{
    mutex_lock(&outage_mutex);
    patience->outage = *outage;
    mutex_unlock(&outage_mutex);
}

bool patience_recall_outage(Patience *patience, Error *out)
{
    mutex_lock(&outage_mutex);
    bool has_outage = patience->outage.message[0] != '\0';

    if (has_outage)
        *out = patience->outage;
    mutex_unlock(&outage_mutex);
    return has_outage;
}

void patience_hurry(Patience *patience)
{
    atomic_store(&patience->is_hurried, true);
}

void patience_renew(Patience *patience)
{
    atomic_store(&patience->is_hurried, false);
    atomic_store(&patience->has_run_out, false);
}
