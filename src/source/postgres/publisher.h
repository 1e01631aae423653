/* Keeps our publications in step with the plan while the stream runs. That can wait for locks, so
 * it has threads and connections of its own while there is work. For one thread. */
#ifndef WALBERG_SOURCE_POSTGRES_PUBLISHER_H
#define WALBERG_SOURCE_POSTGRES_PUBLISHER_H

#include "source/postgres/amendments.h"

typedef struct Publisher Publisher;

MUST_CHECK bool publisher_create(const Server *server, Publisher **out, Error *err);

/* Cuts its work short. Takes NULL. */
void publisher_free(Publisher *publisher);

/* Whether there is work to collect. */
bool publisher_has_ended(const Publisher *publisher);

/* Returns whether there was. Only a plan that is read after that may be reviewed. */
bool publisher_collect(Publisher *publisher);

/* Begins what the plan calls for, once earlier work has ended. What has failed is tried again after
 * a while. `is_new` says that the plan is not that of the last call. */
void publisher_review(Publisher *publisher, const Plan *plan, bool is_new);

/* Why one of the table's leaves could not be added, or NULL. Valid until the next call. */
const Error *publisher_obstacle(const Publisher *publisher, const PgTable *table);

#endif
