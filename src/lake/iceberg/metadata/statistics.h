/* The six maps of a manifest entry, from a column's id to its counts and bounds. These append them
 * as Avro, in the order of the entry's schema. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_STATISTICS_H
#define WALBERG_LAKE_ICEBERG_METADATA_STATISTICS_H

#include "codec/avro/reader.h"
#include "lake/iceberg/metadata/content_file.h"

/* `schema` is the table's, which may have moved on since the file was written. */
void statistics_of_file(const Schema *schema, const NewFile *file, Buffer *out);

/* Those of a data_file record, which may be NULL. Any statistic may be left out, so a map that
 * defies the spec is. */
void statistics_copy(const AvroValue *record, Buffer *out);

/* The data file that the record's position deletes are all for, by its bounds. Empty if unknown. */
Slice statistics_sole_target(const AvroValue *record);

#endif
