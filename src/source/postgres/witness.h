/* Notices a source that was restored from a snapshot of its disk.
 *
 * Such a server has its old timeline, and writes other transactions at positions that the lake has
 * passed. Its slot is then behind the lake, but so is any slot whose last acknowledgement was lost.
 * So the lake keeps a witness, the last transaction before its position. Where the slot is behind,
 * we ask for that stretch of the log again, and it must hold that transaction and no later one. */
#ifndef WALBERG_SOURCE_POSTGRES_WITNESS_H
#define WALBERG_SOURCE_POSTGRES_WITNESS_H

#include "source/lsn.h"

/* With no transaction yet, `xid` is 0 and `commit_start` is where the stream first began. */
typedef struct {
    Lsn commit_start;
    uint32_t xid;
    uint64_t commit_time;
} Witness;

enum {
    WITNESS_TEXT_SIZE = 64
};

const char *witness_format(Witness witness, char out[WITNESS_TEXT_SIZE]);

/* With NULL, or text that is not a witness for `position`, it gives one that asks for nothing. */
Witness witness_parse(const char *text, Lsn position);

/* The reading of the log from `from` up to `until`, where the lake is. */
typedef struct {
    Lsn from;
    Lsn until;
    Witness witness;
    bool is_awaited;
    bool is_open;
} Recheck;

Recheck recheck_plan(Witness witness, Lsn confirmed, Lsn position);

/* While it is open, tell it of each transaction, and of how far the server has sent. It closes once
 * the stream is past `until`. Both fail with ERROR_GAP. */
MUST_CHECK bool recheck_transaction(Recheck *recheck, Witness transaction, Error *err);
MUST_CHECK bool recheck_progress(Recheck *recheck, Lsn sent, Error *err);

#endif
