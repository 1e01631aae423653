/* A table's snapshots, as `walberg snapshots` lists them. */
#ifndef WALBERG_QUERY_TABLES_TIMELINE_H
#define WALBERG_QUERY_TABLES_TIMELINE_H

#include "lake/stamp.h"
#include "query/tables/moment.h"

/* A count is -1 where it is not known. */
typedef struct {
    int64_t id;
    int64_t time_ms;
    const char *operation;
    const char *position; /* in the source; NULL unless a pipeline made it of a mirror */
    int64_t added_rows;   /* an update adds one and deletes one */
    int64_t deleted_rows;
    int64_t rows;
    bool is_current;
} TimelineEntry;

typedef struct {
    const TimelineEntry *items; /* oldest first */
    size_t count;
} Timeline;

MUST_CHECK bool timeline_list(Shelf *shelf, TableName name, Arena *arena, Timeline *out,
                              Error *err);

#endif
