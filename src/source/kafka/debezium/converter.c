/* Most of a JSON message is its schema, and the same as in the one before. So a message that starts
 * with a known head, which is `{"schema":`, a schema and `,"payload":`, has only the rest parsed.
 * Any other is parsed whole, and its schema is then written as such a head. */
#include "source/kafka/debezium/converter.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/scan.h"
#include "base/text.h"
#include "codec/json/parser.h"

#define HEAD_START "{\"schema\":"
#define HEAD_END ",\"payload\":"

/* Shapes must last as long as the decoder, so past this another one has to take over. */
#define KNOWN_BYTES_MAX (128 * MIB)

enum {
    BUCKET_COUNT = 4096,
    RECENT_COUNT = 1024,
};

typedef struct Known {
    Slice head; /* or for Avro, its serial */
    Declaration declared;
    const struct Known *next; /* in its bucket */
} Known;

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
    Arena arena; /* of all that is known */
    Buffer head;
    const Known *buckets[BUCKET_COUNT];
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
    converter->placeholder = placeholder_make(options->unavailable_value, &converter->arena);
    *out = converter;
    return true;
}

void converter_free(Converter *converter)
{
    json_parser_free(converter->parser);
    schema_registry_free(converter->registry);
    arena_free(&converter->arena);
    buffer_free(&converter->head);
    free(converter);
}

static const Known **bucket_of(Converter *converter, Slice head)
{
    return &converter->buckets[XXH3_64bits(head.data, head.size) % BUCKET_COUNT];
}

static const Known *find_known(Converter *converter, Slice head)
{
    const Known *known = *bucket_of(converter, head);

    while (known != NULL && !slice_equal(known->head, head))
        known = known->next;
    return known;
}

static const Known *add_known(Converter *converter, Slice head, const ConnectField *root,
                              Error *err)
{
    const Known **bucket = bucket_of(converter, head);
    Declaration declared;

    if (arena_size(&converter->arena) > KNOWN_BYTES_MAX) {
        error_format(err, ERROR_RETRY, "the schemas of the messages so far fill %zu MiB",
                     KNOWN_BYTES_MAX / MIB);
        return NULL;
    }
    if (!declaration_make(root, &converter->placeholder, &converter->arena, &declared, err))
        return NULL;
    Known *known = ARENA_NEW(&converter->arena, Known);

    *known = (Known){arena_slice(&converter->arena, head), declared, *bucket};
    *bucket = known;
    return known;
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
        known = add_known(converter, head, &root, err);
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
    const Known *known = find_known(converter, head);

    if (known == NULL && (known = learn_avro(converter, head, schema, err)) == NULL)
        return false;
    *out = (Payload){document->nodes.items, &known->declared};
    return true;
}

static bool starts_with(Slice text, Slice start)
{
    return text.size >= start.size && memcmp(text.data, start.data, start.size) == 0;
}

/* NULL if there is none. */
static const Known *match_head(Converter *converter, Slice text, const Known *likely)
{
    if (likely != NULL && starts_with(text, likely->head))
        return likely;
    if (!starts_with(text, slice_of_text(HEAD_START)))
        return NULL;
    const uint8_t *end = memmem(text.data, text.size, HEAD_END, strlen(HEAD_END));

    if (end == NULL)
        return NULL;
    return find_known(converter,
                      slice_make(text.data, (size_t)(end - text.data) + strlen(HEAD_END)));
}

/* False leaves it to read_whole, which says what is wrong. */
static bool read_after_head(Converter *converter, Slice text, size_t head_size, Document *document,
                            Error *err)
{
    if (text.size <= head_size + 1 || text.data[text.size - 1] != '}' || text.data[head_size] > '{')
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

    const Known *known = find_known(converter, buffer_slice(head));
    Arena scratch = {0};
    ConnectField root;

    if (known == NULL && connect_json_read(schema, &scratch, &root, err))
        known = add_known(converter, buffer_slice(head), &root, err);
    arena_free(&scratch);
    return known;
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
    if (starts_with(text, slice_of_text("Struct{")))
        return error_set(err, ERROR_FATAL,
                         "it is from StringConverter: set key.converter to JSON or Avro");
    if (ascii_is_among(scan_peek(&text), "{[\"") || !text_is_utf8(text))
        return false;
    document_clear(document);
    Datum *datum = memory_require(document_add(document, (Slice){0}, DATUM_STRING));

    datum->text = text;
    return true;
}

static bool read_whole(Converter *converter, Slice text, MessagePart part, Document *document,
                       Payload *out, Error *err)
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

    out->declared = known != NULL ? &known->declared : NULL;
    return known != NULL;
}

static bool read_json(Converter *converter, Slice text, MessagePart part, Recent *recent,
                      Document *document, Payload *out, Error *err)
{
    const Known *known = match_head(converter, text, recent->json[part]);

    if (known == NULL || !read_after_head(converter, text, known->head.size, document, err))
        return read_whole(converter, text, part, document, out, err);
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
