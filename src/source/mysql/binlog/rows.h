/* The rows of one event. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_ROWS_H
#define WALBERG_SOURCE_MYSQL_BINLOG_ROWS_H

#include "base/reader.h"
#include "source/mysql/binlog/table_map.h"

typedef enum {
    ROWS_INSERT,
    ROWS_UPDATE, /* each has two images: before, and after */
    ROWS_DELETE,
} RowsKind;

typedef struct {
    const TableMap *map;
    RowsKind kind;
    /* Why they cannot be read, as an ERROR_GAP: the map's obstacle, a partial image or partial
     * JSON. NULL if they can. */
    const Error *obstacle;
    Slice images;
} BinlogRows;

/* Takes one image from a reader over `images`, and gives a cell for each column of the map: a
 * value's bytes without their length, or no data for NULL. A damaged image fails the reader. */
void binlog_take_image(const TableMap *map, Reader *images, Slice *cells);

#endif
