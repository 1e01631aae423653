/* Reads leaves by ranges of pages, on connections that share one exported snapshot.
 *
 * A connection holds its leaf's lock only while it reads a range. So it checks each time, once it
 * has the lock, that the storage is still the snapshot's: a rewritten table reads as empty. */
#ifndef WALBERG_SOURCE_POSTGRES_PAGE_RANGE_H
#define WALBERG_SOURCE_POSTGRES_PAGE_RANGE_H

#include "source/postgres/server.h"

typedef struct {
    size_t leaf; /* its place among those that were cut together */
    uint32_t oid;
    const char *sql_name; /* when it was cut; NULL if it was gone */
    uint64_t first_page;
    uint64_t end_page; /* 0 for a leaf's last range, which is open */
    uint64_t bytes;    /* with the values stored out of line */
} PageRange;

typedef LIST(PageRange) PageRanges;

/* Adds at least one range for each leaf, in their order. The names go into `arena`. */
MUST_CHECK bool page_ranges_cut(Connection *connection, const uint32_t *oids, size_t count,
                                Arena *arena, PageRanges *out, Error *err);

/* Opens a connection to read with, from any thread. `*pid` is its server process. */
MUST_CHECK bool page_range_connect(const Server *server, Connection *connection,
                                   const char *snapshot, const Flag *cancel, int *pid, Error *err);

/* Fails with ERROR_CONFLICT if the snapshot's rows are gone. */
MUST_CHECK bool page_range_lock(Connection *connection, const PageRange *range, Error *err);
MUST_CHECK bool page_range_unlock(Connection *connection, Error *err);

/* Starts a COPY of `columns`, which are expressions over a table that is called t. `format` is text
 * or binary. */
MUST_CHECK bool page_range_request(Connection *connection, const PageRange *range,
                                   const char *columns, const char *format, Error *err);

/* After any failure in a range: makes it ERROR_CONFLICT if the leaf was altered, or adds a hint. */
void page_range_explain(const Connection *connection, Error *err);

/* Ends those of the server processes that keep someone waiting for a lock. `pids` is a list with
 * commas, and `reader` says in the log whose they are. */
MUST_CHECK bool page_ranges_give_way(Connection *connection, const char *pids, const char *reader,
                                     Error *err);

#endif
