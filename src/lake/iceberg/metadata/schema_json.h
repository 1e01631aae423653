/* Schemas as Iceberg's JSON. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_SCHEMA_JSON_H
#define WALBERG_LAKE_ICEBERG_METADATA_SCHEMA_JSON_H

#include <jansson.h>

#include "row/schema.h"

enum {
    FIELD_ID_MAX = 2147483447 /* those above are reserved */
};

/* The fields all have ids. */
json_t *schema_json_of(const Schema *schema, int64_t schema_id);

/* Schema 0 of a new table. Fields with no id are numbered as Java does: the columns, then what
 * is within each. */
json_t *schema_json_create(const Schema *schema, int64_t *last_id);

int64_t schema_json_id(const json_t *json);

/* Fails with ERROR_DECISION for a type that row/type.h lacks, and ERROR_FATAL for bad JSON. */
MUST_CHECK bool schema_json_parse(const json_t *json, Arena *arena, Schema *out, Error *err);

MUST_CHECK bool schema_json_parse_id(const json_t *json, int32_t *out);

/* The column as the last schema in a table's metadata that has it gives it. False if none has, or
 * its type is one that row/type.h lacks. */
MUST_CHECK bool schema_json_find_field(const json_t *table, int64_t id, Arena *arena, Field *out);

/* Iceberg's identifier fields cannot be optional, floating point or lists. A key with such a column
 * is kept in this table property instead, as a JSON array of names. */
#define KEY_COLUMNS_PROPERTY "walberg.key-columns"

/* Its value, or NULL if the schema needs none. */
const char *schema_json_key_columns(const Schema *schema, Arena *arena);

/* Marks the columns that its value, which may be NULL, names. Fails with ERROR_DECISION. */
MUST_CHECK bool schema_json_mark_key_columns(const char *value, Schema *schema, Error *err);

#endif
