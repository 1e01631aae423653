#include "source/mysql_ddl.h"

#include "base/scan.h"
#include "source/mysql_ddl_reading.h"

static const char harmless_statements[] =
    "grant, revoke, rename user, set password, set default role, set role, flush, analyze table, "
    "analyze tables, analyze local, analyze no_write_to_binlog, optimize, install, uninstall, "
    "lock, unlock, alter instance, alter database, alter schema";

static const char harmless_statements_of_tidb[] = "analyze, alter range";

/* What may be created, altered and dropped freely. A definer, an algorithm or a kind of security
 * begins a view, a routine, a trigger or an event. */
static const char harmless_objects[] =
    "user, role, view, algorithm, definer, sql security, function, aggregate function, procedure, "
    "package, library, trigger, event, server, tablespace, undo tablespace, logfile group, "
    "sequence, spatial reference system, resource, placement";

static const char temporary[] = "temporary, global temporary";

static const char modifiers_of_writes[] =
    "low_priority, high_priority, delayed, concurrent, quick, ignore";

/* TiCDC may join several statements. A binlog has one, whose body may hold semicolons. */
static bool skip_harmless(DdlReading *reading)
{
    if (reading->tokens.dialect == MYSQL_DIALECT_TIDB)
        return skip_rest(reading);
    reading->tokens.kind = MYSQL_TOKEN_END;
    return true;
}

/* At any depth. */
static bool skip_past(MysqlTokens *tokens, const char *phrases)
{
    for (; !mysql_has_ended(tokens); mysql_tokens_advance(tokens))
        if (mysql_take(tokens, phrases))
            return true;
    return false;
}

static bool has_query(const DdlReading *reading)
{
    MysqlTokens ahead = reading->tokens;

    return reading->tokens.dialect != MYSQL_DIALECT_TIDB && skip_past(&ahead, "select");
}

static bool end_write(DdlReading *reading, bool has_one_table)
{
    if (!has_one_table)
        reading->subject = (MysqlTableName){0};
    reading->tokens.kind = MYSQL_TOKEN_END;
    return add_bare_step(reading, MYSQL_STEP_WRITE);
}

/* Whether a second table, a join or a bracket comes before one of those words. */
static bool names_more_tables(DdlReading *reading, const char *endings)
{
    if (take(reading, "partition"))
        mysql_skip(&reading->tokens);
    (void)take(reading, "as");
    if (!mysql_is_at(&reading->tokens, endings) && !mysql_is_at_item_end(&reading->tokens))
        mysql_skip(&reading->tokens);
    (void)take_symbol(reading, ';');
    return reading->tokens.kind != MYSQL_TOKEN_END && !take(reading, endings);
}

/* `lead` is the word that may come before the table. With `endings`, others could follow it. */
static bool read_write(DdlReading *reading, const char *lead, const char *endings)
{
    while (take(reading, modifiers_of_writes))
        continue;
    (void)take(reading, lead);
    return end_write(reading, take_table(reading, &reading->subject) &&
                                  (endings == NULL || !names_more_tables(reading, endings)));
}

static bool read_load(DdlReading *reading)
{
    return end_write(reading, skip_past(&reading->tokens, "into table") &&
                                  take_table(reading, &reading->subject));
}

static bool read_create_table(DdlReading *reading, bool replaces)
{
    MysqlStep step = {MYSQL_STEP_CREATE_TABLE, .is_conditional = take_condition(reading)};

    if (!take_table(reading, &reading->subject))
        return false;
    if (has_query(reading))
        return end_write(reading, true);
    if ((replaces && !add_bare_step(reading, MYSQL_STEP_DROP_TABLE)) || !add_step(reading, step))
        return false;
    size_t count = reading->steps.count;

    if (!take_symbol(reading, '(') || take(reading, "like") || !mysql_ddl_read_definitions(reading))
        reading->steps.count = count;
    reading->tokens.kind = MYSQL_TOKEN_END;
    return true;
}

