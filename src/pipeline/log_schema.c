#include "pipeline/log_schema.h"

#include <inttypes.h>
#include <jansson.h>

#include "base/text.h"

#define COLUMN_LAYOUT "[sbb]" /* its name, whether it is in the key, and whether it is required */

enum {
    NOTE_VERSION = 1
};

static const char *name_in_log(const Schema *source, const char *name, Arena *arena)
{
    if (!log_owns_name(name))
        return name;
    do
        name = arena_printf(arena, "%s_", name);
    while (schema_find(source, name) != NULL);
    return name;
}

Schema log_schema_of_rows(const Schema *table, const Schema *source, Arena *arena)
{
    const Schema *own = table != NULL ? table : &log_own_schema;
    Schema rows = {ARENA_ARRAY(arena, Field, LOG_OWN_COLUMNS + source->count), 0};

    for (size_t i = 0; i < LOG_OWN_COLUMNS; i++)
        rows.fields[rows.count++] = own->fields[i];
    for (size_t i = 0; i < source->count; i++) {
        const Field *field = &source->fields[i];

        rows.fields[rows.count++] = (Field){.name = name_in_log(source, field->name, arena),
                                            .type = field->type,
                                            .id = field->id,
                                            .element_id = field->element_id,
                                            .origin = field->origin};
    }
    return schema_copy(&rows, arena);
}

/* The id keeps two former columns apart. */
static const char *former_name(const Field *field, const Schema *rows, Arena *arena)
{
    const char *suffix = arena_printf(arena, "__%" PRId32, field->id);
    const char *name = field->name;

    while (!text_matches(arena_printf(arena, "*%s", suffix), name) ||
           schema_find(rows, name) != NULL)
        name = arena_printf(arena, "%s%s", name, suffix);
    return name;
}

Schema log_schema_evolve(const Schema *table, const Schema *rows, Arena *arena)
{
    Schema next = {ARENA_ARRAY(arena, Field, rows->count + table->count), rows->count};

    memcpy(next.fields, rows->fields, rows->count * sizeof(Field));
    for (size_t i = LOG_OWN_COLUMNS; i < table->count; i++) {
        Field field = table->fields[i];

        if (schema_find_id(rows, field.id) != NULL)
            continue;
        field.name = former_name(&field, rows, arena);
        field.required = false;
        next.fields[next.count++] = field;
    }
    return schema_copy(&next, arena);
}

const char *log_schema_format_note(const Schema *source, Arena *arena)
{
    json_t *columns = memory_require(json_array());

    for (size_t i = 0; i < source->count; i++) {
        const Field *field = &source->fields[i];
        json_t *column = json_pack(COLUMN_LAYOUT, field->name, field->is_key, field->required);

        CHECK(json_array_append_new(columns, memory_require(column)) == 0);
    }
    json_t *root =
        memory_require(json_pack("{si so}", "version", NOTE_VERSION, "columns", columns));
    char *text = memory_require(json_dumps(root, JSON_COMPACT));
    const char *note = arena_text(arena, text);

    free(text);
    json_decref(root);
    return note;
}

bool log_schema_is_intact(const Schema *table)
{
    Error difference;

    return table->count >= LOG_OWN_COLUMNS && !schema_has_key(table) &&
           schema_match(&log_own_schema, &(Schema){table->fields, LOG_OWN_COLUMNS}, &difference);
}

static bool read_column(json_t *json, Field *field, Arena *arena)
{
    const char *name;
    int is_key;
    int required;

    if (json_unpack(json, COLUMN_LAYOUT, &name, &is_key, &required) != 0)
        return false;
    field->name = arena_text(arena, name);
    field->is_key = is_key != 0;
    field->required = required != 0;
    return true;
}

Schema log_schema_read(const Schema *table, const char *note, Arena *arena)
{
    const Schema others = {table->fields + LOG_OWN_COLUMNS, table->count - LOG_OWN_COLUMNS};
    json_t *root = json_loads(note, 0, NULL);
    const json_t *columns = json_object_get(root, "columns");
    Schema source = schema_copy(&others, arena);

    source.count = json_array_size(columns);
    bool ok = json_integer_value(json_object_get(root, "version")) == NOTE_VERSION &&
              source.count <= others.count;

    for (size_t i = 0; ok && i < source.count; i++)
        ok = read_column(json_array_get(columns, i), &source.fields[i], arena);
    for (size_t i = 0; ok && i < source.count; i++)
        ok = text_equal(name_in_log(&source, source.fields[i].name, arena), others.fields[i].name);
    json_decref(root);
    return ok ? source : schema_copy(&others, arena);
}
