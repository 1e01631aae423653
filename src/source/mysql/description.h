/* A table's version as the lake stores it: JSON, with the notes on its columns beside it. */
#ifndef WALBERG_SOURCE_MYSQL_DESCRIPTION_H
#define WALBERG_SOURCE_MYSQL_DESCRIPTION_H

#include "row/schema.h"
#include "source/mysql/definition.h"
#include "source/table.h"

/* The schema has a field for each column. All texts must be UTF-8. */
SourceDescription my_description_format(const MyDefinition *definition, const Schema *schema,
                                        Arena *arena);

/* As my_description_parse, with the schema too. */
MUST_CHECK bool my_description_read(SourceDescription description, Arena *arena,
                                    MyDefinition *definition, Schema *schema, bool *is_read,
                                    Error *err);

#endif
