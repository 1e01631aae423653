/* Between a type's text and its binary form. Encoding reads all that Postgres reads, and decoding
 * prints as it prints. So one pair serves for results, for parameters, and to normalise a text. */
#ifndef WALBERG_QUERY_VALUES_CODEC_H
#define WALBERG_QUERY_VALUES_CODEC_H

#include "query/type.h"
#include "query/values/big_endian.h"
#include "query/values/datum.h"
#include "query/values/style.h"

typedef struct Codec Codec;

typedef struct {
    const Codec *codec;
    const Conventions *style;
    Buffer *out;
    SqlError *err;
} Coding;

/* Either may fail and leave `err` alone, which gives the usual error for input of the wrong shape.
 * A decoder need not check that its reader had enough, or that nothing is left. */
typedef bool Encode(const Coding *coding, Slice text);
typedef bool Decode(const Coding *coding, Reader *binary);

struct Codec {
    uint32_t oid;     /* 0 for an extension's type */
    const char *name; /* as errors have it */
    Encode *encode;
    Decode *decode;
    uint32_t detail; /* a form, a size, or a range's subtype */
};

/* NULL if the type has none. An array's is its elements'. */
const Codec *codec_of_oid(uint32_t oid);
const Codec *codec_of_type(const BaseType *type);

/* These append, or leave `out` as it was. */
MUST_CHECK bool codec_encode(const Codec *codec, Slice text, const Conventions *style, Buffer *out,
                             SqlError *err);
MUST_CHECK bool codec_decode(const Codec *codec, Slice binary, const Conventions *style,
                             Buffer *out, SqlError *err);
MUST_CHECK bool codec_reprint(const Codec *codec, Slice text, const Conventions *from,
                              const Conventions *to, Buffer *out, SqlError *err);

/* For a decoder of many values, since a numeric of ten bytes can stand for 100,000 digits. */
MUST_CHECK bool codec_check_size(const Buffer *text, SqlError *err);

/* Fails for a type that has no codec. */
bool codec_refuse(const BaseType *type, SqlError *err);

/* codec_form.c: the types that the engine holds as its own. */
DatumKind datum_kind_of_form(Form form);

/* For a form that value_read takes, and a value of that form's kind. */
MUST_CHECK bool form_append_binary(Form form, const Datum *value, Buffer *out, SqlError *err);

Encode encode_form, encode_bytea;
Decode decode_form, decode_bytea;

/* codec_numeric.c */
Encode encode_numeric;
Decode decode_numeric;
int numeric_binary_compare(Slice a, Slice b);

/* codec_small.c */
Encode encode_plain, encode_versioned, encode_char, encode_unsigned, encode_tid, encode_lsn,
    encode_uuid, encode_money, encode_bits, encode_timetz;
Decode decode_plain, decode_versioned, decode_char, decode_unsigned, decode_tid, decode_lsn,
    decode_uuid, decode_money, decode_bits, decode_timetz;

/* codec_network.c */
Encode encode_inet, encode_mac;
Decode decode_inet, decode_mac;

/* codec_geometry.c */
Encode encode_shape;
Decode decode_shape;

/* codec_range.c */
Encode encode_range, encode_multirange;
Decode decode_range, decode_multirange;

/* codec_tsvector.c and codec_tsquery.c */
Encode encode_tsvector, encode_tsquery;
Decode decode_tsvector, decode_tsquery;

/* codec_extension.c */
Encode encode_hstore, encode_embedding;
Decode decode_hstore, decode_embedding;

#endif
