/* json and jsonb, which are both held as text. jansson cannot serve: it rounds numbers, and drops
 * the spelling and the repeated keys that json keeps.
 *
 * A value is a slice with no space around it. Only json_check judges syntax. The rest trust it, and
 * give rubbish, but safely, for text that it would refuse. */
#ifndef WALBERG_QUERY_FUNCTIONS_JSON_H
#define WALBERG_QUERY_FUNCTIONS_JSON_H

#include "base/arena.h"
#include "base/buffer.h"
#include "query/failure.h"

enum {
    JSON_NESTING_MAX = 500
};

/* In jsonb's order. */
typedef enum {
    JSON_KIND_NULL,
    JSON_KIND_STRING,
    JSON_KIND_NUMBER,
    JSON_KIND_BOOLEAN,
    JSON_KIND_ARRAY,
    JSON_KIND_OBJECT,
} JsonKind;

MUST_CHECK bool json_check(Slice text, SqlError *err);
MUST_CHECK bool json_allows_depth(unsigned depth, SqlError *err);

Slice json_trim(Slice text);
JsonKind json_kind(Slice value);

static inline bool json_is_scalar(Slice value)
{
    return json_kind(value) < JSON_KIND_ARRAY;
}

/* Without its brackets or quotes. */
Slice json_inside(Slice value);

/* Goes through an object's members or an array's elements. A scalar is its own only element. */
typedef struct {
    Slice rest;
    bool has_keys;
    Slice key; /* a JSON string; empty in an array */
    Slice value;
} JsonCursor;

JsonCursor json_enter(Slice value);
bool json_next(JsonCursor *cursor);
size_t json_length(Slice value);

/* The text of a JSON string, which is put in `arena` if it has escapes. */
MUST_CHECK bool json_unquote(Slice string, Arena *arena, Slice *text, SqlError *err);

/* With just the escapes that Postgres writes. */
void json_quote(Slice text, Buffer *out);

/* Appends jsonb's spelling: keys in order and once each, with its own spaces, strings and numbers.
 */
MUST_CHECK bool jsonb_normalize(Slice value, Arena *arena, Buffer *out, SqlError *err);

/* These take that spelling. Keys sort as the values do, and are equal for 1.0 and 1.00. */
MUST_CHECK bool jsonb_key(Slice value, Arena *arena, Buffer *out, SqlError *err);
MUST_CHECK bool jsonb_contains(Slice whole, Slice part, bool *contains, SqlError *err);

#endif
