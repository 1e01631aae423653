/* Reads a stretch of the binlog for an audit's tables. Both use the server's control connection. */
#ifndef WALBERG_SOURCE_MYSQL_AUDIT_REPLAY_H
#define WALBERG_SOURCE_MYSQL_AUDIT_REPLAY_H

#include "source/mysql/audit/audited.h"

typedef struct {
    const MyServer *server;
    MyAudited *const *tables;
    size_t count;
    const MyPosition *start;
    const MyPosition *end;
} MyStretch;

/* Gives the changes of the tables that follow, and notes their drifts, doubts and gaps. */
MUST_CHECK bool my_replay_changes(const MyStretch *stretch, const ChangeVisitor *visitor,
                                  Error *err);

/* Notes their upheavals. */
MUST_CHECK bool my_replay_upheavals(const MyStretch *stretch, Error *err);

#endif
