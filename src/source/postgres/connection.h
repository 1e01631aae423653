/* A libpq connection with our session settings, waits that can be cancelled, and errors sorted into
 * those that pass (ERROR_RETRY) and those that do not. All text is in the server's encoding. */
#ifndef WALBERG_SOURCE_POSTGRES_CONNECTION_H
#define WALBERG_SOURCE_POSTGRES_CONNECTION_H

#include <libpq-fe.h>

#include "base/arena.h"
#include "base/flag.h"
#include "source/lsn.h"

#define SQLSTATE_NO_PRIVILEGE "42501"
#define SQLSTATE_UNDEFINED_OBJECT "42704"
#define SQLSTATE_DUPLICATE_OBJECT "42710"
#define SQLSTATE_LOCK_NOT_AVAILABLE "55P03"
#define SQLSTATE_UNDEFINED_TABLE "42P01"
#define SQLSTATE_UNDEFINED_COLUMN "42703"
#define SQLSTATE_UNDEFINED_SCHEMA "3F000"
#define SQLSTATE_UNDEFINED_FILE "58P01"
#define SQLSTATE_LIMIT_EXCEEDED "53400"
#define SQLSTATE_WRONG_STATE "55000"

#define HINT_FIND_PRIMARY \
    "point --source at the primary, or list all hosts in it: postgres://one,two/database"

#define BEGIN_READING_SQL "begin isolation level repeatable read, read only;"

typedef enum {
    CONNECTION_SQL,
    CONNECTION_REPLICATION,
} ConnectionKind;

/* Zeroed is closed. */
typedef struct {
    PGconn *pg;
    const Flag *cancel; /* may be NULL, and may be changed between calls */
    char sqlstate[6];   /* of the last error; may be empty */
} Connection;

MUST_CHECK bool connection_open(Connection *connection, const char *address, ConnectionKind kind,
                                const Flag *cancel, Error *err);
void connection_close(Connection *connection);

/* `address`, with which it was opened, narrowed to the host that it has reached. */
const char *connection_address(const Connection *connection, const char *address, Arena *arena);

/* As in server_version_num. */
int connection_version(const Connection *connection);

/* Sends one or more statements and waits for them all, or for one that starts a COPY. `out`, unless
 * it is NULL, takes the last result. */
MUST_CHECK bool connection_query(Connection *connection, PGresult **out, Error *err,
                                 const char *format, ...) PRINTF_LIKE(4, 5);

/* The same, where the last result must have exactly one row. */
MUST_CHECK bool connection_query_row(Connection *connection, PGresult **out, Error *err,
                                     const char *format, ...) PRINTF_LIKE(4, 5);

/* Waits for the remaining results, once the rows of a COPY are read. */
MUST_CHECK bool connection_finish(Connection *connection, PGresult **out, Error *err);

/* Waits a little for more to arrive, and takes it in. */
MUST_CHECK bool connection_wait(Connection *connection, Error *err);

/* Describes the failure in `result`, or with NULL that of the connection. Returns false. */
bool connection_fail(Connection *connection, const PGresult *result, Error *err);

bool connection_failed_with(const Connection *connection, const char *sqlstate);

/* Values of a result. NULL reads as false or 0. */
bool result_bool(const PGresult *result, int row, int column);
int64_t result_number(const PGresult *result, int row, int column);
uint32_t result_oid(const PGresult *result, int row, int column);
Lsn result_lsn(const PGresult *result, int column); /* of the first row; 0 for NULL */

#endif
