#include "source/copy_record.h"

#include <jansson.h>

enum {
    RECORD_VERSION = 1
};

CopyRecord copy_record_keep(const CopyRecord *record, Arena *arena)
{
    return (CopyRecord){arena_text(arena, record->position),
                        arena_optional_text(arena, record->view), record->began_ms,
                        record->ended_ms};
}

const char *copy_record_format(const CopyRecord *record, Arena *arena)
{
    json_t *root = memory_require(json_pack("{si ss ss* sI sI}", "version", RECORD_VERSION,
                                            "position", record->position, "view", record->view,
                                            "began", (json_int_t)record->began_ms, "ended",
                                            (json_int_t)record->ended_ms));
    char *text = memory_require(json_dumps(root, JSON_COMPACT));
    const char *kept = arena_text(arena, text);

    free(text);
    json_decref(root);
    return kept;
}

bool copy_record_parse(const char *text, Arena *arena, CopyRecord *out)
{
    json_t *root = json_loads(text, 0, NULL);
    const char *position;
    const char *view = NULL;
    json_int_t began;
    json_int_t ended;
    int version;
    bool ok = json_unpack(root, "{si ss s?s sI sI}", "version", &version, "position", &position,
                          "view", &view, "began", &began, "ended", &ended) == 0 &&
              version == RECORD_VERSION && began >= 0 && ended >= 0;

    if (ok)
        *out = copy_record_keep(&(CopyRecord){position, view, began, ended}, arena);
    json_decref(root);
    return ok;
}
