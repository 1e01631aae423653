/* The server's binlog as a series of committed transactions. Checksums, rotation, heartbeats,
 * compression and two-phase XA end here. For one thread. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_BINLOG_H
#define WALBERG_SOURCE_MYSQL_BINLOG_BINLOG_H

#include "source/mysql/binlog/rows.h"
#include "source/mysql/server.h"

typedef struct Binlog Binlog;

typedef enum {
    BINLOG_IDLE,   /* nothing has arrived in time */
    BINLOG_PASSED, /* something that changes no table, though it may have moved the position */
    BINLOG_BEGIN,
    BINLOG_ROWS,
    BINLOG_STATEMENT, /* any but those that begin and end a transaction, or set a savepoint */
    BINLOG_UNDONE,    /* some of the transaction's rows so far were rolled back */
    BINLOG_UNSEEN,    /* it commits an XA transaction whose rows cannot be found */
    BINLOG_END,       /* the position now covers the transaction, unless a crash cut it off */
} BinlogItemKind;

typedef struct {
    Slice sql;          /* in the character set of `collation` */
    const char *space;  /* the session's database; may be empty */
    uint32_t collation; /* 0 if the event does not say */
    uint64_t sql_mode;
    bool has_failed;     /* part of the way */
    bool uses_temporary; /* the server marks it as of one session, as for a temporary table */
} BinlogStatement;

/* What it borrows is valid until the next read. */
typedef struct {
    BinlogItemKind kind;
    size_t bytes; /* of the log that it stands for */
    BinlogRows rows;
    BinlogStatement statement;
} BinlogItem;

typedef struct {
    MyPosition mark;
    const char *mark_text;
    ChangeCommit commit;
} BinlogTransaction;

/* Where in this server's own files the position is. */
typedef struct {
    const char *file;
    uint64_t offset;
    uint32_t created; /* when the file was begun, in seconds */
} BinlogPlace;

/* Opens a connection of its own, and reads on from after `from`, whose kind is the server's
 * `counting` or none. `cancel` ends the waits of this call.
 *
 * From any call, ERROR_GAP means that the log is purged or has something that no reader can get
 * past, and ERROR_RETRY that the connection is lost, damaged or silent. */
MUST_CHECK bool binlog_open(const MyServer *server, const MyPosition *from, const Flag *cancel,
                            Binlog **out, Error *err);

/* Takes NULL. */
void binlog_close(Binlog *binlog);

/* It waits only if nothing is there. `wake` may be NULL. */
MUST_CHECK bool binlog_next(Binlog *binlog, int64_t timeout_ms, const Flag *wake, BinlogItem *out,
                            Error *err);

/* It covers `from`, and the transactions that have ended. */
const MyPosition *binlog_position(const Binlog *binlog);
BinlogPlace binlog_place(const Binlog *binlog);

/* From its BINLOG_BEGIN until its BINLOG_END, when it is NULL again. */
const BinlogTransaction *binlog_transaction(const Binlog *binlog);

/* When that file was begun. ERROR_NOT_FOUND if the server has none of that name. */
MUST_CHECK bool binlog_read_creation(const MyServer *server, const char *file, const Flag *cancel,
                                     uint32_t *out, Error *err);

#endif
