/* Begins transactions on several connections so that all see the same commits, and finds the
 * position that covers just those.
 *
 * No server shares a snapshot between connections, and MySQL does not say where one is in its log.
 * So they must begin while nothing commits. We first wait for such a moment, and prove that it was
 * one. Only on a server that is too busy for that do we make one, by a lock. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_MOMENT_H
#define WALBERG_SOURCE_MYSQL_COPY_MOMENT_H

#include "source/mysql/definition.h"
#include "source/mysql/server.h"

typedef struct {
    const MyServer *server;
    MyConnection *helper; /* stays outside any transaction */
    MyConnection *const *views;
    size_t count;       /* of the views; it may be lowered, and the rest are then of no use */
    const MyName *only; /* as for my_views_open */
    const Flag *cancel;
    MyPosition position; /* the caller frees it */
} MyMoment;

/* Not for TiDB. ERROR_RETRY says why there was none. */
MUST_CHECK bool my_moment_take(MyMoment *moment, Error *err);

#endif
