/* Every version of a table's metadata repeats the description, so what is usual is left out. */
#include "source/mysql/description.h"

#include <jansson.h>

#include "source/mysql/value/row.h"

/* Its name tells this description from those of other sources. */
#define VERSION_KEY "mysql"

enum {
    DESCRIPTION_VERSION = 1,
    COLUMNS_MAX = 4096,
};

static void append(json_t *array, json_t *value)
{
    CHECK(json_array_append_new(array, memory_require(value)) == 0);
}

/* These three give NULL for what is usual. */
static json_t *format_flag(bool is_set)
{
    return is_set ? json_true() : NULL;
}

static json_t *format_place(unsigned place)
{
    return place > 0 ? memory_require(json_integer(place)) : NULL;
}

static json_t *format_texts(TextList texts)
{
    json_t *array = texts.count > 0 ? memory_require(json_array()) : NULL;

    for (size_t i = 0; i < texts.count; i++)
        append(array, json_string(texts.items[i]));
    return array;
}

static json_t *format_column(const MyColumn *column, const Field *field, Arena *scratch)
{
    return json_pack("{ss sI ss ss so* ss* so* so* so* so* ss*}", "name", column->name, "origin",
                     (json_int_t)column->origin, "type", mysql_type_text(&column->type, scratch),
                     "as", type_text(field->type, scratch), "key", format_flag(field->is_key),
                     "charset", column->charset, "not-null", format_flag(column->not_null),
                     "generated", format_flag(column->is_generated), "auto-increment",
                     format_flag(column->is_auto_increment), "place",
                     format_place(column->key_place), "alias", column->alias);
}

static json_t *format_ancestors(const MyDefinition *definition)
{
    json_t *array = definition->ancestor_count > 0 ? memory_require(json_array()) : NULL;

    for (size_t i = 0; i < definition->ancestor_count; i++) {
        const MyAncestor *ancestor = &definition->ancestors[i];

        append(array, json_pack("{ss ss so* so*}", "schema", ancestor->table.space, "name",
                                ancestor->table.name, "deletes", format_flag(ancestor->on_delete),
                                "updates", format_texts(ancestor->columns)));
    }
    return array;
}

static const char *keep(char *text, Arena *arena)
{
    const char *kept = arena_text(arena, memory_require(text));

    free(text);
    return kept;
}

static const char *format_notes(const MyDefinition *definition, const Schema *schema, Arena *arena)
{
    SourceColumn *notes = NEW_ARRAY(SourceColumn, definition->count);

    for (size_t i = 0; i < definition->count; i++) {
        const MyColumn *column = &definition->columns[i];

        notes[i] = mysql_type_shown_held(&column->type, schema->fields[i].type);
        notes[i].name = column->name;
        notes[i].not_null = column->not_null;
        notes[i].key_place = column->key_place;
    }
    const char *text =
        keep(source_columns_format((SourceColumns){notes, definition->count}), arena);

    free(notes);
    return text;
}

SourceDescription my_description_format(const MyDefinition *definition, const Schema *schema,
                                        Arena *arena)
{
    json_t *columns = memory_require(json_array());
    Arena scratch = {0};

    for (size_t i = 0; i < definition->count; i++)
        append(columns, format_column(&definition->columns[i], &schema->fields[i], &scratch));
    json_t *root = memory_require(json_pack(
        "{si ss ss ss sI ss* so so* so* so* so*}", VERSION_KEY, DESCRIPTION_VERSION, "schema",
        definition->table.space, "name", definition->table.name, "identity", definition->identity,
        "highest", (json_int_t)definition->highest, "charset", definition->charset, "columns",
        columns, "primary-key", format_flag(definition->has_primary_key), "ancestors",
        format_ancestors(definition), "lapsed", format_texts(definition->lapsed), "doubted",
        format_flag(definition->is_doubted)));
    SourceDescription description = {keep(json_dumps(root, JSON_COMPACT), arena),
                                     format_notes(definition, schema, arena)};

    json_decref(root);
    arena_free(&scratch);
    return description;
}

/* What is parsed borrows from the JSON, until it is copied as a whole. */

static bool parse_texts(const json_t *json, Arena *arena, TextList *out)
{
    const char **items = ARENA_ARRAY(arena, const char *, json_array_size(json));

    *out = (TextList){items, json_array_size(json)};
    for (size_t i = 0; i < out->count; i++) {
        items[i] = json_string_value(json_array_get(json, i));
        if (items[i] == NULL)
            return false;
    }
    return json == NULL || json_is_array(json);
}

static bool parse_source_type(const char *text, Arena *arena, MysqlType *out)
{
    MysqlTokens tokens = mysql_tokens_of_statement(slice_of_text(text));

    if (!mysql_type_take(&tokens, arena, out) || tokens.kind != MYSQL_TOKEN_END)
        return false;
    mysql_type_settle(out);
    return true;
}

/* No server has a type that would not be stored as it is, such as int(5,2). */
static bool parse_type(const char *text, const char *lake_text, Arena *arena, MyColumn *column,
                       Type *out)
{
    MysqlType again;
    Type overridden;
    Error err;

    if (!parse_source_type(text, arena, &column->type) ||
        !parse_source_type(mysql_type_text(&column->type, arena), arena, &again) ||
        !mysql_type_equal(&column->type, &again) || !type_parse(lake_text, out, &err))
        return false;
    return type_equal(*out, mysql_type_in_lake(&column->type)) ||
           (my_type_override(column, *out, &overridden, &err) && type_equal(*out, overridden));
}

