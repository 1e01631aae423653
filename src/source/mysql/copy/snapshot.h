/* A copy of some tables by ranges of their keys. Its calls mean what their namesakes in source.h
 * mean.
 *
 * DDL is not isolated from a snapshot. With a stream, the log vouches for a copy: it is used only
 * once the stream has passed its horizon, with no statement about the table. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_SNAPSHOT_H
#define WALBERG_SOURCE_MYSQL_COPY_SNAPSHOT_H

#include "source/driver.h"
#include "source/mysql/server.h"
#include "source/mysql/table.h"

/* Fails, with the GRANT that mends it, unless we may read all of the table. Any thread, each with
 * a connection of its own. */
MUST_CHECK bool my_check_readable(const MyServer *server, MyConnection *connection,
                                  const MyTable *table, Error *err);

/* The tables are MyTables. */
MUST_CHECK bool my_snapshot_open(const MyServer *server, const SourceTable *const *tables,
                                 size_t count, size_t workers_max, const Flag *cancel,
                                 SourceSnapshot **out, Error *err);
MUST_CHECK bool my_snapshot_read(SourceSnapshot *base, size_t worker, size_t chunk,
                                 const CopySink *sink, Error *err);
MUST_CHECK bool my_snapshot_horizon(SourceSnapshot *base, char **out, Error *err);
MUST_CHECK bool my_snapshot_watch(SourceSnapshot *base, Error *err);
void my_snapshot_close(SourceSnapshot *base);

#endif
