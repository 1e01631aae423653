/* Partitions as a manifest holds them, and their summary in its list. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_PARTITION_AVRO_H
#define WALBERG_LAKE_ICEBERG_METADATA_PARTITION_AVRO_H

#include "codec/avro/reader.h"
#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/metadata/table_shape.h"

/* Appends the JSON of the fields of the record, with commas between them. */
void partition_avro_schema(const PartitionSpec *spec, Buffer *out);

/* Appends the record. `values` has one for each field. */
void partition_avro_encode(const PartitionSpec *spec, const Scalar *values, Buffer *out);

/* Appends the partition. The record may be from before a column was promoted. False if it is not
 * one of that spec. */
MUST_CHECK bool partition_avro_decode(const PartitionSpec *spec, const AvroValue *record,
                                      Buffer *out);

typedef struct {
    bool has_null;
    Buffer least; /* as partition_add gives them; empty until there is a value */
    Buffer greatest;
} ValueRange;

/* Zeroed is empty. */
typedef struct {
    ValueRange ranges[TERMS_MAX];
} PartitionRanges;

void partition_ranges_add(PartitionRanges *ranges, const PartitionSpec *spec, const Scalar *values);

/* Gives Manifest.partitions, and leaves the ranges empty. */
Slice partition_ranges_finish(PartitionRanges *ranges, const PartitionSpec *spec, Arena *arena);

#endif
