#include "lake/log_layout.h"

#include <strings.h>

static Field fields[] = {
    [LOG_OP] = {.name = "_op", .type = {.kind = TYPE_STRING}},
    [LOG_POSITION] = {.name = "_position", .type = {.kind = TYPE_STRING}},
    [LOG_SEQ] = {.name = "_seq", .type = {.kind = TYPE_LONG}},
    [LOG_TXID] = {.name = "_txid", .type = {.kind = TYPE_LONG}},
    [LOG_COMMIT_TIME] = {.name = "_commit_time", .type = {.kind = TYPE_TIMESTAMPTZ}},
    [LOG_UNCHANGED] = {.name = "_unchanged", .type = {.kind = TYPE_STRING, .is_list = true}},
    [LOG_UNCHANGED_IDS] = {.name = "_unchanged_ids", .type = {.kind = TYPE_INT, .is_list = true}},
};

const Schema log_own_schema = {fields, COUNT_OF(fields)};

bool log_owns_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (strcasecmp(name, fields[i].name) == 0)
            return true;
    return false;
}
