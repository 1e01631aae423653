/* The server has run the statement, so its grammar needs no checking. What matters is that nothing
 * is taken for harmless unless it is on a list. */
#include "source/kafka/canal/ddl.h"

#include "base/scan.h"
#include "base/text.h"
#include "source/kafka/canal/ddl_column.h"

#define CAUSE_UNKNOWN "walberg does not know what it does"
#define CAUSE_KEY "it changes the primary key"
#define CAUSE_UNSEEN "it adds or removes rows without sending them"
#define CAUSE_INITIAL "it does not tell what the rows that are there get in a new column"

enum {
    STEPS_MAX = 8192,
    QUOTED_BYTES_MAX = 200,
};

typedef struct {
    Slice space;
    Slice table;
} TableName;

typedef struct {
    MysqlTokens tokens;
    Event *event;
    const Zone *zone;
    TableName subject;
    TableName partner; /* of an exchange */
    LIST(DdlStep) steps;
    const char *cause; /* why it cannot be followed, if it turns out so */
} Reading;

static const char harmless_statements[] =
    "create database, create schema, alter database, alter schema, create index, create unique, "
    "create fulltext, create spatial, create vector, create columnar, create view, "
    "create or replace, create algorithm, create definer, create sql security, alter view, "
    "drop view, create sequence, alter sequence, drop sequence, create placement, "
    "alter placement, drop placement, create resource, alter resource, drop resource, "
    "create temporary, create global temporary, drop temporary, drop global temporary, "
    "alter range, lock, unlock, analyze";

/* Clauses of ALTER TABLE, which end at a comma. */
static const char harmless_clauses[] =
    "add index, add key, add unique, add fulltext, add spatial, add vector index, "
    "add columnar index, add foreign key, add check, add partition, add statistics, "
    "add stats_extended, drop foreign key, drop check, drop constraint, drop statistics, "
    "drop stats_extended, rename index, rename key, alter, algorithm, lock, force, comment, "
    "engine, auto_increment, auto_id_cache, auto_random_base, shard_row_id_bits, "
    "pre_split_regions, row_format, key_block_size, compression, stats_persistent, "
    "stats_auto_recalc, stats_sample_pages, default, character set, charset, collate, "
    "convert to, placement policy, attributes, ttl, ttl_enable, ttl_job_interval, remove ttl, "
    "cache, nocache, enable keys, disable keys, with validation, without validation, read only, "
    "read write";

/* Those that run to the end of the statement. */
static const char harmless_endings[] =
    "partition, remove partitioning, reorganize partition, coalesce partition, "
    "analyze partition, check partition, optimize partition, rebuild partition, last partition, "
    "split maxvalue, merge first, order by, set tiflash, compact";

static const char constraints[] =
    "constraint, primary, index, key, unique, fulltext, spatial, vector index, columnar index, "
    "foreign, check";

static bool take(Reading *reading, const char *phrases)
{
    return mysql_take(&reading->tokens, phrases);
}

static bool take_symbol(Reading *reading, char symbol)
{
    return mysql_take_symbol(&reading->tokens, symbol);
}

static bool take_name(Reading *reading, const char **out)
{
    return mysql_take_name(&reading->tokens, &reading->event->arena, out);
}

static void skip_condition(Reading *reading)
{
    (void)take(reading, "if exists, if not exists");
}

static bool skip_rest(Reading *reading)
{
    do
        mysql_skip_item(&reading->tokens);
    while (take_symbol(reading, ','));
    return true;
}

static bool give_up(Reading *reading, const char *cause)
{
    reading->cause = cause;
    return false;
}

/* The message has a name as the catalog spells it, and the statement as its author did. */
static Slice respell(const char *name, Slice of_message)
{
    return ascii_spells(of_message, name) ? of_message : slice_of_text(name);
}

static bool take_table(Reading *reading, TableName *out)
{
    const Event *event = reading->event;
    Slice space = event->space;
    const char *name;

    if (!take_name(reading, &name))
        return false;
    if (take_symbol(reading, '.')) {
        space = respell(name, event->space);
        if (!take_name(reading, &name))
            return false;
    }
    *out = (TableName){space, respell(name, event->table)};
    return space.size > 0;
}

static bool add_step(Reading *reading, DdlStep step)
{
    step.space = reading->subject.space;
    step.table = reading->subject.table;
    LIST_PUSH(&reading->steps, step);
    return reading->steps.count <= STEPS_MAX;
}

static DdlColumn *take_column(Reading *reading)
{
    Arena *arena = &reading->event->arena;
    DdlColumn *column = ARENA_NEW(arena, DdlColumn);

    return ddl_column_take(&reading->tokens, reading->zone, arena, column) ? column : NULL;
}

