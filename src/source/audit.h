/* The seam through which a source is compared with its lake. It gives a table's rows at one
 * position, in the lake's types but not by the conversion that filled the lake, and the changes
 * that lie between the lake's position and that one. It changes nothing that lasts.
 *
 * The order of calls is:
 *
 *   audit_open          keeps the log that the pipeline needs, if it can; then the lake is read
 *   audit_freeze        fixes the position, which is therefore at or after the lake's
 *   audit_add ...       for each table that audit_identify says is selected
 *   audit_read_changes  and lets the log go
 *   audit_read_chunk    any chunk, any number of times
 *
 * Of one table, ERROR_CONFLICT means that it has changed and the lake has yet to follow, and
 * ERROR_RETRY that another audit may succeed. */
#ifndef WALBERG_SOURCE_AUDIT_H
#define WALBERG_SOURCE_AUDIT_H

#include "source/source.h"

typedef struct AuditDriver AuditDriver;

/* Of a table in the source, which need not exist. It lasts as long as the audit. */
typedef struct {
    const char *space; /* which tells two names with one label apart */
    const char *label;
    bool is_selected;
    const Error *refusal; /* why it cannot be mirrored; NULL if it can, or that is not known */
} AuditName;

/* A driver's own structure begins with this. */
typedef struct {
    const AuditDriver *driver;
    bool is_streamed; /* a process of the pipeline was reading the log */

    /* Once it is frozen. */
    const char *position;
    const AuditName *names; /* of the tables that the pipeline should have */
    size_t name_count;
} Audit;

/* What the lake says of the pipeline, as in a Resumption. Both may be NULL, or any text. */
typedef struct {
    const char *position;
    const char *evidence;
} AuditCheckpoint;

/* What the lake says of a table. */
typedef struct {
    SourceDescription description;
    const char *origin; /* the identity of the source that it was mirrored from */
    /* NULL if it does not follow the log. It has no changes from here up to the checkpoint's. */
    const char *position;
    void *context; /* for the ChangeVisitor */
} AuditSubject;

/* It lasts as long as the audit. */
typedef struct {
    const Schema *schema; /* of its rows, as the description has it */
    size_t chunk_count;
    uint64_t bytes; /* as the source stores it */

    /* What could make it differ with nothing at fault. The texts are NULL if they do not apply. */
    const char *gap;   /* why its changes cannot be given */
    const char *drift; /* how it has changed in a way that the lake has yet to follow */
    const char *doubt; /* why the log may lack updates and deletes of it */
    const char *doubt_cure;
} AuditTable;

typedef struct {
    /* As the pipeline would convert them, but with no marks. Returns whether it wants more. */
    bool (*on_changes)(void *context, const ChangeBatch *changes);
    /* A change does not fit the subject. No more of its changes follow. */
    void (*on_misfit)(void *context, const Error *why);
} ChangeVisitor;

typedef struct {
    bool (*on_rows)(void *context, const Batch *rows, Error *err);
    void *context;
} RowVisitor;

/* `options->cancel` ends the waits of all calls. */
MUST_CHECK bool audit_open(const SourceOptions *options, Audit **out, Error *err);

/* Takes NULL. */
void audit_close(Audit *audit);

MUST_CHECK bool audit_freeze(Audit *audit, AuditCheckpoint checkpoint, size_t reader_count,
                             Error *err);

/* Whether position `a` is later than `b`. What is no position, or NULL, is before all. */
bool audit_is_later(const Audit *audit, const char *a, const char *b);

/* Which table a description is of. ERROR_DECISION if it cannot be read. */
MUST_CHECK bool audit_identify(Audit *audit, SourceDescription description, AuditName *out,
                               Error *err);

/* Any error but ERROR_CONFLICT and ERROR_USAGE ends the audit. */
MUST_CHECK bool audit_add(Audit *audit, const AuditSubject *subject, const AuditTable **out,
                          Error *err);

/* It may find a gap, and then sets that of the tables. */
MUST_CHECK bool audit_read_changes(Audit *audit, const ChangeVisitor *visitor, Error *err);

/* Each reader on a thread of its own. It can go on with other tables after any error. */
MUST_CHECK bool audit_read_chunk(Audit *audit, size_t reader, const AuditTable *table, size_t chunk,
                                 RowVisitor visitor, Error *err);

/* Call a few times a second while readers read: it stops those that are in someone's way. */
MUST_CHECK bool audit_watch(Audit *audit, Error *err);

/* For a table that seems to differ, or could not be read. Fails if the cause may be a change of its
 * definition since the position. */
MUST_CHECK bool audit_confirm(Audit *audit, const AuditTable *table, Error *err);

/* Each call means what its namesake above means. */
struct AuditDriver {
    bool (*open)(const SourceOptions *options, Audit **out, Error *err);
    void (*close)(Audit *audit);
    bool (*freeze)(Audit *audit, AuditCheckpoint checkpoint, size_t reader_count, Error *err);
    bool (*is_later)(const char *a, const char *b);
    bool (*identify)(Audit *audit, SourceDescription description, AuditName *out, Error *err);
    bool (*add)(Audit *audit, const AuditSubject *subject, const AuditTable **out, Error *err);
    bool (*read_changes)(Audit *audit, const ChangeVisitor *visitor, Error *err);
    bool (*read_chunk)(Audit *audit, size_t reader, const AuditTable *table, size_t chunk,
                       RowVisitor visitor, Error *err);
    bool (*watch)(Audit *audit, Error *err);
    bool (*confirm)(Audit *audit, const AuditTable *table, Error *err);
};

/* For a driver: fails for a field whose type would hide a difference, and that no option asks for.
 */
bool audit_refuse_type(const Field *field, Error *err);

/* The driver for that kind of source. It is beside the other drivers, in source.c. */
MUST_CHECK bool source_find_audit(const char *address, const AuditDriver **out, Error *err);

#endif
