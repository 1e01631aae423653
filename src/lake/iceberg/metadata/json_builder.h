/* Builds JSON with jansson, whose only failure here is to run out of memory. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_JSON_BUILDER_H
#define WALBERG_LAKE_ICEBERG_METADATA_JSON_BUILDER_H

#include <jansson.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "base/property.h"

/* Bytes that are not UTF-8 become U+FFFD. */
NEVER_NULL json_t *json_build_text(const char *text);

/* Like json_pack. */
NEVER_NULL json_t *json_build(const char *format, ...);

/* These take over `value`. */
void json_build_set(json_t *object, const char *key, json_t *value);
void json_build_append(json_t *array, json_t *value);

/* A property with no value removes its key. The last word on a key counts. */
void json_build_set_properties(json_t *object, Properties properties);

/* Appends its text, with no spaces. */
void json_build_dump(const json_t *json, Buffer *out);
const char *json_build_string(const json_t *json, Arena *arena);

#endif
