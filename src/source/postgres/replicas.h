/* How the source's physical standbys and walberg can harm each other. */
#ifndef WALBERG_SOURCE_POSTGRES_REPLICAS_H
#define WALBERG_SOURCE_POSTGRES_REPLICAS_H

#include "source/postgres/server.h"

/* Warns of settings under which a failover would lose commits, or leave a gap. */
MUST_CHECK bool replicas_check(Server *server, Error *err);

#endif
