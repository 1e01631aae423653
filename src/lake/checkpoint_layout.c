#include "lake/checkpoint_layout.h"

static Field fields[] = {
    [CHECKPOINT_PIPELINE] = {.name = "pipeline", .type = {.kind = TYPE_STRING}},
    [CHECKPOINT_NUMBER] = {.name = "checkpoint", .type = {.kind = TYPE_LONG}},
    [CHECKPOINT_POSITION] = {.name = "position", .type = {.kind = TYPE_STRING}},
    [CHECKPOINT_CREATED_AT] = {.name = "created_at", .type = {.kind = TYPE_TIMESTAMPTZ}},
    [CHECKPOINT_SOURCE_TABLE] = {.name = "source_table", .type = {.kind = TYPE_STRING}},
    [CHECKPOINT_NAMESPACE] = {.name = "table_namespace", .type = {.kind = TYPE_STRING}},
    [CHECKPOINT_NAME] = {.name = "table_name", .type = {.kind = TYPE_STRING}},
    [CHECKPOINT_UUID] = {.name = "table_uuid", .type = {.kind = TYPE_STRING}},
    [CHECKPOINT_SNAPSHOT] = {.name = "snapshot_id", .type = {.kind = TYPE_LONG}},
    [CHECKPOINT_TABLE_POSITION] = {.name = "table_position", .type = {.kind = TYPE_STRING}},
};

const Schema checkpoint_schema = {fields, COUNT_OF(fields)};
