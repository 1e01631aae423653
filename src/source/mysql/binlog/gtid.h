/* The event that opens a transaction, in its three layouts. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_GTID_H
#define WALBERG_SOURCE_MYSQL_BINLOG_GTID_H

#include "source/mysql/binlog/binlog.h"
#include "source/mysql/binlog/event.h"

typedef struct {
    ChangeCommit commit;
    bool is_standalone; /* it ends with its first statement, unless that is one that begins it */
    bool is_prepare;    /* it is the first phase of XA, which only MariaDB says here */
    bool is_void;       /* its statement is an ALTER that has only started, or was rolled back */
} BinlogOpening;

/* `gtid` becomes `none` if the transaction is anonymous. */
MUST_CHECK bool binlog_gtid_read(const BinlogEvent *event, MyPosition *gtid, BinlogOpening *out,
                                 Error *err);

/* ERROR_GAP unless its mark is a GTID of that kind, by which the position would move. */
MUST_CHECK bool binlog_gtid_check(const BinlogTransaction *transaction, MyPositionKind counting,
                                  const MyPosition *position, Error *err);

#endif
