#include "source/kafka/canal/shapes.h"

#include <xxhash.h>

#include "source/kafka/canal/field.h"

#define SHAPES_BYTES_MAX (64 * MIB)

enum {
    COLUMNS_MAX = 4096, /* as in TiDB */
    NAME_BYTES_MAX = 256,
};

struct KnownShape {
    Uint128 digest;
    const Shape *shape;
};

static bool is_name(Slice text)
{
    return text.size > 0 && text.size <= NAME_BYTES_MAX &&
           memchr(text.data, '\0', text.size) == NULL;
}

bool canal_is_name(const Datum *datum)
{
    return is_name(datum_text(datum));
}

static uint64_t hash(Slice text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text.data, text.size, seed);
}

/* A row has its columns in the table's order, but mysqlType has another in each message. */
static Uint128 digest_of(const Datum *row, const Datum *types)
{
    uint64_t of_order = 0;
    uint64_t of_types = 0;

    DATUM_FOR_EACH(value, row)
    {
        of_order = hash(value->name, of_order);
    }
    DATUM_FOR_EACH(type, types)
    {
        of_types += hash(datum_text(type), hash(type->name, 0));
    }
    return (Uint128)of_order << 64 | of_types;
}

static bool make_field(const CanalShapes *shapes, const Datum *value, const Datum *types,
                       Arena *arena, ShapeField *out, Error *err)
{
    if (!is_name(value->name))
        return error_set(err, ERROR_FATAL, "a column's name is empty, too long or has a NUL");
    const char *name = arena_slice_text(arena, value->name);
    const Datum *declared = datum_member(types, name);
    MysqlType type;

    if (!datum_is(declared, DATUM_STRING))
        return error_set(err, ERROR_FATAL, "its mysqlType lacks the column \"%s\"", name);
    MysqlTokens tokens = mysql_tokens_of_type(declared->text);

    if (!mysql_type_take(&tokens, arena, &type))
        return error_set(err, ERROR_FATAL, "the mysqlType of the column \"%s\" is no type", name);
    *out = canal_field(name, &type, &shapes->zone);
    return true;
}

static bool make_shape(const CanalShapes *shapes, const Datum *row, const Datum *types,
                       Arena *arena, const Shape **out, Error *err)
{
    Shape *shape = ARENA_NEW(arena, Shape);
    ShapeField *fields = ARENA_ARRAY(arena, ShapeField, row->count);

    shape->fields = fields;
    DATUM_FOR_EACH(value, row)
    {
        if (!make_field(shapes, value, types, arena, &fields[shape->count++], err))
            return false;
    }
    *out = shape;
    return true;
}

/* A bad message must leave nothing behind, so a trial comes first. */
static bool add_shape(CanalShapes *shapes, const Datum *row, const Datum *types, const Shape **out,
                      Error *err)
{
    Arena trial = {0};

    if (row->count == 0 || row->count > COLUMNS_MAX || types->count > COLUMNS_MAX)
        return error_set(err, ERROR_FATAL, "its row has no columns, or more than %d", COLUMNS_MAX);
    bool is_good = make_shape(shapes, row, types, &trial, out, err);

    arena_free(&trial);
    if (!is_good)
        return false;
    if (arena_size(&shapes->arena) > SHAPES_BYTES_MAX)
        return error_set(err, ERROR_RETRY, "the messages have had too many different columns");
    return make_shape(shapes, row, types, &shapes->arena, out, err);
}

bool canal_shapes_find(CanalShapes *shapes, const Datum *row, const Datum *types, const Shape **out,
                       Error *err)
{
    Uint128 digest = digest_of(row, types);
    size_t at = 0;

    for (size_t end = shapes->known.count; at < end;) {
        size_t middle = at + (end - at) / 2;
        const KnownShape *known = &shapes->known.items[middle];

        if (known->digest == digest) {
            *out = known->shape;
            return true;
        }
        if (known->digest < digest)
            at = middle + 1;
        else
            end = middle;
    }
    if (!add_shape(shapes, row, types, out, err))
        return false;
    LIST_PUSH(&shapes->known, (KnownShape){0});
    KnownShape *place = &shapes->known.items[at];

    memmove(place + 1, place, (shapes->known.count - 1 - at) * sizeof *place);
    *place = (KnownShape){digest, *out};
    return true;
}

void canal_shapes_free(CanalShapes *shapes)
{
    free(shapes->known.items);
    arena_free(&shapes->arena);
}
