/* The schema that Avro data was written with, as far as decoding needs it. */
#ifndef WALBERG_CODEC_AVRO_SCHEMA_H
#define WALBERG_CODEC_AVRO_SCHEMA_H

#include "base/arena.h"
#include "base/error.h"

typedef enum {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_LONG,  /* also an int, and an enum's index */
    AVRO_BYTES, /* also a string */
    AVRO_FIXED, /* also a float or a double, as its bytes */
    AVRO_RECORD,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
} AvroKind;

enum {
    AVRO_DEPTH_MAX = 32,
    /* Types in a schema, with each use of a named one counted in full. A few lines of JSON could
     * otherwise describe billions of values that take no bytes. */
    AVRO_TYPES_MAX = 2048,
    AVRO_SERIES_TYPES_MAX = 32768, /* a change has the widest table twice */
    AVRO_NO_FIELD_ID = -1,
};

typedef struct AvroType AvroType;

typedef struct {
    const AvroType *type;
    int64_t field_id; /* of a record's field, as is the next */
    Slice name;
} AvroMember;

struct AvroType {
    AvroKind kind;
    size_t fixed_size;
    bool is_text;         /* a string */
    bool is_real;         /* a float or a double */
    const Slice *symbols; /* of an enum; otherwise NULL */
    size_t symbol_count;
    const AvroMember *members; /* fields, branches, or the one type of the items */
    size_t member_count;
    size_t type_count; /* these two include the type itself */
    size_t depth;
};

/* Types that contain themselves are refused. */
MUST_CHECK bool avro_schema_parse(Slice json, Arena *arena, const AvroType **out, Error *err);

/* Gives the last of the schemas, each of which may use the types that those before it name. It is
 * for avro_read_datum, so the fields of a record must differ in name. */
MUST_CHECK bool avro_schema_parse_series(const Slice *texts, size_t count, Arena *arena,
                                         const AvroType **out, Error *err);

#endif
