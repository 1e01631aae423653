#include "row/type.h"

#include "row/schema.h"

Type type_list_of(Type element, Arena *arena)
{
    if (!element.is_list) {
        element.is_list = true;
        return element;
    }
    Schema *inner = ARENA_NEW(arena, Schema);

    *inner = (Schema){ARENA_NEW(arena, Field), 1};
    inner->fields[0] = (Field){.name = ELEMENT_NAME, .type = element};
    return (Type){.kind = TYPE_LIST, .is_list = true, .members = inner};
}

Type type_element(Type list)
{
    if (list.kind == TYPE_LIST)
        return list.members->fields[0].type;
    list.is_list = false;
    return list;
}

Type type_copy(Type type, Arena *arena)
{
    if (type.members != NULL) {
        Schema *members = ARENA_NEW(arena, Schema);

        *members = schema_copy(type.members, arena);
        type.members = members;
    }
    return type;
}

size_t type_width(Type type)
{
    static const uint8_t widths[TYPE_LIST + 1] = {
        [TYPE_BOOLEAN] = 1,   [TYPE_INT] = 4,         [TYPE_LONG] = 8,  [TYPE_FLOAT] = 4,
        [TYPE_DOUBLE] = 8,    [TYPE_DECIMAL] = 16,    [TYPE_DATE] = 4,  [TYPE_TIME] = 8,
        [TYPE_TIMESTAMP] = 8, [TYPE_TIMESTAMPTZ] = 8, [TYPE_UUID] = 16,
    };

    if (type.is_list)
        return 0;
    if (type.kind == TYPE_DECIMAL && type.precision <= 18)
        return type.precision <= 9 ? 4 : 8;
    return widths[type.kind];
}

static size_t member_count(Type type)
{
    return type.members != NULL ? type.members->count : 0;
}

size_t type_depth(Type type)
{
    size_t inner = 0;

    for (size_t i = 0; i < member_count(type); i++) {
        size_t depth = type_depth(type.members->fields[i].type);

        inner = MAX_OF(inner, depth);
    }
    return inner + type.is_list + (type.kind == TYPE_STRUCT);
}

size_t type_leaf_count(Type type)
{
    return type.members != NULL ? schema_leaf_count(type.members) : 1;
}

bool type_equal(Type a, Type b)
{
    bool same = a.kind == b.kind && a.precision == b.precision && a.scale == b.scale &&
                a.is_list == b.is_list && member_count(a) == member_count(b);

    for (size_t i = 0; same && i < member_count(a); i++) {
        const Field *ours = &a.members->fields[i];
        const Field *theirs = &b.members->fields[i];

        same = strcmp(ours->name, theirs->name) == 0 && type_equal(ours->type, theirs->type);
    }
    return same;
}

static bool members_promote(Type from, Type to)
{
    for (size_t i = 0; i < member_count(from); i++) {
        const Field *before = &from.members->fields[i];
        const Field *after = schema_find_near(to.members, before->name, i);

        if (after == NULL || !type_promotes(before->type, after->type))
            return false;
    }
    return true;
}

bool type_promotes(Type from, Type to)
{
    if (from.is_list != to.is_list)
        return false;
    if (from.kind == to.kind)
        return from.scale == to.scale && from.precision <= to.precision &&
               members_promote(from, to);
    return (from.kind == TYPE_INT && to.kind == TYPE_LONG) ||
           (from.kind == TYPE_FLOAT && to.kind == TYPE_DOUBLE);
}
