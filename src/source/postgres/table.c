#include "source/postgres/table.h"

#include <xxhash.h>

#include "source/postgres/description.h"
#include "source/postgres/oid.h"

PgTable *pg_table_create(uint32_t oid, const char *space, const char *name)
{
    PgTable *table = source_table_create(sizeof *table);
    SourceTable *base = &table->base;

    table->oid = oid;
    base->space = arena_text(&base->arena, space);
    base->name = arena_text(&base->arena, name);
    base->label = arena_printf(&base->arena, "%s.%s", space, name);
    base->identity = arena_printf(&base->arena, "%u", oid);
    return table;
}

static void *duplicate(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);

    return count > 0 ? memcpy(copy, items, count * size) : copy;
}

PgTable *pg_table_derive(const PgTable *table, const PgTable *other)
{
    PgTable *copy = pg_table_create(table->oid, table->base.space, table->base.name);
    SourceTable *base = &copy->base;
    size_t width = pg_table_width(table);

    base->index = table->base.index;
    base->lenders[0] = source_table_hold(&table->base);
    base->lenders[1] = source_table_hold(other ? &other->base : NULL);
    base->schema =
        (Schema){duplicate(&base->arena, table->base.schema.fields, width, sizeof(Field)), width};
    copy->highest = table->highest;
    copy->columns = duplicate(&base->arena, table->columns, width, sizeof(PgColumn));
    copy->hidden = table->hidden;
    copy->hidden_count = table->hidden_count;
    copy->leaves = duplicate(&base->arena, table->leaves, table->leaf_count, sizeof(PgLeaf));
    copy->leaf_count = table->leaf_count;
    copy->is_shuffled = table->is_shuffled;
    copy->is_unproven = table->is_unproven;
    copy->lapsed = table->lapsed;
    copy->publication = table->publication;
    copy->publication_version = table->publication_version;
    copy->publication_owner = table->publication_owner;
    copy->given_oid = table->given_oid;
    return copy;
}

static int compare_hashes(const void *a, const void *b)
{
    uint64_t left = ((const PgLabel *)a)->hash;
    uint64_t right = ((const PgLabel *)b)->hash;

    return (left > right) - (left < right);
}

static const PgLabel *hash_labels(const PgColumn *column, Type type, Arena *arena)
{
    TextList labels = column->note.labels;

    if (column->note.category != 'E' || type.kind != TYPE_STRING ||
        type.is_list != column->note.is_array)
        return NULL;
    PgLabel *hashes = ARENA_ARRAY(arena, PgLabel, labels.count);

    for (size_t i = 0; i < labels.count; i++)
        hashes[i] = (PgLabel){XXH3_64bits(labels.items[i], strlen(labels.items[i])),
                              column->label_versions ? column->label_versions[i] : 0};
    qsort(hashes, labels.count, sizeof *hashes, compare_hashes);
    return hashes;
}

const PgLabel *pg_column_label(const PgColumn *column, Slice text)
{
    PgLabel label = {.hash = XXH3_64bits(text.data, text.size)};

    if (column->labels == NULL)
        return NULL;
    return bsearch(&label, column->labels, column->note.labels.count, sizeof label, compare_hashes);
}

void pg_table_finish(PgTable *table)
{
    SourceTable *base = &table->base;

    for (size_t i = 0; i < pg_table_width(table); i++) {
        PgColumn *column = &table->columns[i];

        column->note.name = base->schema.fields[i].name;
        column->labels = hash_labels(column, base->schema.fields[i].type, &base->arena);
        table->has_labels |= column->labels != NULL;
    }
    table->has_key = schema_has_key(&base->schema);
    base->description = description_format(table, &base->arena);
}

void pg_table_release(const PgTable *table)
{
    source_table_release(table ? &table->base : NULL);
}

void pg_table_replace(const PgTable **holder, const PgTable *table)
{
    const PgTable *before = *holder;

    *holder = (const PgTable *)source_table_hold(table ? &table->base : NULL);
    pg_table_release(before);
}

size_t pg_table_find(const PgTable *table, uint32_t number)
{
    size_t low = 0;
    size_t high = pg_table_width(table);

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (pg_table_number(table, middle) == number)
            return middle;
        if (pg_table_number(table, middle) < number)
            low = middle + 1;
        else
            high = middle;
    }
    return pg_table_width(table);
}

bool pg_table_hides(const PgTable *table, uint32_t number)
{
    return oid_find(number, table->hidden, table->hidden_count, sizeof number) != NULL;
}

void pg_table_hide(PgTable *table, uint32_t number)
{
    uint32_t *hidden = ARENA_ARRAY(&table->base.arena, uint32_t, table->hidden_count + 1);

    for (size_t i = 0; i < table->hidden_count; i++)
        hidden[i] = table->hidden[i];
    hidden[table->hidden_count++] = number;
    table->hidden = hidden;
}

const PgLeaf *pg_table_leaf(const PgTable *table, uint32_t oid)
{
    return oid_find(oid, table->leaves, table->leaf_count, sizeof(PgLeaf));
}

bool pg_table_is_published(const PgTable *table)
{
    for (size_t i = 0; i < table->leaf_count; i++)
        if (table->leaves[i].membership == 0)
            return false;
    return true;
}
