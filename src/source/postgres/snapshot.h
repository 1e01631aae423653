/* Copies: workers share one exported snapshot, and read each leaf by ranges of pages. The calls
 * mean what their namesakes in source.h mean. */
#ifndef WALBERG_SOURCE_POSTGRES_SNAPSHOT_H
#define WALBERG_SOURCE_POSTGRES_SNAPSHOT_H

#include "source/driver.h"
#include "source/postgres/table.h"

/* It uses only the server's texts. Those and the tables must outlive the snapshot. */
MUST_CHECK bool pg_snapshot_open(const Server *server, const SourceTable *const *tables,
                                 size_t count, size_t workers_max, const Flag *cancel,
                                 SourceSnapshot **out, Error *err);
MUST_CHECK bool pg_snapshot_read(SourceSnapshot *base, size_t worker, size_t chunk,
                                 const CopySink *sink, Error *err);
MUST_CHECK bool pg_snapshot_watch(SourceSnapshot *base, Error *err);
void pg_snapshot_close(SourceSnapshot *base);

#endif
