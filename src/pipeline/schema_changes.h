/* What has happened to a table, as the history records it. */
#ifndef WALBERG_PIPELINE_SCHEMA_CHANGES_H
#define WALBERG_PIPELINE_SCHEMA_CHANGES_H

#include "row/schema.h"

typedef enum {
    SCHEMA_TABLE_ADDED,
    SCHEMA_TABLE_RETIRED,
    SCHEMA_TABLE_COPIED,
    SCHEMA_PARTS_COPIED,
    SCHEMA_TABLE_BLOCKED,
    SCHEMA_TABLE_CAUGHT_UP,
    SCHEMA_COLUMN_ADDED, /* this and those below come from schema_changes_add_columns */
    SCHEMA_COLUMN_DROPPED,
    SCHEMA_COLUMN_RENAMED,
    SCHEMA_TYPE_CHANGED,
    SCHEMA_NULLABILITY_CHANGED,
    SCHEMA_LABELS_CHANGED,
    SCHEMA_KEY_CHANGED,
} SchemaChangeKind;

/* What does not apply is NULL or 0. */
typedef struct {
    SchemaChangeKind kind;
    const char *position;
    const char *column; /* its name after the change; if it was dropped, its last */
    int32_t field_id;
    int32_t old_field_id; /* if the change gave it a new one */
    const char *old_value;
    const char *new_value;
    const char *detail;
} SchemaChange;

/* Oldest first. It owns its texts. Zeroed is empty. */
typedef struct {
    SchemaChange *items;
    size_t count;
    size_t capacity;
} SchemaChanges;

/* Leaves it empty. */
void schema_changes_free(SchemaChanges *changes);

/* Appends all of `from`, which is left empty. */
void schema_changes_move(SchemaChanges *from, SchemaChanges *to);

/* Adds a copy. Bytes that are not UTF-8 become U+FFFD. */
void schema_changes_add(SchemaChanges *changes, const SchemaChange *change);

/* `detail` is the cause in words. It may be NULL, and so may `position`. */
void schema_changes_add_table(SchemaChanges *changes, SchemaChangeKind kind, const char *position,
                              const char *detail);

typedef struct {
    const Schema *schema; /* with field ids and origins */
    const char *notes;    /* as source_columns_format gives them; may be NULL */
} ColumnSet;

/* Adds what differs. Two columns are the same if they have one origin or, where either has none,
 * one name. What only the notes tell is compared only if both sides have them. */
void schema_changes_add_columns(SchemaChanges *changes, ColumnSet before, ColumnSet after,
                                const char *position);

/* As it is stored, such as column-added. */
const char *schema_change_kind_name(SchemaChangeKind kind);

#endif
