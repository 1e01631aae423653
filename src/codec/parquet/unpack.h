/* Copies a Parquet file with its pages decompressed. The copy has the same schema, row groups,
 * statistics and order of rows, and no page indexes, Bloom filters or checksums. Files with pages
 * of version 2 are refused. */
#ifndef WALBERG_CODEC_PARQUET_UNPACK_H
#define WALBERG_CODEC_PARQUET_UNPACK_H

#include "codec/parquet/reader.h"
#include "codec/parquet/writer.h"

/* Gives the copy's size, and fails if that would pass `bytes_max`. With no `sink` that is all that
 * it does, and it reads only the footer and the pages' headers. */
MUST_CHECK bool parquet_unpack(const ParquetSource *source, const ParquetSink *sink,
                               uint64_t bytes_max, uint64_t *bytes, Error *err);

#endif
