/* The files that snapshots reach: manifest lists, manifests, and the live files of those.
 *
 * A file is known by a hash of its name alone. Engines spell folders in several ways, and to take
 * two files for one only keeps one too many. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_REACH_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_REACH_H

#include "lake/iceberg/expiry/cull.h"
#include "lake/iceberg/expiry/site.h"

/* Zeroed is empty. */
typedef struct {
    uint64_t *slots; /* 0 is free */
    size_t capacity;
    size_t count;
} NameSet;

/* Zeroed but for `site` is empty. */
typedef struct {
    const Site *site;
    NameSet files;
    NameSet read; /* the lists and manifests, by their whole location */
} Reach;

void reach_free(Reach *reach);

bool reach_has(const Reach *reach, const char *location);

/* Adds all that the metadata names, and that its snapshots reach but for those in `except`, which
 * may be NULL. Fails unless it can read every manifest. */
MUST_CHECK bool reach_add_table(Reach *reach, const TableMetadata *metadata, const Cull *except,
                                Error *err);

/* Adds what the manifest lists of expired snapshots reach, as far as that can still be read.
 *
 * With a bin, it removes those of the table's own files that it adds. A file goes before whatever
 * names it, so that another try finds the rest. */
MUST_CHECK bool reach_add_expired(Reach *reach, TextList lists, Bin *bin, Error *err);

#endif
