/* A column's properties in words, for the history. */
#ifndef WALBERG_PIPELINE_COLUMN_TEXT_H
#define WALBERG_PIPELINE_COLUMN_TEXT_H

#include "lake/source_columns.h"
#include "row/schema.h"

/* The source's type and the lake's, such as "varchar(20) as string". With no `source` the latter.
 */
const char *column_text_type(const Field *field, const SourceColumn *source, Arena *arena);

/* A JSON array. */
const char *column_text_list(TextList texts, Arena *arena);

#endif
