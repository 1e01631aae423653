/* Writes rows of a change log, into files that are no part of it yet. For one thread at a time. */
#ifndef WALBERG_PIPELINE_LOG_LOAD_H
#define WALBERG_PIPELINE_LOG_LOAD_H

#include "pipeline/loads.h"
#include "pipeline/log_shape.h"

typedef enum {
    OP_INSERT = 'I',
    OP_UPDATE = 'U',
    OP_DELETE = 'D',
    OP_TRUNCATE = 'T',
    OP_READ = 'R',
} LogOp;

/* What the log says of a row, beside its values. */
typedef struct {
    LogOp op;
    Slice position;
    int64_t seq;
    ChangeCommit commit;
} LogEntry;

/* Set the first three, and leave the rest zeroed. */
typedef struct {
    Table *table;
    const LogShape *shape;
    size_t slice_bytes; /* of rows to gather at most */
    TableLoad *load;
    Batch rows;
} LogLoad;

/* `values` has one for each of the source's columns, or is NULL if all are. Those that are
 * VALUE_UNCHANGED are written as NULL, and named. */
MUST_CHECK bool log_load_add(LogLoad *load, const LogEntry *entry, const ValueRef *values,
                             Error *err);

/* Adds rows that leave nothing unchanged, without copying them. Note an entry for each, and then
 * hand them over. The two ways cannot be mixed in one load. */
void log_load_note(LogLoad *load, const LogEntry *entry);
MUST_CHECK bool log_load_add_noted(LogLoad *load, const Batch *rows, Error *err);

/* Moves its files, if it has any, to `out`. */
MUST_CHECK bool log_load_finish(LogLoad *load, LoadList *out, Error *err);

/* Removes the files that it still has, and leaves it zeroed. */
void log_load_free(LogLoad *load);

#endif
