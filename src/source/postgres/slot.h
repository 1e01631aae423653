/* Replication slots: the pipeline's own, and temporary ones that give a snapshot its position. */
#ifndef WALBERG_SOURCE_POSTGRES_SLOT_H
#define WALBERG_SOURCE_POSTGRES_SLOT_H

#include "source/lsn.h"
#include "source/postgres/server.h"

enum {
    VERSION_WITH_FAILOVER = 170000
};

typedef struct {
    bool exists;
    bool is_ours; /* made for pgoutput, in this database */
    bool is_invalid;
    char invalid_reason[32]; /* empty before Postgres 17 */
    int64_t user_pid;        /* 0 unless it is in use */
    Lsn confirmed;
    Lsn log_end; /* of the server, whether or not the slot exists */
} SlotState;

MUST_CHECK bool slot_read(Server *server, SlotState *out, Error *err);

/* Whether the slot is free, and can give every change after `position`, which may be 0. */
MUST_CHECK bool slot_check(const Server *server, const SlotState *slot, Lsn position, Error *err);

/* Like a temporary slot, this waits for the transactions that are running. */
MUST_CHECK bool slot_create(Server *server, Error *err);

/* Waits a little for its last user to go. A missing slot is no error. */
MUST_CHECK bool slot_drop(Server *server, Error *err);

/* A view of just the transactions that commit before `position`. Zeroed is closed. */
typedef struct {
    Connection connection;
    Lsn position;
    char slot[32];
    char snapshot[64]; /* for SET TRANSACTION SNAPSHOT, until the export is closed */
} SlotExport;

MUST_CHECK bool slot_export_open(SlotExport *export, const Server *server, const Flag *cancel,
                                 Error *err);
void slot_export_close(SlotExport *export);

#endif
