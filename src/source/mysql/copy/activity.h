/* Whether a flush of MySQL's tables would have to wait.
 *
 * FLUSH TABLES WITH READ LOCK waits for each statement that has a table open. Until that statement
 * ends all others on its table wait too, even if the flush has long been given up. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_ACTIVITY_H
#define WALBERG_SOURCE_MYSQL_COPY_ACTIVITY_H

#include "source/mysql/connection.h"

/* ERROR_CONFLICT names what keeps a table open throughout the next `span_ms`. It returns at once if
 * nothing is running. It takes PROCESS. */
MUST_CHECK bool my_activity_check(MyConnection *connection, int64_t span_ms, Error *err);

#endif
