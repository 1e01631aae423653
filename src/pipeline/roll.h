/* The tables that the pipeline had when it last stored its position. */
#ifndef WALBERG_PIPELINE_ROLL_H
#define WALBERG_PIPELINE_ROLL_H

#include "pipeline/mirror.h"

typedef struct {
    const char *label;
    TableName name;
    Standing recorded; /* in the last checkpoint; zeroed if it was not in that */
    const char *uuid;  /* of the table there */
    /* The position has moved on without it. That counts even if it could not be marked itself. */
    bool is_behind;
    bool is_blocked;   /* the history says so */
    const char *cause; /* these two are for people, and may be NULL */
    const char *cure;
    ParkRecord parked;
} RollEntry;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(RollEntry) entries;
} Roll;

/* Makes one entry of those with the same name in the lake. Call it before roll_find. */
void roll_sort(Roll *roll);

/* Adds a copy of the entry, with no cause, cure or park. */
void roll_add(Roll *roll, const RollEntry *entry);

/* NULL if there is none. */
const RollEntry *roll_find(const Roll *roll, TableName name);

/* The note of those that are behind, and that of the others. NULL if there are none. */
const char *roll_format_behind(const Roll *roll, Arena *arena);
const char *roll_format_joining(const Roll *roll, Arena *arena);

/* Adds those of a note, which may be NULL. Fails with ERROR_DECISION if it cannot be read. */
MUST_CHECK bool roll_parse_behind(Roll *roll, const char *note, Error *err);
MUST_CHECK bool roll_parse_joining(Roll *roll, const char *note, Error *err);

void roll_free(Roll *roll);

#endif
