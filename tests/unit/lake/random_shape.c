#include "unit/lake/random_shape.h"
#include "support/seeded.h"

Field shape_field(Rig *rig, const char *name, const char *type)
{
    Field field = {.name = name};

    RIG_OK(rig, type_parse_nested(type, &rig->arena, &field.type, &rig->err));
    return field;
}

static Field new_field(Rig *rig, uint64_t *random)
{
    static const char *const types[] = {
        "int",
        "float",
        "string",
        "decimal(5,2)",
        "list<decimal(8,1)>",
        "list<int>",
        "struct<a: int, b: list<list<float>>>",
        "list<struct<a: struct<x: int>, b: string>>",
    };
    const char *name = arena_printf(&rig->arena, "c%u", seeded_draw(random, UINT32_MAX));

    return shape_field(rig, name, types[seeded_draw(random, COUNT_OF(types))]);
}

static void add_member(Schema *members, Arena *arena)
{
    Field *fields = ARENA_ARRAY(arena, Field, members->count + 1);

    members->fields = memcpy(fields, members->fields, members->count * sizeof *fields);
    fields[members->count].name = arena_printf(arena, "%c%zu", LATE_MEMBER_MARK, members->count);
    fields[members->count++].type.kind = TYPE_INT;
}

/* Earlier shapes share the members, so it changes a copy. */
static void promote(Type *type, Arena *arena)
{
    *type = type_copy(*type, arena);
    for (size_t i = 0; type->members != NULL && i < type->members->count; i++)
        promote(&type->members->fields[i].type, arena);
    if (type->kind == TYPE_INT)
        type->kind = TYPE_LONG;
    else if (type->kind == TYPE_FLOAT)
        type->kind = TYPE_DOUBLE;
    else if (type->kind == TYPE_DECIMAL)
        type->precision = (uint8_t)MIN_OF(type->precision + 4, DECIMAL_PRECISION_MAX);
    else if (type->kind == TYPE_STRUCT && type->members != NULL)
        add_member(type->members, arena);
}

static void drop(Shape *shape, size_t column, NumberedRows *rows)
{
    size_t after = --shape->field_count - column;

    memmove(&shape->fields[column], &shape->fields[column + 1], after * sizeof(Field));
    for (size_t i = 0; i < rows->count; i++) {
        int32_t *cells = rows->items[i].cells;

        memmove(&cells[column], &cells[column + 1], after * sizeof *cells);
        cells[shape->field_count] = CELL_NULL;
    }
}

static void swap_names(Field *a, Field *b)
{
    const char *name = a->name;

    a->name = b->name;
    b->name = name;
}

static void assign_ids(Shape *shape, Rig *rig)
{
    Schema schema = shape_schema(shape);

    table_assign_ids(rig->table, &schema);
}

void shape_evolve(Shape *shape, NumberedRows *rows, Rig *rig, uint64_t *random)
{
    size_t column = seeded_draw(random, shape->field_count);
    Field *field = &shape->fields[column];
    Field added = new_field(rig, random);
    uint32_t choice = seeded_draw(random, 16);

    if (choice < 4 && column >= shape->key_count && shape->field_count > 1) {
        added.name = field->name;
        drop(shape, column, rows);
    }
    if (choice >= 3 && choice < 7 && shape->field_count < NUMBERED_COLUMNS_MAX)
        shape->fields[shape->field_count++] = added;
    else if (choice == 7)
        field->name = added.name;
    else if (choice == 8)
        swap_names(field, &shape->fields[seeded_draw(random, shape->field_count)]);
    else if (choice == 9)
        field->required = false;
    else if (choice > 9)
        promote(&field->type, &rig->arena);
    assign_ids(shape, rig);
}

void shape_replace(Shape *shape, Rig *rig, uint64_t *random)
{
    Shape old = *shape;

    shape->field_count = 1 + seeded_draw(random, NUMBERED_COLUMNS_MAX);
    shape->key_count = seeded_draw(random, MIN_OF(shape->field_count, 2) + 1);
    for (size_t i = 0; i < shape->field_count; i++) {
        Field *field = &shape->fields[i];
        bool is_kept = i < old.field_count && seeded_draw(random, 2) == 0;

        *field = is_kept ? old.fields[old.field_count - 1 - i] : new_field(rig, random);
        field->is_key = field->required = i < shape->key_count;
    }
    assign_ids(shape, rig);
}
