#include "lake/iceberg/catalog/catalog.h"

#include "base/text.h"
#include "lake/iceberg/catalog/catalog_driver.h"
#include "lake/iceberg/catalog/glue/glue_catalog.h"
#include "lake/iceberg/catalog/hadoop_catalog.h"
#include "lake/iceberg/catalog/rest/rest_catalog.h"
#include "lake/iceberg/metadata/metadata.h"

bool catalog_open(const CatalogOptions *options, Store *store, Patience *patience, Catalog **out,
                  Error *err)
{
    if (options->kind == CATALOG_REST)
        return rest_catalog_open(options, store, patience, out, err);
    if (options->kind == CATALOG_GLUE)
        return glue_catalog_open(options, store, patience, out, err);
    *out = hadoop_catalog_create(store);
    return true;
}

void catalog_close(Catalog *catalog)
{
    if (catalog != NULL)
        catalog->driver->close(catalog);
}

bool catalog_probe(Catalog *catalog, Error *err)
{
    return catalog->driver->probe == NULL || catalog->driver->probe(catalog, err);
}

bool catalog_guards_properties(const Catalog *catalog)
{
    return catalog->driver->guards_properties;
}

bool catalog_is_same_base(const Catalog *catalog, const TableMetadata *a, const TableMetadata *b)
{
    if (catalog_guards_properties(catalog))
        return text_equal(a->file, b->file) && a->file_hash == b->file_hash;
    return text_equal(a->uuid, b->uuid) && a->current.id == b->current.id &&
           a->last_sequence_number == b->last_sequence_number && a->schema_id == b->schema_id &&
           a->spec_id == b->spec_id && a->format_version == b->format_version;
}

bool catalog_is_atomic(const Catalog *catalog)
{
    return catalog->driver->is_atomic != NULL && catalog->driver->is_atomic(catalog);
}

bool catalog_list(Catalog *catalog, TableNames *out, Error *err)
{
    return catalog->driver->list(catalog, out, err);
}

bool catalog_load(Catalog *catalog, TableName name, TableMetadata **out, Error *err)
{
    *out = NULL;
    return catalog->driver->load(catalog, name, (LoadManner){0}, out, err);
}

bool catalog_peek(Catalog *catalog, TableName name, const TableMetadata *known, TableMetadata **out,
                  Error *err)
{
    *out = NULL;
    return catalog->driver->load(catalog, name, (LoadManner){true, known}, out, err);
}

bool catalog_create(Catalog *catalog, TableName name, const Schema *schema, Properties properties,
                    TableMetadata **out, Error *err)
{
    *out = NULL;
    return catalog->driver->create(catalog, name, schema, properties, out, err);
}

bool catalog_commit(Catalog *catalog, TableName name, const TableMetadata *base,
                    const MetadataUpdate *update, TableMetadata **out, Error *err)
{
    *out = NULL;
    return catalog->driver->commit(catalog, name, base, update, out, err);
}

bool catalog_commit_all(Catalog *catalog, CatalogChange *changes, size_t count, Error *err)
{
    for (size_t i = 0; i < count; i++)
        changes[i].result = NULL;
    return catalog->driver->commit_all(catalog, changes, count, err);
}

bool catalog_repair(Catalog *catalog, TableName name, TableMetadata *current, Error *err)
{
    if (current->needs_repair && !catalog->driver->repair(catalog, name, current, err))
        return false;
    current->needs_repair = false;
    return true;
}
