/* A schema in Iceberg's JSON, with all that other engines may nest in it. */
#ifndef WALBERG_LAKE_ICEBERG_READING_COLUMNS_H
#define WALBERG_LAKE_ICEBERG_READING_COLUMNS_H

#include <jansson.h>

#include "lake/scan_plan.h"
#include "row/schema.h"

/* The names borrow from the JSON. Fails with ERROR_DECISION for a type or a default that we cannot
 * read, and with ERROR_FATAL for bad JSON. */
MUST_CHECK bool columns_parse(const json_t *schema, Arena *arena, TableColumns *out, Error *err);

/* A column of a table's metadata, dropped or not, with the widest type that it has had. It fails as
 * above, and with ERROR_DECISION for a field that is nested, or has others nested in it. */
MUST_CHECK bool columns_find_field(const json_t *table, int32_t id, Arena *arena, Field *out,
                                   Error *err);

#endif
