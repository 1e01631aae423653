/* Holds commits back for a moment, on a connection of its own.
 *
 * Others may wait behind a lock that is only asked for. So a second connection ends the first if it
 * waits for long. Should we freeze, the server ends it after a second.
 *
 * LOCK TABLES is for one table only: while it held one and waited for another, the application's
 * transaction would be the victim of the deadlock. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_LOCK_H
#define WALBERG_SOURCE_MYSQL_COPY_LOCK_H

#include "source/mysql/definition.h"
#include "source/mysql/server.h"

typedef struct {
    const MyServer *server;
    MyConnection *helper; /* outside any transaction */
    const Flag *cancel;
    const MyName *table; /* only on MySQL; NULL for all */
    int64_t activity_ms; /* a statement that takes longer is in the way of MySQL's lock on all */
} MyLockRequest;

/* ERROR_CONFLICT says what is in the way, and ERROR_USAGE that we may not. */
MUST_CHECK bool my_lock_take(const MyLockRequest *request, MyConnection **holder, Error *err);

/* Closes the connection. ERROR_CONFLICT unless it has had the lock all along. */
MUST_CHECK bool my_lock_release(const MyServer *server, MyConnection *holder, Error *err);

/* Ends one of our account's connections, if it is still there. */
MUST_CHECK bool my_kill(MyConnection *connection, uint64_t id, Error *err);

#endif
