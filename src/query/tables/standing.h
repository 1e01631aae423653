/* Which snapshot of a table a moment reads. */
#ifndef WALBERG_QUERY_TABLES_STANDING_H
#define WALBERG_QUERY_TABLES_STANDING_H

#include "query/tables/checkpoint.h"

/* The pipeline whose checkpoints decide, or NULL if the table's own history does. */
const char *standing_pipeline(const TableVersion *version, int64_t as_of_us);

typedef struct {
    Shelf *shelf;
    TableName name;
    const TableVersion *version;  /* loaded after the checkpoint */
    const Checkpoint *checkpoint; /* of that pipeline; NULL if there is no such pipeline */
    int64_t as_of_us;
    bool is_outlived; /* as checkpoint_is_outlived */
} StandingQuestion;

/* Sets `*out` to NULL for a table that has never had rows. */
MUST_CHECK bool standing_find(const StandingQuestion *question, const TableSnapshot **out,
                              SqlError *err);

#endif
