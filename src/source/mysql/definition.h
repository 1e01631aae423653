/* What a table is in the server, as far as that bears on its rows. It owns nothing. */
#ifndef WALBERG_SOURCE_MYSQL_DEFINITION_H
#define WALBERG_SOURCE_MYSQL_DEFINITION_H

#include "source/mysql_type.h"

typedef struct {
    const char *space;
    const char *name;
} MyName;

int my_name_compare(MyName a, MyName b);

typedef struct {
    const char *name;
    MysqlType type;
    const char *charset; /* as the server names it; NULL unless it holds text or labels */
    bool not_null;
    bool is_generated;
    /* From 1, in the primary key or the unique index that the server takes for it; else 0. */
    unsigned key_place;

    /* These are ours, and stay through a rename. The catalog leaves them zeroed. */
    uint32_t origin;
    const char *alias; /* the name that table-options know it by, or NULL */
} MyColumn;

/* A table whose changes InnoDB carries into ours along foreign keys, directly or through others,
 * with no trace in the log. */
typedef struct {
    MyName table;
    bool on_delete;
    TextList columns; /* an update of one of these counts */
} MyAncestor;

typedef struct {
    MyName table;
    const char *charset; /* of a column that names none */
    MyColumn *columns;   /* in the server's order, with the invisible ones */
    size_t count;
    const MyAncestor *ancestors; /* by name; the table may be one of its own */
    size_t ancestor_count;
    const Error *refusal; /* why it cannot be mirrored, or NULL */

    /* These are ours too. */
    const char *identity;
    uint32_t highest; /* origin that a column has had */
    TextList lapsed;  /* names in `types` whose columns were dropped */
    bool is_doubted;  /* an ancestor has changed since its last copy */
} MyDefinition;

/* NULL if that table is none of its ancestors. */
static inline const MyAncestor *my_definition_ancestor(const MyDefinition *definition, MyName table)
{
    for (size_t i = 0; i < definition->ancestor_count; i++)
        if (my_name_compare(definition->ancestors[i].table, table) == 0)
            return &definition->ancestors[i];
    return NULL;
}

/* All of it, at every depth. */
MyDefinition my_definition_copy(const MyDefinition *definition, Arena *arena);

/* The server ignores the case of a column's name. NULL if there is none. */
MyColumn *my_definition_find(const MyDefinition *definition, const char *column);

/* Whether the two have the same columns and key in all that the catalog says of those. If not,
 * ERROR_CONFLICT says what differs first, as in "the column a is now bigint". */
MUST_CHECK bool my_definition_match(const MyDefinition *before, const MyDefinition *after,
                                    Error *err);

/* A copy of the catalog's, with what is ours taken from `model`, column by column of the same name.
 * If that is NULL, it gets `identity`. It is not doubted. */
MyDefinition my_definition_inherit(const MyDefinition *found, const MyDefinition *model,
                                   const char *identity, Arena *arena);

#endif
