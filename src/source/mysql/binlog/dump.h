/* A connection on which the server sends the events of its binlog, and goes on as it grows. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_DUMP_H
#define WALBERG_SOURCE_MYSQL_BINLOG_DUMP_H

#include "source/mysql/server.h"

/* Zeroed is closed. */
typedef struct {
    MyConnection *connection;
    int64_t quiet_since_ms; /* 0 unless the last read found nothing */
    bool lacks_file;        /* that is why it has failed */
} BinlogDump;

/* `from` is of that kind, or none. An offset that cannot be asked for gives its whole file. Close
 * it even after a failure. */
MUST_CHECK bool binlog_dump_open(BinlogDump *dump, const MyServer *server, MyPositionKind counting,
                                 const MyPosition *from, const Flag *cancel, Error *err);
void binlog_dump_close(BinlogDump *dump);

/* The event has no data if none came in time. It is valid until the next call. */
MUST_CHECK bool binlog_dump_read(BinlogDump *dump, int64_t timeout_ms, const Flag *wake,
                                 Slice *event, Error *err);

/* The same, until there is one. `cancel` may be NULL. */
MUST_CHECK bool binlog_dump_wait(BinlogDump *dump, const Flag *cancel, Slice *event, Error *err);

/* Appends a set of GTIDs as a request has it. */
void binlog_dump_encode_gtids(const MyPosition *gtids, Buffer *out);

/* Gives an error with the server's words for why it cannot go on its kind and its cure. */
void binlog_dump_explain(Error *err);

#endif
