/* A publication that a DBA made, which we read and never alter.
 *
 * Nothing keeps it as we need it, so each reading of the catalog judges it anew. A table is in it
 * by routes: its own entry, its schema's, an ancestor's, or FOR ALL TABLES. Its membership is a
 * digest of the catalog rows behind those, which differs after any spell outside. */
#ifndef WALBERG_SOURCE_POSTGRES_GIVEN_H
#define WALBERG_SOURCE_POSTGRES_GIVEN_H

#include "source/postgres/catalog.h"

/* Call it after catalog_read_relations, whose memberships it replaces. Fails with ERROR_USAGE if
 * the publication is missing, or leaves out some kind of change. */
MUST_CHECK bool given_read(Catalog *catalog, Server *server, Error *err);

/* Whether the relation, or any partition of it, is in the publication. */
bool given_publishes_any(const Relation *relation);

/* Fails with ERROR_USAGE unless the log would give all of a wanted leaf's changes, in full. */
MUST_CHECK bool given_check_leaf(const Catalog *catalog, const Relation *leaf, Error *err);

/* Fails with ERROR_GAP unless `oid` is that of the publication, or 0 where we use our own. */
MUST_CHECK bool given_check_same(const Catalog *catalog, uint32_t oid, Error *err);

#endif
