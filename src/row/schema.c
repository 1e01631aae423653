#include "row/schema.h"

static size_t member_count(const Field *field)
{
    return field->type.members != NULL ? field->type.members->count : 0;
}

Field field_element(const Field *list)
{
    Field element = {
        .name = ELEMENT_NAME, .type = type_element(list->type), .id = list->element_id};

    if (list->type.kind == TYPE_LIST)
        element.element_id = list->type.members->fields[0].element_id;
    return element;
}

void field_make_list(Field *list, const Field *element, Arena *arena)
{
    list->type = type_list_of(element->type, arena);
    list->element_id = element->id;
    if (list->type.kind == TYPE_LIST)
        list->type.members->fields[0].element_id = element->element_id;
}

static void clear_ids(Field *field)
{
    field->id = 0;
    field->element_id = 0;
    for (size_t i = 0; i < member_count(field); i++)
        clear_ids(&field->type.members->fields[i]);
}

void field_carry_ids(Field *field, const Field *earlier)
{
    field->id = earlier->id;
    field->element_id = earlier->element_id;
    for (size_t i = 0; i < member_count(field); i++) {
        Field *member = &field->type.members->fields[i];
        const Field *known = schema_find_near(earlier->type.members, member->name, i);

        if (known != NULL)
            field_carry_ids(member, known);
        else
            clear_ids(member);
    }
}

Schema schema_copy(const Schema *schema, Arena *arena)
{
    Schema copy = {ARENA_ARRAY(arena, Field, schema->count), schema->count};

    for (size_t i = 0; i < schema->count; i++) {
        copy.fields[i] = schema->fields[i];
        copy.fields[i].name = arena_text(arena, schema->fields[i].name);
        copy.fields[i].type = type_copy(schema->fields[i].type, arena);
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

size_t schema_leaf_count(const Schema *schema)
{
    size_t count = 0;

    for (size_t i = 0; i < schema->count; i++)
        count += type_leaf_count(schema->fields[i].type);
    return count;
}

Field *schema_find(const Schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (strcmp(schema->fields[i].name, name) == 0)
            return &schema->fields[i];
    return NULL;
}

Field *schema_find_near(const Schema *schema, const char *name, size_t guess)
{
    if (guess >= schema->count)
        return schema_find(schema, name);
    Field *found = schema_find(&(Schema){schema->fields + guess, schema->count - guess}, name);

    return found != NULL ? found : schema_find(&(Schema){schema->fields, guess}, name);
}

Field *schema_find_id(const Schema *schema, int32_t id)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].id == id)
            return &schema->fields[i];
    return NULL;
}

static bool field_has_ids(const Field *field)
{
    if (field->id == 0 || field->type.is_list != (field->element_id != 0))
        return false;
    if (!field->type.is_list)
        return field->type.members == NULL || schema_has_ids(field->type.members);
    Field element = field_element(field);

    return field_has_ids(&element);
}

bool schema_has_ids(const Schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        if (!field_has_ids(&schema->fields[i]))
            return false;
    return true;
}

int32_t schema_highest_id(const Schema *schema)
{
    int32_t highest = 0;

    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];
        int32_t within = field->type.members != NULL ? schema_highest_id(field->type.members) : 0;

        highest = MAX_OF(MAX_OF(highest, within), MAX_OF(field->id, field->element_id));
    }
    return highest;
}

static int32_t next_id(int32_t *last_id)
{
    *last_id += *last_id < INT32_MAX;
    return *last_id;
}

static void number_fields(Schema *schema, int32_t *last_id);

static void number_within(Field *field, int32_t *last_id)
{
    if (field->type.is_list && field->element_id == 0)
        field->element_id = next_id(last_id);
    if (field->type.kind == TYPE_LIST)
        number_within(&field->type.members->fields[0], last_id);
    else if (field->type.kind == TYPE_STRUCT)
        number_fields(field->type.members, last_id);
}

static void number_fields(Schema *schema, int32_t *last_id)
{
    for (size_t i = 0; i < schema->count; i++) {
        Field *field = &schema->fields[i];

        if (field->id == 0) {
            clear_ids(field);
            field->id = next_id(last_id);
        }
    }
    for (size_t i = 0; i < schema->count; i++)
        number_within(&schema->fields[i], last_id);
}

int32_t schema_assign_ids(Schema *schema, int32_t last_id)
{
    int32_t highest = schema_highest_id(schema);

    last_id = MAX_OF(last_id, highest);
    number_fields(schema, &last_id);
    return last_id;
}

static bool field_equal(const Field *a, const Field *b)
{
    return a->id == b->id && a->element_id == b->element_id && a->required == b->required &&
           a->is_key == b->is_key && type_equal(a->type, b->type) &&
           strcmp(a->name, b->name) == 0 &&
           (a->type.members == NULL || schema_equal(a->type.members, b->type.members));
}

bool schema_equal(const Schema *a, const Schema *b)
{
    bool same = a->count == b->count;

    for (size_t i = 0; same && i < a->count; i++)
        same = field_equal(&a->fields[i], &b->fields[i]);
    return same;
}

/* The type of `before` promotes to that of `after`. */
static bool keeps_ids(const Field *before, const Field *after)
{
    bool ok = before->id == after->id && before->element_id == after->element_id;

    for (size_t i = 0; ok && i < member_count(before); i++) {
        const Field *member = &before->type.members->fields[i];

        ok = keeps_ids(member, schema_find_near(after->type.members, member->name, i));
    }
    return ok;
}

/* `before` is NULL for a new field. */
static bool field_evolves(const Field *before, const Field *after)
{
    if (before == NULL)
        return !after->required && !after->is_key;
    return before->is_key == after->is_key && (before->required || !after->required) &&
           type_promotes(before->type, after->type) && keeps_ids(before, after);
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
