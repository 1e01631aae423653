/* Asks a registry for a schema, and for those that it refers to. */
#ifndef WALBERG_SOURCE_KAFKA_SCHEMAS_LOOKUP_H
#define WALBERG_SOURCE_KAFKA_SCHEMAS_LOOKUP_H

#include "codec/avro/schema.h"
#include "source/kafka/schema_registry.h"

typedef struct SchemaLookup SchemaLookup;

MUST_CHECK bool schema_lookup_create(const char *url, const Flag *cancel, SchemaLookup **out,
                                     Error *err);

/* Takes NULL. */
void schema_lookup_free(SchemaLookup *lookup);

/* Fills the texts of `schema`, and `*type`, in `arena`. Errors are a Decoder's: ERROR_FATAL only
 * if the registry lacks the id, and is known to be the right one. */
MUST_CHECK bool schema_lookup_find(SchemaLookup *lookup, const char *topic, SchemaId id,
                                   Arena *arena, WriterSchema *schema, const AvroType **type,
                                   Error *err);

#endif
