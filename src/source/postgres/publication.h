/* Our two publications. Each lists leaves, with ONLY: published through a root, Postgres would hide
 * what is done to a single partition. */
#ifndef WALBERG_SOURCE_POSTGRES_PUBLICATION_H
#define WALBERG_SOURCE_POSTGRES_PUBLICATION_H

#include "source/postgres/catalog.h"

/* Longer than deadlock_timeout's usual second, after which autovacuum gives way to us. */
#define LOCK_TIMEOUT_SQL "set local lock_timeout = '2s';"

/* Fails with ERROR_GAP if one is missing or publishes less than it did. With a given
 * publication there are none to check. */
MUST_CHECK bool publications_check(Server *server, Error *err);

MUST_CHECK bool publications_exist(Server *server, bool *exist, Error *err);

/* Fails with ERROR_USAGE if walberg did not make them, or they serve another slot: that would be
 * another pipeline of our name. */
MUST_CHECK bool publications_check_free(Server *server, Error *err);

/* Makes those that are missing, and then sets `*made`. Mends the options of the others. Their
 * comment records our slot and `token`, until the next process starts. */
MUST_CHECK bool publications_make(Server *server, uint64_t token, bool *made, Error *err);
MUST_CHECK bool publications_have_token(Server *server, uint64_t token, bool *has, Error *err);

/* Takes out the tables that have lost their identity: Postgres refuses updates to them otherwise.
 * It waits for their locks for as long as it takes. */
MUST_CHECK bool publications_relieve(Server *server, Error *err);

void publications_warn_of_relief(const Server *server, const char *label);

MUST_CHECK bool publications_drop(Server *server, Error *err);

#endif
