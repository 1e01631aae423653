#include "lake/iceberg/metadata/table_shape.h"

#include <inttypes.h>

#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/json_text.h"
#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/metadata/schema_json.h"
#include "lake/iceberg/metadata/terms_json.h"

typedef struct {
    const TableMetadata *metadata;
    Arena *arena;
    TableShape *shape;
} Reading;

/* Files that lack such a column read as its default, and a rewrite would store NULL instead. */
static bool check_no_defaults(const TableMetadata *metadata, const Schema *schema, Error *err)
{
    const json_t *fields = json_object_get(metadata->schema, "fields");

    for (size_t i = 0; i < schema->count; i++) {
        const json_t *value = json_object_get(json_array_get(fields, i), "initial-default");

        if (value != NULL && !json_is_null(value))
            return error_set(err, ERROR_DECISION,
                             "its column \"%s\" has an initial default, which walberg cannot keep "
                             "when it rewrites files",
                             schema->fields[i].name);
    }
    return true;
}

bool table_shape_read_schema(const TableMetadata *metadata, Arena *arena, Schema *out, Error *err)
{
    if (!metadata_is_writable(metadata))
        return error_set(err, ERROR_DECISION,
                         "it has Iceberg format version %" PRId64 ", not %d or %d",
                         metadata->format_version, ICEBERG_FORMAT_VERSION, ICEBERG_FORMAT_VECTORS);
    return schema_json_parse(metadata->schema, arena, out, err) &&
           schema_json_mark_key_columns(metadata_property(metadata, KEY_COLUMNS_PROPERTY), out,
                                        err) &&
           check_no_defaults(metadata, out, err);
}

/* Gives the spec's refusal. */
static const char *read_field(const Reading *reading, const json_t *json, PartitionSpec *spec,
                              size_t index)
{
    const Term *term = &spec->terms.items[index];
    const Field *source = schema_find_id(&reading->shape->schema, term->field_id);
    Field *field = &spec->fields.fields[index];
    const char *name = json_text_at(json, "name");
    Field dropped;

    if (name == NULL || !schema_json_parse_id(json_object_get(json, "field-id"), &field->id) ||
        schema_find_id(&(Schema){spec->fields.fields, index}, field->id) != NULL ||
        term->descends || term->puts_nulls_last)
        return "has a malformed field";
    spec->lacks_source |= source == NULL;
    if (source == NULL &&
        schema_json_find_field(reading->metadata->root, term->field_id, reading->arena, &dropped))
        source = &dropped;
    if (source == NULL || !transform_fits(term->transform, source->type))
        return "has a transform that fits none of the table's columns";
    field->name = arena_text(reading->arena, name);
    field->type = transform_result(term->transform, source->type);
    return NULL;
}

static const char *read_spec(const Reading *reading, const json_t *fields, PartitionSpec *spec)
{
    const char *refusal = NULL;

    if (!terms_json_parse(fields, reading->arena, &spec->terms))
        return "has a transform that walberg does not know";
    if (spec->terms.count > TERMS_MAX)
        return arena_printf(reading->arena, "has more than %d fields", TERMS_MAX);
    spec->fields.count = spec->terms.count;
    spec->fields.fields = ARENA_ARRAY(reading->arena, Field, spec->terms.count);
    for (size_t i = 0; refusal == NULL && i < spec->terms.count; i++)
        refusal = read_field(reading, json_array_get(fields, i), spec, i);
    return refusal;
}

static Slice head_of(const Reading *reading, const PartitionSpec *spec)
{
    const TableShape *shape = reading->shape;
    bool is_twin = false;
    Buffer bytes = {0};

    for (size_t i = 0; i < shape->spec_count; i++)
        is_twin |= shape->specs[i].refusal == NULL && shape->specs[i].id < spec->id &&
                   terms_equal(shape->specs[i].terms, spec->terms);
    partition_start(&bytes, spec->terms, is_twin ? (int32_t)spec->id : 0);
    Slice head = arena_slice(reading->arena, buffer_slice(&bytes));

    buffer_free(&bytes);
    return head;
}

static bool read_id(const json_t *json, const char *key, int64_t *out, Error *err)
{
    *out = json_integer_value(json_object_get(json, key));
    return (json_is_integer(json_object_get(json, key)) && *out >= 0 && *out < INT32_MAX) ||
           error_set(err, ERROR_FATAL, "a \"%s\" of it is missing or malformed", key);
}

