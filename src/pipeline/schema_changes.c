#include "pipeline/schema_changes.h"

#include "base/text.h"

static const char *const kind_names[] = {
    [SCHEMA_TABLE_ADDED] = "table-added",
    [SCHEMA_TABLE_RETIRED] = "table-retired",
    [SCHEMA_TABLE_COPIED] = "table-copied",
    [SCHEMA_PARTS_COPIED] = "partitions-copied",
    [SCHEMA_TABLE_BLOCKED] = "table-blocked",
    [SCHEMA_TABLE_CAUGHT_UP] = "table-caught-up",
    [SCHEMA_COLUMN_ADDED] = "column-added",
    [SCHEMA_COLUMN_DROPPED] = "column-dropped",
    [SCHEMA_COLUMN_RENAMED] = "column-renamed",
    [SCHEMA_TYPE_CHANGED] = "type-changed",
    [SCHEMA_NULLABILITY_CHANGED] = "nullability-changed",
    [SCHEMA_LABELS_CHANGED] = "labels-changed",
    [SCHEMA_KEY_CHANGED] = "key-changed",
};

const char *schema_change_kind_name(SchemaChangeKind kind)
{
    return kind_names[kind];
}

static void release(SchemaChanges *changes)
{
    free(changes->items);
    *changes = (SchemaChanges){0};
}

void schema_changes_free(SchemaChanges *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        const SchemaChange *change = &changes->items[i];

        free((char *)change->position);
        free((char *)change->column);
        free((char *)change->old_value);
        free((char *)change->new_value);
        free((char *)change->detail);
    }
    release(changes);
}

void schema_changes_move(SchemaChanges *from, SchemaChanges *to)
{
    for (size_t i = 0; i < from->count; i++)
        LIST_PUSH(to, from->items[i]);
    release(from);
}

void schema_changes_add(SchemaChanges *changes, const SchemaChange *change)
{
    SchemaChange copy = *change;

    copy.position = text_copy_as_utf8(change->position);
    copy.column = text_copy_as_utf8(change->column);
    copy.old_value = text_copy_as_utf8(change->old_value);
    copy.new_value = text_copy_as_utf8(change->new_value);
    copy.detail = text_copy_as_utf8(change->detail);
    LIST_PUSH(changes, copy);
}

void schema_changes_add_table(SchemaChanges *changes, SchemaChangeKind kind, const char *position,
                              const char *detail)
{
    CHECK(kind < SCHEMA_COLUMN_ADDED);
    schema_changes_add(changes,
                       &(SchemaChange){.kind = kind, .position = position, .detail = detail});
}
