#include "pipeline/roll.h"

#include <jansson.h>

#include "base/text.h"
#include "pipeline/naming.h"

#define PARK_LAYOUT "{s[III] sI sI ss ss}"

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
        entries[kept].is_blocked |= entries[i].is_blocked;
        if (entries[i].recorded.position != NULL) {
            entries[kept].recorded = entries[i].recorded;
            entries[kept].uuid = entries[i].uuid;
        }
        if (entries[i].parked.ticket.token != 0)
            entries[kept].parked = entries[i].parked;
    }
    roll->entries.count = kept + 1;
}

void roll_add(Roll *roll, const RollEntry *entry)
{
    Arena *arena = &roll->arena;
    RollEntry copy = {
        .label = arena_text(arena, entry->label),
        .name = {arena_text(arena, entry->name.space), arena_text(arena, entry->name.name)},
        .is_behind = entry->is_behind,
        .is_blocked = entry->is_blocked,
    };

    if (entry->recorded.position != NULL) {
        copy.recorded =
            (Standing){arena_text(arena, entry->recorded.position), entry->recorded.snapshot_id};
        copy.uuid = arena_text(arena, entry->uuid);
    }
    LIST_PUSH(&roll->entries, copy);
}

const RollEntry *roll_find(const Roll *roll, TableName name)
{
    if (roll->entries.count == 0)
        return NULL;
    return bsearch(&(RollEntry){.name = name}, roll->entries.items, roll->entries.count,
                   sizeof(RollEntry), compare_entries);
}

static json_t *format_park(const ParkRecord *park)
{
    if (park->ticket.token == 0)
        return NULL;
    return memory_require(json_pack(
        PARK_LAYOUT, "ticket", (json_int_t)park->ticket.token, (json_int_t)park->ticket.bytes,
        (json_int_t)park->ticket.checksum, "description", (json_int_t)park->description, "fields",
        (json_int_t)park->fields, "from", park->from, "until", park->until));
}

static json_t *format_entry(const RollEntry *entry)
{
    char *cause = text_copy_as_utf8(entry->cause);
    char *cure = text_copy_as_utf8(entry->cure);
    json_t *json = json_pack("{ss ss ss ss* ss* so* so*}", "table", entry->label, "namespace",
                             entry->name.space, "name", entry->name.name, "cause", cause, "cure",
                             cure, "blocked", entry->is_blocked ? json_true() : NULL, "park",
                             format_park(&entry->parked));

    free(cause);
    free(cure);
    return memory_require(json);
}

static const char *format_note(const Roll *roll, bool is_behind, Arena *arena)
{
    json_t *tables = memory_require(json_array());

    for (size_t i = 0; i < roll->entries.count; i++)
        if (roll->entries.items[i].is_behind == is_behind)
            CHECK(json_array_append_new(tables, format_entry(&roll->entries.items[i])) == 0);
    bool is_empty = json_array_size(tables) == 0;
    json_t *root = memory_require(json_pack("{si so}", "version", NOTE_VERSION, "tables", tables));
    char *text = memory_require(json_dumps(root, JSON_COMPACT));
    const char *note = is_empty ? NULL : arena_text(arena, text);

    free(text);
    json_decref(root);
    return note;
}

const char *roll_format_behind(const Roll *roll, Arena *arena)
{
    return format_note(roll, true, arena);
}

const char *roll_format_joining(const Roll *roll, Arena *arena)
{
    return format_note(roll, false, arena);
}

/* A copy makes up for one that cannot be read. */
static ParkRecord parse_park(json_t *json, Arena *arena)
{
    json_int_t ticket[3];
    json_int_t description;
    json_int_t fields;
    const char *from;
    const char *until;

    if (json_unpack(json, PARK_LAYOUT, "ticket", &ticket[0], &ticket[1], &ticket[2], "description",
                    &description, "fields", &fields, "from", &from, "until", &until) != 0)
        return (ParkRecord){0};
    return (ParkRecord){.ticket = {(uint64_t)ticket[0], (uint64_t)ticket[1], (uint64_t)ticket[2]},
                        .description = (uint64_t)description,
                        .fields = (uint64_t)fields,
                        .from = arena_text(arena, from),
                        .until = arena_text(arena, until)};
}

static bool parse_entry(Roll *roll, json_t *json, bool is_behind)
{
    Arena *arena = &roll->arena;
    const char *label;
    TableName name;

    if (json_unpack(json, "{ss ss ss}", "table", &label, "namespace", &name.space, "name",
                    &name.name) != 0)
        return false;
    LIST_PUSH(&roll->entries,
              (RollEntry){.label = arena_text(arena, label),
                          .name = {arena_text(arena, name.space), arena_text(arena, name.name)},
                          .is_behind = is_behind,
                          .is_blocked = json_is_true(json_object_get(json, "blocked")),
                          .parked = parse_park(json_object_get(json, "park"), arena)});
    return true;
}

static bool parse_note(Roll *roll, const char *note, bool is_behind, Error *err)
{
    if (note == NULL)
        return true;
    json_t *root = json_loads(note, 0, NULL);
    const json_t *tables = json_object_get(root, "tables");
    bool ok = json_integer_value(json_object_get(root, "version")) == NOTE_VERSION &&
              json_is_array(tables);

    for (size_t i = 0; ok && i < json_array_size(tables); i++)
        ok = parse_entry(roll, json_array_get(tables, i), is_behind);
    json_decref(root);
    if (ok)
        return true;
    error_set(err, ERROR_DECISION,
              "its list of the tables that are %s is damaged, or from a newer walberg",
              is_behind ? "behind" : "joining");
    return error_hint(err, "upgrade walberg, or put that property back");
}

bool roll_parse_behind(Roll *roll, const char *note, Error *err)
{
    return parse_note(roll, note, true, err);
}

bool roll_parse_joining(Roll *roll, const char *note, Error *err)
{
    return parse_note(roll, note, false, err);
}

void roll_free(Roll *roll)
{
    free(roll->entries.items);
    arena_free(&roll->arena);
}
