#include "lake/iceberg/metadata/arrangement_update.h"

#include <ctype.h>

#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/metadata/schema_json.h"
#include "lake/iceberg/metadata/terms_json.h"

typedef struct {
    const TableMetadata *base;
    const TableShape *shape;
    const Schema *schema;
    ArrangementUpdate *update;
    Arena arena;
    LIST(PartitionSpec) specs; /* those of the base that we can follow, and the new ones */
} Plan;

static int64_t next_id(const Plan *plan, const char *list_key, const char *id_key)
{
    const json_t *list = json_object_get(plan->base->root, list_key);
    int64_t highest = 0;

    for (size_t i = 0; i < json_array_size(list); i++) {
        int64_t id = json_integer_value(json_object_get(json_array_get(list, i), id_key));

        highest = MAX_OF(highest, id);
    }
    return highest + 1;
}

static bool is_name_taken(const Plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->specs.count; i++)
        if (schema_find(&plan->specs.items[i].fields, name) != NULL)
            return true;
    return schema_find(plan->schema, name) != NULL;
}

/* Not even an identity field takes its column's name. A spec stays for good, and Java would not
 * load the table once another column had that name. Some Avro readers allow only ASCII. */
static const char *choose_name(Plan *plan, const Field *source, Transform transform)
{
    Buffer stem = {0};

    for (const unsigned char *at = (const unsigned char *)source->name; *at != '\0'; at++)
        if ((*at & 0xC0) != 0x80)
            buffer_append_byte(&stem, *at < 0x80 && isalnum(*at) ? *at : '_');
    buffer_printf(&stem, "_%s", transform_name(transform.kind));
    if (transform.width > 0)
        buffer_printf(&stem, "_%d", transform.width);
    const char *name = arena_text(&plan->arena, buffer_text(&stem));

    for (size_t number = 2; is_name_taken(plan, name); number++)
        name = arena_printf(&plan->arena, "%s_%zu", buffer_text(&stem), number);
    buffer_free(&stem);
    return name;
}

/* A term keeps its name and its id from spec to spec. */
static const Field *find_field(const Plan *plan, const Term *term, const Schema *used)
{
    for (size_t i = 0; i < plan->specs.count; i++) {
        const PartitionSpec *spec = &plan->specs.items[i];

        for (size_t j = 0; j < spec->fields.count; j++)
            if (terms_equal((Terms){&spec->terms.items[j], 1}, (Terms){term, 1}) &&
                schema_find_id(used, spec->fields.fields[j].id) == NULL)
                return &spec->fields.fields[j];
    }
    return NULL;
}

static bool add_field(Plan *plan, PartitionSpec *spec, Error *err)
{
    const Term *term = &spec->terms.items[spec->fields.count];
    const Field *known = find_field(plan, term, &spec->fields);
    Field field;

    if (known != NULL) {
        field = *known;
    } else if (plan->update->last_partition_id < FIELD_ID_MAX) {
        field = (Field){
            .id = (int32_t)++plan->update->last_partition_id,
            .name =
                choose_name(plan, schema_find_id(plan->schema, term->field_id), term->transform),
        };
    } else {
        return error_set(err, ERROR_DECISION, "it has used up the ids for partition fields");
    }
    spec->fields.fields[spec->fields.count++] = field;
    return true;
}

static bool add_spec(Plan *plan, Terms terms, int64_t *id, Error *err)
{
    json_t *added = plan->update->added_specs;

    CHECK(terms_fit(terms, plan->schema));
    *id = next_id(plan, "partition-specs", "spec-id") + (int64_t)json_array_size(added);
    LIST_PUSH(&plan->specs,
              (PartitionSpec){.id = *id,
                              .terms = terms_copy(terms, &plan->arena),
                              .fields.fields = ARENA_ARRAY(&plan->arena, Field, terms.count)});
    PartitionSpec *spec = &plan->specs.items[plan->specs.count - 1];

    while (spec->fields.count < terms.count)
        if (!add_field(plan, spec, err))
            return false;
    json_build_append(added, json_build("{s:I, s:o}", "spec-id", (json_int_t)*id, "fields",
                                        terms_json_of_spec(terms, &spec->fields)));
    return true;
}

/* Terms by a column that is gone stand for none: see table_shape_home. */
static bool require_spec(Plan *plan, Terms terms, int64_t *id, Error *err)
{
    if (!terms_fit(terms, plan->schema))
        terms = (Terms){0};
    *id = INT64_MAX;
    for (size_t i = 0; i < plan->specs.count; i++)
        if (terms_equal(plan->specs.items[i].terms, terms))
            *id = MIN_OF(*id, plan->specs.items[i].id);
    return *id != INT64_MAX || add_spec(plan, terms, id, err);
}

