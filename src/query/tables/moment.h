/* The lake as of one moment: each table that a pipeline keeps is at that pipeline's checkpoint, and
 * any other at the snapshot that was current then: for the latest moment, when it is first asked
 * for. Nothing here writes to the lake. */
#ifndef WALBERG_QUERY_TABLES_MOMENT_H
#define WALBERG_QUERY_TABLES_MOMENT_H

#include "lake/catalog_options.h"
#include "query/engine/engine.h"
#include "query/relation.h"
#include "store/store.h"

/* What all sessions share: the lake, and what is remembered of it. Any thread may call. */
typedef struct Shelf Shelf;

/* For one thread at a time. What it gives stays valid, and the same, until it is released. */
typedef struct Moment Moment;

/* All that it points to must outlive the shelf. */
typedef struct {
    Store *store;
    CatalogOptions catalog;
    Patience *patience;
    const char *system_namespace;
    const char *cache_folder;
    uint64_t cache_bytes; /* for the files that are fetched from a remote store */
} ShelfOptions;

MUST_CHECK bool shelf_open(const ShelfOptions *options, Shelf **out, Error *err);

/* Release its moments first. Takes NULL. */
void shelf_close(Shelf *shelf);

#define MOMENT_LATEST INT64_MAX

/* It reads nothing yet: the latest moment is that of the first look at a table. `as_of_us` is in
 * microseconds since 1970. `interrupt` is consulted whenever the moment waits, and must outlive it.
 */
Moment *moment_take(Shelf *shelf, int64_t as_of_us, const Interrupt *interrupt);

/* Takes NULL. */
void moment_release(Moment *moment);

/* Sets `*out` to NULL if there is no such table. One whose rows cannot be read at this moment, as
 * while it is being copied, is found all the same, and a scan of it fails. */
MUST_CHECK bool moment_find(Moment *moment, const char *schema, const char *name,
                            const Relation **out, SqlError *err);

/* Every table that moment_find gives. A table's oid, and that of a type in it, is at least
 * OID_FIRST_USER, below 2^30, and the same in every moment. */
MUST_CHECK bool moment_list(Moment *moment, const Relation *const **out, size_t *count,
                            SqlError *err);

#endif
