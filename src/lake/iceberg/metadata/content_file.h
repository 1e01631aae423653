/* A data or delete file, as manifests describe it. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_CONTENT_FILE_H
#define WALBERG_LAKE_ICEBERG_METADATA_CONTENT_FILE_H

#include "codec/parquet/writer.h"

enum {
    FIELD_ID_DELETE_PATH = 2147483546,
    FIELD_ID_DELETE_POSITION = 2147483545,
};

typedef enum {
    CONTENT_DATA = 0,
    CONTENT_POSITION_DELETES = 1,
    CONTENT_EQUALITY_DELETES = 2,
} Content;

/* A file that we wrote. */
typedef struct {
    Content content;
    const char *location;
    ParquetSummary summary;   /* its columns follow `schema`; unused for deletes */
    const char *first_target; /* of deletes: the least and the greatest data file location in it */
    const char *last_target;
    Schema schema; /* that it was written with */
} NewFile;

/* A file of the current snapshot. */
typedef struct {
    Content content;
    const char *location;
    uint64_t row_count;
    uint64_t file_bytes;
    int64_t sequence_number; /* the data sequence number, which decides the scope of deletes */
} LiveFile;

#endif