static bool require_specs_of(Plan *plan, const NewFile *file, Error *err)
{
    for (size_t i = 0; i < new_file_entry_count(file); i++) {
        Slice partition = new_file_entry(file, i).partition;
        PartitionParts parts;
        int64_t id;

        if (table_shape_spec_of(plan->shape, partition) != NULL)
            continue;
        partition_unpack(partition, &parts);
        if (parts.twin_id != 0)
            return error_set(err, ERROR_RETRY, "another engine has removed a partition spec");
        if (!require_spec(plan, (Terms){parts.terms, parts.count}, &id, err))
            return false;
    }
    return true;
}

static void set_order(Plan *plan, Terms terms)
{
    ArrangementUpdate *update = plan->update;

    update->order_id = table_shape_order_id(plan->shape, terms_hash(terms));
    if (update->order_id >= 0)
        return;
    update->order_id = terms.count > 0 ? next_id(plan, "sort-orders", "order-id") : SORT_ORDER_NONE;
    json_build_append(update->added_orders,
                      json_build("{s:I, s:o}", "order-id", (json_int_t)update->order_id, "fields",
                                 terms_json_of_order(terms)));
}

/* By the JSON, since the order may be one that we cannot follow. */
static bool loses_sort_column(const Plan *plan)
{
    const json_t *order = metadata_sort_order(plan->base, plan->base->order_id);
    const json_t *fields = json_object_get(order, "fields");

    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *id = json_object_get(json_array_get(fields, i), "source-id");

        if (schema_find_id(plan->schema, (int32_t)json_integer_value(id)) == NULL)
            return true;
    }
    return false;
}

/* Java loads no table whose default spec or order is by a column that is gone. */
static bool set_defaults(Plan *plan, const Arrangement *wanted, Error *err)
{
    Arrangement old = plan->shape->arrangement;
    Arrangement next = wanted != NULL ? *wanted : old;

    if (!terms_fit(next.partitioning, plan->schema))
        next.partitioning = (Terms){0};
    if (!terms_fit(next.order, plan->schema))
        next.order = (Terms){0};
    if (wanted != NULL && wanted->deletes == DELETES_VECTOR)
        plan->update->format_version = ICEBERG_FORMAT_VECTORS;
    if (!terms_equal(next.order, old.order) || loses_sort_column(plan))
        set_order(plan, next.order);
    return terms_equal(next.partitioning, old.partitioning) ||
           require_spec(plan, next.partitioning, &plan->update->spec_id, err);
}

static bool check_names(const Plan *plan, const PartitionSpec *spec, Error *err)
{
    for (size_t i = 0; i < spec->fields.count; i++) {
        const char *name = spec->fields.fields[i].name;
        const Field *column = schema_find(plan->schema, name);
        const Field *before = schema_find(&plan->shape->schema, name);
        const Term *term = &spec->terms.items[i];

        if (column == NULL || (before != NULL && before->id == column->id) ||
            (column->id == term->field_id && term->transform.kind == TRANSFORM_IDENTITY))
            continue;
        return error_set(err, ERROR_DECISION,
                         "its new column \"%s\" has the name of one of its partition fields, which "
                         "Iceberg forbids",
                         name);
    }
    return true;
}

static bool take_specs(Plan *plan, Error *err)
{
    int64_t *last_id = &plan->update->last_partition_id;
    bool all_fit = true;

    for (size_t i = 0; i < plan->shape->spec_count; i++) {
        const PartitionSpec *spec = &plan->shape->specs[i];

        if (spec->refusal != NULL)
            continue;
        if (!check_names(plan, spec, err))
            return false;
        LIST_PUSH(&plan->specs, *spec);
        *last_id = MAX_OF(*last_id, (int64_t)schema_highest_id(&spec->fields));
        all_fit &= terms_fit(spec->terms, plan->schema);
    }
    return all_fit || require_spec(plan, (Terms){0}, &(int64_t){0}, err);
}

bool arrangement_update_plan(const TableMetadata *base, const TableShape *shape,
                             const ArrangementWish *wish, ArrangementUpdate *out, Error *err)
{
    Plan plan = {.base = base, .shape = shape, .schema = wish->schema, .update = out};

    *out = (ArrangementUpdate){
        .format_version = base->format_version,
        .added_specs = json_build("[]"),
        .added_orders = json_build("[]"),
        .spec_id = base->spec_id,
        .order_id = base->order_id,
        .last_partition_id = MAX_OF(base->last_partition_id, (int64_t)LAST_PARTITION_ID_NONE),
    };
    bool ok = take_specs(&plan, err);

    for (size_t i = 0; ok && i < wish->count; i++)
        ok = require_specs_of(&plan, &wish->files[i], err);
    ok = ok && set_defaults(&plan, wish->arrangement, err);
    free(plan.specs.items);
    arena_free(&plan.arena);
    return ok;
}

bool arrangement_update_changes(const ArrangementUpdate *update, const TableMetadata *base)
{
    return update->format_version != base->format_version || update->spec_id != base->spec_id ||
           update->order_id != base->order_id || json_array_size(update->added_specs) > 0;
}

void arrangement_update_free(ArrangementUpdate *update)
{
    json_decref(update->added_specs);
    json_decref(update->added_orders);
    *update = (ArrangementUpdate){0};
}
