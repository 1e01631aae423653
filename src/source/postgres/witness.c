#include "source/postgres/witness.h"

#include <inttypes.h>
#include <stdio.h>

#include "source/source.h"

const char *witness_format(Witness witness, char out[WITNESS_TEXT_SIZE])
{
    (void)snprintf(out, WITNESS_TEXT_SIZE, "%" PRIx64 " %" PRIx32 " %" PRIx64, witness.commit_start,
                   witness.xid, witness.commit_time);
    return out;
}

Witness witness_parse(const char *text, Lsn position)
{
    char again[WITNESS_TEXT_SIZE];
    Witness witness;
    char *next;

    if (text == NULL)
        return (Witness){.commit_start = position};
    witness.commit_start = strtoull(text, &next, 16);
    witness.xid = (uint32_t)strtoull(next, &next, 16);
    witness.commit_time = strtoull(next, &next, 16);
    bool is_valid =
        strcmp(text, witness_format(witness, again)) == 0 && witness.commit_start <= position;

    return is_valid ? witness : (Witness){.commit_start = position};
}

Recheck recheck_plan(Witness witness, Lsn confirmed, Lsn position)
{
    Lsn from = MAX_OF(confirmed, witness.commit_start);

    return (Recheck){
        .from = from,
        .until = position,
        .witness = witness,
        .is_awaited = witness.xid != 0 && from == witness.commit_start,
        .is_open = from < position,
    };
}

static bool report_restore(Error *err)
{
    error_set(
        err, ERROR_GAP,
        "the source's log is not the one that the lake was made from, which leaves a gap: the "
        "source was restored to an earlier state");
    return error_hint(err, CURE_LOG_GAP);
}

bool recheck_progress(Recheck *recheck, Lsn sent, Error *err)
{
    if (sent < recheck->until)
        return true;
    if (recheck->is_awaited)
        return report_restore(err);
    recheck->is_open = false;
    return true;
}

bool recheck_transaction(Recheck *recheck, Witness transaction, Error *err)
{
    const Witness *witness = &recheck->witness;

    if (transaction.commit_start >= recheck->until)
        return recheck_progress(recheck, transaction.commit_start, err);
    if (!recheck->is_awaited || transaction.commit_start != witness->commit_start ||
        transaction.xid != witness->xid || transaction.commit_time != witness->commit_time)
        return report_restore(err);
    recheck->is_awaited = false;
    return true;
}
