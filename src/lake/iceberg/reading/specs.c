#include "lake/iceberg/reading/specs.h"

#include <xxhash.h>

#include "lake/iceberg/metadata/partition_avro.h"
#include "lake/iceberg/metadata/schema_json.h"
#include "lake/iceberg/metadata/terms_json.h"
#include "lake/iceberg/reading/columns.h"

#define VAGUE "has a field whose type walberg cannot tell"

enum {
    NO_FIELD_ID = -1
};

static bool parse_field(const json_t *table, const json_t *json, Arena *arena, Term *term,
                        Field *field)
{
    json_t *alone = memory_require(json_pack("[o]", json_deep_copy(json)));
    Terms terms;
    Field source;
    Error err;
    bool is_known = terms_json_parse(alone, arena, &terms);

    json_decref(alone);
    *term = is_known ? terms.items[0] : (Term){NO_FIELD_ID, {TRANSFORM_VOID, 0}, false, false};
    if (!is_known || !schema_json_parse_id(json_object_get(json, "field-id"), &field->id) ||
        !columns_find_field(table, term->field_id, arena, &source, &err) ||
        !transform_fits(term->transform, source.type))
        return false;
    field->type = transform_result(term->transform, source.type);
    return true;
}

/* Partitions of two specs differ by their twin ids, though their terms may be the same. */
static PartitionSpec parse_spec(const json_t *table, int64_t id, const json_t *fields, Arena *arena)
{
    size_t count = json_array_size(fields);
    Term *terms = ARENA_ARRAY(arena, Term, count);
    PartitionSpec spec = {.id = id,
                          .refusal = count > TERMS_MAX ? VAGUE : NULL,
                          .terms = {terms, count},
                          .fields = {ARENA_ARRAY(arena, Field, count), count}};
    Buffer head = {0};

    for (size_t i = 0; i < count; i++)
        if (!parse_field(table, json_array_get(fields, i), arena, &terms[i],
                         &spec.fields.fields[i]))
            spec.refusal = VAGUE;
    if (spec.refusal == NULL && count > 0)
        partition_start(&head, spec.terms, (int32_t)id);
    spec.head = arena_slice(arena, buffer_slice(&head));
    buffer_free(&head);
    return spec;
}

Specs specs_parse(const json_t *table, Arena *arena)
{
    const json_t *list = json_object_get(table, "partition-specs");
    size_t count = list != NULL ? json_array_size(list) : 1;
    PartitionSpec *specs = ARENA_ARRAY(arena, PartitionSpec, count);

    if (list == NULL) /* as format version 1 allows */
        specs[0] = parse_spec(table, 0, json_object_get(table, "partition-spec"), arena);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *json = json_array_get(list, i);

        specs[i] = parse_spec(table, json_integer_value(json_object_get(json, "spec-id")),
                              json_object_get(json, "fields"), arena);
    }
    return (Specs){specs, count};
}

const PartitionSpec *specs_find(Specs specs, int64_t id)
{
    static const PartitionSpec missing = {.refusal = "is missing"};

    for (size_t i = 0; i < specs.count; i++)
        if (specs.items[i].id == id)
            return &specs.items[i];
    return &missing;
}

/* Floats and decimals are left out, since their bytes change when their column is widened. That
 * takes some partitions for one, where the path in each position delete still tells files apart. */
static uint64_t hash_values(const AvroValue *values)
{
    uint64_t hash = 0;

    for (size_t i = 0; avro_is(values, AVRO_RECORD) && i < values->count; i++) {
        const AvroValue *value = &values->items[i];

        if (avro_is(value, AVRO_LONG) || avro_is(value, AVRO_BOOLEAN))
            hash = XXH3_64bits_withSeed(&value->number, sizeof value->number, hash + i);
        else if (avro_is(value, AVRO_BYTES))
            hash = XXH3_64bits_withSeed(value->bytes.data, value->bytes.size, hash + i);
    }
    return hash;
}

bool spec_decode_partition(const PartitionSpec *spec, const AvroValue *record, Buffer *out)
{
    if (spec->refusal == NULL)
        return partition_avro_decode(spec, record, out);
    partition_start(out, (Terms){&(Term){.field_id = NO_FIELD_ID}, 1}, (int32_t)spec->id);
    partition_add(out, (Scalar){.number = hash_values(record)});
    return true;
}
