/* The fields of partition specs and sort orders, as Iceberg's JSON. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_TERMS_JSON_H
#define WALBERG_LAKE_ICEBERG_METADATA_TERMS_JSON_H

#include <jansson.h>

#include "lake/arrangement.h"

/* `fields` has the name and the id of each term. These give an array, for the caller to release. */
json_t *terms_json_of_spec(Terms terms, const Schema *fields);
json_t *terms_json_of_order(Terms terms);

/* False for an array with a transform that we do not know, and for anything else. */
MUST_CHECK bool terms_json_parse(const json_t *fields, Arena *arena, Terms *out);

#endif
