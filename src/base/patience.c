#include "base/patience.h"

#include <stddef.h>

#include "base/clock.h"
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

bool patience_suspects(const Patience *patience, int64_t trouble_ms)
{
    int64_t suspicion_ms = atomic_load(&patience->suspicion_ms);

    return suspicion_ms != 0 && trouble_ms >= suspicion_ms;
}

bool patience_seek_proof(Patience *patience, int64_t since_ms)
{
    bool is_proven = atomic_load(&patience->proven_ms) > since_ms;

    if (!is_proven)
        atomic_store(&patience->wants_probe, true);
    return is_proven;
}

void patience_run_probe(Patience *patience, bool (*probe)(void *context), void *context)
{
    int64_t began_ms = clock_monotonic_ms();

    if (!atomic_load(&patience->wants_probe))
        return;
    if (probe(context))
        atomic_store(&patience->proven_ms, began_ms);
    atomic_store(&patience->wants_probe, false);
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
