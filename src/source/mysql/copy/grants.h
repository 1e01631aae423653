/* What our account may do, found by trying it on nothing. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_GRANTS_H
#define WALBERG_SOURCE_MYSQL_COPY_GRANTS_H

#include "source/mysql/definition.h"
#include "source/mysql/server.h"

/* Each refuses a missing grant with ERROR_USAGE, and the statement that mends it. */

/* To see what other connections do. */
MUST_CHECK bool my_grants_check_process(const MyServer *server, MyConnection *connection,
                                        Error *err);

/* To hold back all commits. */
MUST_CHECK bool my_grants_check_lock(const MyServer *server, MyConnection *connection, Error *err);

/* To hold back the writers of one table. */
MUST_CHECK bool my_grants_check_table_lock(const MyServer *server, MyConnection *connection,
                                           const char *space, Error *err);

/* To see and read every column. */
MUST_CHECK bool my_grants_check_table(const MyServer *server, MyConnection *connection,
                                      const MyDefinition *definition, Error *err);

/* Makes the connection's last error such a refusal of the table, if it was a denial. */
void my_grants_explain(const MyServer *server, const MyConnection *connection, MyName table,
                       Error *err);

#endif