static bool read_specs(const Reading *reading, Error *err)
{
    const json_t *list = json_object_get(reading->metadata->root, "partition-specs");
    size_t count = json_array_size(list);
    PartitionSpec *specs = ARENA_ARRAY(reading->arena, PartitionSpec, count);

    for (size_t i = 0; i < count; i++) {
        const json_t *json = json_array_get(list, i);

        if (!read_id(json, "spec-id", &specs[i].id, err))
            return false;
        for (size_t j = 0; j < i; j++)
            if (specs[j].id == specs[i].id)
                return error_set(err, ERROR_FATAL, "two of its partition specs have the same id");
        specs[i].refusal = read_spec(reading, json_object_get(json, "fields"), &specs[i]);
    }
    reading->shape->specs = specs;
    reading->shape->spec_count = count;
    for (size_t i = 0; i < count; i++)
        if (specs[i].refusal == NULL)
            specs[i].head = head_of(reading, &specs[i]);
    return true;
}

static bool read_orders(const Reading *reading, Error *err)
{
    const json_t *list = json_object_get(reading->metadata->root, "sort-orders");
    SortOrder *orders = ARENA_ARRAY(reading->arena, SortOrder, json_array_size(list));
    TableShape *shape = reading->shape;

    shape->orders = orders;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *json = json_array_get(list, i);
        SortOrder order;

        if (!read_id(json, "order-id", &order.id, err))
            return false;
        if (!terms_json_parse(json_object_get(json, "fields"), reading->arena, &order.terms))
            continue;
        orders[shape->order_count++] = order;
        if (order.id == reading->metadata->order_id && terms_fit(order.terms, &shape->schema))
            shape->arrangement.order = order.terms;
    }
    return true;
}

static bool read_partitioning(const Reading *reading, Error *err)
{
    const PartitionSpec *spec;

    if (!table_shape_spec(reading->shape, reading->metadata->spec_id, &spec, err))
        return false;
    reading->shape->arrangement.partitioning = spec->terms;
    return !spec->lacks_source ||
           error_set(err, ERROR_DECISION, "it is partitioned by a column that it no longer has");
}

static bool read_delete_kind(const TableMetadata *metadata, DeleteKind *out, Error *err)
{
    const char *name = metadata_property(metadata, DELETES_PROPERTY);

    return name == NULL || delete_kind_parse(name, out) ||
           error_set(err, ERROR_DECISION,
                     "its property " DELETES_PROPERTY
                     " is \"%s\", which this walberg does not know",
                     name);
}

bool table_shape_read(const TableMetadata *metadata, Arena *arena, TableShape *out, Error *err)
{
    Reading reading = {metadata, arena, out};

    *out =
        (TableShape){.format_version = metadata->format_version, .schema_id = metadata->schema_id};
    if (!table_shape_read_schema(metadata, arena, &out->schema, err) ||
        !read_specs(&reading, err) || !read_partitioning(&reading, err) ||
        !read_orders(&reading, err) || !read_delete_kind(metadata, &out->arrangement.deletes, err))
        return false;
    if (metadata->next_row_id < 0)
        return error_set(err, ERROR_FATAL, "its \"next-row-id\" is missing or malformed");
    /* The property alone, set by hand, does not make vectors legal. */
    if (out->arrangement.deletes == DELETES_VECTOR && out->format_version != ICEBERG_FORMAT_VECTORS)
        out->arrangement.deletes = DELETES_POSITION;
    out->schema_text = json_build_string(metadata->schema, arena);
    return true;
}

bool table_shape_spec(const TableShape *shape, int64_t id, const PartitionSpec **out, Error *err)
{
    for (size_t i = 0; i < shape->spec_count; i++) {
        *out = &shape->specs[i];
        if ((*out)->id == id)
            return (*out)->refusal == NULL ||
                   error_set(err, ERROR_DECISION, "its partition spec %" PRId64 " %s", id,
                             (*out)->refusal);
    }
    return error_set(err, ERROR_FATAL, "the table has no partition spec %" PRId64, id);
}

const PartitionSpec *table_shape_spec_of(const TableShape *shape, Slice partition)
{
    Slice head = partition_spec(partition);

    for (size_t i = 0; i < shape->spec_count; i++)
        if (shape->specs[i].refusal == NULL && slice_equal(shape->specs[i].head, head))
            return &shape->specs[i];
    return NULL;
}

const PartitionSpec *table_shape_home(const TableShape *shape, Slice partition)
{
    const PartitionSpec *spec = table_shape_spec_of(shape, partition);

    return spec != NULL && !spec->lacks_source ? spec : table_shape_spec_of(shape, (Slice){0});
}

int64_t table_shape_order_id(const TableShape *shape, uint64_t hash)
{
    for (size_t i = 0; i < shape->order_count; i++)
        if (terms_hash(shape->orders[i].terms) == hash)
            return shape->orders[i].id;
    return -1;
}

uint64_t table_shape_order_hash(const TableShape *shape, int64_t id)
{
    for (size_t i = 0; i < shape->order_count; i++)
        if (shape->orders[i].id == id)
            return terms_hash(shape->orders[i].terms);
    return 0;
}
