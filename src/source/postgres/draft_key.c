/* Chooses the columns that name a table's rows. */
#include "source/postgres/draft.h"

/* Whether the log gives this column's old value when a row of the leaf changes. */
static bool leaf_sends(const Relation *leaf, const char *name)
{
    const UniqueIndex *index = relation_identity_index(leaf);

    if (!relation_has_identity(leaf))
        return false;
    for (size_t i = 0; index != NULL && i < index->columns.count; i++)
        if (strcmp(relation_attribute(leaf, index->columns.items[i])->name, name) == 0)
            return true;
    return leaf->identity == 'f';
}

static const Relation *find_leaf_without(const Draft *draft, const char *name)
{
    for (size_t i = 0; i < draft->leaves.count; i++) {
        const Relation *leaf = draft->leaves.items[i];

        CHECK(leaf != NULL);
        if (!leaf_sends(leaf, name))
            return leaf;
    }
    return NULL;
}

static void add_to_key(const Draft *draft, Field *field)
{
    field->is_key = true;
    field->required = relation_attribute(draft->root, field->origin)->not_null;
}

bool draft_use_key(Draft *draft, TextList key, Error *err)
{
    for (size_t i = 0; i < key.count; i++) {
        Field *field = column_options_find(&draft->options, "key", key.items[i], err);

        if (field == NULL)
            return false;
        const Relation *leaf = find_leaf_without(draft, field->name);

        if (leaf != NULL) {
            error_set(err, ERROR_USAGE,
                      "`key` names \"%s\", which is not in the replica identity of %s, so the log "
                      "would not say which row was updated or deleted",
                      field->name, leaf->label);
            return error_hint(err, "remove `key`, or run: ALTER TABLE %s REPLICA IDENTITY FULL",
                              leaf->sql_name);
        }
        add_to_key(draft, field);
    }
    return true;
}

static bool try_index(Draft *draft, const UniqueIndex *index)
{
    PgTable *table = draft->table;

    for (size_t i = 0; i < index->columns.count; i++) {
        const Attribute *attribute = relation_attribute(draft->root, index->columns.items[i]);

        if (attribute == NULL || !attribute->is_published || !attribute->not_null ||
            find_leaf_without(draft, attribute->name) != NULL)
            return false;
    }
    for (size_t i = 0; i < index->columns.count; i++)
        add_to_key(draft,
                   &table->base.schema.fields[pg_table_find(table, index->columns.items[i])]);
    return true;
}

/* The identity comes before the primary key, and any other index only where nothing else would do.
 * That way a new index does not change a table's key. */
bool draft_choose_key(Draft *draft)
{
    const Relation *root = draft->root;
    const UniqueIndex *identity = relation_identity_index(root);
    size_t identified = 0;
    size_t full = 0;

    if (identity != NULL && try_index(draft, identity))
        return true;
    for (size_t i = 0; i < root->index_count; i++)
        if (root->indexes[i].is_primary && try_index(draft, &root->indexes[i]))
            return true;

    for (size_t i = 0; i < draft->leaves.count; i++) {
        if (relation_has_identity(draft->leaves.items[i])) {
            identified++;
            full += draft->leaves.items[i]->identity == 'f';
        }
    }
    /* A new partition does not inherit FULL, and that must not break the table up. */
    if (identified == full && (full == 0 || full < draft->leaves.count))
        draft->table->publication = PUBLICATION_INSERTS;
    if (identified == full)
        return true;
    for (size_t i = 0; i < root->index_count; i++)
        if (try_index(draft, &root->indexes[i]))
            return true;
    CHECK(root->kind == 'p');
    return false;
}
