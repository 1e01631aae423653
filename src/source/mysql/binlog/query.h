/* The event that holds a statement. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_QUERY_H
#define WALBERG_SOURCE_MYSQL_BINLOG_QUERY_H

#include "source/mysql/binlog/binlog.h"
#include "source/mysql/binlog/compressed.h"

/* The server words all but the first itself, whatever the client wrote. */
typedef enum {
    BINLOG_QUERY_OTHER,
    BINLOG_QUERY_BEGIN,
    BINLOG_QUERY_COMMIT,
    BINLOG_QUERY_ROLLBACK,
    BINLOG_QUERY_SAVEPOINT,
    BINLOG_QUERY_ROLLBACK_TO,
    BINLOG_QUERY_XA_START,
    BINLOG_QUERY_XA_END,
    BINLOG_QUERY_XA_COMMIT,
    BINLOG_QUERY_XA_ROLLBACK,
} BinlogQueryKind;

typedef struct {
    BinlogQueryKind kind;
    Slice xid; /* as text, for XA */
    BinlogStatement statement;
} BinlogQuery;

MUST_CHECK bool binlog_query_read(const BinlogEvent *event, BinlogExpander *expander,
                                  BinlogQuery *out, Error *err);

#endif
