/* The definition of a column in a statement. */
#ifndef WALBERG_SOURCE_MYSQL_DDL_COLUMN_H
#define WALBERG_SOURCE_MYSQL_DDL_COLUMN_H

#include "source/mysql_type.h"

typedef enum {
    MYSQL_DEFAULT_ABSENT,
    MYSQL_DEFAULT_NULL,
    MYSQL_DEFAULT_NUMBER,
    MYSQL_DEFAULT_STRING,
    MYSQL_DEFAULT_BYTES,    /* in hex or in bits */
    MYSQL_DEFAULT_COMPUTED, /* an expression, a generated column, AUTO_INCREMENT */
} MysqlDefaultKind;

typedef struct {
    const char *name;
    MysqlType type;      /* settled */
    const char *charset; /* NULL if it is left to the table */
    MysqlDefaultKind default_kind;
    Slice default_value;
    bool not_null;
    bool says_null;
    bool is_primary;
    bool is_unique;
    bool is_auto_increment;
    bool is_generated;
    bool is_virtual;
    bool cascades; /* it references another table, and changes with that */
    bool has_unknown_option;
    bool is_first;
    const char *after; /* or NULL */
} MysqlColumn;

/* Takes its name and all that follows, up to the end of the clause. */
MUST_CHECK bool mysql_column_take(MysqlTokens *tokens, Arena *arena, MysqlColumn *out);

/* Takes the name of a character set or a collation, and gives the set as a catalog names it. NULL
 * for DEFAULT, and for a collation that goes with several sets. */
const char *mysql_take_charset(MysqlTokens *tokens, Arena *arena);

/* Takes an action of a foreign key, if it is one that changes rows. */
bool mysql_take_cascade(MysqlTokens *tokens);

#endif
