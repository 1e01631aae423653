/* Whose log this is, and which logs it goes on from.
 *
 * A promotion, or a recovery to a point in time, begins a new timeline. Up to the place where that
 * left its parent the two logs are one. Past it, the same position means other changes. */
#ifndef WALBERG_SOURCE_POSTGRES_TIMELINE_H
#define WALBERG_SOURCE_POSTGRES_TIMELINE_H

#include "source/lsn.h"
#include "source/postgres/server.h"

typedef struct {
    const char *identity;
    Lsn end; /* where its child left it */
} Ancestor;

typedef struct {
    const char *identity;
    const char *system;
    uint32_t number;
    uint32_t database_oid;
    const Ancestor *ancestors; /* the oldest first */
    size_t ancestor_count;
} Timeline;

/* Asks over a replication connection. The result is in the server's arena. */
MUST_CHECK bool timeline_read(Timeline *timeline, Server *server, Connection *replication,
                              Error *err);

/* One with no ancestors. */
Timeline timeline_make(Arena *arena, const char *system, uint32_t number, uint32_t database_oid);

/* Takes the ancestors from the text of a history file. */
MUST_CHECK bool timeline_parse_history(Timeline *timeline, Arena *arena, const char *text,
                                       Error *err);

/* As source_continues. */
bool timeline_continues(const Timeline *timeline, const char *identity, const char *position);

#endif
