#include <xxhash.h>

#include "source/postgres/draft.h"
#include "source/postgres/given.h"
#include "source/postgres/oid.h"
#include "source/postgres/tuple.h"
#include "source/postgres/xid.h"

static void collect_leaves(Draft *draft, const Relation *relation)
{
    if (relation->kind != 'p')
        LIST_PUSH(&draft->leaves, relation);
    for (const Relation *child = relation->first_child; child != NULL; child = child->next_sibling)
        collect_leaves(draft, child);
}

static bool check_logged(const Draft *draft, Error *err)
{
    const char *reason = relation_why_unlogged(draft->root);

    if (reason != NULL) {
        error_set(err, ERROR_USAGE, "%s is %s, so its changes are not in the log",
                  draft->root->label, reason);
        return error_hint(err, "take it out of --tables");
    }
    for (size_t i = 0; i < draft->leaves.count; i++) {
        const Relation *leaf = draft->leaves.items[i];

        if (relation_why_unlogged(leaf) == NULL)
            continue;
        error_set(err, ERROR_USAGE, "its partition %s is %s, so its changes are not in the log",
                  leaf->label, leaf->kind == 'r' ? "unlogged" : "a foreign table");
        return error_hint(err,
                          "leave it out with --exclude-tables %s, or name just its other "
                          "partitions in --tables",
                          draft->root->label);
    }
    return true;
}

/* Before version 16 a partition can generate a column that its parent does not. */
static bool check_leaf_columns(const Draft *draft, const Relation *leaf, Error *err)
{
    for (size_t i = 0; i < leaf->attribute_count; i++) {
        const Attribute *attribute = &leaf->attributes[i];

        if (attribute->is_published ||
            schema_find(&draft->table->base.schema, attribute->name) == NULL)
            continue;
        error_set(err, ERROR_USAGE,
                  "its partition %s generates the column \"%s\", so that is not in the log",
                  leaf->label, attribute->name);
        return error_hint(err, "detach it, drop that expression and attach it again; or name the "
                               "partitions in --tables");
    }
    return true;
}

static bool check_published(const Draft *draft, Error *err)
{
    for (size_t i = 0; i < draft->leaves.count; i++) {
        const Relation *leaf = draft->leaves.items[i];

        if ((draft->catalog->given.oid != 0 && !given_check_leaf(draft->catalog, leaf, err)) ||
            !check_leaf_columns(draft, leaf, err))
            return false;
    }
    return true;
}

/* Types nest no deeper than Postgres's own stack allows. */
static void append_definition(const Catalog *catalog, uint32_t oid, Buffer *out,
                              uint32_t *defined_by)
{
    const CatalogType *type = catalog_type(catalog, oid);

    if (type == NULL)
        return;
    if (type->definition[0] != '\0')
        buffer_printf(out, "%s%s", out->size > 0 ? " " : "", type->definition);
    if (type->defined_by != 0 && (*defined_by == 0 || xid_precedes(*defined_by, type->defined_by)))
        *defined_by = type->defined_by;
    append_definition(catalog, type->base_oid, out, defined_by);
    append_definition(catalog, type->element_oid, out, defined_by);
    for (size_t i = 0; i < type->parts.count; i++)
        append_definition(catalog, type->parts.items[i], out, defined_by);
}

/* A key with a column that is not mirrored is no key in the lake. */
static unsigned find_key_place(const Relation *root, const Attribute *attribute)
{
    unsigned place = 0;

    for (size_t i = 0; i < root->index_count; i++) {
        Numbers key = root->indexes[i].columns;

        for (size_t part = 0; root->indexes[i].is_primary && part < key.count; part++) {
            const Attribute *other = relation_attribute(root, key.items[part]);

            if (other == NULL || !other->is_published)
                return 0;
            if (other == attribute)
                place = (unsigned)part + 1;
        }
    }
    return place;
}

static SourceColumn make_note(const Draft *draft, const Attribute *attribute, PgType source)
{
    Arena *arena = &draft->table->base.arena;
    const CatalogType *type = catalog_type(draft->catalog, source.oid);
    const char **labels = ARENA_ARRAY(arena, const char *, type->labels.count);

    for (size_t i = 0; i < type->labels.count; i++)
        labels[i] = arena_text(arena, type->labels.items[i]);
    return (SourceColumn){
        .type_schema = arena_text(arena, type->space),
        .type_name = arena_text(arena, type->name),
        .category = type->category,
        .is_array = source.is_array,
        .modifier = source.modifier,
        .labels = {labels, type->labels.count},
        .not_null = attribute->not_null,
        .key_place = find_key_place(draft->root, attribute),
    };
}

