#include "lake/source_columns.h"

#include <jansson.h>

#include "base/text.h"

enum {
    LAYOUT_VERSION = 1 /* a key may be added without raising it, if readers can do without it */
};

static void set_if(bool is_needed, json_t *object, const char *key, json_t *value)
{
    if (is_needed)
        CHECK(json_object_set(object, key, memory_require(value)) == 0);
    json_decref(value);
}

/* Every version of the table's metadata repeats it, so what is usual is left out. */
static json_t *format_column(const SourceColumn *column)
{
    json_t *json = memory_require(json_pack("{ss ss ss ss#}", "name", column->name, "schema",
                                            column->type_schema, "type", column->type_name,
                                            "category", &column->category, 1));
    json_t *labels = memory_require(json_array());

    for (size_t i = 0; i < column->labels.count; i++)
        CHECK(json_array_append_new(labels, json_string(column->labels.items[i])) == 0);
    set_if(column->is_array, json, "array", json_true());
    set_if(column->modifier != -1, json, "modifier", json_integer(column->modifier));
    set_if(column->labels.count > 0, json, "labels", labels);
    set_if(column->not_null, json, "not-null", json_true());
    set_if(column->key_place > 0, json, "key", json_integer(column->key_place));
    return json;
}

char *source_columns_format(SourceColumns columns)
{
    json_t *items = memory_require(json_array());

    for (size_t i = 0; i < columns.count; i++)
        CHECK(json_array_append_new(items, format_column(&columns.items[i])) == 0);
    json_t *root =
        memory_require(json_pack("{si so}", "version", LAYOUT_VERSION, "columns", items));
    char *text = memory_require(json_dumps(root, JSON_COMPACT));

    json_decref(root);
    return text;
}

static bool parse_labels(const json_t *json, Arena *arena, TextList *out)
{
    const char **labels = ARENA_ARRAY(arena, const char *, json_array_size(json));

    *out = (TextList){labels, json_array_size(json)};
    for (size_t i = 0; i < out->count; i++) {
        if (!json_is_string(json_array_get(json, i)))
            return false;
        labels[i] = arena_text(arena, json_string_value(json_array_get(json, i)));
    }
    return json == NULL || json_is_array(json);
}

static bool parse_column(json_t *json, Arena *arena, SourceColumn *out)
{
    const char *category;
    json_t *labels = NULL;
    int is_array = 0;
    int not_null = 0;
    int modifier = -1;
    int key_place = 0;

    if (json_unpack(json, "{ss ss ss ss s?b s?i s?o s?b s?i}", "name", &out->name, "schema",
                    &out->type_schema, "type", &out->type_name, "category", &category, "array",
                    &is_array, "modifier", &modifier, "labels", &labels, "not-null", &not_null,
                    "key", &key_place) != 0)
        return false;
    out->name = arena_text(arena, out->name);
    out->type_schema = arena_text(arena, out->type_schema);
    out->type_name = arena_text(arena, out->type_name);
    out->category = category[0];
    out->is_array = is_array;
    out->modifier = modifier;
    out->not_null = not_null;
    out->key_place = (unsigned)key_place;
    return strlen(category) == 1 && key_place >= 0 && parse_labels(labels, arena, &out->labels);
}

bool source_columns_parse(const char *text, Arena *arena, SourceColumns *out, Error *err)
{
    json_t *root = json_loads(text, 0, NULL);
    const json_t *items = json_object_get(root, "columns");
    SourceColumn *columns = ARENA_ARRAY(arena, SourceColumn, json_array_size(items));
    bool ok = json_integer_value(json_object_get(root, "version")) == LAYOUT_VERSION &&
              json_is_array(items);

    *out = (SourceColumns){columns, json_array_size(items)};
    for (size_t i = 0; ok && i < out->count; i++)
        ok = parse_column(json_array_get(items, i), arena, &columns[i]);
    json_decref(root);
    if (ok)
        return true;
    error_set(err, ERROR_DECISION,
              "its property walberg." NOTE_SOURCE_COLUMNS " is damaged, or from a newer walberg");
    return error_hint(err, "upgrade walberg, or start walberg sync, which writes it anew");
}

const SourceColumn *source_columns_find(SourceColumns columns, const char *name, size_t guess)
{
    for (size_t i = 0; i < columns.count; i++) {
        const SourceColumn *column = &columns.items[(guess + i) % columns.count];

        if (text_equal(column->name, name))
            return column;
    }
    return NULL;
}
