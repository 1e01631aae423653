#include "source/kafka/decoder.h"

#include "source/kafka/debezium/converter.h"
#include "source/kafka/debezium/envelope.h"
#include "source/kafka/debezium/flattened.h"
#include "source/kafka/debezium/lookalikes.h"

typedef struct {
    Decoder decoder;
    Converter *converter;
} DebeziumDecoder;

/* A plain value becomes the one member of an object, and has no name. */
static const Datum *wrap_key(const Datum *value, Arena *arena)
{
    Datum *object = ARENA_ARRAY(arena, Datum, 1 + value->span);

    *object = (Datum){.kind = DATUM_OBJECT, .count = 1, .span = 1 + value->span};
    memcpy(object + 1, value, value->span * sizeof *value);
    object[1].name = slice_of_text("");
    return object;
}

static bool read_key(Converter *converter, Event *event, Error *err)
{
    Payload key;

    if (!converter_read(converter, event->message, MESSAGE_KEY, &event->documents[MESSAGE_KEY],
                        &key, err))
        return error_wrap(err, "its key");
    if (key.datum == NULL)
        return true;
    bool is_plain = key.declared != NULL ? key.declared->is_plain : key.datum->kind != DATUM_OBJECT;

    if (!is_plain && key.datum->kind != DATUM_OBJECT)
        return error_set(err, ERROR_FATAL, "its key is not the struct that its schema says");
    event->key = is_plain ? wrap_key(key.datum, &event->arena) : key.datum;
    event->key_shape = key.declared != NULL ? key.declared->shape : NULL;
    return event->key->count > 0 || error_set(err, ERROR_FATAL, "its key has no columns");
}

static bool read_envelope(const Envelope *envelope, Converter *converter, Event *event, Error *err)
{
    if (!envelope_read(envelope, event, err))
        return false;
    if (event->kind == EVENT_NOTICE || event->kind == EVENT_TRUNCATE)
        return true;
    if (!read_key(converter, event, err))
        return false;
    if (datum_member(event->key, SHARD_FIELD) != NULL)
        event->table = (Slice){0};
    return event->kind != EVENT_DELETE || event->key != NULL || event->before != NULL ||
           error_set(err, ERROR_FATAL,
                     "it is a delete with no key and no `before`: give the table a primary key, "
                     "or REPLICA IDENTITY FULL");
}

static bool read_object(Payload value, Converter *converter, Event *event, Error *err)
{
    Envelope envelope = envelope_split(value.datum);
    bool is_envelope =
        value.declared != NULL ? value.declared->is_envelope : envelope_is_likely(&envelope);

    event->shape = value.declared != NULL ? value.declared->row_shape : NULL;
    if (LIKELY(is_envelope && envelope.op != NULL))
        return read_envelope(&envelope, converter, event, err);
    /* Those that are no rows need no key, but a heartbeat may be known by it. */
    bool has_read_key = read_key(converter, event, err);

    if (!has_read_key && err->kind != ERROR_FATAL)
        return false;
    if (lookalike_read(value.datum, event))
        return true;
    if (is_envelope)
        return envelope_read(&envelope, event, err);
    return lookalike_refuse(value.datum, err) && has_read_key &&
           flattened_read(value.datum, event, err);
}

static bool read_value(Payload value, Converter *converter, Event *event, Error *err)
{
    if (value.datum == NULL) {
        if (!read_key(converter, event, err))
            return false;
        event->kind = event->key != NULL ? EVENT_TOMBSTONE : EVENT_NOTICE;
        envelope_set_commit(NULL, NULL, NULL, event);
        return true;
    }
    if (value.datum->kind != DATUM_OBJECT || (value.declared != NULL && value.declared->is_plain))
        return error_set(err, ERROR_FATAL, "its value is not an object, as Debezium's are");
    return read_object(value, converter, event, err);
}

static bool decode(Decoder *decoder, const Message *message, Event *out, Error *err)
{
    Converter *converter = ((DebeziumDecoder *)decoder)->converter;
    Payload value;

    memset(out, 0, offsetof(Event, documents));
    arena_reset(&out->arena);
    out->message = message;
    if (!converter_read(converter, message, MESSAGE_VALUE, &out->documents[MESSAGE_VALUE], &value,
                        err) ||
        !read_value(value, converter, out, err))
        return false;
    if (out->before == NULL && out->after == NULL && out->kind != EVENT_DELETE)
        out->shape = NULL;
    if (out->table.size == 0)
        decoder_name_by_topic(message->topic, out);
    return out->shape == NULL || out->after == NULL || out->after->count <= out->shape->count ||
           error_set(err, ERROR_FATAL, "its row has more columns than its schema");
}

static void free_decoder(Decoder *decoder)
{
    converter_free(((DebeziumDecoder *)decoder)->converter);
    free(decoder);
}

bool debezium_decoder_create(const TopicOptions *options, const Flag *cancel, Decoder **out,
                             Error *err)
{
    Converter *converter;

    if (!converter_create(options, cancel, &converter, err))
        return false;
    DebeziumDecoder *made = NEW(DebeziumDecoder);

    *made = (DebeziumDecoder){{decode, free_decoder}, converter};
    *out = &made->decoder;
    return true;
}
