/* Finds what a dump would pass over without a word. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_BYPASS_H
#define WALBERG_SOURCE_MYSQL_BINLOG_BYPASS_H

#include "source/mysql/binlog/binlog.h"

/* MySQL begins a dump by GTIDs in the last file that it can, whatever the files before it have
 * without GTIDs. ERROR_GAP if there is such a transaction between `place`, where the reader at
 * `position` stopped, and the file named `newest`. */
MUST_CHECK bool binlog_check_skipped(const MyServer *server, const MyPosition *position,
                                     const MyPosition *place, const char *newest, Error *err);

/* Zeroed is ready. */
typedef struct {
    int64_t due_ms;
    MyPosition executed; /* the server's GTIDs at some time */
    MyPosition end;      /* of its log just after */
} BinlogWatch;

/* A dump only goes on sending heartbeats if its file is replaced by a reset, or if the server gains
 * or loses GTIDs without logging that. This asks now and then on the control connection, and fails
 * with ERROR_RETRY then, so that the checks of a new start name the gap. */
MUST_CHECK bool binlog_watch(BinlogWatch *watch, const MyServer *server, const Binlog *binlog,
                             Error *err);
void binlog_watch_free(BinlogWatch *watch);

#endif
