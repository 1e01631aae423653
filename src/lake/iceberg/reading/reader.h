/* Iceberg behind the read side of the format seam. */
#ifndef WALBERG_LAKE_ICEBERG_READING_READER_H
#define WALBERG_LAKE_ICEBERG_READING_READER_H

#include "lake/iceberg/catalog/catalog.h"
#include "lake/read_format.h"

/* The hint for a table that has what only another engine can read. */
#define CURE_OTHER_ENGINE \
    "read it with another engine, or have Spark's rewrite_data_files rewrite it"

/* What the code in files/ needs to read a table that it does not write, until the block ends. */
#define READING_CONTEXT(reader_options)                                           \
    (&(TableContext){.options = &(LakeOptions){.store = (reader_options)->store}, \
                     .work_bytes = 64 * MIB})

typedef struct {
    LakeReader base;
    LakeReaderOptions options;
    Catalog *catalog;
} IcebergReader;

extern const ReadFormat iceberg_read_format;

#endif
