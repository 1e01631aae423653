/* The input is an Avro schema, a NUL, and a value of it. They go the way that they would from a
 * registry and a topic. */
#include "codec/avro/datum_reader.h"
#include "codec/json/parser.h"
#include "fuzz/source/shape_reading.h"
#include "source/kafka/debezium/declaration.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_message(JsonParser *parser, Slice schema, Slice body, Document *document,
                         Arena *arena, Buffer *out)
{
    Placeholder placeholder = placeholder_make(NULL, arena);
    Declaration declared;
    const AvroType *type;
    ConnectField root;
    Error err;

    if (!json_parse(parser, schema, document, &err))
        return;
    const Datum *tree = document->nodes.items;

    if (!connect_avro_read(&tree, 1, arena, &root, &err) ||
        !declaration_make(&root, &placeholder, arena, &declared, &err) ||
        !avro_schema_parse_series(&schema, 1, arena, &type, &err) ||
        !avro_read_datum(type, body, document, &err))
        return;
    tree = document->nodes.items;
    shape_read_row(declared.shape, declared.is_envelope ? datum_member(tree, "after") : tree, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = size > 0 ? memchr(data, '\0', size) : NULL;

    if (end == NULL)
        return 0;
    JsonParser *parser = json_parser_create();
    Slice schema = slice_make(data, (size_t)(end - data));
    Document document = {0};
    Arena arena = {0};
    Buffer texts = {0};

    read_message(parser, schema, slice_make(end + 1, size - schema.size - 1), &document, &arena,
                 &texts);
    buffer_free(&texts);
    arena_free(&arena);
    document_free(&document);
    json_parser_free(parser);
    return 0;
}
