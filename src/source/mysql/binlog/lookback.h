/* Finds the rows of an XA transaction that was prepared before the dump began. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_LOOKBACK_H
#define WALBERG_SOURCE_MYSQL_BINLOG_LOOKBACK_H

#include "source/mysql/binlog/decoder.h"

enum {
    BINLOG_LOOKBACK_FILES_MAX = 4, /* before that of the commit */
};

/* For a decoder that has just given BINLOG_UNSEEN. If it is found, the decoder goes on with its
 * rows, and also has those of the others that are prepared in the files that were read. */
MUST_CHECK bool binlog_look_back(const MyServer *server, BinlogDecoder *decoder, bool *is_found,
                                 Error *err);

#endif
