#include "lake/iceberg/rows/row_shape.h"

#include "lake/iceberg/files/file_schema.h"

void row_shape_init(RowShape *shape, const Schema *schema, const Arrangement *arrangement,
                    uint64_t seed, const RunFolder *folder)
{
    *shape = (RowShape){.folder = *folder};
    shape->schema = schema_copy(schema, &shape->arena);
    shape->arrangement = arrangement_copy(arrangement, &shape->arena);
    shape->file_schema = file_schema_of(schema, &shape->arena);
    key_codec_init(&shape->codec, &shape->schema, seed);
    shape->folder.key_definition = shape->codec.definition;
}

void row_shape_free(RowShape *shape)
{
    key_codec_free(&shape->codec);
    arena_free(&shape->arena);
}

void schema_trail_add(SchemaTrail *trail, const Schema *schema)
{
    Schema copy = schema_copy(schema, &trail->arena);

    LIST_PUSH(&trail->list, copy);
}

void schema_trail_free(SchemaTrail *trail)
{
    free(trail->list.items);
    arena_free(&trail->arena);
    *trail = (SchemaTrail){0};
}
