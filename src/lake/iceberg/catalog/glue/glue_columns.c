#include "lake/iceberg/catalog/glue/glue_columns.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/json_text.h"

#define FIELD_ID "iceberg.field.id"
#define FIELD_OPTIONAL "iceberg.field.optional"
#define FIELD_CURRENT "iceberg.field.current"

enum {
    LINE_CHARACTERS_MAX = 255,
    TYPE_CHARACTERS_MAX = 131072,
};

/* The others have the same name in both. */
static const struct {
    const char *iceberg;
    const char *hive;
} renamed_types[] = {
    {"long", "bigint"},          {"time", "string"},     {"uuid", "string"},
    {"timestamp*", "timestamp"}, {"fixed[*]", "binary"},
};

static const char *text_or_empty(const json_t *object, const char *key)
{
    const char *text = json_text_at(object, key);

    return text != NULL ? text : "";
}

static const char *parameter(const json_t *column, const char *key)
{
    return text_or_empty(json_object_get(column, "Parameters"), key);
}

/* Glue takes one short line for a name or a comment. */
static json_t *line_of(const char *text)
{
    Buffer line = {0};
    size_t characters = 0;

    text_append_printable(&line, slice_of_text(text));
    for (size_t i = 0; i < line.size; i++) {
        bool starts_character = (line.data[i] & 0xC0) != 0x80;

        if (starts_character && ++characters > LINE_CHARACTERS_MAX)
            line.size = i;
    }
    json_t *json = json_build_text(buffer_text(&line));

    buffer_free(&line);
    return json;
}

static void append_primitive(Buffer *out, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(renamed_types); i++)
        if (text_matches(renamed_types[i].iceberg, name))
            name = renamed_types[i].hive;
    for (; *name != '\0'; name++)
        if (*name != ' ')
            buffer_append_byte(out, (uint8_t)*name);
}

/* It goes no deeper than the JSON parser does. */
static void append_type(Buffer *out, const json_t *type) /* NOLINT(misc-no-recursion) */
{
    const char *kind = text_or_empty(type, "type");
    const json_t *fields = json_object_get(type, "fields");

    if (json_is_string(type)) {
        append_primitive(out, json_string_value(type));
        return;
    }
    if (text_equal(kind, "list")) {
        buffer_printf(out, "array<");
        append_type(out, json_object_get(type, "element"));
    } else if (text_equal(kind, "map")) {
        buffer_printf(out, "map<");
        append_type(out, json_object_get(type, "key"));
        buffer_append_byte(out, ',');
        append_type(out, json_object_get(type, "value"));
    } else {
        buffer_printf(out, "struct<");
        for (size_t i = 0; i < json_array_size(fields); i++) {
            const json_t *field = json_array_get(fields, i);

            buffer_append_text(out, i > 0 ? "," : "");
            text_append_printable(out, slice_of_text(text_or_empty(field, "name")));
            buffer_append_byte(out, ':');
            append_type(out, json_object_get(field, "type"));
        }
    }
    buffer_append_byte(out, '>');
}

/* Engines go by the metadata file, so a type that is too long for Glue is only listed wrongly. */
static json_t *type_of(const json_t *field)
{
    Buffer text = {0};

    append_type(&text, json_object_get(field, "type"));
    json_t *type =
        json_build_text(text.size <= TYPE_CHARACTERS_MAX ? buffer_text(&text) : "string");

    buffer_free(&text);
    return type;
}

/* Glue lists names in lower case. The caller frees it. */
static char *folded(const char *name)
{
    char *copy = text_copy(name);

    for (char *at = copy; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

/* By field id. An edit in AWS's console can lose the parameters, so else by name. */
static json_t *index_columns(json_t *listed)
{
    json_t *index = json_build("{s:{}, s:{}}", "ids", "names");

    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *column = json_array_get(listed, i);
        const char *id = parameter(column, FIELD_ID);
        char *key = folded(*id != '\0' ? id : text_or_empty(column, "Name"));

        json_build_set(json_object_get(index, *id != '\0' ? "ids" : "names"), key,
                       json_incref(column));
        free(key);
    }
    return index;
}

static json_t *column_of(const json_t *field, const json_t *index)
{
    char *id =
        text_format("%" JSON_INTEGER_FORMAT, json_integer_value(json_object_get(field, "id")));
    char *name = folded(text_or_empty(field, "name"));
    json_t *old = json_object_get(json_object_get(index, "ids"), id);

    if (old == NULL)
        old = json_object_get(json_object_get(index, "names"), name);
    free(name);
    json_t *old_parameters = json_object_get(old, "Parameters");
    json_t *parameters = json_is_object(old_parameters) ? memory_require(json_copy(old_parameters))
                                                        : json_build("{}");
    bool is_required = json_is_true(json_object_get(field, "required"));

    json_build_set(parameters, FIELD_ID, json_build_text(id));
    json_build_set(parameters, FIELD_OPTIONAL, json_build_text(is_required ? "false" : "true"));
    json_build_set(parameters, FIELD_CURRENT, json_build_text("true"));
    free(id);

    json_t *column = json_build("{s:o, s:o, s:o}", "Name", line_of(text_or_empty(field, "name")),
                                "Type", type_of(field), "Parameters", parameters);
    const char *doc = text_or_empty(field, "doc");
    const char *comment = *doc != '\0' ? doc : text_or_empty(old, "Comment");

    if (*comment != '\0')
        json_build_set(column, "Comment", line_of(comment));
    return column;
}

static bool has_name(const json_t *columns, const char *name)
{
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (strcasecmp(text_or_empty(json_array_get(columns, i), "Name"), name) == 0)
            return true;
    return false;
}

json_t *glue_columns_of(const json_t *schema, json_t *listed)
{
    const json_t *fields = json_object_get(schema, "fields");
    json_t *index = index_columns(listed);
    json_t *columns = json_build("[]");

    for (size_t i = 0; i < json_array_size(fields); i++)
        json_build_append(columns, column_of(json_array_get(fields, i), index));
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *column = json_array_get(listed, i);

        if (text_equal(parameter(column, FIELD_CURRENT), "false") &&
            !has_name(columns, text_or_empty(column, "Name")))
            json_build_append(columns, json_incref(column));
    }
    json_decref(index);
    return columns;
}
