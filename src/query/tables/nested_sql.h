/* Reads a column of structs, maps or nested lists as JSON. DuckDB finds a column by its id, but
 * what is inside it by name, so the SQL depends on the names in the file. */
#ifndef WALBERG_QUERY_TABLES_NESTED_SQL_H
#define WALBERG_QUERY_TABLES_NESTED_SQL_H

#include "codec/parquet/outline.h"
#include "lake/scan_plan.h"

/* `stored` is the column in the file's outline. */
void nested_append_type(Buffer *out, const TableColumn *column, const Outline *stored);

/* Of `value`, an expression of that type. It gives the text of a jsonb. */
void nested_append_json(Buffer *out, const TableColumn *column, const Outline *stored,
                        const char *value);

#endif
