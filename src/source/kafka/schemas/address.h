/* Where a registry keeps what. Its URL tells which interface it has: Apicurio's ends in
 * /apis/registry/v2 or v3, and any other is Confluent's. */
#ifndef WALBERG_SOURCE_KAFKA_SCHEMAS_ADDRESS_H
#define WALBERG_SOURCE_KAFKA_SCHEMAS_ADDRESS_H

#include "base/arena.h"
#include "source/kafka/schemas/frame.h"

typedef enum {
    REGISTRY_CONFLUENT,
    REGISTRY_APICURIO_2,
    REGISTRY_APICURIO_3,
} RegistryApi;

/* No URL here has the password, or a slash at its end. */
typedef struct {
    RegistryApi api;
    const char *url;
    const char *apicurio_url;  /* for the ids that only Apicurio has */
    const char *authorization; /* the header's value, or NULL */
} RegistryAddress;

/* One schema. */
typedef struct {
    RegistryApi api;
    const char *url;
    const char *references_url; /* NULL where they come with the schema */
} SchemaLink;

/* By which one schema refers to another. */
typedef struct {
    const char *group; /* Apicurio's; may be NULL */
    const char *subject;
    const char *version;
} SchemaName;

/* Fails with ERROR_USAGE, and does not repeat the text. */
MUST_CHECK bool registry_address_parse(const char *text, Arena *arena, RegistryAddress *out,
                                       Error *err);

SchemaLink registry_link_id(const RegistryAddress *address, SchemaId id, Arena *arena);
SchemaLink registry_link_name(const RegistryAddress *address, RegistryApi api, SchemaName name,
                              Arena *arena);

/* What exists if the topic's values have their schemas here, under the usual name. */
const char *registry_topic_url(const RegistryAddress *address, RegistryApi api, const char *topic,
                               Arena *arena);

#endif
