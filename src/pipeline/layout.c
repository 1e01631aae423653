#include "pipeline/layout.h"

#include <inttypes.h>
#include <jansson.h>
#include <xxhash.h>

#include "base/text.h"

enum {
    FIELDS_VERSION = 1
};

static Layout *create(const Schema *schema)
{
    Layout *layout = NEW(Layout);

    atomic_init(&layout->holders, 1);
    layout->schema = schema_copy(schema, &layout->arena);
    return layout;
}

/* It leaves out the ids, which a new table gets only as it is made. */
static const char *digest_of(const Schema *schema, Arena *arena)
{
    uint64_t digest = 0;

    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];
        char type[TYPE_TEXT_SIZE];

        type_format(field->type, type);
        digest = XXH3_64bits_withSeed(field->name, strlen(field->name), digest);
        digest = XXH3_64bits_withSeed(type, strlen(type), digest + field->is_key);
    }
    return arena_printf(arena, "%016" PRIx64, digest);
}

static const char *format_fields(Layout *layout)
{
    json_t *origins = memory_require(json_array());
    json_t *ids = memory_require(json_array());

    for (size_t i = 0; i < layout->schema.count; i++) {
        CHECK(json_array_append_new(origins, json_integer(layout->schema.fields[i].origin)) == 0);
        CHECK(json_array_append_new(ids, json_integer(layout->schema.fields[i].id)) == 0);
    }
    json_t *root = memory_require(json_pack("{si ss so so ss}", "version", FIELDS_VERSION, "table",
                                            layout->identity, "origins", origins, "ids", ids,
                                            "digest", digest_of(&layout->schema, &layout->arena)));
    char *text = memory_require(json_dumps(root, JSON_COMPACT));
    const char *kept = arena_text(&layout->arena, text);

    free(text);
    json_decref(root);
    return kept;
}

static bool are_origins(const json_t *origins, size_t count)
{
    bool ok = json_array_size(origins) == count;

    for (size_t i = 0; ok && i < count; i++) {
        json_int_t origin = json_integer_value(json_array_get(origins, i));

        ok = origin > 0 && origin <= UINT32_MAX;
        for (size_t other = 0; ok && other < i; other++)
            ok = json_integer_value(json_array_get(origins, other)) != origin;
    }
    return ok;
}

static bool fits(const json_t *root, Layout *layout)
{
    const json_t *ids = json_object_get(root, "ids");
    bool ok = json_integer_value(json_object_get(root, "version")) == FIELDS_VERSION &&
              json_is_string(json_object_get(root, "table")) &&
              json_array_size(ids) == layout->schema.count &&
              are_origins(json_object_get(root, "origins"), layout->schema.count) &&
              text_equal(json_string_value(json_object_get(root, "digest")),
                         digest_of(&layout->schema, &layout->arena));

    for (size_t i = 0; ok && i < layout->schema.count; i++) {
        json_int_t id = json_integer_value(json_array_get(ids, i));

        ok = id == 0 || id == layout->schema.fields[i].id;
    }
    return ok;
}

static const char *keep(Layout *layout, const char *text)
{
    return text != NULL ? arena_text(&layout->arena, text) : NULL;
}

const Layout *layout_read(const Schema *schema, SourceDescription description, const char *fields)
{
    Layout *layout = create(schema);
    json_t *root = json_loads(fields, 0, NULL);
    bool has_origins = fits(root, layout);
    const json_t *origins = has_origins ? json_object_get(root, "origins") : NULL;

    for (size_t i = 0; i < schema->count; i++)
        layout->schema.fields[i].origin = (uint32_t)json_integer_value(json_array_get(origins, i));
    if (has_origins)
        layout->identity = keep(layout, json_string_value(json_object_get(root, "table")));
    layout->description =
        (SourceDescription){keep(layout, description.table), keep(layout, description.columns)};
    layout->fields = keep(layout, fields);
    json_decref(root);
    return layout;
}

static const Field *find_earlier(const Layout *before, const char *identity, const Field *field,
                                 size_t guess)
{
    bool has_origins = text_equal(before->identity, identity);

    for (size_t step = 0; step < before->schema.count; step++) {
        const Field *earlier = &before->schema.fields[(guess + step) % before->schema.count];

        if (has_origins ? earlier->origin == field->origin : text_equal(earlier->name, field->name))
            return earlier;
    }
    return NULL;
}

const Layout *layout_follow(const Layout *before, const SourceTable *source, Table *table)
{
    Layout *layout = create(&source->schema);

    layout->source = source_table_hold(source);
    layout->identity = source->identity;
    layout->description = source->description;
    for (size_t i = 0; before != NULL && i < layout->schema.count; i++) {
        Field *field = &layout->schema.fields[i];
        const Field *earlier = find_earlier(before, source->identity, field, i);

        if (earlier == NULL || !type_promotes(earlier->type, field->type))
            continue;
        field->id = earlier->id;
        field->element_id = earlier->element_id;
    }
    if (table != NULL)
        table_assign_ids(table, &layout->schema);
    layout->fields = format_fields(layout);
    return layout;
}

bool layout_equal(const Layout *a, const Layout *b)
{
    return text_equal(a->fields, b->fields) &&
           text_equal(a->description.table, b->description.table) &&
           text_equal(a->description.columns, b->description.columns);
}

void layout_list_changes(const Layout *before, const Layout *after, const char *position,
                         SchemaChanges *changes)
{
    Arena arena = {0};
    Schema earlier = schema_copy(&before->schema, &arena);

    for (size_t i = 0; !text_equal(before->identity, after->identity) && i < earlier.count; i++)
        earlier.fields[i].origin = 0;
    schema_changes_add_columns(changes, (ColumnSet){&earlier, before->description.columns},
                               (ColumnSet){&after->schema, after->description.columns}, position);
    arena_free(&arena);
}

const Layout *layout_hold(const Layout *layout)
{
    if (layout != NULL)
        atomic_fetch_add(&((Layout *)layout)->holders, 1);
    return layout;
}

void layout_release(const Layout *layout)
{
    Layout *own = (Layout *)layout;

    if (own == NULL || atomic_fetch_sub(&own->holders, 1) > 1)
        return;
    source_table_release(own->source);
    arena_free(&own->arena);
    free(own);
}

void layout_put(const Layout **holder, const Layout *layout)
{
    layout_release(*holder);
    *holder = layout;
}
