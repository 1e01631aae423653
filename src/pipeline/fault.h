/* The first error on any of a session's threads, which ends the work of all the others. */
#ifndef WALBERG_PIPELINE_FAULT_H
#define WALBERG_PIPELINE_FAULT_H

#include "base/patience.h"
#include "base/thread.h"

typedef struct {
    Patience
        *patience; /* is hurried, or an outage of the lake would keep the session from ending */
    Mutex mutex;
    Error first;
    bool is_of_tables; /* the tables that are blamed have failed, and nothing else */
    Flag raised;
    Flag wake; /* the receiver's: raised with a fault, and whenever else it has something to do */
} Fault;

/* Destroy it even after a failure. */
MUST_CHECK bool fault_init(Fault *fault, Patience *patience, Error *err);
void fault_destroy(Fault *fault);

void fault_report(Fault *fault, const Error *err);

/* The same for a failure in the work on one table, which is kept in `*blame` if it is that table's
 * own: the next session can then go on without it. */
void fault_blame(Fault *fault, _Atomic(Error *) *blame, const Error *err);

/* Returns true if there has been none; otherwise fills `err`. */
MUST_CHECK bool fault_check(Fault *fault, Error *err);

static inline bool fault_is_raised(const Fault *fault)
{
    return flag_is_raised(&fault->raised);
}

#endif
