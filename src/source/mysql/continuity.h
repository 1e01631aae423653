/* Whether the server's binlog goes on from where the lake is. */
#ifndef WALBERG_SOURCE_MYSQL_CONTINUITY_H
#define WALBERG_SOURCE_MYSQL_CONTINUITY_H

#include "source/mysql/binlog/binlog.h"

/* As source_continues. */
bool my_continues(const MyServer *server, const char *identity, const char *position);

/* Positions can come twice, as after a restore or a RESET. Evidence tells the two logs apart. */
void my_evidence_format(const MyServer *server, const BinlogPlace *place, Buffer *out);

/* False unless it is of this server. `evidence` may be NULL or any text. */
MUST_CHECK bool my_evidence_parse(const MyServer *server, const char *evidence, uint64_t *created,
                                  MyPosition *place);

/* ERROR_GAP if the log after `position` is purged, or is not the one that `evidence` is of, which
 * may be NULL or any text. Otherwise it sets the server's `counting` to that of the position. */
MUST_CHECK bool my_continuity_check(MyServer *server, const MyPosition *position,
                                    const char *evidence, Error *err);

#endif
