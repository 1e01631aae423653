/* Connections that all see the server as it was at one known position. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_VIEWS_H
#define WALBERG_SOURCE_MYSQL_COPY_VIEWS_H

#include "source/mysql/copy/ranges.h"

typedef struct MyViews MyViews;

/* Refuses settings and missing grants that would forbid it, and warns of grants that a busy server
 * would take, each with its cure. */
MUST_CHECK bool my_views_check(const MyServer *server, MyConnection *connection, Error *err);

/* Opens at least one and at most `count`. Writers may wait for a moment. ERROR_RETRY if there was
 * no safe moment for that. If they are for one table, `only` may name it, which spares the writers
 * of the others; else it is NULL. Any thread. */
MUST_CHECK bool my_views_open(const MyServer *server, size_t count, const MyName *only,
                              const Flag *cancel, MyViews **out, Error *err);

/* Takes NULL. */
void my_views_close(MyViews *views);

size_t my_views_count(const MyViews *views);
const MyPosition *my_views_position(const MyViews *views);

/* As my_server_now, but not for TiDB. Any thread. */
MUST_CHECK bool my_views_now(MyViews *views, MyPosition *out, Error *err);

/* For a view's own thread: to set its session up, or to ask what needs no table. Its transaction
 * must stay open. NULL once the view is lost. */
MyConnection *my_views_connection(MyViews *views, size_t view);

/* Any chunk, any number of times, each view on a thread of its own. The ranges must outlive the
 * views' last scan.
 *
 * ERROR_CONFLICT if the table is gone, or has another definition. Unless the server's options want
 * a stream, whose log would show it, also if its rows were swapped, truncated or moved by DDL since
 * the ranges were planned. After ERROR_RETRY or ERROR_CANCELLED the view is lost, and all its
 * later scans fail. After any other error it can go on. */
MUST_CHECK bool my_views_scan(MyViews *views, size_t view, MyRanges *ranges, size_t chunk,
                              const MyScan *scan, Error *err);

/* Call about twice a second while they scan, on one thread: it ends the views that keep someone
 * waiting. `reader` says in the log whose they are, as in "a copy". */
MUST_CHECK bool my_views_watch(MyViews *views, const char *reader, Error *err);

#endif
