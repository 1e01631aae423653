/* Which of a source's tables to mirror, and the settings for each. A pattern is `schema.table` with
 * `*` for any run of characters. It is matched against the two names joined by a dot, which
 * is the table's label. */
#ifndef WALBERG_SOURCE_SELECTION_H
#define WALBERG_SOURCE_SELECTION_H

#include "base/arena.h"
#include "base/property.h"
#include "row/type.h"

typedef struct {
    const char *column;
    Type type;
    bool from_wildcard; /* set by selection_options: the table need not have this column */
} TypeOverride;

typedef enum {
    MODE_UNSET,
    MODE_UPSERT,
    MODE_APPEND,
    MODE_BOTH,
} TableMode;

/* What is not set is NULL or empty. Where several patterns match a table, a later one wins. */
typedef struct {
    const char *pattern;
    const char *target_namespace; /* templates, like --namespace and --table-name */
    const char *target_table;
    TableMode mode; /* --mode comes first, as an entry for all tables */
    TextList key;
    const TypeOverride *types;
    size_t type_count;
} TableOptions;

typedef struct {
    TextList include; /* empty for all */
    TextList exclude;
    const TableOptions *options;
    size_t option_count;
} Selection;

bool selection_includes(const Selection *selection, const char *label);
bool selection_excludes(const Selection *selection, const char *label);

/* Whether a pattern with no `*` includes it. */
bool selection_names(const Selection *selection, const char *label);

/* The settings for a table, merged from all the patterns that match it. */
TableOptions selection_options(const Selection *selection, const char *label, Arena *arena);

#endif
