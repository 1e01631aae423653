/* One client's state: settings, transaction, statements and portals. It takes the protocol's
 * frontend messages and gives its backend messages, and knows nothing of where they travel. */
#ifndef WALBERG_QUERY_SESSION_SESSION_H
#define WALBERG_QUERY_SESSION_SESSION_H

#include "base/property.h"
#include "query/server.h"

/* What all sessions share. Any thread may use it. */
typedef struct Service Service;

/* All that it is given must outlive it. */
MUST_CHECK bool service_open(const QueryConfig *config, const ShelfOptions *lake, Service **out,
                             Error *err);

/* End its sessions first. Takes NULL. */
void service_close(Service *service);

/* Where a session's messages go. */
typedef struct {
    void *context;
    /* Passes on the bytes and removes them. If it has to wait, `interrupt` can make it fail, and
     * then the bytes that are left must be given to it again. `interrupt` may be NULL. */
    bool (*drain)(void *context, Buffer *bytes, const Interrupt *interrupt, SqlError *err);
} Outlet;

/* All that it points to must outlive the session. */
typedef struct {
    const char *user;
    const char *database;
    int32_t process_id;
    Outlet outlet;
    bool logs_faults;   /* of the lake or of ours; a client's own mistakes are never logged */
    const Flag *cancel; /* fails the statement that runs; the caller lowers it */
    /* May be NULL. Once it is true a failure is not reported, but ends the session. */
    const atomic_bool *is_ending;
} SessionOptions;

/* For one thread, which has a stack of SQL_STACK_BYTES. */
typedef struct Session Session;

/* `settings` become the session's defaults. Nothing is sent yet. */
MUST_CHECK bool session_start(Service *service, const SessionOptions *options, Properties settings,
                              Session **out, SqlError *err);

/* These return false when the session cannot go on, and give the reason. Any other failure is
 * reported to the client. */

/* Sends the settings, the key for cancelling, and the first ReadyForQuery. */
MUST_CHECK bool session_greet(Session *session, uint32_t cancel_secret, SqlError *err);

/* Takes any message of a kind that session_message_max knows. */
MUST_CHECK bool session_handle(Session *session, uint8_t kind, Slice body, SqlError *err);

/* The longest body that such a message may have. 0 if a session takes no such message. */
size_t session_message_max(uint8_t kind);

/* How long the client has asked to be let stay silent now, or 0. If not 0, `expiry` is what to tell
 * it then. */
int64_t session_idle_limit_ms(const Session *session, SqlError *expiry);

/* What has not been drained yet, for a caller that has a last word to add. */
Buffer *session_output(Session *session);

/* Takes NULL. */
void session_end(Session *session);

#endif
