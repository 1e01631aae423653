/* Finds the columns that `key` and `types` name, while a version of a table is made.
 *
 * An option follows its column through renames, by the column's alias: the name that the options
 * know it by. A name in `types` whose column is dropped has lapsed, and is no error. A driver keeps
 * both with each version, and recalls them for the next. */
#ifndef WALBERG_SOURCE_COLUMN_OPTIONS_H
#define WALBERG_SOURCE_COLUMN_OPTIONS_H

#include "row/schema.h"
#include "source/selection.h"

typedef struct {
    const char *name;
    uint32_t origin;
} FormerAlias;

typedef struct {
    const Schema *schema;
    Arena *arena;
    LIST(FormerAlias) former;

    /* These are in the arena. */
    const char **aliases; /* for each field; NULL where no option names it */
    TextList lapsed;
} ColumnOptions;

/* The fields must have their origins. */
ColumnOptions column_options_begin(const Schema *schema, Arena *arena);
void column_options_end(ColumnOptions *options);

/* An alias of the previous version, which may be NULL; or with origin 0, a name that had lapsed. */
void column_options_recall(ColumnOptions *options, const char *alias, uint32_t origin);

/* The column that `option` calls `name`. Fails with ERROR_USAGE, and NULL, if there is none. */
Field *column_options_find(ColumnOptions *options, const char *option, const char *name,
                           Error *err);

/* Gives a field the type that the user wants, if its values can be held so. */
typedef bool ColumnRetyper(void *context, size_t field, Type wanted, Error *err);

MUST_CHECK bool column_options_retype(ColumnOptions *options, const TableOptions *given,
                                      ColumnRetyper *retype, void *context, Error *err);

#endif
