/* A schema in Iceberg's JSON, with all that other engines may nest in it. */
#ifndef WALBERG_LAKE_ICEBERG_READING_COLUMNS_H
#define WALBERG_LAKE_ICEBERG_READING_COLUMNS_H

#include <jansson.h>

#include "lake/scan_plan.h"

/* The names borrow from the JSON. Fails with ERROR_DECISION for a type or a default that we cannot
 * read, and with ERROR_FATAL for bad JSON. */
MUST_CHECK bool columns_parse(const json_t *schema, Arena *arena, TableColumns *out, Error *err);

#endif
