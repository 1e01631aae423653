/* Reads one Avro value, with no container around it. */
#ifndef WALBERG_CODEC_AVRO_DATUM_READER_H
#define WALBERG_CODEC_AVRO_DATUM_READER_H

#include "codec/avro/schema.h"
#include "codec/datum.h"

/* Replaces the document's tree, which borrows from `bytes` and from the schema. A union gives the
 * value of its branch, an enum its symbol, a record or a map an object, a fixed its bytes, and a
 * float the same number as a double. Logical types do not count. All of `bytes` must be used.
 * Fails with ERROR_FATAL. */
MUST_CHECK bool avro_read_datum(const AvroType *type, Slice bytes, Document *out, Error *err);

#endif
