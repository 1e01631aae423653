/* MySQL compresses the events of a transaction together, and MariaDB the end of one event. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_COMPRESSED_H
#define WALBERG_SOURCE_MYSQL_BINLOG_COMPRESSED_H

#include "codec/compression.h"
#include "source/mysql/binlog/event.h"

/* Set the limit, and leave the rest zeroed. */
typedef struct {
    size_t event_bytes_max;
    Decompressor decompressor;
    Buffer tail;
    /* Of a transaction: what is still compressed, what is not any more, and how far that is read.
     */
    Slice input;
    Buffer events;
    size_t taken;
    uint64_t left; /* bytes of events that have not been given */
    bool is_plain;
} BinlogExpander;

void binlog_expander_free(BinlogExpander *expander);

/* Between transactions: gives back the memory that a large event took. */
void binlog_expander_trim(BinlogExpander *expander);

/* Replaces MariaDB's bytes by what they stand for, which is valid until the next call. */
MUST_CHECK bool binlog_expand_tail(BinlogExpander *expander, Slice *bytes, Error *err);

/* Borrows the body of a payload event, which holds no more than one event in memory at a time. Each
 * is valid until the next is asked for. */
MUST_CHECK bool binlog_payload_open(BinlogExpander *expander, Slice body, Error *err);
MUST_CHECK bool binlog_payload_next(BinlogExpander *expander, BinlogEvent *out, Error *err);

static inline bool binlog_payload_has_more(const BinlogExpander *expander)
{
    return expander->left > 0;
}

#endif
