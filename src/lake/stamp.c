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

StampUpdate stamp_update_copy(const StampUpdate *update, Arena *arena)
{
    Property *notes = ARENA_ARRAY(arena, Property, update->notes.count);

    for (size_t i = 0; i < update->notes.count; i++) {
        notes[i].key = arena_text(arena, update->notes.items[i].key);
        notes[i].value = arena_optional_text(arena, update->notes.items[i].value);
    }
    return (StampUpdate){.position = arena_optional_text(arena, update->position),
                         .source = arena_optional_text(arena, update->source),
                         .notes = {notes, update->notes.count}};
}