static bool take_indexed_table(DdlReading *reading)
{
    return skip_past(&reading->tokens, "on") && take_table(reading, &reading->subject);
}

static bool read_create_index(DdlReading *reading, bool replaces)
{
    bool is_unique = take(reading, "unique");

    return take_indexed_table(reading) &&
           (!replaces || add_bare_step(reading, MYSQL_STEP_DROP_INDEX)) &&
           (!is_unique || add_bare_step(reading, MYSQL_STEP_ADD_UNIQUE)) && skip_rest(reading);
}

static bool read_drop_space(DdlReading *reading)
{
    (void)take_condition(reading);
    return take_name(reading, &reading->subject.space) &&
           add_bare_step(reading, MYSQL_STEP_DROP_SPACE);
}

static bool read_create(DdlReading *reading)
{
    bool replaces = take(reading, "or replace");

    if (take(reading, "table"))
        return read_create_table(reading, replaces);
    if (take(reading, "database, schema"))
        return (!replaces || read_drop_space(reading)) && skip_rest(reading);
    /* It takes the place of a table of that name too. */
    if (replaces && take(reading, "sequence"))
        return take_table(reading, &reading->subject) &&
               add_bare_step(reading, MYSQL_STEP_DROP_TABLE) && skip_rest(reading);
    if (take(reading, temporary))
        return has_query(reading) ? end_write(reading, false) : skip_harmless(reading);
    if (take(reading, harmless_objects))
        return skip_harmless(reading);
    return mysql_is_at(&reading->tokens, "index, unique, fulltext, spatial, vector, columnar") &&
           read_create_index(reading, replaces);
}

static bool is_at_end(DdlReading *reading)
{
    while (take_symbol(reading, ';'))
        continue;
    return reading->tokens.kind == MYSQL_TOKEN_END;
}

static bool read_alter(DdlReading *reading)
{
    MysqlStep sifting = {MYSQL_STEP_SIFT_ROWS, .cause = "ALTER IGNORE may have dropped rows of it"};
    bool sifts = false;

    if (take(reading, harmless_objects))
        return skip_harmless(reading);
    do
        sifts = take(reading, "ignore") || sifts;
    while (take(reading, "online"));
    if (!take(reading, "table"))
        return false;
    (void)take_condition(reading);
    if (!take_table(reading, &reading->subject) || (sifts && !add_step(reading, sifting)))
        return false;
    skip_wait(reading);
    if (!mysql_ddl_read_clauses(reading))
        return false;
    if (is_at_end(reading))
        return true;
    reading->tokens.kind = MYSQL_TOKEN_END;
    return add_bare_step(reading, MYSQL_STEP_UNKNOWN_CLAUSE);
}

static bool read_tables(DdlReading *reading, MysqlStep step)
{
    do {
        if (!take_table(reading, &reading->subject) || !add_step(reading, step))
            return false;
    } while (take_symbol(reading, ','));
    skip_wait(reading);
    while (take(reading, "restrict, cascade, quick, extended, use_frm, force, drop storage, "
                         "reuse storage"))
        continue;
    return true;
}

static bool read_drop(DdlReading *reading)
{
    const char *index;

    if (take(reading, harmless_objects) || take(reading, temporary))
        return skip_harmless(reading);
    if (take(reading, "database, schema"))
        return read_drop_space(reading);
    bool is_index = take(reading, "index");

    if (!is_index && !take(reading, "table, tables"))
        return false;
    (void)take_condition(reading);
    if (!is_index)
        return read_tables(reading, (MysqlStep){.kind = MYSQL_STEP_DROP_TABLE});
    return take_name(reading, &index) && take_indexed_table(reading) &&
           mysql_ddl_drop_index(reading, index) && skip_rest(reading);
}

