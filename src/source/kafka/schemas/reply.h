/* What registries answer. */
#ifndef WALBERG_SOURCE_KAFKA_SCHEMAS_REPLY_H
#define WALBERG_SOURCE_KAFKA_SCHEMAS_REPLY_H

#include "source/kafka/schemas/address.h"

/* Zeroed is empty. It lies in the arena that it was read with. */
typedef struct {
    Slice text;
    const char *language; /* NULL for Avro */
    SchemaName *references;
    size_t reference_count;
} SchemaReply;

/* These fail for a body that no registry would send. The second adds Apicurio's references. */
MUST_CHECK bool schema_reply_read(RegistryApi api, Slice body, Arena *arena, SchemaReply *out);
MUST_CHECK bool schema_reply_read_references(Slice body, Arena *arena, SchemaReply *out);

/* Whether the body of a 404 is a registry's word that it lacks a schema, and not just any server's
 * that it lacks the path. */
bool schema_reply_denies(Slice body);

#endif
