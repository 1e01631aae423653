/* How long calls to a service over the network outlast an outage. Any thread may call.
 *
 * They are retried in place, which is what pushes back on the source. That ends when there is a
 * limit and a call passes it, or when we are in a hurry and a call has got nowhere for a few
 * seconds. Patience has then run out: every call fails at once, until it is renewed. */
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
} Patience;

/* Whether a call may begin, or go on after `trouble_ms` of failures or silence. A service that has
 * never answered gets a part of the limit, since its address is more likely wrong than down. No
 * call of an errand that is over may. */
MUST_CHECK bool patience_allows(Patience *patience, int64_t trouble_ms, bool has_answered);

/* Keeps the latest outage, so that the calls that fail for its sake can tell of it. */
void patience_note_outage(Patience *patience, const Error *outage);

/* Returns false, and leaves `out` alone, if there has been none. */
bool patience_recall_outage(Patience *patience, Error *out);

void patience_hurry(Patience *patience);
void patience_renew(Patience *patience);

#endif
