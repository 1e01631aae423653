/* Reads a statement that MySQL, MariaDB or TiDB has run into the steps that bear on tables. Its
 * grammar needs no checking. What matters is that nothing is taken for harmless unless it is on a
 * list. */
#ifndef WALBERG_SOURCE_MYSQL_DDL_H
#define WALBERG_SOURCE_MYSQL_DDL_H

#include "source/mysql_ddl_column.h"

/* As the statement spells it. */
typedef struct {
    const char *space; /* NULL for the session's */
    const char *name;
} MysqlTableName;

typedef enum {
    MYSQL_STEP_UNKNOWN, /* it may do anything; the table is the last that it was seen to name */
    MYSQL_STEP_WRITE,   /* as INSERT does; it has a table if that is plainly the only one */
    MYSQL_STEP_CREATE_TABLE,
    MYSQL_STEP_DEFINE_COLUMN, /* of that table, if all of them are understood */
    MYSQL_STEP_TRUNCATE,
    MYSQL_STEP_DROP_TABLE,
    MYSQL_STEP_DROP_SPACE, /* the table has only a space */
    MYSQL_STEP_RENAME_TABLE,
    MYSQL_STEP_MOVE_ROWS, /* into the table or out of it, in bulk */
    MYSQL_STEP_SIFT_ROWS, /* those that do not fit any more are dropped, but by TiDB */
    MYSQL_STEP_ADD_CASCADE,
    MYSQL_STEP_UNKNOWN_CLAUSE, /* it may do anything to its table */

    /* The rest change a table's definition, all at once. */
    MYSQL_STEP_ADD_COLUMN,
    MYSQL_STEP_DROP_COLUMN,
    MYSQL_STEP_CHANGE_COLUMN,
    MYSQL_STEP_RENAME_COLUMN,
    MYSQL_STEP_CHANGE_PRIMARY_KEY,
    MYSQL_STEP_ADD_UNIQUE,
    MYSQL_STEP_DROP_INDEX,
    MYSQL_STEP_DROP_FOREIGN_KEY,
    MYSQL_STEP_SET_CHARSET, /* these two have no name for that of the database */
    MYSQL_STEP_CONVERT,
    MYSQL_STEP_SET_ENGINE,
} MysqlStepKind;

typedef struct {
    MysqlStepKind kind;
    MysqlTableName table;
    MysqlTableName new_table;
    const char *name; /* of the column until now, the character set or the engine */
    const char *new_name;
    const MysqlColumn *column;
    const char *cause;   /* why rows move or are sifted, as in "a partition of it was dropped" */
    bool is_conditional; /* on whether its column, or the table that it creates, exists */
} MysqlStep;

/* A harmless statement has none. */
typedef struct {
    const MysqlStep *items;
    size_t count;
} MysqlSteps;

/* The steps do not borrow from the text. */
MysqlSteps mysql_ddl_read(MysqlTokens tokens, Arena *arena);

#endif
