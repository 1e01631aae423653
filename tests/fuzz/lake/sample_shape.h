/* A table of format 3 with two specs: the plain one, and one with a value of each encoding. */
#ifndef WALBERG_TESTS_FUZZ_LAKE_SAMPLE_SHAPE_H
#define WALBERG_TESTS_FUZZ_LAKE_SAMPLE_SHAPE_H

#include "base/text.h"
#include "lake/iceberg/metadata/metadata_update.h"

static inline Scalar sample_value(Type type)
{
    if (type.kind == TYPE_STRING || type.kind == TYPE_UUID)
        return (Scalar){.bytes = slice_of_text("sixteen bytes ..")};
    if (type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE)
        return (Scalar){.real = 1.5};
    return (Scalar){.number = 1};
}

static inline const TableShape *sample_shape(void)
{
    static Field fields[] = {
        {.name = "s", .type.kind = TYPE_STRING},
        {.name = "b", .type.kind = TYPE_BOOLEAN},
        {.name = "i", .type.kind = TYPE_INT},
        {.name = "t", .type.kind = TYPE_TIMESTAMP},
        {.name = "f", .type.kind = TYPE_FLOAT},
        {.name = "r", .type.kind = TYPE_DOUBLE},
        {.name = "d", .type = {TYPE_DECIMAL, 20, .scale = 2}},
        {.name = "u", .type.kind = TYPE_UUID},
    };
    static Arena arena;
    static TableShape shape;

    if (shape.spec_count > 0)
        return &shape;
    TableMetadata *plain =
        metadata_create("/t", &(Schema){fields, COUNT_OF(fields)}, (Properties){0});
    TableMetadata *arranged;
    Term terms[COUNT_OF(fields)];
    Arrangement wanted = {DELETES_VECTOR, {terms, COUNT_OF(terms)}, {terms, 1}};
    ArrangementWish wish = {.schema = &shape.schema, .arrangement = &wanted};
    ArrangementUpdate update;
    Error err;

    for (size_t i = 0; i < COUNT_OF(terms); i++)
        terms[i] = (Term){.field_id = (int32_t)i + 1};
    plain->file = text_copy("/v1");
    CHECK(table_shape_read(plain, &arena, &shape, &err) &&
          arrangement_update_plan(plain, &shape, &wish, &update, &err) &&
          metadata_apply(plain, &(MetadataUpdate){.arrangement = &update}, &arranged, &err) &&
          table_shape_read(arranged, &arena, &shape, &err));
    arrangement_update_free(&update);
    metadata_free(arranged);
    metadata_free(plain);
    return &shape;
}

#endif