static bool parse_column(json_t *json, const MyDefinition *definition, Arena *arena,
                         MyColumn *column, Field *field)
{
    const char *type;
    const char *lake_type;
    json_int_t origin;
    json_int_t place = 0;
    int is_key = 0;
    int not_null = 0;
    int is_generated = 0;
    int is_auto_increment = 0;

    if (json_unpack(json, "{ss sI ss ss s?b s?s s?b s?b s?b s?I s?s}", "name", &column->name,
                    "origin", &origin, "type", &type, "as", &lake_type, "key", &is_key, "charset",
                    &column->charset, "not-null", &not_null, "generated", &is_generated,
                    "auto-increment", &is_auto_increment, "place", &place, "alias",
                    &column->alias) != 0 ||
        origin < 1 || origin > definition->highest || place < 0 ||
        place > (json_int_t)definition->count ||
        !parse_type(type, lake_type, arena, column, &field->type))
        return false;
    column->origin = field->origin = (uint32_t)origin;
    column->key_place = (unsigned)place;
    column->not_null = not_null;
    column->is_generated = is_generated;
    column->is_auto_increment = is_auto_increment;
    field->name = column->name;
    field->is_key = is_key;
    field->required = is_key && not_null;
    return my_column_holds_text(column) == (column->charset != NULL);
}

static bool repeats_earlier(const MyColumn *columns, size_t index)
{
    const MyColumn *column = &columns[index];

    for (size_t i = 0; i < index; i++)
        if (columns[i].origin == column->origin || strcmp(columns[i].name, column->name) == 0 ||
            (column->key_place > 0 && columns[i].key_place == column->key_place))
            return true;
    return false;
}

static bool parse_columns(const json_t *json, Arena *arena, MyDefinition *definition,
                          Schema *schema)
{
    size_t count = json_array_size(json);
    unsigned key_count = 0;
    unsigned last_place = 0;

    if (count == 0 || count > COLUMNS_MAX)
        return false;
    definition->columns = ARENA_ARRAY(arena, MyColumn, count);
    definition->count = count;
    *schema = (Schema){ARENA_ARRAY(arena, Field, count), count};
    for (size_t i = 0; i < count; i++) {
        MyColumn *column = &definition->columns[i];

        if (!parse_column(json_array_get(json, i), definition, arena, column, &schema->fields[i]) ||
            repeats_earlier(definition->columns, i))
            return false;
        key_count += column->key_place > 0;
        last_place = MAX_OF(last_place, column->key_place);
    }
    return last_place == key_count;
}

static bool parse_ancestors(const json_t *json, Arena *arena, MyDefinition *definition)
{
    MyAncestor *ancestors = ARENA_ARRAY(arena, MyAncestor, json_array_size(json));

    definition->ancestors = ancestors;
    definition->ancestor_count = json_array_size(json);
    for (size_t i = 0; i < definition->ancestor_count; i++) {
        MyAncestor *ancestor = &ancestors[i];
        json_t *columns = NULL;
        int on_delete = 0;

        if (json_unpack(json_array_get(json, i), "{ss ss s?b s?o}", "schema",
                        &ancestor->table.space, "name", &ancestor->table.name, "deletes",
                        &on_delete, "updates", &columns) != 0 ||
            !parse_texts(columns, arena, &ancestor->columns))
            return false;
        ancestor->on_delete = on_delete;
    }
    return json == NULL || json_is_array(json);
}

static bool parse_table(json_t *root, Arena *arena, MyDefinition *out, Schema *schema)
{
    json_int_t highest;
    int has_primary_key = 0;
    int is_doubted = 0;

    if (json_unpack(root, "{ss ss ss sI s?s s?b s?b}", "schema", &out->table.space, "name",
                    &out->table.name, "identity", &out->identity, "highest", &highest, "charset",
                    &out->charset, "primary-key", &has_primary_key, "doubted", &is_doubted) != 0 ||
        highest < 1 || highest > INT32_MAX)
        return false;
    out->highest = (uint32_t)highest;
    out->has_primary_key = has_primary_key;
    out->is_doubted = is_doubted;
    return parse_columns(json_object_get(root, "columns"), arena, out, schema) &&
           parse_ancestors(json_object_get(root, "ancestors"), arena, out) &&
           parse_texts(json_object_get(root, "lapsed"), arena, &out->lapsed);
}

bool my_description_read(SourceDescription description, Arena *arena, MyDefinition *definition,
                         Schema *schema, bool *is_read, Error *err)
{
    json_t *root = description.table != NULL ? json_loads(description.table, 0, NULL) : NULL;
    json_int_t version = json_integer_value(json_object_get(root, VERSION_KEY));
    Arena scratch = {0};
    MyDefinition borrowed = {0};
    Schema fields = {0};

    *is_read = version == DESCRIPTION_VERSION && parse_table(root, &scratch, &borrowed, &fields);
    if (*is_read) {
        *definition = my_definition_copy(&borrowed, arena);
        *schema = schema_copy(&fields, arena);
    }
    arena_free(&scratch);
    json_decref(root);
    return version <= DESCRIPTION_VERSION || source_description_refuse_newer(err);
}
