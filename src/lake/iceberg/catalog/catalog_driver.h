/* What a catalog driver provides. Each call means what the one of its name in catalog.h means. */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_CATALOG_DRIVER_H
#define WALBERG_LAKE_ICEBERG_CATALOG_CATALOG_DRIVER_H

#include "lake/iceberg/catalog/catalog.h"

/* Tells catalog_peek from catalog_load. */
typedef struct {
    bool is_peek;
    const TableMetadata *known;
} LoadManner;

typedef struct {
    void (*close)(Catalog *catalog);
    bool (*list)(Catalog *catalog, TableNames *out, Error *err);
    bool (*load)(Catalog *catalog, TableName name, LoadManner manner, TableMetadata **out,
                 Error *err);
    bool (*create)(Catalog *catalog, TableName name, const Schema *schema, Properties properties,
                   TableMetadata **out, Error *err);
    bool (*commit)(Catalog *catalog, TableName name, const TableMetadata *base,
                   const MetadataUpdate *update, TableMetadata **out, Error *err);
    bool guards_properties;

    /* NULL for a driver that has no use for them. */
    bool (*probe)(Catalog *catalog, Error *err);
    bool (*is_atomic)(const Catalog *catalog);
    bool (*commit_all)(Catalog *catalog, CatalogChange *changes, size_t count, Error *err);
    bool (*repair)(Catalog *catalog, TableName name, const TableMetadata *current, Error *err);
} CatalogDriver;

/* A driver's own structure starts with this. */
struct Catalog {
    const CatalogDriver *driver;
};

#endif
