/* What brings a table back into the stream. The receiver orders it, a copier fills it in, and an
 * encoder swaps it in. */
#ifndef WALBERG_PIPELINE_COPY_H
#define WALBERG_PIPELINE_COPY_H

#include "pipeline/mirror.h"
#include "pipeline/quarantine.h"

typedef enum {
    SCOPE_WHOLE, /* all of its rows at one position */
    SCOPE_PARTS, /* those of its new parts */
    SCOPE_NONE,  /* none: its table is only found to be fit for writing again */
} CopyScope;

typedef struct {
    Mirror *mirror;
    const SourceTable *source;
    CopyScope scope;
    bool is_empty;       /* nothing is read, and `position` is given */
    bool tries_table;    /* its table has failed before */
    bool is_impatient;   /* and in this process, so the pass waits only for brief retries */
    const Layout *model; /* of the table that it was renamed from, or NULL */
    int64_t ordered_ms;
    atomic_bool is_void; /* the receiver has no more use for it */

    /* The table's, or NULL for the one that it was opened with; and then the copy's own. */
    const Layout *layout;
    bool has_table; /* it is open, whatever else has failed */
    Error *failure;
    char *position;
    char *view;
    char *horizon; /* which the stream must cover before it is used; may be NULL */
    uint64_t row_count;
    LoadList loads; /* of the mirror */
    LogCopy log;
    Quarantined quarantined;
} Copy;

typedef LIST(Copy *) CopyList;

Copy *copy_create(Mirror *mirror, const SourceTable *source, CopyScope scope);

/* Keeps the first failure. */
void copy_fail(Copy *copy, const Error *err);

/* Removes the files that it still has. Takes NULL. */
void copy_free(Copy *copy);

/* Frees them all, and leaves the list empty. */
void copy_list_free(CopyList *copies);

#endif
