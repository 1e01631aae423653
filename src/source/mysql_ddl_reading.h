/* What the two halves of mysql_ddl_read share. A reader gives false for what it does not know. */
#ifndef WALBERG_SOURCE_MYSQL_DDL_READING_H
#define WALBERG_SOURCE_MYSQL_DDL_READING_H

#include "source/mysql_ddl.h"

enum {
    MYSQL_STEPS_MAX = 8192
};

typedef struct {
    MysqlTokens tokens;
    Arena *arena;
    MysqlTableName subject;
    LIST(MysqlStep) steps;
} DdlReading;

static inline bool take(DdlReading *reading, const char *phrases)
{
    return mysql_take(&reading->tokens, phrases);
}

/* To other servers these words may be the names of columns. */
static inline bool take_of_tidb(DdlReading *reading, const char *phrases)
{
    return reading->tokens.dialect == MYSQL_DIALECT_TIDB && take(reading, phrases);
}

static inline bool take_symbol(DdlReading *reading, char symbol)
{
    return mysql_take_symbol(&reading->tokens, symbol);
}

static inline bool take_name(DdlReading *reading, const char **out)
{
    return mysql_take_name(&reading->tokens, reading->arena, out);
}

static inline bool take_condition(DdlReading *reading)
{
    return take(reading, "if exists, if not exists");
}

/* After a dot, a name may look like a number. */
static inline bool take_table(DdlReading *reading, MysqlTableName *out)
{
    MysqlTableName table = {0};

    if (!take_name(reading, &table.name))
        return false;
    if (take_symbol(reading, '.')) {
        table.space = table.name;
        if (reading->tokens.kind == MYSQL_TOKEN_NUMBER)
            reading->tokens.kind = MYSQL_TOKEN_WORD;
        if (!take_name(reading, &table.name))
            return false;
    }
    *out = table;
    return true;
}

static inline void skip_wait(DdlReading *reading)
{
    if (!take(reading, "nowait") && take(reading, "wait"))
        mysql_skip(&reading->tokens);
}

static inline bool skip_rest(DdlReading *reading)
{
    do
        mysql_skip_item(&reading->tokens);
    while (take_symbol(reading, ','));
    return true;
}

static inline bool add_step(DdlReading *reading, MysqlStep step)
{
    step.table = reading->subject;
    LIST_PUSH(&reading->steps, step);
    return reading->steps.count <= MYSQL_STEPS_MAX;
}

static inline bool add_bare_step(DdlReading *reading, MysqlStepKind kind)
{
    return add_step(reading, (MysqlStep){.kind = kind});
}

/* The bracket of a CREATE TABLE, from inside it. */
MUST_CHECK bool mysql_ddl_read_definitions(DdlReading *reading);

/* What follows the name in an ALTER TABLE. */
MUST_CHECK bool mysql_ddl_read_clauses(DdlReading *reading);

MUST_CHECK bool mysql_ddl_read_new_name(DdlReading *reading);
MUST_CHECK bool mysql_ddl_drop_index(DdlReading *reading, const char *name);

#endif
