/* A change log, as readers find it. Its columns are these, then the source's, and then those that
 * the source once had. All are optional, and none is a key. */
#ifndef WALBERG_LAKE_LOG_LAYOUT_H
#define WALBERG_LAKE_LOG_LAYOUT_H

#include "row/schema.h"

#define LOG_SUFFIX "_changes"

/* A table is a change log if, and only if, it has this note. Its other notes are a mirror's, and
 * describe the source's columns. */
#define NOTE_LOG "change-log"

enum {
    LOG_OP,
    LOG_POSITION,
    LOG_SEQ,
    LOG_TXID,
    LOG_COMMIT_TIME, /* a timestamptz that is never NULL */
    LOG_UNCHANGED,
    LOG_UNCHANGED_IDS, /* of the same fields, since they may be renamed later */
    LOG_OWN_COLUMNS,
};

/* Those columns, with no ids. */
extern const Schema log_own_schema;

/* Whether a column of that name would be taken for one of them by a reader that ignores case. */
bool log_owns_name(const char *name);

#endif
