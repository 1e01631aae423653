/* What is kept of a copy that was made with no stream, so that a source which has only a log can
 * tell which of its changes the copy has. */
#ifndef WALBERG_SOURCE_COPY_RECORD_H
#define WALBERG_SOURCE_COPY_RECORD_H

#include "base/arena.h"
#include "base/error.h"
#include "row/schema.h"

typedef struct {
    const char *position; /* in the terms of the database that it was read from */
    const char *view;     /* as source_snapshot_view gave it; may be NULL */
    int64_t began_ms;     /* its snapshot was taken between these, by our clock */
    int64_t ended_ms;
} CopyRecord;

CopyRecord copy_record_keep(const CopyRecord *record, Arena *arena);

const char *copy_record_format(const CopyRecord *record, Arena *arena);

/* False for NULL, and for text that is damaged or from a later version. */
MUST_CHECK bool copy_record_parse(const char *text, Arena *arena, CopyRecord *out);

/* A table of the lake that still is as such a copy left it. */
typedef struct {
    const char *label;
    CopyRecord record;
    Schema schema;       /* these two are set only for a table that is being met */
    const char *columns; /* as in a SourceDescription */
    bool is_awaited;     /* the pipeline has not left it out since */
} CopiedTable;

typedef LIST(CopiedTable) CopiedTables;

#endif
