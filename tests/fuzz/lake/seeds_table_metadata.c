/* The first versions of a table. One of them arranges it, and the last is compressed. */
#include "lake/iceberg/metadata/metadata_update.h"
#include "support/seed_file.h"

enum {
    VERSION_COUNT = 6
};

static ArrangementUpdate plan_arrangement(const TableMetadata *base, bool changes)
{
    const Term terms[] = {{.field_id = 1, .transform = {TRANSFORM_BUCKET, 4}},
                          {.field_id = 1, .descends = true}};
    Arrangement wanted = {DELETES_VECTOR, {terms, 1}, {terms, 2}};
    Arena arena = {0};
    TableShape shape;
    ArrangementWish wish = {.schema = &shape.schema, .arrangement = changes ? &wanted : NULL};
    ArrangementUpdate update;
    Error err;

    CHECK(table_shape_read(base, &arena, &shape, &err) &&
          arrangement_update_plan(base, &shape, &wish, &update, &err));
    arena_free(&arena);
    return update;
}

int main(int argc, char **argv)
{
    Schema members = {&(Field){.name = "m", .type = {.kind = TYPE_INT, .is_list = true}}, 1};
    Field fields[] = {
        {.name = "id", .type.kind = TYPE_LONG, .required = true, .is_key = true},
        {.name = "1 é😀", .type = {TYPE_DECIMAL, 9, 2, .is_list = true}},
        {.name = "s", .type = {.kind = TYPE_STRUCT, .is_list = true, .members = &members}},
    };
    const Property stamp[] = {
        {"walberg.format-version", "1"},
        {"walberg.owner", "main"},
        {"walberg.epoch", "1"},
        {"walberg.deletes", "vector"},
        {"walberg.snapshot-id", "1"},
        {"walberg.sequence-number", "1"},
        {"walberg.key-columns", "[\"id\"]"},
        {"walberg.source-columns", "new"},
        {"walberg.source-columns.until-2", "old"},
        {"write.metadata.metrics.column.id", "full"},
        {"schema.name-mapping.default", "[{\"field-id\":1,\"names\":[\"id\",\"key\"]}]"},
    };
    const Property summary[] = {{"operation", "append"}, {"total-files-size", "10"}};
    const Property gzip = {"write.metadata.compression-codec", "gzip"};
    TableMetadata *metadata = metadata_create("/t", &(Schema){fields, COUNT_OF(fields)},
                                              (Properties){stamp, COUNT_OF(stamp)});

    CHECK(argc == 2);
    for (int version = 1; version <= VERSION_COUNT; version++) {
        NewSnapshot snapshot = {version, version, "/list", {summary, COUNT_OF(summary)}, 5};
        ArrangementUpdate arrangement = plan_arrangement(metadata, version == VERSION_COUNT / 2);
        MetadataUpdate update = {.snapshot = &snapshot,
                                 .properties = {&gzip, version == VERSION_COUNT - 1},
                                 .arrangement = &arrangement};
        TableMetadata *next;
        Buffer bytes = {0};
        Error err;

        metadata->file = text_format("v%d", version);
        metadata_serialize(metadata, &bytes);
        seed_file_write(argv[1], metadata->file, &bytes);
        CHECK(metadata_apply(metadata, &update, &next, &err));
        arrangement_update_free(&arrangement);
        metadata_free(metadata);
        metadata = next;
    }
    metadata_free(metadata);
    return 0;
}
