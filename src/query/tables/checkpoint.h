/* Finds a pipeline's checkpoint in the lake's table of them. */
#ifndef WALBERG_QUERY_TABLES_CHECKPOINT_H
#define WALBERG_QUERY_TABLES_CHECKPOINT_H

#include "query/tables/shelf.h"

typedef struct {
    TableName name;
    const char *uuid;
    int64_t snapshot_id;
} CheckpointRow;

/* A cached object. */
typedef struct {
    Cached cached;
    int64_t number; /* 0 if there is no checkpoint */
    int64_t created_us;
    LIST(CheckpointRow) rows;
} Checkpoint;

/* Gives the newest that was created by `as_of_us`. `table` is NULL if the lake has no such table.
 */
MUST_CHECK bool checkpoint_find(Shelf *shelf, const TableVersion *table, const char *pipeline,
                                int64_t as_of_us, const Checkpoint **out, Error *err);

/* Whether it is the newest, and the pipeline has since found no table to put in another. */
bool checkpoint_is_outlived(const Checkpoint *checkpoint, const TableVersion *table,
                            const char *pipeline);

/* NULL if it has none for that table. */
const CheckpointRow *checkpoint_row(const Checkpoint *checkpoint, TableName name);

#endif
