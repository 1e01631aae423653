/* Plain JSON: each message is one record, to be added to the table of its topic. */
#include "source/kafka/decoder.h"

#include "codec/json/parser.h"

typedef struct {
    Decoder base;
    JsonParser *parser;
} RecordsDecoder;

/* As Kafka Connect's JsonConverter writes it. A record that merely has such members is left alone.
 */
static const Datum *unwrap(const Datum *value)
{
    if (value->kind != DATUM_OBJECT || value->count != 2)
        return value;
    const Datum *schema = datum_member(value, "schema");
    const Datum *payload = datum_member(value, "payload");
    bool is_connects =
        datum_is(schema, DATUM_NULL) || (datum_is(datum_member(schema, "type"), DATUM_STRING) &&
                                         datum_is(datum_member(schema, "fields"), DATUM_ARRAY));

    return is_connects && (datum_is(payload, DATUM_OBJECT) || datum_is(payload, DATUM_NULL))
               ? payload
               : value;
}

static bool decode(Decoder *base, const Message *message, Event *out, Error *err)
{
    RecordsDecoder *decoder = (RecordsDecoder *)base;
    Document *document = &out->documents[0];

    *out = (Event){.kind = EVENT_NOTICE,
                   .message = message,
                   .documents = {out->documents[0], out->documents[1]},
                   .arena = out->arena};
    if (message->value.data == NULL)
        return true;
    if (!json_parse(decoder->parser, message->value, document, err))
        return false;
    const Datum *record = unwrap(document->nodes.items);

    if (record->kind == DATUM_NULL)
        return true;
    if (record->kind != DATUM_OBJECT) {
        error_set(err, ERROR_FATAL, "it is JSON, but not an object");
        return error_hint(err, "send each record as one JSON object, in a message of its own");
    }
    out->kind = EVENT_INSERT;
    out->after = record;
    if (message->timestamp_ms > 0 && message->timestamp_ms < INT64_MAX / 1000)
        out->commit.time_us = message->timestamp_ms * 1000;
    decoder_name_by_topic(message->topic, out);
    return true;
}

static void destroy(Decoder *base)
{
    json_parser_free(((RecordsDecoder *)base)->parser);
    free(base);
}

bool records_decoder_create(const TopicOptions *options, const Flag *cancel, Decoder **out,
                            Error *err)
{
    RecordsDecoder *decoder = NEW(RecordsDecoder);

    (void)options;
    (void)cancel;
    (void)err;
    *decoder = (RecordsDecoder){{decode, destroy}, json_parser_create()};
    *out = &decoder->base;
    return true;
}
