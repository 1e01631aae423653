/* Fields of Iceberg's Avro files: the text of their schemas, and checked access to their values. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_AVRO_FIELDS_H
#define WALBERG_LAKE_ICEBERG_METADATA_AVRO_FIELDS_H

#include "codec/avro/reader.h"

/* Each of these is a piece of JSON. Types are given as JSON too, and ids as bare numbers. */
#define SCHEMA_BOOLEAN "\"boolean\""
#define SCHEMA_INT "\"int\""
#define SCHEMA_LONG "\"long\""
#define SCHEMA_BYTES "\"bytes\""
#define SCHEMA_STRING "\"string\""

/* clang-format off */
#define SCHEMA_FIELD(id, name, type) \
    "{\"name\":\"" name "\",\"type\":" type ",\"field-id\":" #id "}"
#define SCHEMA_OPTIONAL(id, name, type) \
    "{\"name\":\"" name "\",\"type\":[\"null\"," type "],\"default\":null,\"field-id\":" #id "}"
#define SCHEMA_RECORD_START(name) "{\"type\":\"record\",\"name\":\"" name "\",\"fields\":["
#define SCHEMA_RECORD_END "]}"
#define SCHEMA_RECORD(name, fields) SCHEMA_RECORD_START(name) fields SCHEMA_RECORD_END
/* For a field that is a record, and whose fields are put together at run time. */
#define SCHEMA_NESTED_START(id, name) \
    "{\"name\":\"" name "\",\"field-id\":" #id ",\"type\":" SCHEMA_RECORD_START("r" #id)
#define SCHEMA_NESTED_END SCHEMA_RECORD_END "}"
#define SCHEMA_LIST(id, type) \
    "{\"type\":\"array\",\"items\":" type ",\"element-id\":" #id "}"
#define SCHEMA_MAP(key_id, value_id, type) \
    "{\"type\":\"array\",\"logicalType\":\"map\",\"items\":" \
    SCHEMA_RECORD("k" #key_id "_v" #value_id, \
        SCHEMA_FIELD(key_id, "key", SCHEMA_INT) "," SCHEMA_FIELD(value_id, "value", type)) "}"
/* clang-format on */

/* Takes values from a record. As with a Reader, a caller takes them all and checks once. */
typedef struct {
    const AvroValue *record;
    bool failed;
    int64_t failed_id; /* of the first field that was missing or malformed */
} FieldReader;

/* A number from 0 to `most`. */
int64_t field_count(FieldReader *reader, int64_t id, int64_t most);

/* Any number, or `fallback` if the field is absent or null. */
int64_t field_number_or(FieldReader *reader, int64_t id, int64_t fallback);

/* Whether the field is there. If so, it must be a number that is not negative. */
bool field_optional_count(FieldReader *reader, int64_t id, int64_t *out);

/* A copy of a string, which must be UTF-8 with no NUL. */
const char *field_text(FieldReader *reader, int64_t id, Arena *arena);

/* NULL if the field is absent or null. Otherwise it must be of that kind. */
const AvroValue *field_of_kind(FieldReader *reader, int64_t id, AvroKind kind);

void field_reader_fail(FieldReader *reader, int64_t id);
MUST_CHECK bool field_reader_check(const FieldReader *reader, Error *err);

#endif
