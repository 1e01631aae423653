#include "base/scan.h"
#include "source/mysql_ddl_reading.h"

/* These end at a comma. */
static const char harmless_clauses[] =
    "add partition, drop check, rename index, rename key, alter, enable keys, disable keys, "
    "with validation, without validation, secondary_load, secondary_unload, upgrade partitioning";

static const char harmless_clauses_of_tidb[] =
    "add statistics, add stats_extended, drop statistics, drop stats_extended, auto_id_cache, "
    "auto_random_base, shard_row_id_bits, pre_split_regions, placement policy, attributes, ttl, "
    "ttl_enable, ttl_job_interval, remove ttl, cache, nocache, read only, read write, force, "
    "comment, default placement";

/* These run to the end of the statement. */
static const char harmless_endings[] =
    "partition, remove partitioning, coalesce partition, analyze partition, check partition, "
    "optimize partition, rebuild partition, last partition, split maxvalue, merge first, order by, "
    "set tiflash, compact";

/* These have a value, and need no comma. */
static const char harmless_options[] =
    "algorithm, lock, comment, auto_increment, autoextend_size, avg_row_length, checksum, "
    "table_checksum, page_checksum, compression, connection, data directory, index directory, "
    "delay_key_write, encryption, encrypted, encryption_key_id, engine_attribute, insert_method, "
    "key_block_size, max_rows, min_rows, pack_keys, page_compressed, page_compression_level, "
    "password, row_format, secondary_engine, secondary_engine_attribute, stats_persistent, "
    "stats_auto_recalc, stats_sample_pages, storage, tablespace, transactional, union";

static const char constraints[] =
    "constraint, primary, index, key, unique, fulltext, spatial, vector index, columnar index, "
    "foreign, check";

static const char timekeeping[] = "period for, period if, system versioning";

static const struct {
    const char *phrases;
    const char *cause;
} movements[] = {
    {"drop partition, first partition, drop first partition", "a partition of it was dropped"},
    {"truncate partition", "a partition of it was truncated"},
    {"repair partition", "a partition of it was repaired"},
    {"import", "a tablespace was imported into it"},
    {"discard", "its tablespace was discarded"},
};

static const MysqlColumn *take_column(DdlReading *reading)
{
    MysqlColumn *column = ARENA_NEW(reading->arena, MysqlColumn);

    return mysql_column_take(&reading->tokens, reading->arena, column) ? column : NULL;
}

bool mysql_ddl_read_definitions(DdlReading *reading)
{
    do {
        if (take(reading, constraints)) {
            mysql_skip_item(&reading->tokens);
            continue;
        }
        const MysqlColumn *column = take_column(reading);

        if (column == NULL ||
            !add_step(reading, (MysqlStep){MYSQL_STEP_DEFINE_COLUMN, .column = column}))
            return false;
    } while (take_symbol(reading, ','));
    return take_symbol(reading, ')');
}

/* A step that has no name yet is about the column that is defined. */
static bool read_column(DdlReading *reading, MysqlStep step)
{
    const MysqlColumn *column = take_column(reading);

    if (column == NULL)
        return false;
    step.column = column;
    step.name = step.name ? step.name : column->name;
    return (!column->is_primary || add_bare_step(reading, MYSQL_STEP_CHANGE_PRIMARY_KEY)) &&
           (!column->is_unique || add_bare_step(reading, MYSQL_STEP_ADD_UNIQUE)) &&
           (!column->cascades || add_bare_step(reading, MYSQL_STEP_ADD_CASCADE)) &&
           add_step(reading, step);
}

static bool read_constraint(DdlReading *reading)
{
    bool ok = true;

    while (ok && !mysql_is_at_item_end(&reading->tokens)) {
        if (take(reading, "primary key"))
            ok = add_bare_step(reading, MYSQL_STEP_CHANGE_PRIMARY_KEY);
        else if (take(reading, "unique"))
            ok = add_bare_step(reading, MYSQL_STEP_ADD_UNIQUE);
        else if (mysql_take_cascade(&reading->tokens))
            ok = add_bare_step(reading, MYSQL_STEP_ADD_CASCADE);
        else
            mysql_skip(&reading->tokens);
    }
    return ok;
}

