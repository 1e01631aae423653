/* The state of one translation.
 *
 * The first error is kept, and work goes on with harmless values: no text, and NULL for a value. So
 * a caller checks `failed` only where it would otherwise read what is not there. */
#ifndef WALBERG_QUERY_SQL_TRANSLATOR_H
#define WALBERG_QUERY_SQL_TRANSLATOR_H

#include "query/sql/parse.h"
#include "query/sql/translate.h"

typedef struct Expr Expr;
typedef struct Scope Scope;
typedef struct SharedView SharedView;

typedef struct {
    const char *text;
    Script script;
} Definition;

typedef LIST(const char *) Texts;

typedef struct {
    const TranslateRequest *request;
    Arena *arena;
    size_t bytes_used;
    size_t text_allowance;
    SqlError *err;
    bool failed;
    size_t position; /* of the node at hand, for errors */

    Scope *scope;
    unsigned last_number;
    /* What the expressions so far depend on: a bit for each depth of scope, and DEPENDS_ON_RUN. */
    uint64_t dependencies;
    Texts draws; /* see expr/chance.h */
    LIST(Scan *) scans;
    LIST(uint32_t) parameter_oids;
    LIST(SettingChange) changes;

    /* Views, and functions that are written in SQL, are expanded where they are named. */
    unsigned expansion_depth;
    const Expr *arguments; /* of such a function */
    size_t argument_count;
    LIST(Definition) definitions;
    LIST(SharedView *) shared_views;
    Texts shared_view_queries;
} Translator;

enum {
    SCOPE_DEPTH_MAX = 62,
    EXPANSION_DEPTH_MAX = 20,
    COLUMNS_MAX = 1664,
};

/* Volatile, or with a subquery or an aggregate. */
#define DEPENDS_ON_RUN ((uint64_t)1 << 63)

void translator_fail(Translator *t, const char *state, const char *format, ...) PRINTF_LIKE(3, 4);

/* The same, with a cure. */
void translator_fail_with(Translator *t, const char *state, const char *hint, const char *format,
                          ...) PRINTF_LIKE(4, 5);

/* For what Postgres can do, and walberg cannot. */
void translator_refuse(Translator *t, const char *what);

/* Has errors point at `node`, if it has a place in the client's text. */
void translator_point_at(Translator *t, const Tree *node);

/* For each expression and column, which lets the translation be longer. */
void translator_count_part(Translator *t);

/* These allocate in the arena, and fail the translation once that is too much. */
NEVER_NULL void *translator_alloc(Translator *t, size_t count, size_t size);
NEVER_NULL void *translator_grow(Translator *t, void *items, size_t count, size_t *capacity,
                                 size_t size);
const char *sql_format(Translator *t, const char *format, ...) PRINTF_LIKE(2, 3);
const char *sql_join(Translator *t, const Texts *texts, const char *separator);

/* A string constant for DuckDB. */
const char *sql_quote(Translator *t, const char *text);

/* A name that nothing else in the query has. */
const char *sql_new_name(Translator *t, char letter);

#define SQL_ARRAY(t, type, count) ((type *)translator_alloc(t, count, sizeof(type)))

#define SQL_PUSH(t, list, ...)                                                              \
    do {                                                                                    \
        __typeof__(*(list)->items) pushed_ = (__VA_ARGS__);                                 \
        (list)->items = translator_grow(t, (list)->items, (list)->count, &(list)->capacity, \
                                        sizeof(__typeof__(pushed_)));                       \
        (list)->items[(list)->count++] = pushed_;                                           \
    } while (0)

/* The wrapped statement of a view or a function, or NULL. */
const Tree *translator_parse(Translator *t, const char *definition);

/* The schemas in which a name is looked for, in order. NULL after the last. */
const char *translator_search_schema(const Translator *t, size_t index);

#endif
