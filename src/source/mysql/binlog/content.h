/* The half of the decoder that takes what a transaction has after its opening, and the state that
 * the halves share. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_CONTENT_H
#define WALBERG_SOURCE_MYSQL_BINLOG_CONTENT_H

#include "source/mysql/binlog/decoder.h"
#include "source/mysql/binlog/files.h"
#include "source/mysql/binlog/maps.h"
#include "source/mysql/binlog/prepared.h"

typedef enum {
    STAGE_BETWEEN,
    STAGE_STANDALONE,
    STAGE_OPEN,
    STAGE_PREPARING, /* its events are held */
    STAGE_ENDING,
    STAGE_CUT_OFF, /* its file has ended first, as after a crash */
} Stage;

struct BinlogDecoder {
    BinlogDecoderOptions options;
    MyPosition position;
    BinlogFiles files;
    char place_file[MY_FILE_NAME_MAX + 1];
    BinlogPlace place;
    Error *deferred; /* a gap that the next transaction would pass; or NULL */

    Stage stage;
    BinlogTransaction transaction;
    Buffer mark_text;
    uint64_t opening; /* where its first event ends */
    bool is_void;
    bool has_rows;
    bool is_xa;

    BinlogMaps *maps;
    BinlogExpander expander;
    BinlogPrepared prepared;
};

/* All leave `out` as it is unless they have an item. */
MUST_CHECK bool binlog_content_take(BinlogDecoder *decoder, const BinlogEvent *event,
                                    BinlogItem *out, Error *err);

/* The next event of the prepared transaction that is being committed. */
MUST_CHECK bool binlog_content_take_released(BinlogDecoder *decoder, BinlogEvent *event,
                                             BinlogItem *out, Error *err);
void binlog_content_undo(const BinlogDecoder *decoder, BinlogItem *out);

/* From here on it is the first phase of XA. */
void binlog_content_hold(BinlogDecoder *decoder);

/* Returns false. */
bool binlog_refuse_misplaced(const BinlogEvent *event, Error *err);

#endif