static bool read_addition(DdlReading *reading, bool is_conditional)
{
    if (mysql_is_at(&reading->tokens, constraints))
        return read_constraint(reading);
    return !mysql_is_at(&reading->tokens, timekeeping) &&
           read_column(reading,
                       (MysqlStep){MYSQL_STEP_ADD_COLUMN, .is_conditional = is_conditional});
}

static bool read_add(DdlReading *reading)
{
    (void)take(reading, "column");
    bool is_conditional = take_condition(reading);

    if (!take_symbol(reading, '('))
        return read_addition(reading, is_conditional);
    do {
        if (!read_addition(reading, is_conditional))
            return false;
    } while (take_symbol(reading, ','));
    return take_symbol(reading, ')');
}

bool mysql_ddl_drop_index(DdlReading *reading, const char *name)
{
    return add_bare_step(reading, ascii_spells(slice_of_text(name), "primary")
                                      ? MYSQL_STEP_CHANGE_PRIMARY_KEY
                                      : MYSQL_STEP_DROP_INDEX);
}

static bool read_drop(DdlReading *reading)
{
    MysqlStep step = {.kind = MYSQL_STEP_DROP_COLUMN};

    if (take(reading, "primary key"))
        return add_bare_step(reading, MYSQL_STEP_CHANGE_PRIMARY_KEY);
    if (take(reading, timekeeping))
        return false;
    if (take(reading, "foreign key"))
        step.kind = MYSQL_STEP_DROP_FOREIGN_KEY;
    bool is_index = take(reading, "index, key, constraint");

    (void)take(reading, "column");
    step.is_conditional = take_condition(reading);
    if (!take_name(reading, &step.name))
        return false;
    (void)take(reading, "restrict, cascade");
    return is_index ? mysql_ddl_drop_index(reading, step.name) : add_step(reading, step);
}

static bool read_change(DdlReading *reading, bool names_it_twice)
{
    MysqlStep step = {.kind = MYSQL_STEP_CHANGE_COLUMN};

    (void)take(reading, "column");
    step.is_conditional = take_condition(reading);
    return (!names_it_twice || take_name(reading, &step.name)) && read_column(reading, step);
}

bool mysql_ddl_read_new_name(DdlReading *reading)
{
    MysqlStep step = {.kind = MYSQL_STEP_RENAME_TABLE};

    return take_table(reading, &step.new_table) && add_step(reading, step);
}

static bool read_rename(DdlReading *reading)
{
    MysqlStep step = {.kind = MYSQL_STEP_RENAME_COLUMN};

    if (!take(reading, "column")) {
        (void)(take(reading, "to, as") || take_symbol(reading, '='));
        return mysql_ddl_read_new_name(reading);
    }
    step.is_conditional = take_condition(reading);
    return take_name(reading, &step.name) && take(reading, "to") &&
           take_name(reading, &step.new_name) && add_step(reading, step);
}

static bool move_rows(DdlReading *reading, const char *cause)
{
    return add_step(reading, (MysqlStep){MYSQL_STEP_MOVE_ROWS, .cause = cause}) &&
           skip_rest(reading);
}

/* The other table's name is next. `fate` is the step that it gets. */
static bool read_partner(DdlReading *reading, const char *cause, MysqlStepKind fate)
{
    MysqlTableName subject = reading->subject;
    MysqlTableName partner;

    if (!take_table(reading, &partner) || !move_rows(reading, cause))
        return false;
    reading->subject = partner;
    bool ok = add_step(reading, (MysqlStep){fate, .cause = "it was exchanged with a partition"});

    reading->subject = subject;
    return ok;
}

