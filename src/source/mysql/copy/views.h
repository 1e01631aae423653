/* Connections that all see the server as it was at one known position. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_VIEWS_H
#define WALBERG_SOURCE_MYSQL_COPY_VIEWS_H

#include "source/mysql/server.h"

typedef struct MyViews MyViews;

/* Refuses missing grants that would forbid it, with the statement that mends it. */
MUST_CHECK bool my_views_check(const MyServer *server, MyConnection *connection, Error *err);

/* Opens at least one and at most `count`. Writers may wait for a moment. ERROR_RETRY if there was
 * no safe moment for that. Any thread. */
MUST_CHECK bool my_views_open(const MyServer *server, size_t count, const Flag *cancel,
                              MyViews **out, Error *err);

/* Takes NULL. */
void my_views_close(MyViews *views);

size_t my_views_count(const MyViews *views);
const MyPosition *my_views_position(const MyViews *views);

#endif
