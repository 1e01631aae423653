/* A version of one mirrored table: a definition, and what the user's options make of it. */
#ifndef WALBERG_SOURCE_MYSQL_TABLE_H
#define WALBERG_SOURCE_MYSQL_TABLE_H

#include "source/mysql/definition.h"
#include "source/selection.h"
#include "source/table.h"

/* Its schema has a field for each column, in the same order. It has none if the definition has a
 * refusal, which options that do not fit also give it. */
typedef struct {
    SourceTable base;
    MyDefinition definition;
    bool has_key;
} MyTable;

/* It copies the definition, which must have its origins. Release it as a SourceTable. */
const MyTable *my_table_make(const MyDefinition *definition, const Selection *selection,
                             size_t index);

/* Tells of what a user should know of it, and did not of `before`, which may be NULL. */
void my_table_give_notices(const MyTable *table, const MyTable *before);

/* What my_table_make stored. `*is_read` is false if it is damaged, or of another kind of source.
 * ERROR_DECISION if it is from a later version. */
MUST_CHECK bool my_description_parse(SourceDescription description, Arena *arena, MyDefinition *out,
                                     bool *is_read, Error *err);

/* The table as the lake has it, whatever the options say now. `*out` is NULL unless it is read. */
MUST_CHECK bool my_table_restore(SourceDescription description, size_t index, const MyTable **out,
                                 Error *err);

#endif
