#include "source/postgres/column_notes.h"

#include "lake/source_columns.h"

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

char *column_notes_make(const Catalog *catalog, const PgTable *table)
{
    size_t count = table->base.schema.count;
    SourceColumn *columns = NEW_ARRAY(SourceColumn, count);

    for (size_t i = 0; i < count; i++) {
        const Attribute *attribute = table->columns[i].attribute;
        PgType source = table->columns[i].decoder.source;
        const CatalogType *type = catalog_type(catalog, source.oid);

        CHECK(type != NULL);
        columns[i] = (SourceColumn){
            .name = attribute->name,
            .type_schema = type->space,
            .type_name = type->name,
            .category = type->category,
            .is_array = source.is_array,
            .modifier = source.modifier,
            .labels = type->labels,
            .not_null = attribute->not_null,
            .key_place = find_key_place(table->root, attribute),
        };
    }
    char *text = source_columns_format((SourceColumns){columns, count});

    free(columns);
    return text;
}
