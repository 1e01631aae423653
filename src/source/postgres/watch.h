/* Watches the catalog for changes to the planned tables. One thread at a time. */
#ifndef WALBERG_SOURCE_POSTGRES_WATCH_H
#define WALBERG_SOURCE_POSTGRES_WATCH_H

#include "source/postgres/stream.h"

/* Zeroed is empty. */
typedef struct {
    Server *server;
    const Selection *selection;
    const Flag *stop; /* may be NULL */
    const Plan *plan;
    char **descriptions; /* these two are the latest, for each table */
    char **columns;
    char *digest_query;
    char *digest; /* as of `descriptions`; NULL until the first check */
} Watch;

void watch_init(Watch *watch, Server *server, const SourceOptions *options, const Plan *plan);
void watch_free(Watch *watch);

/* Takes note of the publications as we have just filled them. */
MUST_CHECK bool watch_published(Watch *watch, const bool *resumed, Error *err);

/* Reads the catalog once the transactions `xids` show in it. Fails with ERROR_DECISION if a table
 * has changed in a way that matters. `streaming` says that the publications matter too. */
MUST_CHECK bool watch_check(Watch *watch, const XidList *xids, bool streaming, Error *err);

#endif
