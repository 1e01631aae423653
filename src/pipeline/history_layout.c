#include "pipeline/history_layout.h"

static Field fields[HISTORY_COLUMN_COUNT] = {
    [HISTORY_PIPELINE] = {.name = "pipeline", .type = {.kind = TYPE_STRING}},
    [HISTORY_ID] = {.name = "id", .type = {.kind = TYPE_LONG}},
    [HISTORY_RECORDED_AT] = {.name = "recorded_at", .type = {.kind = TYPE_TIMESTAMPTZ}},
    [HISTORY_POSITION] = {.name = "position", .type = {.kind = TYPE_STRING}},
    [HISTORY_SOURCE_TABLE] = {.name = "source_table", .type = {.kind = TYPE_STRING}},
    [HISTORY_NAMESPACE] = {.name = "table_namespace", .type = {.kind = TYPE_STRING}},
    [HISTORY_NAME] = {.name = "table_name", .type = {.kind = TYPE_STRING}},
    [HISTORY_UUID] = {.name = "table_uuid", .type = {.kind = TYPE_STRING}},
    [HISTORY_KIND] = {.name = "kind", .type = {.kind = TYPE_STRING}},
    [HISTORY_STATUS] = {.name = "status", .type = {.kind = TYPE_STRING}},
    [HISTORY_COLUMN] = {.name = "column_name", .type = {.kind = TYPE_STRING}},
    [HISTORY_FIELD_ID] = {.name = "field_id", .type = {.kind = TYPE_INT}},
    [HISTORY_OLD_FIELD_ID] = {.name = "old_field_id", .type = {.kind = TYPE_INT}},
    [HISTORY_OLD_VALUE] = {.name = "old_value", .type = {.kind = TYPE_STRING}},
    [HISTORY_NEW_VALUE] = {.name = "new_value", .type = {.kind = TYPE_STRING}},
    [HISTORY_DETAIL] = {.name = "detail", .type = {.kind = TYPE_STRING}},
};

const Schema history_schema = {fields, COUNT_OF(fields)};
