/* Which of a source's tables to mirror, and the settings for each. A pattern is `schema.table` with
 * `*` for any run of characters. It is matched against the two names joined by a dot, which
 * is the table's label. */
#ifndef WALBERG_SOURCE_SELECTION_H
#define WALBERG_SOURCE_SELECTION_H

#include "base/arena.h"
#include "base/property.h"
#include "lake/arrangement.h"

typedef struct {
    const char *column;
    Type type;
    bool from_wildcard; /* set by selection_options: the table need not have this column */
} TypeOverride;

typedef enum {
    MODE_UPSERT,
    MODE_APPEND,
    MODE_BOTH,
} TableMode;

typedef enum {
    ON_GAP_FAIL,
    ON_GAP_COPY,
    ON_GAP_SKIP, /* only where no copy can be had */
} OnGap;

typedef struct {
    const char *column;
    Transform transform;
    bool descends;
    bool puts_nulls_last;
} NamedTerm;

/* A partitioning or a sort order, as the user gave it. */
typedef struct {
    const char *pattern; /* that it was given for; NULL if it was not given */
    const NamedTerm *items;
    size_t count;
} NamedTerms;

typedef struct {
    const NamedTerms *items;
    size_t count;
} TermsByTable;

/* What is not set is NULL or empty. Where several patterns match a table, a later one wins. */
typedef struct {
    const char *pattern;
    const char *target_namespace; /* templates, like --namespace and --table-name */
    const char *target_table;
    TableMode mode;
    bool has_mode;
    DeleteKind deletes;
    bool has_deletes;
    NamedTerms partitioning; /* these two are the change log's where there is no mirror */
    NamedTerms order;
    NamedTerms log_partitioning;
    TextList key;
    const TypeOverride *types;
    size_t type_count;
} TableOptions;

typedef struct {
    TextList include; /* empty for all */
    TextList exclude;
    const TableOptions *options;
    size_t option_count;
    TableMode mode; /* these two are for the tables whose options have none */
    DeleteKind deletes;
    TermsByTable partitionings; /* these two come after the options */
    TermsByTable orders;
} Selection;

bool selection_includes(const Selection *selection, const char *label);
bool selection_excludes(const Selection *selection, const char *label);

/* Whether a pattern with no `*` includes it. */
bool selection_names(const Selection *selection, const char *label);

/* The settings for a table, merged from all the patterns that match it. Its mode and its kind
 * of delete are always set. */
TableOptions selection_options(const Selection *selection, const char *label, Arena *arena);

#endif
