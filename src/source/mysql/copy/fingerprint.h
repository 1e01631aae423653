/* Tells that DDL has changed which rows a table has and left its columns alone: a swap of names, or
 * a partition that is dropped, truncated or exchanged. A view shows none of those as an error. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_FINGERPRINT_H
#define WALBERG_SOURCE_MYSQL_COPY_FINGERPRINT_H

#include "source/mysql/definition.h"
#include "source/mysql/server.h"

/* Text that differs after any of those. On a connection outside any transaction. Without PROCESS,
 * MariaDB's has only the table's partitions, and the second in which it was last altered. */
MUST_CHECK bool my_fingerprint_take(const MyServer *server, MyConnection *connection, MyName table,
                                    Arena *arena, const char **out, Error *err);

#endif