static bool read_parting(DdlReading *reading, const char *cause, MysqlStepKind fate)
{
    mysql_skip(&reading->tokens);
    return take(reading, "with table, to table") && read_partner(reading, cause, fate);
}

/* Ranges must cover what they did. Lists need not, and the rows that are left over are lost. */
static bool read_reorganization(DdlReading *reading)
{
    MysqlTokens ahead = reading->tokens;

    while (!mysql_has_ended(&ahead) && !mysql_is_at(&ahead, "values in"))
        mysql_tokens_advance(&ahead);
    return skip_rest(reading) &&
           (mysql_has_ended(&ahead) ||
            add_step(reading, (MysqlStep){MYSQL_STEP_SIFT_ROWS,
                                          .cause = "its partitions got other lists of values"}));
}

static bool read_charset(DdlReading *reading, MysqlStepKind kind)
{
    bool is_collation = take(reading, "collate");

    if (!is_collation && !take(reading, "character set, char set, charset"))
        return false;
    (void)take_symbol(reading, '=');
    MysqlStep step = {kind, .name = mysql_take_charset(&reading->tokens, reading->arena)};

    if (!is_collation && take(reading, "collate")) {
        (void)take_symbol(reading, '=');
        mysql_skip(&reading->tokens);
    }
    return (is_collation && step.name == NULL) || add_step(reading, step);
}

static bool read_engine(DdlReading *reading)
{
    (void)take_symbol(reading, '=');
    if (mysql_is_at_item_end(&reading->tokens))
        return false;
    const char *name = arena_slice_text(reading->arena, reading->tokens.text);

    mysql_skip(&reading->tokens);
    return add_step(reading, (MysqlStep){MYSQL_STEP_SET_ENGINE, .name = name});
}

static bool read_option(DdlReading *reading)
{
    if (take(reading, "storage engine, engine"))
        return read_engine(reading);
    if (take(reading, harmless_options)) {
        (void)take_symbol(reading, '=');
        mysql_skip(&reading->tokens);
        return true;
    }
    if (take(reading, "convert to"))
        return read_charset(reading, MYSQL_STEP_CONVERT);
    (void)take(reading, "default");
    return read_charset(reading, MYSQL_STEP_SET_CHARSET);
}

static bool read_clause(DdlReading *reading)
{
    for (size_t i = 0; i < COUNT_OF(movements); i++)
        if (take(reading, movements[i].phrases))
            return move_rows(reading, movements[i].cause);
    if (take(reading, "exchange partition"))
        return read_parting(reading, "a partition of it was exchanged", MYSQL_STEP_MOVE_ROWS);
    if (take(reading, "convert partition"))
        return read_parting(reading, "a partition of it became a table", MYSQL_STEP_CREATE_TABLE);
    if (take(reading, "convert table"))
        return read_partner(reading, "a table became a partition of it", MYSQL_STEP_DROP_TABLE);
    if (take(reading, "reorganize partition"))
        return read_reorganization(reading);
    if (take(reading, harmless_endings))
        return skip_rest(reading);
    if (take(reading, harmless_clauses) || take_of_tidb(reading, harmless_clauses_of_tidb)) {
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
    if (take(reading, "rename"))
        return read_rename(reading);
    return take(reading, "force") || read_option(reading);
}

/* It reads on after a clause that it does not know, since a later one may name another table.
 * There may be none at all: TiCDC cuts out those about placement. */
bool mysql_ddl_read_clauses(DdlReading *reading)
{
    while (!mysql_is_at_item_end(&reading->tokens)) {
        MysqlTokens start = reading->tokens;

        if (!read_clause(reading)) {
            reading->tokens = start;
            mysql_skip_item(&reading->tokens);
            if (!add_bare_step(reading, MYSQL_STEP_UNKNOWN_CLAUSE))
                return false;
        }
        (void)take_symbol(reading, ',');
    }
    return true;
}
