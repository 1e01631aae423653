#include "row/schema.h"

Schema schema_copy(const Schema *schema, Arena *arena)
{
    Schema copy = {ARENA_ARRAY(arena, Field, schema->count), schema->count};

    for (size_t i = 0; i < schema->count; i++) {
        copy.fields[i] = schema->fields[i];
        copy.fields[i].name = arena_text(arena, schema->fields[i].name);
    }
    return copy;
}

bool schema_has_key(const Schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].is_key)
            return true;
    return false;
}

Field *schema_find(const Schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (strcmp(schema->fields[i].name, name) == 0)
            return &schema->fields[i];
    return NULL;
}

Field *schema_find_id(const Schema *schema, int32_t id)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].id == id)
            return &schema->fields[i];
    return NULL;
}

int32_t schema_highest_id(const Schema *schema)
{
    int32_t highest = 0;

    for (size_t i = 0; i < schema->count; i++)
        highest = MAX_OF(highest, MAX_OF(schema->fields[i].id, schema->fields[i].element_id));
    return highest;
}

static int32_t next_id(int32_t *last_id)
{
    *last_id += *last_id < INT32_MAX;
    return *last_id;
}

int32_t schema_assign_ids(Schema *schema, int32_t last_id)
{
    int32_t highest = schema_highest_id(schema);

    last_id = MAX_OF(last_id, highest);
    for (size_t i = 0; i < schema->count; i++) {
        Field *field = &schema->fields[i];

        if (field->id == 0) {
            field->id = next_id(&last_id);
            field->element_id = 0;
        }
    }
    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].type.is_list && schema->fields[i].element_id == 0)
            schema->fields[i].element_id = next_id(&last_id);
    return last_id;
}

static bool field_equal(const Field *a, const Field *b)
{
    return a->id == b->id && a->element_id == b->element_id && a->required == b->required &&
           a->is_key == b->is_key && type_equal(a->type, b->type) && strcmp(a->name, b->name) == 0;
}

bool schema_equal(const Schema *a, const Schema *b)
{
    bool same = a->count == b->count;

    for (size_t i = 0; same && i < a->count; i++)
        same = field_equal(&a->fields[i], &b->fields[i]);
    return same;
}

/* `before` is NULL for a new field. */
static bool field_evolves(const Field *before, const Field *after)
{
    if (before == NULL)
        return !after->required && !after->is_key;
    return before->element_id == after->element_id && before->is_key == after->is_key &&
           (before->required || !after->required) && type_promotes(before->type, after->type);
}

bool schema_evolves(const Schema *before, const Schema *after)
{
    for (size_t i = 0; i < before->count; i++)
        if (before->fields[i].is_key && schema_find_id(after, before->fields[i].id) == NULL)
            return false;
    for (size_t i = 0; i < after->count; i++)
        if (!field_evolves(schema_find_id(before, after->fields[i].id), &after->fields[i]))
            return false;
    return true;
}

static bool field_match(const Field *before, const Field *after, Error *err)
{
    char old_type[TYPE_TEXT_SIZE];
    char new_type[TYPE_TEXT_SIZE];

    if (strcmp(before->name, after->name) != 0)
        return error_set(err, ERROR_DECISION, "column \"%s\" stands where \"%s\" was", after->name,
                         before->name);
    if (!type_equal(before->type, after->type))
        return error_set(err, ERROR_DECISION, "column \"%s\" was %s and is now %s", after->name,
                         type_format(before->type, old_type), type_format(after->type, new_type));
    if (before->is_key != after->is_key)
        return error_set(err, ERROR_DECISION, "column \"%s\" is %s part of the key", after->name,
                         after->is_key ? "now" : "no longer");
    if (before->required && !after->required)
        return error_set(err, ERROR_DECISION, "column \"%s\" may now be NULL", after->name);
    return true;
}

bool schema_match(const Schema *before, const Schema *after, Error *err)
{
    size_t shared = MIN_OF(before->count, after->count);

    for (size_t i = 0; i < shared; i++)
        if (!field_match(&before->fields[i], &after->fields[i], err))
            return false;
    if (after->count > shared)
        return error_set(err, ERROR_DECISION, "column \"%s\" is new", after->fields[shared].name);
    if (before->count > shared)
        return error_set(err, ERROR_DECISION, "column \"%s\" is gone", before->fields[shared].name);
    return true;
}
