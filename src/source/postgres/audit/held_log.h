/* A temporary copy of the pipeline's slot. It keeps the log that the pipeline has not confirmed,
 * while the pipeline goes on undisturbed. The server drops it with the connection. */
#ifndef WALBERG_SOURCE_POSTGRES_AUDIT_HELD_LOG_H
#define WALBERG_SOURCE_POSTGRES_AUDIT_HELD_LOG_H

#include "source/postgres/pgoutput.h"
#include "source/postgres/server.h"

/* Zeroed is closed. */
typedef struct {
    Connection connection;
    const char *slot;
    Lsn start;      /* 0 if the pipeline has no slot that can be read */
    bool is_in_use; /* the pipeline's own slot */
} HeldLog;

MUST_CHECK bool held_log_open(HeldLog *log, Server *server, Error *err);
void held_log_close(HeldLog *log);

/* Gets the descriptions of relations, the rows and the truncates. Returns whether to go on. */
typedef bool HeldLogVisit(void *context, Lsn commit_start, const PgoutputMessage *message);

/* Reads the transactions whose commits start before `end`. Call it once. ERROR_GAP if the server
 * cannot decode them. */
MUST_CHECK bool held_log_read(HeldLog *log, const Server *server, Lsn end, HeldLogVisit *visit,
                              void *context, Error *err);

#endif
