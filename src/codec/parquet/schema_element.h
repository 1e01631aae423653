/* One entry of a file's schema, which lists its groups and columns depth first. */
#ifndef WALBERG_CODEC_PARQUET_SCHEMA_ELEMENT_H
#define WALBERG_CODEC_PARQUET_SCHEMA_ELEMENT_H

#include "base/reader.h"
#include "codec/parquet/conversion.h"

typedef struct {
    Slice name;
    bool has_type;
    bool has_id;
    int32_t id;
    Repetition repetition;
    uint32_t child_count;
    StoredType type;
} SchemaElement;

SchemaElement schema_element_read(Reader *input);

#endif
