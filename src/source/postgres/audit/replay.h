/* Turns the log into the changes of audited tables. */
#ifndef WALBERG_SOURCE_POSTGRES_AUDIT_REPLAY_H
#define WALBERG_SOURCE_POSTGRES_AUDIT_REPLAY_H

#include "source/postgres/audit/audited.h"
#include "source/postgres/audit/held_log.h"

/* Gives each table that has a `from` its changes between that and `end`. */
MUST_CHECK bool replay_run(HeldLog *log, Server *server, Lsn end, Audited *const *tables,
                           size_t count, const ChangeVisitor *visitor, Error *err);

#endif
