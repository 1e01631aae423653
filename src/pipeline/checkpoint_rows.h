/* The rows of one checkpoint. */
#ifndef WALBERG_PIPELINE_CHECKPOINT_ROWS_H
#define WALBERG_PIPELINE_CHECKPOINT_ROWS_H

#include "pipeline/roll.h"

typedef struct {
    const char *pipeline;
    int64_t number;
} CheckpointName;

/* Adds an entry for each row. `count` is how many there are, or 0 if that is not known. */
MUST_CHECK bool checkpoint_rows_read(Table *table, CheckpointName name, size_t count, Roll *roll,
                                     Error *err);

/* Writes a row for each entry, for the table's next commit. With no `position` each has its own. */
MUST_CHECK bool checkpoint_rows_write(Table *table, CheckpointName name, const char *position,
                                      const Roll *roll, Error *err);

#endif
