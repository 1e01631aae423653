/* How an Avro message names its schema: in its first bytes, or in a header. */
#ifndef WALBERG_SOURCE_KAFKA_SCHEMAS_FRAME_H
#define WALBERG_SOURCE_KAFKA_SCHEMAS_FRAME_H

#include "base/error.h"
#include "row/type.h"
#include "source/kafka/message.h"

typedef enum {
    MESSAGE_KEY,
    MESSAGE_VALUE,
    MESSAGE_PART_COUNT,
} MessagePart;

typedef enum {
    SCHEMA_ID_SHORT, /* four bytes, which mean what the registry's own serializer means by them */
    SCHEMA_ID_LONG,  /* eight bytes before the body, as Apicurio 2 writes a global id */
    SCHEMA_ID_GUID,  /* Confluent's */
    SCHEMA_ID_GLOBAL,
    SCHEMA_ID_CONTENT,
    SCHEMA_ID_KIND_COUNT,
} SchemaIdKind;

typedef struct {
    SchemaIdKind kind;
    Uint128 number;
} SchemaId;

typedef struct {
    SchemaId id;
    bool is_in_header;
    Slice body;
} Frame;

/* Whether that part is not null, and claims a schema. JSON never starts as a frame does. */
bool message_is_framed(const Message *message, MessagePart part);

/* For one that is. Fails with ERROR_FATAL. */
MUST_CHECK bool frame_parse(const Message *message, MessagePart part, Frame *out, Error *err);

#endif
