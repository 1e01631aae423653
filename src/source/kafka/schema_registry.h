/* Reads Avro messages by the schemas that a registry keeps for them: Confluent's, or Apicurio's.
 * For one thread at a time. */
#ifndef WALBERG_SOURCE_KAFKA_SCHEMA_REGISTRY_H
#define WALBERG_SOURCE_KAFKA_SCHEMA_REGISTRY_H

#include "base/flag.h"
#include "codec/datum.h"
#include "source/kafka/schemas/frame.h"

typedef struct SchemaRegistry SchemaRegistry;

typedef struct {
    uint64_t serial; /* from 1; no other schema from this SchemaRegistry ever has it */
    /* JSON. The last is the schema itself. Each may use the types that those before it name. */
    const Slice *texts;
    size_t text_count;
} WriterSchema;

/* It calls nothing yet. `url` is NULL if the user gave none, and may hold a user and a password.
 * `cancel` may be NULL. Fails with ERROR_USAGE. */
MUST_CHECK bool schema_registry_create(const char *url, const Flag *cancel, SchemaRegistry **out,
                                       Error *err);

/* Takes NULL. */
void schema_registry_free(SchemaRegistry *registry);

/* For a part that message_is_framed. The tree is as avro_read_datum makes it. It lasts as long as
 * the message, whatever else is read, and `*schema` as long as the tree.
 *
 * Errors are a Decoder's: only ERROR_FATAL is the message's fault. With no URL it is ERROR_USAGE,
 * unless the frame looks like an accident. */
MUST_CHECK bool schema_registry_read(SchemaRegistry *registry, const Message *message,
                                     MessagePart part, Document *out, const WriterSchema **schema,
                                     Error *err);

#endif