static bool add_column_step(Reading *reading, DdlKind kind, const char *name,
                            const DdlColumn *column, const Datum *initial)
{
    return column->is_virtual ||
           add_step(reading, (DdlStep){kind, .column = name, &column->field, initial});
}

static bool read_definitions(Reading *reading)
{
    do {
        if (take(reading, constraints)) {
            mysql_skip_item(&reading->tokens);
            continue;
        }
        const DdlColumn *column = take_column(reading);

        if (column == NULL ||
            !add_column_step(reading, DDL_ADD_COLUMN, column->field.name, column, NULL))
            return false;
    } while (take_symbol(reading, ','));
    return take_symbol(reading, ')');
}

/* Where the columns are not understood, the rows will bring them. */
static bool read_create(Reading *reading)
{
    skip_condition(reading);
    if (!take_table(reading, &reading->subject) ||
        !add_step(reading, (DdlStep){.kind = DDL_CREATE_TABLE}))
        return false;
    if (!take_symbol(reading, '(') || take(reading, "like") || !read_definitions(reading))
        reading->steps.count = 1;
    reading->tokens = (MysqlTokens){.kind = MYSQL_TOKEN_END};
    return true;
}

static bool read_new_column(Reading *reading)
{
    const DdlColumn *column = take_column(reading);
    const Datum *initial = NULL;

    if (column == NULL)
        return false;
    if (column->is_primary)
        return give_up(reading, CAUSE_KEY);
    if (!column->is_virtual && !ddl_column_initial(column, &reading->event->arena, &initial))
        return give_up(reading, CAUSE_INITIAL);
    return add_column_step(reading, DDL_ADD_COLUMN, column->field.name, column, initial);
}

static bool read_constraint(Reading *reading)
{
    for (; !mysql_is_at_item_end(&reading->tokens); mysql_skip(&reading->tokens))
        if (take(reading, "primary key"))
            return give_up(reading, CAUSE_KEY);
    return true;
}

static bool read_addition(Reading *reading)
{
    MysqlTokens ahead = reading->tokens;

    return mysql_take(&ahead, constraints) ? read_constraint(reading) : read_new_column(reading);
}

static bool read_add(Reading *reading)
{
    (void)take(reading, "column");
    skip_condition(reading);
    if (!take_symbol(reading, '('))
        return read_addition(reading);
    do {
        if (!read_addition(reading))
            return false;
    } while (take_symbol(reading, ','));
    return take_symbol(reading, ')');
}

static bool read_drop_index(Reading *reading)
{
    const char *name;

    skip_condition(reading);
    if (!take_name(reading, &name))
        return false;
    return !ascii_spells(slice_of_text(name), "primary") || give_up(reading, CAUSE_KEY);
}

static bool read_drop(Reading *reading)
{
    const char *name;

    if (take(reading, "primary key"))
        return give_up(reading, CAUSE_KEY);
    if (take(reading, "index, key"))
        return read_drop_index(reading);
    (void)take(reading, "column");
    skip_condition(reading);
    if (!take_name(reading, &name))
        return false;
    (void)take(reading, "restrict, cascade");
    return add_step(reading, (DdlStep){DDL_DROP_COLUMN, .column = name});
}

static bool read_change(Reading *reading, bool names_it_twice)
{
    const char *name = NULL;

    (void)take(reading, "column");
    skip_condition(reading);
    if (names_it_twice && !take_name(reading, &name))
        return false;
    const DdlColumn *column = take_column(reading);

    if (column == NULL)
        return false;
    if (column->is_primary)
        return give_up(reading, CAUSE_KEY);
    return add_column_step(reading, DDL_CHANGE_COLUMN, names_it_twice ? name : column->field.name,
                           column, NULL);
}

static bool read_new_name(Reading *reading)
{
    Arena *arena = &reading->event->arena;
    TableName name;

    if (!take_table(reading, &name))
        return false;
    return add_step(reading, (DdlStep){DDL_RENAME_TABLE,
                                       .detail = arena_printf(
                                           arena, "%s.%s", arena_slice_text(arena, name.space),
                                           arena_slice_text(arena, name.table))});
}

static bool read_rename(Reading *reading)
{
    DdlStep step = {.kind = DDL_CHANGE_COLUMN};

    if (take(reading, "column"))
        return take_name(reading, &step.column) && take(reading, "to") &&
               take_name(reading, &step.detail) && add_step(reading, step);
    (void)take(reading, "to, as");
    return read_new_name(reading);
}

static bool read_exchange(Reading *reading)
{
    TableName partner;

    mysql_skip(&reading->tokens);
    if (take(reading, "with table") && take_table(reading, &partner))
        reading->partner = partner;
    return give_up(reading, CAUSE_UNSEEN);
}

