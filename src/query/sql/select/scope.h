/* The names that the expressions of one SELECT can see. */
#ifndef WALBERG_QUERY_SQL_SELECT_SCOPE_H
#define WALBERG_QUERY_SQL_SELECT_SCOPE_H

#include "query/sql/expr/expr.h"

typedef struct Range Range;
typedef struct CommonTable CommonTable;

typedef struct {
    const char *name;
    Expr value;
    const Range *range;
    bool *is_read; /* set when it is named; may be NULL */
} RangeColumn;

typedef LIST(RangeColumn *) RangeColumns;

typedef struct {
    const char *key;
    const char *direction; /* with the place of NULLs */
} SortKey;

typedef LIST(SortKey) SortKeys;

/* An item of FROM. */
struct Range {
    const char *schema; /* NULL unless it is a relation with no alias */
    const char *name;   /* NULL if it has none, or a join's alias hides it */
    RangeColumns columns;
    const Relation *table; /* if it is a table of the lake */
    bool is_joined;        /* so its columns are named alone through the join's range */
    bool is_scalar;        /* a function's single value, which its name alone stands for */
    const char *presence;  /* NULL just where an outer join found no row; itself NULL if never */
    SortKeys order;        /* of a subquery that sorts its rows */
};

/* What an expression may hold. */
typedef struct {
    const char *name; /* for errors, as in "WHERE" */
    bool is_join;
    bool allows_aggregates;
    bool allows_windows;
    bool allows_sets;
    bool joins_sets; /* their rows are there before the groups are made */
} Clause;

typedef struct {
    const char *sql;
    const char *key; /* what DuckDB groups by */
} Group;

struct Scope {
    Scope *parent;
    unsigned depth;
    LIST(Range *) ranges;
    size_t first_visible; /* of the ranges: a join's ON sees only its own */
    LIST(CommonTable *) common_tables;
    const Tree *windows;

    Clause clause;
    const char *aggregate; /* the text of one of its aggregates; NULL if it has none */
    bool has_windows;
    LIST(Group) groups;
    bool has_grouping_sets;
    Texts joined_sets; /* the lists of functions that return rows, in GROUP BY */
    const char *joined_sets_alias;
    Texts implied_groups;     /* columns of tables whose key is grouped by */
    const RangeColumn *loose; /* the first to be named outside all groups and aggregates */
    size_t loose_position;
};

/* Makes `scope` the translator's, inside the present one. */
void scope_enter(Translator *t, Scope *scope);
void scope_leave(Translator *t);

static inline uint64_t scope_bit(const Scope *scope)
{
    return (uint64_t)1 << scope->depth;
}

/* The text of a view or a function sees no name of the query around it. */
typedef struct {
    Scope scope;
    Scope *outer;
    const Expr *arguments;
    size_t argument_count;
} Expansion;

MUST_CHECK bool expansion_begin(Translator *t, Expansion *expansion, const Expr *arguments,
                                size_t count);
void expansion_end(Translator *t, const Expansion *expansion);

/* Adds a column, and returns it. */
RangeColumn *range_add(Translator *t, Range *range, const char *name, Expr value);

/* Whether the present scope's own FROM has a column of that name. */
bool scope_has_column(Translator *t, const char *name);

/* Of a ColumnRef. `t.*` is the whole row. */
Expr analyze_column(Translator *t, const Tree *reference);

/* A result column. */
typedef struct {
    const char *name;
    const Tree *node; /* NULL if it comes from a star */
    const RangeColumn *column;
    Scope *column_scope;
    Expr value;
    bool is_analyzed;
} Target;

typedef LIST(Target) Targets;

/* Adds what `*` or `t.*` stands for, not yet analyzed. */
void scope_expand_star(Translator *t, const Tree *reference, Targets *targets);

/* The value of a column of `scope`. */
Expr scope_use(Translator *t, Scope *scope, const RangeColumn *column);

#endif
