/* The table maps that the log has had. A map comes again before each statement's rows, under an id
 * that holds only for that statement, so they are known by their bytes. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_MAPS_H
#define WALBERG_SOURCE_MYSQL_BINLOG_MAPS_H

#include "source/mysql/binlog/compressed.h"
#include "source/mysql/binlog/rows.h"

enum {
    BINLOG_MAPS_KEPT_MAX = 16384,
    BINLOG_STATEMENT_MAPS_MAX = 4096,
};

typedef struct BinlogMaps BinlogMaps;

BinlogMaps *binlog_maps_create(bool is_mariadb);

/* Takes NULL. */
void binlog_maps_free(BinlogMaps *maps);

/* Takes a table map event. The first of a statement may end the life of all earlier maps. */
MUST_CHECK bool binlog_maps_take(BinlogMaps *maps, Slice body, Error *err);

/* NULL if the statement has none with that id. */
const TableMap *binlog_maps_find(const BinlogMaps *maps, uint64_t id);
void binlog_maps_end_statement(BinlogMaps *maps);

/* Reads what follows a map's id and flags, and borrows from it. Fails only if it has no name. */
MUST_CHECK bool binlog_map_read(Slice bytes, bool is_mariadb, Arena *arena, TableMap *out);

bool binlog_is_rows_event(uint8_t type);

/* `out->map` is NULL if it has no rows. */
MUST_CHECK bool binlog_rows_read(const BinlogEvent *event, BinlogMaps *maps,
                                 BinlogExpander *expander, BinlogRows *out, Error *err);

#endif
