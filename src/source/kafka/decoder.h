/* Turns the messages of one format into events. For one thread at a time. */
#ifndef WALBERG_SOURCE_KAFKA_DECODER_H
#define WALBERG_SOURCE_KAFKA_DECODER_H

#include "base/flag.h"
#include "source/kafka/event.h"
#include "source/topics.h"

/* A format's own structure begins with it. */
typedef struct Decoder {
    /* ERROR_FATAL means that the message is bad, and says why. Any other kind is not its fault:
     * ERROR_RETRY for a registry that is away, or a decoder that has met too many schemas, and
     * ERROR_USAGE or ERROR_DECISION where all messages would fail until a person acts. */
    bool (*decode)(struct Decoder *decoder, const Message *message, Event *out, Error *err);
    void (*free)(struct Decoder *decoder);
} Decoder;

/* Both arguments must outlive the decoder. `cancel` may be NULL. */
typedef bool DecoderMaker(const TopicOptions *options, const Flag *cancel, Decoder **out,
                          Error *err);

DecoderMaker debezium_decoder_create;
DecoderMaker canal_decoder_create;
DecoderMaker records_decoder_create;

/* The last two parts of a topic's name, or `public` and all of a name that lacks either. */
void decoder_name_by_topic(const char *topic, Event *event);

#endif
