/* A source table that is matched to its table in the lake. */
#ifndef WALBERG_SOURCE_MYSQL_AUDIT_AUDITED_H
#define WALBERG_SOURCE_MYSQL_AUDIT_AUDITED_H

#include "source/audit.h"
#include "source/mysql/audit/projection.h"
#include "source/mysql/catalog.h"
#include "source/mysql/copy/ranges.h"

typedef struct {
    AuditTable base;
    void *context;          /* of its subject */
    const MyTable *version; /* as the lake has it */
    MyProjection *projection;
    MyRanges *ranges;

    bool follows;         /* the log, with no gap so far */
    MyPosition from;      /* the lake has the transactions that this covers */
    const char *upheaval; /* what a statement did to it after the audit's position, or NULL */
    Arena arena;
} MyAudited;

/* As audit_identify. The names go into `arena`. */
MUST_CHECK bool my_audited_identify(const MyServer *server, SourceDescription description,
                                    Arena *arena, AuditName *out, Error *err);

/* For one that is zeroed. Free it whatever the result. */
MUST_CHECK bool my_audited_read(MyAudited *table, const MyServer *server, const MyCatalog *catalog,
                                const AuditSubject *subject, Error *err);
void my_audited_free(MyAudited *table);

/* Each keeps the first cause, and copies it. */
void my_audited_note_gap(MyAudited *table, const char *cause);
void my_audited_note_drift(MyAudited *table, const char *cause);

/* A foreign key may have changed its rows. */
void my_audited_doubt(MyAudited *table);

#endif
