#include "lake/stamp.h"

void table_names_add(TableNames *list, TableName name)
{
    TableName copy = {arena_text(&list->arena, name.space), arena_text(&list->arena, name.name)};

    LIST_PUSH(&list->names, copy);
}

void table_names_free(TableNames *list)
{
    free(list->names.items);
    arena_free(&list->arena);
    *list = (TableNames){0};
}

static const char *copy_or_null(Arena *arena, const char *text)
{
    return text != NULL ? arena_text(arena, text) : NULL;
}

StampUpdate stamp_update_copy(const StampUpdate *update, Arena *arena)
{
    Property *notes = ARENA_ARRAY(arena, Property, update->notes.count);

    for (size_t i = 0; i < update->notes.count; i++) {
        notes[i].key = arena_text(arena, update->notes.items[i].key);
        notes[i].value = copy_or_null(arena, update->notes.items[i].value);
    }
    return (StampUpdate){.position = copy_or_null(arena, update->position),
                         .source = copy_or_null(arena, update->source),
                         .notes = {notes, update->notes.count}};
}
