/* For reading walberg's own tables. */
#ifndef WALBERG_LAKE_SYSTEM_SCHEMA_H
#define WALBERG_LAKE_SYSTEM_SCHEMA_H

#include "lake/scan_plan.h"
#include "row/schema.h"

/* Gives each field the id of its column. Fails unless the table begins with just these columns. */
MUST_CHECK bool system_schema_bind(Schema *schema, TableColumns columns, Error *err);

#endif
