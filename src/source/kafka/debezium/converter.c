/* Most of a JSON message is its schema, and the same as in the one before. So a message that starts
 * with a known head, which is all up to `"payload":`, has only the rest parsed. Any other is parsed
 * whole. Heads that differ only in their spacing and escapes share one declaration. */
#include "source/kafka/debezium/converter.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/scan.h"
#include "base/text.h"
#include "codec/json/parser.h"
#include "source/kafka/debezium/known.h"

#define HEAD_START "{\"schema\":"
#define HEAD_END ",\"payload\":"

enum {
    RECENT_COUNT = 1024,
    BYTE_ORDER_MARK_START = 0xEF, /* which the parser allows before the whole text only */
};

/* What was last seen in the topics that hash to it. */
typedef struct {
    const Known *json[MESSAGE_PART_COUNT];
    uint64_t topic_with_json; /* its hash */
} Recent;

struct Converter {
    JsonParser *parser;
    SchemaRegistry *registry;
    bool has_registry;
    Placeholder placeholder;
    KnownSet known; /* for Avro the head is the schema's serial */
    Buffer head;
    Recent recents[RECENT_COUNT];
};

bool converter_create(const TopicOptions *options, const Flag *cancel, Converter **out, Error *err)
{
    SchemaRegistry *registry;

    if (!schema_registry_create(options->schema_registry, cancel, &registry, err))
        return false;
    Converter *converter = NEW(Converter);

    converter->parser = json_parser_create();
    converter->registry = registry;
    converter->has_registry = options->schema_registry != NULL;
    converter->placeholder = placeholder_make(options->unavailable_value, &converter->known.arena);
    *out = converter;
    return true;
}

void converter_free(Converter *converter)
{
    json_parser_free(converter->parser);
    schema_registry_free(converter->registry);
    arena_free(&converter->known.arena);
    buffer_free(&converter->head);
    free(converter);
}

static const Known *declare(Converter *converter, Slice head, const ConnectField *root, Error *err)
{
    Declaration declared;

    if (!known_has_room(&converter->known, head.size, err) ||
        !declaration_make(root, &converter->placeholder, &converter->known.arena, &declared, err))
        return NULL;
    return known_add(&converter->known, head, declared);
}

static const Known *learn_avro(Converter *converter, Slice head, const WriterSchema *schema,
                               Error *err)
{
    Arena scratch = {0};
    Document *documents = ARENA_ARRAY(&scratch, Document, schema->text_count);
    const Datum **roots = ARENA_ARRAY(&scratch, const Datum *, schema->text_count);
    const Known *known = NULL;
    ConnectField root;
    bool ok = true;

    for (size_t i = 0; ok && i < schema->text_count; i++) {
        ok = json_parse(converter->parser, schema->texts[i], &documents[i], err);
        roots[i] = documents[i].nodes.items;
    }
    if (ok && connect_avro_read(roots, schema->text_count, &scratch, &root, err))
        known = declare(converter, head, &root, err);
    for (size_t i = 0; i < schema->text_count; i++)
        document_free(&documents[i]);
    arena_free(&scratch);
    return known;
}

static bool read_avro(Converter *converter, const Message *message, MessagePart part,
                      Document *document, Payload *out, Error *err)
{
    const WriterSchema *schema;

    if (!schema_registry_read(converter->registry, message, part, document, &schema, err))
        return false;
    Slice head = slice_make(&schema->serial, sizeof schema->serial);
    const Known *known = known_find(&converter->known, head);

    if (known == NULL && (known = learn_avro(converter, head, schema, err)) == NULL)
        return false;
    *out = (Payload){document->nodes.items, &known->declared};
    return true;
}

/* NULL if there is none. */
static const Known *match_head(Converter *converter, Slice text, const Known *likely)
{
    if (likely != NULL &&
        slice_equal(slice_make(text.data, MIN_OF(text.size, likely->head.size)), likely->head))
        return likely;
    if (!slice_starts_with(text, HEAD_START))
        return NULL;
    const uint8_t *end = memmem(text.data, text.size, HEAD_END, strlen(HEAD_END));

    if (end == NULL)
        return NULL;
    return known_find(&converter->known,
                      slice_make(text.data, (size_t)(end - text.data) + strlen(HEAD_END)));
}

/* False leaves it to read_whole, which says what is wrong. */
static bool read_after_head(Converter *converter, Slice text, size_t head_size, Document *document,
                            Error *err)
{
    while (text.size > head_size && ascii_is_among(text.data[text.size - 1], " \t\r\n"))
        text.size--;
    if (text.size <= head_size + 1 || text.data[text.size - 1] != '}' ||
        text.data[head_size] == BYTE_ORDER_MARK_START)
        return false;
    return json_parse(converter->parser,
                      slice_make(text.data + head_size, text.size - head_size - 1), document, err);
}