static const uint32_t *copy_label_versions(const Draft *draft, PgType source)
{
    const CatalogType *type = catalog_type(draft->catalog, source.oid);
    uint32_t *versions = ARENA_ARRAY(&draft->table->base.arena, uint32_t, type->labels.count);

    for (size_t i = 0; i < MIN_OF(type->labels.count, type->label_versions.count); i++)
        versions[i] = type->label_versions.items[i];
    return versions;
}

static void add_column(Draft *draft, const Attribute *attribute)
{
    Arena *arena = &draft->table->base.arena;
    Schema *schema = &draft->table->base.schema;
    Buffer definition = {0};
    uint32_t defined_by = 0;
    PgType source;

    /* The catalog holds every type that a column uses, directly or not. */
    CHECK(catalog_resolve_type(draft->catalog, attribute->type_oid, attribute->type_modifier,
                               &source));
    Type type = pg_type_default(source);

    append_definition(draft->catalog, attribute->type_oid, &definition, &defined_by);
    draft->table->columns[schema->count] = (PgColumn){
        .note = make_note(draft, attribute, source),
        .type_name = arena_text(arena, attribute->type_name),
        .type_oid = attribute->type_oid,
        .type_modifier = attribute->type_modifier,
        .definition = arena_text(arena, buffer_text(&definition)),
        .version = attribute->version,
        .default_oid = attribute->default_oid,
        .decoder = value_decoder(source, type),
        .server_name = arena_text(arena, attribute->server_name),
        .defined_by = defined_by,
        .label_versions = copy_label_versions(draft, source),
        .wants_override = pg_type_is_wide_numeric(source),
    };
    schema->fields[schema->count++] = (Field){
        .name = arena_text(arena, attribute->name), .type = type, .origin = attribute->number};
    buffer_free(&definition);
}

static bool plan_columns(Draft *draft, Error *err)
{
    const Relation *root = draft->root;
    PgTable *table = draft->table;

    table->highest = root->highest;
    table->base.schema.fields = ARENA_ARRAY(&table->base.arena, Field, root->attribute_count);
    table->columns = ARENA_ARRAY(&table->base.arena, PgColumn, root->attribute_count);
    for (size_t i = 0; i < root->attribute_count; i++) {
        if (root->attributes[i].is_published)
            add_column(draft, &root->attributes[i]);
        else
            pg_table_hide(table, root->attributes[i].number);
    }
    if (pg_table_width(table) > 0)
        return true;
    error_set(err, ERROR_USAGE, "it has no columns, and a lake table needs one");
    return error_hint(err, "leave it out with --exclude-tables %s", root->label);
}

static void recall_aliases(Draft *draft)
{
    const PgTable *previous = draft->previous;
    PgTable *table = draft->table;

    draft->options = column_options_begin(&table->base.schema, &table->base.arena);
    if (previous == NULL)
        return;
    for (size_t i = 0; i < pg_table_width(previous); i++)
        column_options_recall(&draft->options, previous->columns[i].alias,
                              pg_table_number(previous, i));
    for (size_t i = 0; i < previous->lapsed.count; i++)
        column_options_recall(&draft->options, previous->lapsed.items[i], 0);
}

static bool override_type(void *context, size_t index, Type wanted, Error *err)
{
    PgTable *table = context;
    Field *field = &table->base.schema.fields[index];
    PgColumn *column = &table->columns[index];
    PgType source = column->decoder.source;

    if (!pg_type_override(source, wanted, &field->type, err))
        return error_wrap(err, "column \"%s\" is of type %s", field->name, column->type_name);
    column->decoder = value_decoder(source, field->type);
    column->wants_override = false;
    return true;
}

static bool apply_options(Draft *draft, const TableOptions *options, Error *err)
{
    PgTable *table = draft->table;

    recall_aliases(draft);
    bool ok = column_options_retype(&draft->options, options, override_type, table, err) &&
              draft_use_key(draft, options->key, err);

    for (size_t i = 0; i < pg_table_width(table); i++)
        table->columns[i].alias = draft->options.aliases[i];
    table->lapsed = draft->options.lapsed;
    column_options_end(&draft->options);
    return ok;
}

