#include "codec/json/parser.h"

#include "codec/json/scanner.h"
#include "codec/json/stencil.h"
#include "codec/json/word.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct JsonParser {
    JsonScanner *scanner;
};

struct JsonTree {
    Document *document;
    Slice text;
    Error *err;
    size_t depth;
    uint32_t open[DATUM_DEPTH_MAX]; /* the nodes of the arrays and objects that are */
};

JsonParser *json_parser_create(void)
{
    JsonParser *parser = NEW(JsonParser);

    parser->scanner = memory_require(json_scanner_create());
    return parser;
}

void json_parser_free(JsonParser *parser)
{
    if (parser == NULL)
        return;
    json_scanner_free(parser->scanner);
    free(parser);
}

static Slice slice_of(JsonText text)
{
    return slice_make(text.data, text.size);
}

JsonText json_tree_keep(JsonTree *tree, JsonText unescaped)
{
    Buffer *texts = &tree->document->texts;

    /* No string grows by losing its escapes, so those that were kept never move. */
    if (texts->size == 0)
        buffer_reserve(texts, tree->text.size);
    CHECK(unescaped.size < texts->capacity - texts->size);
    uint8_t *room = buffer_extend(texts, unescaped.size);

    return (JsonText){memcpy(room, unescaped.data, unescaped.size), unescaped.size};
}

static inline Datum *add(JsonTree *tree, JsonText name, DatumKind kind)
{
    Datum *datum = document_add(tree->document, slice_of(name), kind);

    if (UNLIKELY(datum == NULL))
        error_format(tree->err, ERROR_FATAL, "the JSON has more than %d values", DATUM_COUNT_MAX);
    return datum;
}

bool json_tree_add_string(JsonTree *tree, JsonText name, JsonText text)
{
    Datum *datum = add(tree, name, DATUM_STRING);

    if (datum != NULL)
        datum->text = slice_of(text);
    return datum != NULL;
}

bool json_tree_add_word(JsonTree *tree, JsonText name, JsonText word)
{
    Datum *datum = add(tree, name, DATUM_NULL);
    Slice text = slice_of(word);

    if (datum == NULL)
        return false;
    if (json_read_word(text.data, text.data + text.size, datum) == text.data + text.size)
        return true;
    return error_set(tree->err, ERROR_FATAL, "it is not JSON: a value is missing at byte %td",
                     text.data - tree->text.data + 1);
}

bool json_tree_open(JsonTree *tree, JsonText name, bool is_object)
{
    if (tree->depth == DATUM_DEPTH_MAX)
        return error_set(tree->err, ERROR_FATAL, "the JSON is nested more than %d deep",
                         DATUM_DEPTH_MAX);
    tree->open[tree->depth++] = (uint32_t)tree->document->nodes.count;
    return add(tree, name, is_object ? DATUM_OBJECT : DATUM_ARRAY) != NULL;
}

void json_tree_close(JsonTree *tree, size_t count)
{
    document_close(tree->document, tree->open[--tree->depth], count);
}

static bool judge(JsonScan scan, Error *err)
{
    switch (scan) {
    case JSON_SCAN_DONE:
        return true;
    case JSON_SCAN_STOPPED:
        return false;
    case JSON_SCAN_NOT_UTF8:
        return error_set(err, ERROR_FATAL, "it is not JSON: it is not valid UTF-8");
    case JSON_SCAN_BAD_STRING:
        return error_set(err, ERROR_FATAL,
                         "it is not JSON: a string is not closed, or has a control character or "
                         "a bad escape");
    case JSON_SCAN_BAD_STRUCTURE:
        return error_set(err, ERROR_FATAL,
                         "it is not JSON: it is empty or cut short, or a bracket, comma or colon "
                         "is out of place");
    case JSON_SCAN_NO_MEMORY:
        (void)memory_require(NULL);
    }
    UNREACHABLE();
}

bool json_parse(JsonParser *parser, Slice text, Document *out, Error *err)
{
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    JsonTree tree; /* its stack is not worth clearing */

    document_clear(out);
    if (text.size > JSON_SIZE_MAX)
        return error_set(err, ERROR_FATAL, "the JSON is larger than %zu MiB", JSON_SIZE_MAX / MIB);
    tree.document = out;
    tree.text = text;
    tree.err = err;
    tree.depth = 0;
    if (text.size >= mark_size && memcmp(text.data, BYTE_ORDER_MARK, mark_size) == 0)
        text = slice_make(text.data + mark_size, text.size - mark_size);
    if (stencil_read(text, out))
        return true;
    if (!judge(json_scan(parser->scanner, (JsonText){(const char *)text.data, text.size}, &tree),
               err))
        return false;
    stencil_learn(text, out);
    return true;
}
