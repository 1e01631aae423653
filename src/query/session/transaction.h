/* A session's transaction. Nothing is written, so all that it holds is one moment of the lake, its
 * portals, and its changes to settings. */
#ifndef WALBERG_QUERY_SESSION_TRANSACTION_H
#define WALBERG_QUERY_SESSION_TRANSACTION_H

#include "query/session/session.h"

enum {
    SAVEPOINTS_MAX = 100000 /* some drivers make one for each statement */
};

/* A moment that a transaction shares with its queries, which may outlast it. */
typedef struct {
    Moment *moment;
    int64_t as_of_us;
    size_t references;
} Sight;

typedef enum {
    TRANSACTION_NONE,
    TRANSACTION_IMPLICIT, /* until the end of a Query, or a Sync */
    TRANSACTION_BLOCK,
    TRANSACTION_FAILED,
} TransactionStatus;

/* A place to roll back to. */
typedef struct {
    char *name;
    size_t settings_mark;
    uint64_t first_portal;
} Savepoint;

typedef struct {
    TransactionStatus status;
    bool is_script; /* within a Query of several statements */
    int64_t start_us;
    Savepoint start;
    LIST(Savepoint) savepoints;
    /* NULL until a query needs them. A look into the past must not move the present. */
    Sight *present;
    Sight *past;
} Transaction;

/* Starts an implicit one if there is none. */
void transaction_enter(Session *session);

/* Commits an implicit one. */
void transaction_leave(Session *session);

/* Undoes all since the last savepoint. A block then takes nothing but its end. */
void transaction_fail(Session *session);

void transaction_roll_back(Session *session);

/* Whether it goes on after this statement. */
bool transaction_is_block(const Session *session);

/* Fails if it has failed. */
MUST_CHECK bool transaction_check(const Session *session, SqlError *err);

/* The moment for a query to read, by walberg.as_of. The caller releases it. */
Sight *transaction_sight(Session *session);

/* Outside a block, lets the next query take a new moment. */
void transaction_move_on(Session *session);

/* Takes NULL. */
void sight_release(Sight *sight);

#endif
