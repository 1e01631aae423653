/* The kinds of statement that a session runs, and their steps. */
#ifndef WALBERG_QUERY_SESSION_COMMANDS_H
#define WALBERG_QUERY_SESSION_COMMANDS_H

#include "query/session/state.h"

/* Fails for any kind that is refused. */
MUST_CHECK bool statement_kind_find(const Tree *statement, const StatementKind **out,
                                    SqlError *err);

/* Fails as the statement itself would, unless it is a SELECT. */
MUST_CHECK bool require_select(const Tree *statement, SqlError *err);

MUST_CHECK bool refuse_write(const char *what, SqlError *err);

/* Gives the portal the plan of a statement, which must be a SELECT. */
MUST_CHECK bool open_plan(Session *session, Portal *portal, const Tree *statement, SqlError *err);

/* The same for the body of an ExecuteStmt. It gives the shape too. */
MUST_CHECK bool open_prepared_plan(Session *session, Portal *portal, const Tree *execute,
                                   SqlError *err);

/* The value of an option of COPY or EXPLAIN, which is the body of a DefElem. */
MUST_CHECK bool option_text(const Tree *option, Arena *arena, const char **out, SqlError *err);
MUST_CHECK bool option_bool(const Tree *option, Arena *arena, bool *out, SqlError *err);

/* Whether a transaction that has failed takes it. */
bool ends_failure(const Tree *statement);

/* `modes` is a list of DefElem nodes. `prefix` goes before the name of each setting. */
MUST_CHECK bool set_transaction_modes(Session *session, const Tree *modes, const char *prefix,
                                      SettingScope scope, SqlError *err);

PortalStep run_transaction;
PortalStep run_set, open_show, run_show;
PortalStep run_prepare, open_execute, run_deallocate;
PortalStep open_declare, run_declare, open_fetch, run_fetch, run_close_cursor;
PortalStep open_explain, run_explain;
PortalStep run_copy;

bool next_fetched(Session *session, Portal *portal, Slice *row, SqlError *err);

#endif
