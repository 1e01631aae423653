/* A table's partition specs as a reader sees them, whatever they are. */
#ifndef WALBERG_LAKE_ICEBERG_READING_SPECS_H
#define WALBERG_LAKE_ICEBERG_READING_SPECS_H

#include "codec/avro/reader.h"
#include "lake/iceberg/metadata/table_shape.h"

/* Each has its terms, with void for a transform that we do not know. One that has a `refusal` is
 * vague: we cannot tell the types of its values, as for a field inside a struct. */
typedef struct {
    const PartitionSpec *items;
    size_t count;
} Specs;

/* They borrow from the table's JSON. */
Specs specs_parse(const json_t *table, Arena *arena);

/* A vague one if there is none with that id. */
const PartitionSpec *specs_find(Specs specs, int64_t id);

/* As partition_avro_decode. Several partitions of a vague spec may get the same bytes, which have
 * none of its terms. */
MUST_CHECK bool spec_decode_partition(const PartitionSpec *spec, const AvroValue *record,
                                      Buffer *out);

#endif