static const Known *learn_json(Converter *converter, const Datum *schema, Error *err)
{
    Buffer *head = &converter->head;

    head->size = 0;
    buffer_append_text(head, HEAD_START);
    datum_format(schema, head);
    buffer_append_text(head, HEAD_END);

    const Known *known = known_find(&converter->known, buffer_slice(head));
    Arena scratch = {0};
    ConnectField root;

    if (known == NULL && connect_json_read(schema, &scratch, &root, err))
        known = declare(converter, buffer_slice(head), &root, err);
    arena_free(&scratch);
    return known;
}

/* The head as the message spells it, or nothing if its payload is not last. */
static Slice find_own_head(Slice text, const Datum *root, const Datum *payload)
{
    size_t size = (uintptr_t)payload->name.data + payload->name.size - (uintptr_t)text.data;

    if (root->count != 2 || payload == root + 1 || size >= text.size ||
        !slice_starts_with(slice_make(text.data + size, text.size - size), "\":"))
        return (Slice){0};
    return slice_make(text.data, size + strlen("\":"));
}

static const Known *learn_spelling(KnownSet *set, Slice head, const Known *known, Error *err)
{
    if (head.size == 0)
        return known;
    const Known *spelled = known_find(set, head);

    if (spelled == NULL && known_has_room(set, head.size, err))
        spelled = known_add(set, head, known->declared);
    return spelled;
}

/* A flattened row may have columns of these two names, but no schema in one. */
static bool is_wrapper(const Datum *root, const Datum *schema, const Datum *payload,
                       MessagePart part)
{
    if (schema->kind == DATUM_NULL)
        return root->count == 2 && (part == MESSAGE_KEY || payload->kind == DATUM_OBJECT ||
                                    payload->kind == DATUM_NULL);
    if (root->count == 2)
        return schema->kind == DATUM_OBJECT;
    return datum_is(datum_member(schema, "fields"), DATUM_ARRAY);
}

/* StringConverter writes a key as it is, and a struct as Java prints it. */
static bool read_bare_key(Slice text, Document *document, Error *err)
{
    if (slice_starts_with(text, "Struct{"))
        return error_set(err, ERROR_FATAL,
                         "it is from StringConverter: set key.converter to JSON or Avro");
    if (ascii_is_among(scan_peek(&text), "{[\"") || !text_is_utf8(text))
        return false;
    document_clear(document);
    Datum *datum = memory_require(document_add(document, (Slice){0}, DATUM_STRING));

    datum->text = text;
    return true;
}

static bool read_whole(Converter *converter, Slice text, MessagePart part, Recent *recent,
                       Document *document, Payload *out, Error *err)
{
    if (!json_parse(converter->parser, text, document, err) &&
        (part != MESSAGE_KEY || !read_bare_key(text, document, err)))
        return false;
    Datum *root = document->nodes.items;
    const Datum *schema = datum_member(root, "schema");
    const Datum *payload = schema != NULL ? datum_member(root, "payload") : NULL;

    *out = (Payload){.datum = root};
    if (payload == NULL || !is_wrapper(root, schema, payload, part))
        return true;
    out->datum = root + (payload - root);
    if (schema->kind == DATUM_NULL)
        return true;
    const Known *known = learn_json(converter, schema, err);

    if (known != NULL)
        known = learn_spelling(&converter->known, find_own_head(text, root, payload), known, err);
    if (known == NULL)
        return false;
    recent->json[part] = known;
    out->declared = &known->declared;
    return true;
}

static bool read_json(Converter *converter, Slice text, MessagePart part, Recent *recent,
                      Document *document, Payload *out, Error *err)
{
    const Known *known = match_head(converter, text, recent->json[part]);

    if (known == NULL || !read_after_head(converter, text, known->head.size, document, err))
        return read_whole(converter, text, part, recent, document, out, err);
    recent->json[part] = known;
    *out = (Payload){document->nodes.items, &known->declared};
    return true;
}

bool converter_read(Converter *converter, const Message *message, MessagePart part,
                    Document *document, Payload *out, Error *err)
{
    Slice bytes = part == MESSAGE_KEY ? message->key : message->value;
    uint64_t topic = XXH3_64bits(message->topic, strlen(message->topic));
    Recent *recent = &converter->recents[topic % RECENT_COUNT];

    *out = (Payload){0};
    if (bytes.data == NULL)
        return true;
    /* Asking for headers is slow, and with no registry they could not make it Avro. */
    if ((converter->has_registry || scan_peek(&bytes) != '{') && message_is_framed(message, part)) {
        if (!read_avro(converter, message, part, document, out, err)) {
            /* One stray message must not stop a topic of JSON. */
            if (!converter->has_registry && recent->topic_with_json == topic)
                err->kind = ERROR_FATAL;
            return false;
        }
    } else if (read_json(converter, bytes, part, recent, document, out, err)) {
        if (part == MESSAGE_VALUE)
            recent->topic_with_json = topic;
    } else {
        return false;
    }
    if (out->datum->kind == DATUM_NULL)
        out->datum = NULL;
    return true;
}
