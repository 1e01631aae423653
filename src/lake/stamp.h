/* What a table records about its writer, and how tables are named. */
#ifndef WALBERG_LAKE_STAMP_H
#define WALBERG_LAKE_STAMP_H

#include <stdint.h>

#include "base/arena.h"
#include "base/property.h"

typedef struct {
    const char *space;
    const char *name;
} TableName;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(TableName) names;
} TableNames;

/* Adds a copy. */
void table_names_add(TableNames *list, TableName name);
void table_names_free(TableNames *list);

typedef enum {
    TABLE_OWNED,  /* one pipeline writes it: its keys are walberg.KEY */
    TABLE_SHARED, /* pipelines append side by side: each has its own keys, walberg.PIPELINE.KEY */
    TABLE_GUEST,  /* either, as it is opened to be maintained: no key is written */
} TableSharing;

/* Each text is NULL where the table has none. */
typedef struct {
    const char *owner; /* of a shared table: this pipeline, once it has written there */
    int64_t epoch;
    const char *position;
    const char *source; /* the identity of the log that `position` is in */
} Stamp;

/* What a commit records. Notes are further facts that the pipeline keeps with the table; one that
 * is not named keeps its value, and a NULL value removes it. */
typedef struct {
    const char *position;
    const char *source;
    Properties notes;
} StampUpdate;

StampUpdate stamp_update_copy(const StampUpdate *update, Arena *arena);

#endif
