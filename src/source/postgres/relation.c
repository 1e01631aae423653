/* What follows from a relation's entry in the catalog. */
#include "source/postgres/catalog.h"

const char *relation_why_unlogged(const Relation *relation)
{
    switch (relation->kind) {
    case 'v':
        return "a view";
    case 'm':
        return "a materialized view";
    case 'f':
        return "a foreign table";
    default:
        return relation->is_logged ? NULL : "an unlogged table";
    }
}

const Attribute *relation_attribute(const Relation *relation, uint32_t number)
{
    for (size_t i = 0; i < relation->attribute_count; i++)
        if (relation->attributes[i].number == number)
            return &relation->attributes[i];
    return NULL;
}

const UniqueIndex *relation_identity_index(const Relation *relation)
{
    for (size_t i = 0; i < relation->index_count; i++) {
        const UniqueIndex *index = &relation->indexes[i];

        if ((relation->identity == 'd' && index->is_primary) ||
            (relation->identity == 'i' && index->is_identity))
            return index;
    }
    return NULL;
}

bool relation_has_identity(const Relation *relation)
{
    if (relation->identity == 'f') {
        /* Postgres cannot publish a virtual column, and refuses updates for want of it. */
        for (size_t i = 0; i < relation->attribute_count; i++)
            if (relation->attributes[i].is_virtual)
                return false;
        return true;
    }
    const UniqueIndex *index = relation_identity_index(relation);

    for (size_t i = 0; index != NULL && i < index->columns.count; i++) {
        const Attribute *attribute = relation_attribute(relation, index->columns.items[i]);

        if (attribute == NULL || !attribute->is_published)
            return false;
    }
    return index != NULL;
}
