#include "source/kafka/schemas/reply.h"

#include <inttypes.h>

#include "codec/json/parser.h"

/* Confluent's error codes. */
enum {
    NO_SUCH_SUBJECT = 40401,
    NO_SUCH_SCHEMA = 40403, /* a version is between the two */
};

/* NULL if it is not JSON. */
static const Datum *parse(Slice body, Document *document)
{
    JsonParser *parser = json_parser_create();
    Error problem;
    bool ok = json_parse(parser, body, document, &problem);

    json_parser_free(parser);
    return ok ? document->nodes.items : NULL;
}

static const char *text_of(const Datum *object, const char *name, Arena *arena)
{
    const Datum *member = datum_member(object, name);

    if (datum_is(member, DATUM_INTEGER))
        return arena_printf(arena, "%" PRId64, member->integer);
    return datum_is(member, DATUM_STRING) ? arena_slice_text(arena, member->text) : NULL;
}

static bool read_references(const Datum *list, const char *subject_key, Arena *arena,
                            SchemaReply *out)
{
    if (!datum_is(list, DATUM_ARRAY))
        return false;
    out->references = ARENA_ARRAY(arena, SchemaName, list->count);
    out->reference_count = 0;
    DATUM_FOR_EACH(item, list)
    {
        SchemaName name = {text_of(item, "groupId", arena), text_of(item, subject_key, arena),
                           text_of(item, "version", arena)};

        if (name.subject == NULL || name.version == NULL)
            return false;
        out->references[out->reference_count++] = name;
    }
    return true;
}

static bool read_confluent(const Datum *root, Arena *arena, SchemaReply *out)
{
    const Datum *text = datum_member(root, "schema");
    const Datum *references = datum_member(root, "references");
    const char *language = text_of(root, "schemaType", arena);

    if (!datum_is(text, DATUM_STRING))
        return false;
    out->text = arena_slice(arena, text->text);
    out->language = language != NULL && strcmp(language, "AVRO") != 0 ? language : NULL;
    return references == NULL || references->kind == DATUM_NULL ||
           read_references(references, "subject", arena, out);
}

bool schema_reply_read(RegistryApi api, Slice body, Arena *arena, SchemaReply *out)
{
    Document document = {0};
    const Datum *root = parse(body, &document);
    bool ok = root != NULL;

    *out = (SchemaReply){0};
    if (api == REGISTRY_CONFLUENT)
        ok = read_confluent(root, arena, out);
    else if (ok)
        out->text = arena_slice(arena, body);
    document_free(&document);
    return ok;
}

bool schema_reply_read_references(Slice body, Arena *arena, SchemaReply *out)
{
    Document document = {0};
    bool ok = read_references(parse(body, &document), "artifactId", arena, out);

    document_free(&document);
    return ok;
}

bool schema_reply_denies(Slice body)
{
    static const char *const apicurio_names[] = {
        "ArtifactNotFoundException", "ContentNotFoundException", "VersionNotFoundException"};
    Document document = {0};
    const Datum *root = parse(body, &document);
    const Datum *code = datum_member(root, "error_code");
    const Datum *name = datum_member(root, "name");
    bool denies = datum_is(code, DATUM_INTEGER) && code->integer >= NO_SUCH_SUBJECT &&
                  code->integer <= NO_SUCH_SCHEMA;

    for (size_t i = 0; i < COUNT_OF(apicurio_names) && datum_is(name, DATUM_STRING); i++)
        denies = denies || slice_is(name->text, apicurio_names[i]);
    document_free(&document);
    return denies;
}