static bool read_rename_tables(DdlReading *reading)
{
    (void)take_condition(reading);
    do {
        if (!take_table(reading, &reading->subject))
            return false;
        skip_wait(reading);
        if (!take(reading, "to") || !mysql_ddl_read_new_name(reading))
            return false;
    } while (take_symbol(reading, ','));
    return true;
}

static bool read_repair(DdlReading *reading)
{
    (void)take(reading, "no_write_to_binlog, local");
    if (take(reading, "view"))
        return skip_harmless(reading);
    return take(reading, "table, tables") &&
           read_tables(reading, (MysqlStep){MYSQL_STEP_MOVE_ROWS, .cause = "it was repaired"});
}

static bool read_statement(DdlReading *reading)
{
    if (take(reading, harmless_statements) || take_of_tidb(reading, harmless_statements_of_tidb))
        return skip_harmless(reading);
    if (take(reading, "create"))
        return read_create(reading);
    if (take(reading, "alter"))
        return read_alter(reading);
    if (take(reading, "drop"))
        return read_drop(reading);
    if (take(reading, "rename table, rename tables"))
        return read_rename_tables(reading);
    if (take(reading, "truncate table, truncate"))
        return read_tables(reading, (MysqlStep){.kind = MYSQL_STEP_TRUNCATE});
    if (take(reading, "repair"))
        return read_repair(reading);
    if (take_of_tidb(reading, "flashback, recover"))
        return add_step(reading, (MysqlStep){MYSQL_STEP_MOVE_ROWS, .cause = "it was restored"}) &&
               skip_rest(reading);
    if (take(reading, "insert, replace"))
        return read_write(reading, "into", NULL);
    if (take(reading, "update"))
        return read_write(reading, "", "set");
    if (take(reading, "delete"))
        return read_write(reading, "from", "where, order by, limit, returning");
    if (take(reading, "load data, load xml"))
        return read_load(reading);
    /* The call of a function that writes is logged as a SELECT. */
    if (take(reading, "select, with, do"))
        return end_write(reading, false);
    return reading->tokens.kind == MYSQL_TOKEN_END && reading->tokens.dialect != MYSQL_DIALECT_TIDB;
}

/* MariaDB's SET STATEMENT ... FOR. Returns whether it sets sql_mode. */
static bool skip_settings(DdlReading *reading)
{
    MysqlTokens *tokens = &reading->tokens;
    bool sets_mode = false;

    while (take(reading, "set statement")) {
        for (; !mysql_has_ended(tokens) && !take(reading, "for"); mysql_skip(tokens))
            sets_mode = sets_mode || ascii_spells(tokens->text, "sql_mode");
    }
    return sets_mode;
}

/* The log then has the mode that the statement ran in, but not the one that it was parsed in. */
static void doubt_definitions(DdlReading *reading)
{
    for (size_t i = 0; i < reading->steps.count; i++) {
        if (reading->steps.items[i].kind == MYSQL_STEP_ADD_COLUMN ||
            reading->steps.items[i].kind == MYSQL_STEP_CHANGE_COLUMN) {
            (void)add_bare_step(reading, MYSQL_STEP_UNKNOWN_CLAUSE);
            return;
        }
    }
}

MysqlSteps mysql_ddl_read(MysqlTokens tokens, Arena *arena)
{
    DdlReading reading = {.tokens = tokens, .arena = arena};
    bool sets_mode = skip_settings(&reading);

    if (!read_statement(&reading) || !is_at_end(&reading)) {
        reading.steps.count = 0;
        (void)add_bare_step(&reading, MYSQL_STEP_UNKNOWN);
    }
    if (sets_mode)
        doubt_definitions(&reading);
    MysqlStep *steps = ARENA_ARRAY(arena, MysqlStep, reading.steps.count);

    for (size_t i = 0; i < reading.steps.count; i++)
        steps[i] = reading.steps.items[i];
    free(reading.steps.items);
    return (MysqlSteps){steps, reading.steps.count};
}
