/* Undoes Kafka Connect's converters: the bytes of a key or a value become a payload, and what its
 * schema declares. Each part may be JSON, with or without a schema, or Avro. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_CONVERTER_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_CONVERTER_H

#include "source/kafka/debezium/declaration.h"
#include "source/kafka/schema_registry.h"
#include "source/topics.h"

typedef struct Converter Converter;

typedef struct {
    Datum *datum;                /* NULL for null, however that was written */
    const Declaration *declared; /* NULL with no schema; it lasts as long as the converter */
} Payload;

/* As a DecoderMaker. */
MUST_CHECK bool converter_create(const TopicOptions *options, const Flag *cancel, Converter **out,
                                 Error *err);
void converter_free(Converter *converter);

/* The payload lies in `document`. Errors are a Decoder's. */
MUST_CHECK bool converter_read(Converter *converter, const Message *message, MessagePart part,
                               Document *document, Payload *out, Error *err);

#endif
