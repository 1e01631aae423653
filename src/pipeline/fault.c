#include "pipeline/fault.h"

#include <string.h>

#include "base/memory.h"

bool fault_init(Fault *fault, Patience *patience, Error *err)
{
    fault->patience = patience;
    mutex_init(&fault->mutex);
    fault->wake.descriptor = -1;
    return flag_init(&fault->raised, err) && flag_init(&fault->wake, err);
}

void fault_destroy(Fault *fault)
{
    flag_destroy(&fault->raised);
    flag_destroy(&fault->wake);
    mutex_destroy(&fault->mutex);
}

/* A table's failure may be only an echo of one that must end the process. */
static void report(Fault *fault, const Error *err, bool is_of_table)
{
    bool is_final = !is_of_table && (err->kind == ERROR_DECISION || err->kind == ERROR_GAP);

    mutex_lock(&fault->mutex);
    if (!fault_is_raised(fault) || (fault->is_of_tables && is_final)) {
        fault->first = *err;
        fault->is_of_tables = is_of_table;
        flag_raise(&fault->raised);
    }
    mutex_unlock(&fault->mutex);
    patience_hurry(fault->patience);
    flag_raise(&fault->wake);
}

void fault_report(Fault *fault, const Error *err)
{
    report(fault, err, false);
}

void fault_blame(Fault *fault, _Atomic(Error *) *blame, const Error *err)
{
    bool is_own = err->kind == ERROR_FATAL || err->kind == ERROR_NOT_FOUND ||
                  err->kind == ERROR_USAGE || err->kind == ERROR_DECISION || err->is_lasting;
    Error *none = NULL;

    if (is_own) {
        Error *kept = memcpy(NEW(Error), err, sizeof *err);

        if (!atomic_compare_exchange_strong(blame, &none, kept))
            free(kept);
    }
    report(fault, err, is_own);
}

bool fault_check(Fault *fault, Error *err)
{
    if (!fault_is_raised(fault))
        return true;
    mutex_lock(&fault->mutex);
    *err = fault->first;
    mutex_unlock(&fault->mutex);
    return false;
}
