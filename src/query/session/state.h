/* The inside of a session, for the files of this folder. */
#ifndef WALBERG_QUERY_SESSION_STATE_H
#define WALBERG_QUERY_SESSION_STATE_H

#include "query/session/plan.h"
#include "query/session/portal.h"
#include "query/session/prepared.h"
#include "query/session/settings.h"
#include "query/session/transaction.h"

#define OUTPUT_BATCH_BYTES (64 * KIB)

enum {
    NAME_MAX_BYTES = 63 /* of any name; as in Postgres, the rest of a longer one does not count */
};

struct Service {
    const QueryConfig *config;
    EngineOptions engine_options;
    Engine *engine;
    Shelf *shelf;
    int64_t start_us;
    Arena arena;
    SettingValue as_of;
    atomic_llong spare_queries; /* see plan.h */
};

struct Session {
    Service *service;
    SessionOptions options;
    Buffer output;
    Settings *settings;
    Transaction transaction;
    PreparedSet prepared;
    PortalSet portals;
    Interrupt interrupt; /* the current statement's */
    int64_t statement_start_us;
    size_t running_queries;
    bool is_skipping; /* after an error, until Sync */
    bool is_ready;    /* it has had no message since it said so */
};

/* Starts the clock of a statement, within a transaction. */
void session_begin_statement(Session *session);

void session_warn(Session *session, const char *state, const char *format, ...) PRINTF_LIKE(3, 4);

/* Passes the output on. */
MUST_CHECK bool session_flush(Session *session, const Interrupt *interrupt, SqlError *err);

/* For loops that write. Once there is a batch it is passed on, and the statement may end. */
MUST_CHECK static inline bool session_pace(Session *session, SqlError *err)
{
    return session->output.size < OUTPUT_BATCH_BYTES ||
           (session_flush(session, &session->interrupt, err) &&
            interrupt_check(&session->interrupt, err));
}

/* Fails with Postgres's words unless the bytes are UTF-8 with no NUL. */
MUST_CHECK bool check_utf8(Slice bytes, SqlError *err);

#endif
