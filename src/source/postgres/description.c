#include "source/postgres/description.h"

#include <jansson.h>

#include "base/text.h"
#include "source/postgres/tuple.h"

/* Every version of a table's metadata repeats these, so the less interesting numbers are arrays. */
#define COLUMN_LAYOUT "{ss sI ss ss sb sb s[IIII] s[IIbi] ss s?s}"
#define LEAF_LAYOUT "[IIIIII]"

enum {
    DESCRIPTION_VERSION = 2
};

static json_t *format_column(const Field *field, const PgColumn *column)
{
    PgType source = column->decoder.source;
    char lake_type[TYPE_TEXT_SIZE];

    return json_pack("{ss sI ss ss sb sb s[IIII] s[IIbi] ss ss*}", "name", field->name, "number",
                     (json_int_t)field->origin, "type", column->type_name, "as",
                     type_format(field->type, lake_type), "key", field->is_key, "required",
                     field->required, "catalog", (json_int_t)column->type_oid,
                     (json_int_t)column->type_modifier, (json_int_t)column->version,
                     (json_int_t)column->default_oid, "base", (json_int_t)source.oid,
                     (json_int_t)source.modifier, source.is_array, (uint8_t)source.delimiter,
                     "definition", column->definition, "alias", column->alias);
}

static json_t *format_leaf(const PgLeaf *leaf)
{
    return json_pack(LEAF_LAYOUT, (json_int_t)leaf->oid, (json_int_t)leaf->attachment,
                     (json_int_t)leaf->storage, (json_int_t)leaf->toast,
                     (json_int_t)leaf->membership, (json_int_t)leaf->activity);
}

static void append(json_t *array, json_t *value)
{
    CHECK(json_array_append_new(array, memory_require(value)) == 0);
}

static const char *keep(char *text, Arena *arena)
{
    const char *kept = arena_text(arena, memory_require(text));

    free(text);
    return kept;
}

SourceDescription description_format(const PgTable *table, Arena *arena)
{
    SourceColumn *notes = NEW_ARRAY(SourceColumn, pg_table_width(table));
    json_t *columns = memory_require(json_array());
    json_t *hidden = memory_require(json_array());
    json_t *leaves = memory_require(json_array());
    json_t *lapsed = memory_require(json_array());

    for (size_t i = 0; i < pg_table_width(table); i++) {
        append(columns, format_column(&table->base.schema.fields[i], &table->columns[i]));
        notes[i] = table->columns[i].note;
    }
    for (size_t i = 0; i < table->hidden_count; i++)
        append(hidden, json_integer(table->hidden[i]));
    for (size_t i = 0; i < table->leaf_count; i++)
        append(leaves, format_leaf(&table->leaves[i]));
    for (size_t i = 0; i < table->lapsed.count; i++)
        append(lapsed, json_string(table->lapsed.items[i]));

    json_t *root = memory_require(json_pack(
        "{si ss ss sI sI so so so sb sb so sb s[II]}", "version", DESCRIPTION_VERSION, "schema",
        table->base.space, "name", table->base.name, "oid", (json_int_t)table->oid, "highest",
        (json_int_t)table->highest, "columns", columns, "hidden", hidden, "leaves", leaves,
        "shuffled", table->is_shuffled, "unproven", table->is_unproven, "lapsed", lapsed,
        "inserts-only", table->publication == PUBLICATION_INSERTS, "publication",
        (json_int_t)table->publication_version, (json_int_t)table->publication_owner));

    if (table->given_oid != 0)
        CHECK(json_object_set_new(root, "given", json_integer(table->given_oid)) == 0);
    SourceDescription description = {
        keep(json_dumps(root, JSON_COMPACT), arena),
        keep(source_columns_format((SourceColumns){notes, pg_table_width(table)}), arena)};

    json_decref(root);
    free(notes);
    return description;
}

static bool can_hold(PgType source, Type type)
{
    Type overridden;
    Error err;

    return type_equal(type, pg_type_default(source)) ||
           (pg_type_override(source, type, &overridden, &err) && type_equal(type, overridden));
}

static bool parse_column(json_t *json, Arena *arena, Field *field, PgColumn *column)
{
    json_int_t number;
    json_int_t catalog[4];
    json_int_t base[2];
    const char *lake_type;
    int is_key;
    int required;
    int is_array;
    int delimiter;
    Error err;

    if (json_unpack(json, COLUMN_LAYOUT, "name", &field->name, "number", &number, "type",
                    &column->type_name, "as", &lake_type, "key", &is_key, "required", &required,
                    "catalog", &catalog[0], &catalog[1], &catalog[2], &catalog[3], "base", &base[0],
                    &base[1], &is_array, &delimiter, "definition", &column->definition, "alias",
                    &column->alias) != 0 ||
        !type_parse(lake_type, &field->type, &err))
        return false;
    PgType source = {(uint32_t)base[0], (int32_t)base[1], is_array, (char)delimiter};

    if (!can_hold(source, field->type))
        return false;
    field->name = arena_text(arena, field->name);
    field->origin = (uint32_t)number;
    field->is_key = is_key;
    field->required = required;
    column->type_name = arena_text(arena, column->type_name);
    column->type_oid = (uint32_t)catalog[0];
    column->type_modifier = (int32_t)catalog[1];
    column->version = (uint32_t)catalog[2];
    column->default_oid = (uint32_t)catalog[3];
    column->definition = arena_text(arena, column->definition);
    column->alias = arena_optional_text(arena, column->alias);
    column->decoder = value_decoder(source, field->type);
    return true;
}