static bool read_clause(Reading *reading)
{
    if (take(reading, "drop partition, truncate partition, first partition, drop first partition, "
                      "import, discard"))
        return give_up(reading, CAUSE_UNSEEN);
    if (take(reading, "exchange partition"))
        return read_exchange(reading);
    if (take(reading, harmless_endings))
        return skip_rest(reading);
    if (take(reading, harmless_clauses)) {
        mysql_skip_item(&reading->tokens);
        return true;
    }
    if (take(reading, "add"))
        return read_add(reading);
    if (take(reading, "drop"))
        return read_drop(reading);
    if (take(reading, "change"))
        return read_change(reading, true);
    if (take(reading, "modify"))
        return read_change(reading, false);
    return take(reading, "rename") && read_rename(reading);
}

static bool read_alter(Reading *reading)
{
    if (!take_table(reading, &reading->subject))
        return false;
    /* TiCDC may have cut out the only clause, as it does those about placement. */
    if (mysql_is_at_item_end(&reading->tokens))
        return true;
    do {
        if (!read_clause(reading))
            return false;
    } while (take_symbol(reading, ','));
    return true;
}

static bool read_drop_tables(Reading *reading)
{
    skip_condition(reading);
    do {
        if (!take_table(reading, &reading->subject) ||
            !add_step(reading, (DdlStep){.kind = DDL_DROP_TABLE}))
            return false;
    } while (take_symbol(reading, ','));
    (void)take(reading, "restrict, cascade");
    return true;
}

static bool read_drop_space(Reading *reading)
{
    const char *name;

    skip_condition(reading);
    if (!take_name(reading, &name))
        return false;
    reading->subject = (TableName){.space = respell(name, reading->event->space)};
    return add_step(reading, (DdlStep){.kind = DDL_DROP_SPACE});
}

static bool read_rename_tables(Reading *reading)
{
    do {
        if (!take_table(reading, &reading->subject) || !take(reading, "to") ||
            !read_new_name(reading))
            return false;
    } while (take_symbol(reading, ','));
    return true;
}

static bool read_statement(Reading *reading)
{
    if (take(reading, harmless_statements))
        return skip_rest(reading);
    if (take(reading, "create table"))
        return read_create(reading);
    if (take(reading, "alter table, alter ignore table"))
        return read_alter(reading);
    if (take(reading, "drop table, drop tables"))
        return read_drop_tables(reading);
    if (take(reading, "drop database, drop schema"))
        return read_drop_space(reading);
    if (take(reading, "drop index"))
        return read_drop_index(reading) && skip_rest(reading);
    if (take(reading, "rename table, rename tables"))
        return read_rename_tables(reading);
    if (take(reading, "truncate table, truncate"))
        return take_table(reading, &reading->subject) &&
               add_step(reading, (DdlStep){.kind = DDL_TRUNCATE});
    return take(reading, "flashback, recover") && give_up(reading, CAUSE_UNSEEN);
}

static bool is_at_end(Reading *reading)
{
    (void)take_symbol(reading, ';');
    return reading->tokens.kind == MYSQL_TOKEN_END;
}

static void mark_unfollowable(Reading *reading)
{
    Slice sql = reading->event->statement;
    Buffer quoted = {0};

    text_append_printable(&quoted, slice_make(sql.data, MIN_OF(sql.size, QUOTED_BYTES_MAX)));
    DdlStep step = {DDL_UNFOLLOWABLE,
                    .detail =
                        arena_printf(&reading->event->arena, "\"%s%s\" (%s)", buffer_text(&quoted),
                                     sql.size > QUOTED_BYTES_MAX ? "..." : "", reading->cause)};

    buffer_free(&quoted);
    reading->steps.count = 0;
    (void)add_step(reading, step);
    reading->subject = reading->partner;
    if (reading->partner.table.size > 0)
        (void)add_step(reading, step);
}

void ddl_read(Event *event, const Zone *zone)
{
    Reading reading = {.tokens = mysql_tokens_of_statement(event->statement),
                       .event = event,
                       .zone = zone,
                       .subject = {event->space, event->table},
                       .cause = CAUSE_UNKNOWN};

    if (!read_statement(&reading) || !is_at_end(&reading))
        mark_unfollowable(&reading);
    DdlStep *steps = ARENA_ARRAY(&event->arena, DdlStep, reading.steps.count);

    for (size_t i = 0; i < reading.steps.count; i++)
        steps[i] = reading.steps.items[i];
    event->kind = reading.steps.count > 0 ? EVENT_DDL : EVENT_NOTICE;
    event->steps = steps;
    event->step_count = reading.steps.count;
    free(reading.steps.items);
}
