#include "source/kafka/debezium/declaration.h"

#include "source/kafka/debezium/flattened.h"
#include "source/kafka/debezium/meaning.h"

enum {
    FIELDS_MAX = 4096 /* as many columns as MySQL and Oracle allow */
};

/* NULL if there is none. */
static const ConnectType *find_field(const ConnectType *record, const char *name)
{
    for (size_t i = 0; record != NULL && i < record->field_count; i++) {
        if (slice_is(record->fields[i].name, name))
            return record->fields[i].type;
    }
    return NULL;
}

static const ConnectType *find_record(const ConnectType *record, const char *name)
{
    const ConnectType *type = find_field(record, name);

    return type != NULL && meaning_is_record(type) ? type : NULL;
}

static bool check_names(const ConnectType *record, Error *err)
{
    if (record->field_count > FIELDS_MAX)
        return error_set(err, ERROR_FATAL, "its schema has more than %d columns", FIELDS_MAX);
    for (size_t i = 0; i < record->field_count; i++) {
        Slice name = record->fields[i].name;

        if (!is_name(name))
            return error_set(err, ERROR_FATAL,
                             "its schema has a column whose name is empty or holds a NUL");
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (slice_equal(name, record->fields[earlier].name))
                return error_set(err, ERROR_FATAL, "its schema has two columns of one name");
        }
    }
    return true;
}

static const Shape *make_shape(const ConnectField *fields, size_t count,
                               const MeaningContext *context)
{
    Shape *shape = ARENA_NEW(context->arena, Shape);
    ShapeField *made = ARENA_ARRAY(context->arena, ShapeField, count);

    for (size_t i = 0; i < count; i++)
        made[i] = meaning_of(&fields[i], context);
    *shape = (Shape){made, count};
    return shape;
}

static const Shape *without_metadata(const Shape *whole, Arena *arena)
{
    Shape *shape = ARENA_NEW(arena, Shape);
    ShapeField *kept = ARENA_ARRAY(arena, ShapeField, whole->count);

    shape->fields = kept;
    for (size_t i = 0; i < whole->count; i++) {
        if (!flattened_is_metadata(slice_of_text(whole->fields[i].name)))
            kept[shape->count++] = whole->fields[i];
    }
    return shape;
}

bool declaration_make(const ConnectField *root, const Placeholder *placeholder, Arena *arena,
                      Declaration *out, Error *err)
{
    const ConnectType *source = find_record(root->type, "source");
    const ConnectType *row = find_record(root->type, "after");
    MeaningContext context = {.placeholder = placeholder,
                              .is_mysql = find_field(source, "server_id") != NULL,
                              .arena = arena};

    if (!meaning_is_record(root->type)) {
        *out = (Declaration){.is_plain = true, .shape = make_shape(root, 1, &context)};
        return true;
    }
    if (row == NULL)
        row = find_record(root->type, "before");
    *out = (Declaration){.is_envelope = row != NULL || source != NULL};
    if (!out->is_envelope)
        row = root->type;
    if (row == NULL)
        return true;
    if (!check_names(row, err))
        return false;
    out->shape = make_shape(row->fields, row->field_count, &context);
    out->row_shape = out->is_envelope ? out->shape : without_metadata(out->shape, arena);
    return true;
}
