/* The database that we are connected to, and the names of what we keep there. */
#ifndef WALBERG_SOURCE_POSTGRES_SERVER_H
#define WALBERG_SOURCE_POSTGRES_SERVER_H

#include "base/arena.h"
#include "source/lsn.h"
#include "source/postgres/connection.h"
#include "source/postgres/encoding.h"
#include "source/source.h"

/* Postgres refuses an UPDATE or DELETE that it would have to publish without a replica identity. So
 * tables that have none go into a publication of their own. */
typedef enum {
    PUBLICATION_CHANGES, /* everything */
    PUBLICATION_INSERTS, /* inserts and truncates */
    PUBLICATION_COUNT,
} Publication;

/* What has become of the slot that the lake has followed. */
typedef enum {
    LAKE_SLOT_OURS,      /* or it is gone, or there was none */
    LAKE_SLOT_PASSED_BY, /* it is in this database, but the options name another */
    LAKE_SLOT_ELSEWHERE, /* it is in use in another database */
} LakeSlot;

/* The texts stay as they are, and any thread may read them. The rest is for one at a time. */
typedef struct {
    Connection control;
    Encoding *encoding;
    Arena arena;
    const char *address; /* of just the host that `control` has reached */
    const char *life;    /* when that server started, which tells it from any other */
    const char *encoding_name;
    const char *user;     /* quoted, for hints */
    const char *database; /* the same */
    uint32_t database_oid;
    bool publishes_generated; /* stored generated columns */
    const char *slot;         /* these need no escaping between quotes */
    const char *channel;
    const char *publications[PUBLICATION_COUNT];
    LakeSlot lake_slot;
    const char *given; /* a publication to use in their place, in the server's encoding; or NULL */
} Server;

/* Connects, and checks that the server can do logical decoding. Close it even after a failure. */
MUST_CHECK bool server_open(Server *server, const SourceOptions *options, Error *err);
void server_close(Server *server);

/* Opens another connection, from any thread. ERROR_RETRY if the address now leads to another
 * server, as a name or a proxy does after a failover. */
MUST_CHECK bool server_connect(const Server *server, Connection *connection, ConnectionKind kind,
                               const Flag *cancel, Error *err);

/* Puts a message in the log. All that has been committed is before it, and the stream gets there.
 */
MUST_CHECK bool server_mark(Server *server, Lsn *out, Error *err);

/* As source_line_now. */
MUST_CHECK bool server_now(Server *server, char **position, Error *err);

/* The value of pgoutput's option of that name, as a literal. */
const char *server_publication_names(const Server *server, Arena *arena);

/* A name from the server, as UTF-8. */
char *server_to_utf8(Server *server, Arena *arena, const char *name);

#endif
