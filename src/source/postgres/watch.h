/* Tells cheaply whether the catalog has changed. One thread at a time. */
#ifndef WALBERG_SOURCE_POSTGRES_WATCH_H
#define WALBERG_SOURCE_POSTGRES_WATCH_H

#include "source/postgres/catalog.h"

typedef LIST(uint32_t) XidList;

/* Set the first two, and leave the rest zeroed. */
typedef struct {
    Server *server;
    const Flag *stop; /* may be NULL */
    char *digest_query;
    char *digest; /* NULL until it is told of a catalog */
} Watch;

void watch_free(Watch *watch);

/* Begins a transaction that sees those of `xids`, and sets `*changed` unless the catalog is as it
 * was last told. The caller commits. */
MUST_CHECK bool watch_begin(Watch *watch, const XidList *xids, bool *changed, Error *err);

/* For a catalog that was read in the open transaction. */
MUST_CHECK bool watch_note(Watch *watch, Catalog *catalog, Error *err);

#endif
