/* Turns values as Postgres prints them into columns. The copy and the stream both come through
 * here.
 *
 * The session must have DateStyle ISO, IntervalStyle iso_8601, TimeZone UTC, extra_float_digits 3
 * and bytea_output hex. */
#ifndef WALBERG_SOURCE_POSTGRES_VALUE_H
#define WALBERG_SOURCE_POSTGRES_VALUE_H

#include "source/postgres/encoding.h"
#include "source/text_value.h"

/* A column's type, seen through its domains. For an array, `oid` and `modifier` are the element's,
 * seen through its domains too. */
typedef struct {
    uint32_t oid;
    int32_t modifier;
    bool is_array;
    char delimiter; /* between an array's elements */
} PgType;

/* The lake's type, unless the user asks for another. */
Type pg_type_default(PgType type);

/* Whether it is a number that becomes a string for want of a decimal that fits. */
bool pg_type_is_wide_numeric(PgType type);

/* The lake's type where the user asks for `wanted`. For an array, `string` means the array's own
 * text and any other plain type is that of the elements. Fails with ERROR_USAGE if no value of
 * `type` could be held that way. */
MUST_CHECK bool pg_type_override(PgType type, Type wanted, Type *out, Error *err);

/* What one thread needs while it decodes. Zero it, set `encoding`, and free it with the call below,
 * which leaves `encoding` alone. */
typedef struct {
    Encoding *encoding;
    Buffer scratch;
} ValueContext;

void value_context_free(ValueContext *context);

/* Plain data, which may be copied and shared between threads. */
typedef struct {
    TextValueRead *read; /* of a list, its elements; NULL for strings */
    bool is_list;
    PgType source;
    TextKeyCheck *check_key; /* NULL if values that are exact are distinct too */
} ValueDecoder;

/* `lake` came from pg_type_default or pg_type_override. */
ValueDecoder value_decoder(PgType source, Type lake);

/* The parts of value_decode. */
const char *value_decode_string(ValueContext *context, Slice text, Column *out);
const char *value_decode_array(const ValueDecoder *decoder, ValueContext *context, Slice text,
                               Column *out);

static inline const char *value_decode_element(const ValueDecoder *decoder, ValueContext *context,
                                               Slice text, Column *out)
{
    return decoder->read ? decoder->read(text, out) : value_decode_string(context, text, out);
}

/* It appends and answers as a TextValueRead does. */
static inline const char *value_decode(const ValueDecoder *decoder, ValueContext *context,
                                       Slice text, Column *out)
{
    return decoder->is_list ? value_decode_array(decoder, context, text, out)
                            : value_decode_element(decoder, context, text, out);
}

/* The same for a column of the key, where it also gives a reason if another value of the source
 * could become the same one. That is so of infinity, which is held as a real date, and of text such
 * as "007" in an int. Two rows would merge unnoticed. */
static inline const char *value_decode_key(const ValueDecoder *decoder, ValueContext *context,
                                           Slice text, Column *out)
{
    const char *reason = value_decode(decoder, context, text, out);

    return reason != NULL || decoder->check_key == NULL ? reason : decoder->check_key(text);
}

#endif
