/* The events of XA transactions that are prepared, held until their outcome is known. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_PREPARED_H
#define WALBERG_SOURCE_MYSQL_BINLOG_PREPARED_H

#include "base/buffer.h"
#include "base/memory.h"
#include "base/scratch.h"
#include "source/mysql/binlog/event.h"

enum {
    BINLOG_PREPARED_MAX = 4096, /* past that the oldest is given up */
    BINLOG_XID_TEXT_MAX = 320,
};

/* A transaction's events are together in the log, and so they are here. */
typedef struct {
    uint64_t start;
    uint64_t end;
} BinlogExtent;

typedef struct {
    char *xid;
    BinlogExtent extent;
} BinlogPreparation;

/* Set the limit and the folder of `older`, and leave the rest zeroed. */
typedef struct {
    size_t memory_bytes_max;
    Scratch older;
    Buffer newer; /* goes on where that ends */
    LIST(BinlogPreparation) waiting;
    uint64_t start; /* of the events that are being added */
    Buffer xid;     /* theirs */
    BinlogExtent released;
    uint64_t next; /* within that */
    Buffer event;
} BinlogPrepared;

void binlog_prepared_free(BinlogPrepared *prepared);

/* A transaction is begun, added to, named, and then kept or released. One that is neither is
 * dropped by the next. Keeping it replaces any other of its name. */
void binlog_prepared_begin(BinlogPrepared *prepared);
MUST_CHECK bool binlog_prepared_add(BinlogPrepared *prepared, const BinlogEvent *event, Error *err);
MUST_CHECK bool binlog_prepared_name(BinlogPrepared *prepared, Slice xid, Error *err);
void binlog_prepared_keep(BinlogPrepared *prepared);
void binlog_prepared_release(BinlogPrepared *prepared);

/* For one that was kept. The first releases it, and returns whether it was there. */
MUST_CHECK bool binlog_prepared_commit(BinlogPrepared *prepared, Slice xid);
void binlog_prepared_roll_back(BinlogPrepared *prepared, Slice xid);

/* The events of the one that was released. Each is valid until the next call. */
MUST_CHECK bool binlog_prepared_next(BinlogPrepared *prepared, BinlogEvent *out, Error *err);

static inline bool binlog_prepared_has_more(const BinlogPrepared *prepared)
{
    return prepared->next < prepared->released.end;
}

/* After the end of a transaction that had a part in this: gives back what is not needed. */
void binlog_prepared_trim(BinlogPrepared *prepared);

#endif
