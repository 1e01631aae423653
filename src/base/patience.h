/* How long calls to a service over the network outlast an outage. Any thread may call.
 *
 * They are retried in place, which is what pushes back on the source. That ends when there is a
 * limit and a call passes it, or when we are in a hurry and a call has got nowhere for a few
 * seconds. Patience has then run out: every call fails at once, until it is renewed.
 *
 * A call may also fail for a cause that the others do not share, such as a fault under one table's
 * prefix. Where someone runs probes, a call that has been in trouble for a while asks for one. If
 * a probe that began after that succeeds and the call then fails again, it alone gives up, with an
 * error that `is_lasting`. */
#ifndef WALBERG_BASE_PATIENCE_H
#define WALBERG_BASE_PATIENCE_H

#include "base/flag.h"

/* Zeroed is endless. */
typedef struct {
    const Flag *stop; /* once raised, we are in a hurry; may be NULL */
    int64_t limit_ms; /* 0 for none */
    atomic_bool is_hurried;
    atomic_bool has_run_out;
    atomic_bool has_passed_limit; /* that is why it has run out; not even renewing clears it */
    Error outage;                 /* only through the calls below */

    /* How long a call is in trouble before it asks for a probe; 0 while nobody runs them. */
    _Atomic int64_t suspicion_ms;
    atomic_bool wants_probe;
    _Atomic int64_t proven_ms; /* when the last probe that succeeded began */
} Patience;

/* Whether a call may begin, or go on after `trouble_ms` of failures or silence. A service that has
 * never answered gets a part of the limit, since its address is more likely wrong than down. No
 * call of an errand that is over may. */
MUST_CHECK bool patience_allows(Patience *patience, int64_t trouble_ms, bool has_answered);

/* Keeps the latest outage, so that the calls that fail for its sake can tell of it. */
void patience_note_outage(Patience *patience, const Error *outage);

/* Returns false, and leaves `out` alone, if there has been none. */
bool patience_recall_outage(Patience *patience, Error *out);

/* Whether a call that has been in trouble for so long may be failing alone. */
bool patience_suspects(const Patience *patience, int64_t trouble_ms);

/* Whether a probe that began after `since_ms` has succeeded. If not, it asks for one. */
bool patience_seek_proof(Patience *patience, int64_t since_ms);

/* Runs `probe` if one is wanted. It must try all that calls depend on, and not outlast a fault. */
void patience_run_probe(Patience *patience, bool (*probe)(void *context), void *context);

void patience_hurry(Patience *patience);
void patience_renew(Patience *patience);

#endif
