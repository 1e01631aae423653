/* Cuts a table into chunks by its key, and reads them by statements of a bounded size.
 *
 * Planning reads no rows. A dense integer key is cut by arithmetic. With any other, each bound is
 * found when a reader first needs it, by counting rows on from the bound before. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_RANGES_H
#define WALBERG_SOURCE_MYSQL_COPY_RANGES_H

#include "source/mysql/definition.h"
#include "source/mysql/server.h"

typedef struct MyRanges MyRanges;

typedef struct {
    const char *expressions; /* a list for SELECT, over the table's columns by their bare names */
    size_t width;
    bool (*on_row)(void *context, const Slice *cells, Error *err);
    void *context;
} MyScan;

/* On a connection outside any transaction. The definition must outlive them. It fails only with
 * the connection: if the table is gone or closed to us, its reads tell of that. */
MUST_CHECK bool my_ranges_plan(const MyServer *server, MyConnection *connection,
                               const MyDefinition *definition, MyRanges **out, Error *err);

/* Takes NULL. */
void my_ranges_free(MyRanges *ranges);

const MyDefinition *my_ranges_definition(const MyRanges *ranges);
size_t my_ranges_count(const MyRanges *ranges);   /* at least 1 */
uint64_t my_ranges_bytes(const MyRanges *ranges); /* of all chunks, by the server's estimate */
const char *my_ranges_sql_name(const MyRanges *ranges);
const char *my_ranges_fingerprint(const MyRanges *ranges); /* NULL if a stream is wanted */

/* For my_views_scan. All connections must see the same rows, and each must hold the table's
 * metadata lock. Any thread. */
MUST_CHECK bool my_ranges_read(MyRanges *ranges, MyConnection *connection, size_t chunk,
                               const MyScan *scan, Error *err);

#endif
