/* Iceberg behind the read side of the format seam. */
#ifndef WALBERG_LAKE_ICEBERG_READING_READER_H
#define WALBERG_LAKE_ICEBERG_READING_READER_H

#include "lake/iceberg/catalog/catalog.h"
#include "lake/read_format.h"

/* The hint for a table that has what only another engine can read. */
#define CURE_OTHER_ENGINE \
    "read it with another engine, or have Spark's rewrite_data_files rewrite it"

typedef struct {
    LakeReader base;
    LakeReaderOptions options;
    Catalog *catalog;
} IcebergReader;

extern const ReadFormat iceberg_read_format;

#endif
