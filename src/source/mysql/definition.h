/* What a table is in the server, as far as that bears on its rows. It owns nothing. */
#ifndef WALBERG_SOURCE_MYSQL_DEFINITION_H
#define WALBERG_SOURCE_MYSQL_DEFINITION_H

#include "source/mysql_type.h"

typedef struct {
    const char *space;
    const char *name;
} MyName;

int my_name_compare(MyName a, MyName b);
MyName my_name_copy(MyName name, Arena *arena);

/* A name of a table or a database, as a server that folds them has it. */
const char *my_name_fold(const char *name, Arena *arena);

/* For a label of an enum or a set. The catalog prints `?` for each character beyond U+FFFF, so a
 * definition may have either. */
bool my_labels_agree(const char *a, const char *b);

typedef struct {
    const char *name;
    MysqlType type;      /* settled */
    const char *charset; /* utf8mb3 and never utf8; NULL unless it holds text or labels */
    bool not_null;
    bool is_generated;
    bool is_auto_increment;
    /* From 1, in the primary key or the unique index that the server takes for it; else 0. */
    unsigned key_place;

    /* These are ours, and stay through a rename. The catalog leaves them zeroed. */
    uint32_t origin;
    const char *alias; /* the name that table-options know it by, or NULL */
} MyColumn;

/* Whether its type is one that has a character set. */
bool my_column_holds_text(const MyColumn *column);

/* A table whose changes InnoDB carries into ours along foreign keys, directly or through others,
 * with no trace in the log. */
typedef struct {
    MyName table;
    bool on_delete;
    TextList columns; /* an update of one of these counts; their case may differ from its own */
} MyAncestor;

typedef struct {
    MyName table;
    const char *charset; /* of a column that names none */
    MyColumn *columns;   /* in the server's order, with the invisible ones */
    size_t count;
    bool has_primary_key;        /* rather than a unique index in its place, or no key */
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

/* Whether the two have the same columns and key in all that bears on their values. If not,
 * ERROR_CONFLICT says what differs first, as in "the column a is now bigint". */
MUST_CHECK bool my_definition_match(const MyDefinition *before, const MyDefinition *after,
                                    Error *err);

/* A copy of the catalog's, with what is ours taken from `model`, column by column of the same name.
 * If that is NULL, it gets `identity`. It is not doubted. */
MyDefinition my_definition_inherit(const MyDefinition *found, const MyDefinition *model,
                                   const char *identity, Arena *arena);

/* The first reason stays, as in "cannot mirror shop.notes: its engine is MyISAM". */
void my_definition_refuse(MyDefinition *definition, const Error *reason, Arena *arena);

#endif