/* Partitions have the root's columns by name, under numbers of their own. */
static const uint16_t *read_leaf_columns(PgTable *table, const Relation *leaf)
{
    size_t width = pg_table_width(table);
    const Field *fields = table->base.schema.fields;
    uint16_t order[PG_COLUMNS_MAX];
    bool is_shuffled = false;
    size_t count = 0;

    for (size_t i = 0; i < leaf->attribute_count && count < width; i++) {
        const Attribute *attribute = &leaf->attributes[i];
        const Field *field = strcmp(fields[count].name, attribute->name) == 0
                                 ? &fields[count]
                                 : schema_find(&table->base.schema, attribute->name);

        if (field == NULL)
            continue;
        table->columns[field - fields].has_missing |= attribute->has_missing;
        table->columns[field - fields].is_generated |= attribute->is_generated;
        is_shuffled |= field != &fields[count];
        order[count++] = (uint16_t)(field - fields);
    }
    CHECK(count == width);
    if (!is_shuffled)
        return NULL;
    table->is_shuffled = true;
    return memcpy(ARENA_ARRAY(&table->base.arena, uint16_t, width), order, width * sizeof *order);
}

/* With publish_via_partition_root, a spell as a partition gives its changes to another table. An
 * attachment writes the catalog rows of all its columns, and leaves no other trace. */
static uint32_t membership_of(const Draft *draft, const Relation *leaf)
{
    uint32_t membership = leaf->memberships[draft->table->publication];

    if (!draft->catalog->given.is_via_root)
        return membership;
    return (uint32_t)XXH3_64bits_withSeed(&leaf->attributes[0].version, sizeof(uint32_t),
                                          membership) |
           1;
}

static void plan_leaves(Draft *draft)
{
    PgTable *table = draft->table;

    table->leaf_count = draft->leaves.count;
    table->leaves = ARENA_ARRAY(&table->base.arena, PgLeaf, table->leaf_count);
    for (size_t i = 0; i < table->leaf_count; i++) {
        const Relation *leaf = draft->leaves.items[i];
        uint64_t attachment = 0;

        for (const Relation *part = leaf; part != draft->root; part = part->parent)
            attachment = XXH3_64bits_withSeed(&part->attachment, sizeof part->attachment,
                                              attachment + part->parent_oid);
        table->leaves[i] = (PgLeaf){
            .oid = leaf->oid,
            .attachment = (uint32_t)attachment,
            .storage = leaf->storage,
            .toast = leaf->toast,
            .membership = membership_of(draft, leaf),
            .may_go_unlogged = draft->catalog->given.oid != 0 && !leaf->is_listed,
            .order = read_leaf_columns(table, leaf),
        };
    }
    oid_sort(table->leaves, table->leaf_count, sizeof(PgLeaf));
    table->publication_version = draft->catalog->publications[table->publication].version;
    table->publication_owner = draft->catalog->publications[table->publication].owner;
    table->given_oid = draft->catalog->given.oid;
}

static PgTable *refuse(const Relation *root, Error *reason)
{
    PgTable *table = pg_table_create(root->oid, root->space, root->name);
    Error *refusal = ARENA_NEW(&table->base.arena, Error);

    error_wrap(reason, "cannot mirror %s", root->label);
    *refusal = *reason;
    table->refusal = refusal;
    return table;
}

PgTable *table_plan(const Catalog *catalog, const Relation *root, const Selection *selection,
                    const PgTable *previous)
{
    Draft draft = {
        .table = pg_table_create(root->oid, root->space, root->name),
        .catalog = catalog,
        .root = root,
        .previous = previous != NULL && previous->oid == root->oid ? previous : NULL,
    };
    TableOptions options = selection_options(selection, root->label, &draft.table->base.arena);
    PgTable *table;
    Error err;

    collect_leaves(&draft, root);
    bool ok = check_logged(&draft, &err) && plan_columns(&draft, &err) &&
              apply_options(&draft, &options, &err);

    if (ok && options.key.count == 0 && !draft_choose_key(&draft)) {
        table = NULL; /* each partition is planned by itself */
    } else if (!ok || !check_published(&draft, &err)) {
        table = refuse(root, &err);
    } else {
        table = draft.table;
        plan_leaves(&draft);
        pg_table_finish(table);
    }
    if (table != draft.table)
        pg_table_release(draft.table);
    free(draft.leaves.items);
    return table;
}
