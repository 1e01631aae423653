/* JSON at the speed of a stream. Numbers of any size are kept exactly. */
#ifndef WALBERG_CODEC_JSON_PARSER_H
#define WALBERG_CODEC_JSON_PARSER_H

#include "base/error.h"
#include "codec/datum.h"

#define JSON_SIZE_MAX (256 * MIB)

/* For one thread at a time. */
typedef struct JsonParser JsonParser;

JsonParser *json_parser_create(void);

/* Takes NULL. */
void json_parser_free(JsonParser *parser);

/* Replaces the document's tree, whose root is its first node. It stays valid as long as `text`
 * does, whatever else the parser reads. All of the text is checked; a byte order mark may lead it.
 * Fails with ERROR_FATAL, and then the tree is of no use. */
MUST_CHECK bool json_parse(JsonParser *parser, Slice text, Document *out, Error *err);

#endif
