/* What a statement of TiDB does to tables and columns. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_DDL_H
#define WALBERG_SOURCE_KAFKA_CANAL_DDL_H

#include "row/zone/zone.h"
#include "source/kafka/event.h"

/* Gives the event its steps, from its statement and its names. One that is known to need none
 * becomes an EVENT_NOTICE, and one that is not understood is DDL_UNFOLLOWABLE. */
void ddl_read(Event *event, const Zone *zone);

#endif
