/* The statistics' counts of updates and deletes. For a table with no identity, whose log has
 * neither, they are the only sign of them. */
#ifndef WALBERG_SOURCE_POSTGRES_ACTIVITY_H
#define WALBERG_SOURCE_POSTGRES_ACTIVITY_H

#include "source/postgres/server.h"

typedef struct {
    uint32_t oid;
    uint64_t count;
} LeafActivity;

/* Zeroed is empty; free(items) releases it. */
typedef LIST(LeafActivity) Activity;

/* Fills in the counts of the oids that it has, and sorts it. */
MUST_CHECK bool activity_read(Activity *activity, Server *server, Error *err);

/* 0 for a leaf that it does not have. */
uint64_t activity_of(const Activity *activity, uint32_t oid);

#endif
