/* The columns of a change log. Like a mirror it has a Layout, which gives each of the source's
 * columns its field. The table's schema follows from that, as lake/log_layout.h describes. */
#ifndef WALBERG_PIPELINE_LOG_SCHEMA_H
#define WALBERG_PIPELINE_LOG_SCHEMA_H

#include "lake/log_layout.h"

/* The log's own columns and then those of `source`, which is the schema of a layout. `table` is any
 * schema that the log has had, or NULL for a new one. A name that is taken gets underscores. */
Schema log_schema_of_rows(const Schema *table, const Schema *source, Arena *arena);

/* What `table` becomes for such rows. A field that they lack stays, as NAME__ID. */
Schema log_schema_evolve(const Schema *table, const Schema *rows, Arena *arena);

/* The value of NOTE_LOG: what the table's schema does not tell of the source's columns. */
const char *log_schema_format_note(const Schema *source, Arena *arena);

/* Whether the table still has the log's own columns. */
bool log_schema_is_intact(const Schema *table);

/* The source's columns, from an intact table and any text. If the two do not fit, they are all the
 * columns that are not the log's own. */
Schema log_schema_read(const Schema *table, const char *note, Arena *arena);

#endif
