/* Turns the events of a dump into the items of binlog.h. It knows no server: it is fed bytes. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_DECODER_H
#define WALBERG_SOURCE_MYSQL_BINLOG_DECODER_H

#include "source/mysql/binlog/binlog.h"

typedef struct BinlogDecoder BinlogDecoder;

typedef struct {
    bool is_mariadb;
    MyPositionKind counting;
    size_t event_bytes_max; /* once it is decompressed */
    size_t held_bytes_max;  /* of prepared XA transactions; more go to a file in the folder */
    const char *cache_folder;
} BinlogDecoderOptions;

/* The dump begins at `from`. With offsets it may begin earlier in that file. */
BinlogDecoder *binlog_decoder_create(const BinlogDecoderOptions *options, const MyPosition *from);

/* Takes NULL. */
void binlog_decoder_free(BinlogDecoder *decoder);

/* An event can be several items. Each call gives one: the first if it has no more of the last
 * event, which it borrows until then, and otherwise the second.
 *
 * ERROR_RETRY means that the event was damaged. After any failure it can only be freed, and asked
 * where it is. */
MUST_CHECK bool binlog_decoder_take(BinlogDecoder *decoder, Slice event, BinlogItem *out,
                                    Error *err);
MUST_CHECK bool binlog_decoder_go_on(BinlogDecoder *decoder, BinlogItem *out, Error *err);
bool binlog_decoder_has_more(const BinlogDecoder *decoder);

const MyPosition *binlog_decoder_position(const BinlogDecoder *decoder);
const BinlogTransaction *binlog_decoder_transaction(const BinlogDecoder *decoder);
BinlogPlace binlog_decoder_place(const BinlogDecoder *decoder);

/* These are for one that has just given BINLOG_UNSEEN. A scout counts offsets, and is to be fed up
 * to the BINLOG_BEGIN whose mark is the opening. If it has the missing transaction, the decoder
 * takes over all that it holds, and goes on with that one's rows. */
MyPosition binlog_decoder_opening(const BinlogDecoder *decoder);
BinlogDecoder *binlog_decoder_create_scout(const BinlogDecoder *decoder, const MyPosition *from);
MUST_CHECK bool binlog_decoder_recover(BinlogDecoder *decoder, BinlogDecoder *scout);

#endif
