/* The tables whose own failures have ended sessions. It lasts as long as the process. */
#ifndef WALBERG_PIPELINE_TROUBLES_H
#define WALBERG_PIPELINE_TROUBLES_H

#include "base/error.h"
#include "lake/stamp.h"

typedef struct {
    TableName name;
    Error error;
    unsigned count;  /* of such sessions, with no long rest between them */
    int64_t last_ms; /* when the last ended */
    bool is_open;    /* the table has not been mended since */
} Trouble;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(Trouble *) list;
    bool has_gap; /* a session has ended at a gap in the log, which the next is to mend */
    Error gap;
} Troubles;

void troubles_add(Troubles *troubles, TableName name, const Error *err);

/* NULL unless the table has one that is open. */
Trouble *troubles_find(const Troubles *troubles, TableName name);

/* Whether it has one that a copy would not mend. */
bool troubles_say_failing(const Troubles *troubles, TableName name);

void troubles_free(Troubles *troubles);

#endif
