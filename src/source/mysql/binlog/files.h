/* Follows a dump through the server's files: verifies each event, and knows where it ends. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_FILES_H
#define WALBERG_SOURCE_MYSQL_BINLOG_FILES_H

#include "source/mysql/binlog/event.h"
#include "source/mysql_position.h"

/* Zeroed is the start of a dump that asked for CRC32. It holds nothing that needs freeing. */
typedef struct {
    MyPosition cursor; /* a file and an offset, once the server has said */
    uint32_t created;  /* when the last file that was described was begun, in seconds */
    bool is_described; /* that is the cursor's file */
    bool lacks_checksums;
    bool has_jumped; /* the last event led to a file whose name is not a later one of the series */
} BinlogFiles;

/* Gives the event without its checksum. ERROR_RETRY means that it was damaged, on the way or on the
 * server's disk. Any other failure is ERROR_GAP. */
MUST_CHECK bool binlog_files_take(BinlogFiles *files, Slice bytes, BinlogEvent *out, Error *err);

#endif
