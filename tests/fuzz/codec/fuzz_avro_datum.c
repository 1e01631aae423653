/* The input is a schema, a newline, and a value. Its JSON must be JSON. */
#include "codec/avro/datum_reader.h"
#include "codec/json/parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_json(const Document *document)
{
    JsonParser *parser = json_parser_create();
    Document again = {0};
    Buffer text = {0};
    Error err;

    datum_format(document->nodes.items, &text);
    CHECK(json_parse(parser, buffer_slice(&text), &again, &err));
    CHECK(again.nodes.count == document->nodes.count);
    buffer_free(&text);
    document_free(&again);
    json_parser_free(parser);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *newline = size > 0 ? memchr(data, '\n', size) : NULL;
    Slice schema = slice_make(data, newline != NULL ? (size_t)(newline - data) : size);
    Slice value = newline != NULL ? slice_make(newline + 1, size - schema.size - 1) : (Slice){0};
    Document document = {0};
    const AvroType *type;
    Arena arena = {0};
    Error err;

    if (avro_schema_parse_series(&schema, 1, &arena, &type, &err) &&
        avro_read_datum(type, value, &document, &err))
        check_json(&document);
    else
        CHECK(err.kind == ERROR_FATAL);
    document_free(&document);
    arena_free(&arena);
    return 0;
}