static bool parse_columns(const json_t *json, const char *notes_text, PgTable *table)
{
    Arena *arena = &table->base.arena;
    size_t width = json_array_size(json);
    uint32_t last_number = 0;
    SourceColumns notes;
    Error err;

    if (width == 0 || notes_text == NULL ||
        !source_columns_parse(notes_text, arena, &notes, &err) || notes.count != width)
        return false;
    table->base.schema = (Schema){ARENA_ARRAY(arena, Field, width), width};
    table->columns = ARENA_ARRAY(arena, PgColumn, width);
    for (size_t i = 0; i < width; i++) {
        Field *field = &table->base.schema.fields[i];

        if (!parse_column(json_array_get(json, i), arena, field, &table->columns[i]) ||
            field->origin <= last_number || !text_is_ascii(slice_make(&notes.items[i].category, 1)))
            return false;
        table->columns[i].note = notes.items[i];
        last_number = field->origin;
    }
    return last_number <= table->highest && table->highest <= PG_COLUMNS_MAX;
}

static bool parse_hidden(const json_t *json, PgTable *table)
{
    json_int_t last = 0;

    for (size_t i = 0; i < json_array_size(json); i++) {
        json_int_t number = json_integer_value(json_array_get(json, i));

        if (number <= last || number > table->highest)
            return false;
        pg_table_hide(table, (uint32_t)number);
        last = number;
    }
    return json_is_array(json);
}

static bool parse_leaves(const json_t *json, PgTable *table)
{
    table->leaf_count = json_array_size(json);
    table->leaves = ARENA_ARRAY(&table->base.arena, PgLeaf, table->leaf_count);
    for (size_t i = 0; i < table->leaf_count; i++) {
        json_int_t n[6];

        if (json_unpack(json_array_get(json, i), LEAF_LAYOUT, &n[0], &n[1], &n[2], &n[3], &n[4],
                        &n[5]) != 0 ||
            (i > 0 && (uint32_t)n[0] <= table->leaves[i - 1].oid))
            return false;
        table->leaves[i] = (PgLeaf){.oid = (uint32_t)n[0],
                                    .attachment = (uint32_t)n[1],
                                    .storage = (uint32_t)n[2],
                                    .toast = (uint32_t)n[3],
                                    .membership = (uint32_t)n[4],
                                    .activity = (uint64_t)n[5]};
    }
    return json_is_array(json);
}

static bool parse_lapsed(const json_t *json, PgTable *table)
{
    const char **names = ARENA_ARRAY(&table->base.arena, const char *, json_array_size(json));

    table->lapsed = (TextList){names, json_array_size(json)};
    for (size_t i = 0; i < table->lapsed.count; i++) {
        if (!json_is_string(json_array_get(json, i)))
            return false;
        names[i] = arena_text(&table->base.arena, json_string_value(json_array_get(json, i)));
    }
    return true;
}

static PgTable *parse_table(json_t *root, const char *notes)
{
    const char *space;
    const char *name;
    json_int_t oid;
    json_int_t highest;
    json_int_t publication[2];
    int is_shuffled;
    int is_unproven;
    int is_inserts_only;

    if (json_unpack(root, "{ss ss sI sI sb sb sb s[II]}", "schema", &space, "name", &name, "oid",
                    &oid, "highest", &highest, "shuffled", &is_shuffled, "unproven", &is_unproven,
                    "inserts-only", &is_inserts_only, "publication", &publication[0],
                    &publication[1]) != 0)
        return NULL;
    PgTable *table = pg_table_create((uint32_t)oid, space, name);

    table->highest = (uint32_t)highest;
    table->is_shuffled = is_shuffled;
    table->is_unproven = is_unproven;
    table->publication = is_inserts_only ? PUBLICATION_INSERTS : PUBLICATION_CHANGES;
    table->publication_version = (uint32_t)publication[0];
    table->publication_owner = (uint32_t)publication[1];
    table->given_oid = (uint32_t)json_integer_value(json_object_get(root, "given"));
    if (!parse_columns(json_object_get(root, "columns"), notes, table) ||
        !parse_hidden(json_object_get(root, "hidden"), table) ||
        !parse_leaves(json_object_get(root, "leaves"), table) ||
        !parse_lapsed(json_object_get(root, "lapsed"), table)) {
        pg_table_release(table);
        return NULL;
    }
    pg_table_finish(table);
    return table;
}

bool description_parse(SourceDescription description, PgTable **out, Error *err)
{
    json_t *root = json_loads(description.table, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(root, "version"));

    *out = version == DESCRIPTION_VERSION ? parse_table(root, description.columns) : NULL;
    json_decref(root);
    return version <= DESCRIPTION_VERSION || source_description_refuse_newer(err);
}
