#include "pipeline/roll.h"

#include <jansson.h>

#include "pipeline/naming.h"

#define ENTRY_LAYOUT "{ss ss ss}"

enum {
    NOTE_VERSION = 1
};

static int compare_entries(const void *a, const void *b)
{
    return naming_compare(((const RollEntry *)a)->name, ((const RollEntry *)b)->name);
}

void roll_sort(Roll *roll)
{
    RollEntry *entries = roll->entries.items;
    size_t kept = 0;

    if (roll->entries.count == 0)
        return;
    qsort(entries, roll->entries.count, sizeof *entries, compare_entries);
    for (size_t i = 1; i < roll->entries.count; i++) {
        if (compare_entries(&entries[kept], &entries[i]) != 0)
            entries[++kept] = entries[i];
        entries[kept].is_behind |= entries[i].is_behind;
        if (entries[i].recorded.position != NULL)
            entries[kept].recorded = entries[i].recorded;
    }
    roll->entries.count = kept + 1;
}

const RollEntry *roll_find(const Roll *roll, TableName name)
{
    if (roll->entries.count == 0)
        return NULL;
    return bsearch(&(RollEntry){.name = name}, roll->entries.items, roll->entries.count,
                   sizeof(RollEntry), compare_entries);
}

const char *roll_format_behind(const Roll *roll, Arena *arena)
{
    json_t *tables = memory_require(json_array());

    for (size_t i = 0; i < roll->entries.count; i++) {
        const RollEntry *entry = &roll->entries.items[i];

        if (entry->is_behind)
            CHECK(json_array_append_new(tables, json_pack(ENTRY_LAYOUT, "table", entry->label,
                                                          "namespace", entry->name.space, "name",
                                                          entry->name.name)) == 0);
    }
    bool is_empty = json_array_size(tables) == 0;
    json_t *root = memory_require(json_pack("{si so}", "version", NOTE_VERSION, "tables", tables));
    char *text = memory_require(json_dumps(root, JSON_COMPACT));
    const char *note = is_empty ? NULL : arena_text(arena, text);

    free(text);
    json_decref(root);
    return note;
}

static bool parse_entry(Roll *roll, json_t *json)
{
    const char *label;
    TableName name;

    if (json_unpack(json, ENTRY_LAYOUT, "table", &label, "namespace", &name.space, "name",
                    &name.name) != 0)
        return false;
    LIST_PUSH(&roll->entries, (RollEntry){.label = arena_text(&roll->arena, label),
                                          .name = {arena_text(&roll->arena, name.space),
                                                   arena_text(&roll->arena, name.name)},
                                          .is_behind = true});
    return true;
}

bool roll_parse_behind(Roll *roll, const char *note, Error *err)
{
    if (note == NULL)
        return true;
    json_t *root = json_loads(note, 0, NULL);
    const json_t *tables = json_object_get(root, "tables");
    bool ok = json_integer_value(json_object_get(root, "version")) == NOTE_VERSION &&
              json_is_array(tables);

    for (size_t i = 0; ok && i < json_array_size(tables); i++)
        ok = parse_entry(roll, json_array_get(tables, i));
    json_decref(root);
    if (ok)
        return true;
    error_set(err, ERROR_DECISION,
              "its list of the tables that are behind is damaged, or from a newer walberg");
    return error_hint(err, "upgrade walberg, or put that property back");
}

void roll_free(Roll *roll)
{
    free(roll->entries.items);
    arena_free(&roll->arena);
}
