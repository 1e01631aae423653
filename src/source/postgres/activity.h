/* The statistics' counts of updates and deletes. For a table with no identity, whose log has
 * neither, they are the only sign of them. */
#ifndef WALBERG_SOURCE_POSTGRES_ACTIVITY_H
#define WALBERG_SOURCE_POSTGRES_ACTIVITY_H

#include "source/postgres/server.h"

typedef struct {
    uint32_t oid;
    uint64_t reading; /* its count, with where and since when that was counted; under 2^63 */
} LeafActivity;

/* Zeroed is empty; free(items) releases it. */
typedef LIST(LeafActivity) Activity;

/* Fills in the readings of the oids that it has, and sorts it. */
MUST_CHECK bool activity_read(Activity *activity, Server *server, Error *err);

/* 0 for a leaf that it does not have. */
uint64_t activity_of(const Activity *activity, uint32_t oid);

/* Whether a leaf has gone through a failover between two readings, and neither server has counted
 * anything. What the old one counted after the first reading is not known. */
bool activity_has_only_moved(uint64_t before, uint64_t after);

#endif
