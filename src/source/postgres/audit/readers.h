/* Connections that read ranges of pages in one snapshot. Each connects when it is first needed, and
 * again after a failure, so the snapshot must stay exported. */
#ifndef WALBERG_SOURCE_POSTGRES_AUDIT_READERS_H
#define WALBERG_SOURCE_POSTGRES_AUDIT_READERS_H

#include "source/postgres/audit/audited.h"

typedef struct AuditReaders AuditReaders;

/* `catalog` is that of the snapshot. */
AuditReaders *audit_readers_create(Server *server, const Catalog *catalog, const char *snapshot,
                                   size_t count);

/* Takes NULL. */
void audit_readers_free(AuditReaders *readers);

/* As audit_read_chunk and audit_watch. The second uses the server's control connection. */
MUST_CHECK bool audit_readers_read(AuditReaders *readers, size_t reader, const Audited *table,
                                   size_t chunk, RowVisitor visitor, Error *err);
MUST_CHECK bool audit_readers_watch(AuditReaders *readers, Error *err);

#endif
