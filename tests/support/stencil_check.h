#ifndef WALBERG_TESTS_SUPPORT_STENCIL_CHECK_H
#define WALBERG_TESTS_SUPPORT_STENCIL_CHECK_H

#include "codec/json/parser.h"

static inline bool is_same_node(const Datum *a, const Datum *b)
{
    if (a->kind != b->kind || a->span != b->span || !slice_equal(a->name, b->name))
        return false;
    switch (a->kind) {
    case DATUM_NULL:
        return true;
    case DATUM_BOOLEAN:
        return a->boolean == b->boolean;
    case DATUM_INTEGER:
        return a->integer == b->integer;
    case DATUM_ARRAY:
    case DATUM_OBJECT:
        return a->count == b->count;
    default:
        return slice_equal(a->text, b->text);
    }
}

/* Whether a document that has held other texts makes the same of this one as a new document does.
 */
static inline bool is_read_alike(JsonParser *parser, Slice text, Document *used)
{
    Document fresh = {0};
    Error err;
    bool is_json = json_parse(parser, text, &fresh, &err);
    bool is_alike = json_parse(parser, text, used, &err) == is_json &&
                    (!is_json || used->nodes.count == fresh.nodes.count);

    for (size_t i = 0; is_json && is_alike && i < fresh.nodes.count; i++)
        is_alike = is_same_node(&used->nodes.items[i], &fresh.nodes.items[i]);
    document_free(&fresh);
    return is_alike;
}

#endif
