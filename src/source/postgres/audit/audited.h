/* A source table that is matched to its table in the lake. */
#ifndef WALBERG_SOURCE_POSTGRES_AUDIT_AUDITED_H
#define WALBERG_SOURCE_POSTGRES_AUDIT_AUDITED_H

#include "source/audit.h"
#include "source/postgres/audit/copy_binary.h"
#include "source/postgres/page_range.h"
#include "source/postgres/plan.h"

typedef struct {
    AuditTable base;
    void *context;          /* of its subject */
    const PgTable *version; /* the lake's columns and key, over the leaves of the snapshot */
    Wire *wires;            /* for each column */
    const char *select_list;
    PageRanges ranges; /* one for each chunk */
    Lsn from;          /* the lake has the commits that start before it; 0 for no log */
} Audited;

/* As audit_identify. The names go into `arena`. */
MUST_CHECK bool audited_identify(const Catalog *catalog, const Selection *selection,
                                 SourceDescription description, Arena *arena, AuditName *out,
                                 Error *err);

/* Reads through the server's control connection, into its arena. Free it whatever the result. */
MUST_CHECK bool audited_read(Audited *table, Server *server, const Catalog *catalog,
                             const Selection *selection, const AuditSubject *subject, Error *err);
void audited_free(Audited *table);

/* As audit_confirm. */
MUST_CHECK bool audited_confirm(const Audited *table, Server *server, Error *err);

#endif
