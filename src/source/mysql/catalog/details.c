/* The columns and keys of some tables. information_schema leaves out in silence what it cannot open
 * and what the account may not see, so SHOW CREATE TABLE is asked wherever that could be so. */
#include "base/text.h"
#include "source/mysql/catalog/reading.h"
#include "source/mysql/quote.h"

/* Each result begins with a table's name. The servers' sorts are spared: they compare names in any
 * case, and a long type can outgrow their buffer. */
#define TABLES_SQL                                                          \
    "select table_schema, table_name, table_type, engine, table_collation " \
    "from information_schema.tables where"
#define COLUMNS_SQL                                                                 \
    "select table_schema, table_name, ordinal_position, column_name, column_type, " \
    "character_set_name, is_nullable, column_key, extra "                           \
    "from information_schema.columns where"
#define INDEXES_SQL                                                           \
    "select table_schema, table_name, index_name, seq_in_index, column_name " \
    "from information_schema.statistics where non_unique = 0 and"

enum {
    READINGS_MAX = 4
};

enum {
    TABLE_TYPE = 2,
    TABLE_ENGINE,
    TABLE_COLLATION,
    TABLE_WIDTH
};

enum {
    COLUMN_POSITION = 2,
    COLUMN_NAME,
    COLUMN_TYPE,
    COLUMN_CHARSET,
    COLUMN_NULLABLE,
    COLUMN_KEY,
    COLUMN_EXTRA,
    COLUMN_WIDTH
};

enum {
    INDEX_NAME = 2,
    INDEX_PLACE,
    INDEX_COLUMN,
    INDEX_WIDTH
};

typedef struct {
    MyFinding *finding;
    int64_t order;
    const Slice *cells;
} Row;

typedef struct {
    const char *sql; /* up to its condition */
    size_t width;
    size_t order_cell; /* 0 to keep the server's order */
    /* Takes all the rows of one table. */
    void (*take)(MyReading *reading, MyFinding *finding, const Row *rows, size_t count);
} Question;

/* NULL is empty. */
static const char *text_of(const Row *row, size_t cell)
{
    return row->cells[cell].data != NULL ? (const char *)row->cells[cell].data : "";
}

static int64_t number_of(const Row *row, size_t cell)
{
    int64_t number;

    return text_to_int64(text_of(row, cell), &number) ? number : 0;
}

/* From its name, or that of one of its collations. */
static const char *charset_of(const char *name, Arena *arena)
{
    Slice charset = slice_make(name, strcspn(name, "_"));

    if (charset.size == 0)
        return "binary";
    return slice_is(charset, "utf8") ? "utf8mb3" : arena_slice_text(arena, charset);
}

static bool check_table(MyReading *reading, const MyFinding *finding, const Row *row, Error *err)
{
    const char *engine = text_of(row, TABLE_ENGINE);
    const char *name = my_quote_table(&reading->scratch, finding->definition.table);

    if (finding->is_rowless) {
        error_set(err, ERROR_USAGE, "it is a view or a sequence, and not a table");
        return error_hint(err, "take it out of --tables");
    }
    if (text_equal(text_of(row, TABLE_TYPE), "SYSTEM VERSIONED")) {
        error_set(err, ERROR_USAGE,
                  "it is system-versioned, so the binlog mixes its history with its rows");
        return error_hint(err, "leave it out with --exclude-tables");
    }
    if (engine[0] == '\0' || text_equal_in_any_case(engine, "InnoDB"))
        return true;
    error_set(err, ERROR_USAGE, "its engine is %s, which gives no consistent copy", engine);
    return error_hint(
        err, "leave it out with --exclude-tables, or run: ALTER TABLE %s ENGINE=InnoDB", name);
}

static void take_table(MyReading *reading, MyFinding *finding, const Row *rows, size_t count)
{
    const Row *row = &rows[count - 1];
    const char *type = text_of(row, TABLE_TYPE);
    Error err;

    finding->is_rowless = strstr(type, "VIEW") != NULL || text_equal(type, "SEQUENCE");
    /* One that the server cannot open has no engine. */
    finding->is_listed = finding->is_rowless || text_of(row, TABLE_ENGINE)[0] != '\0';
    finding->definition.charset = charset_of(text_of(row, TABLE_COLLATION), reading->arena);
    if (!check_table(reading, finding, row, &err))
        my_definition_refuse(&finding->definition, &err, reading->arena);
}

static bool take_type(MyReading *reading, MyName table, const Row *row, MyColumn *column,
                      Error *err)
{
    const char *text = text_of(row, COLUMN_TYPE);
    MysqlTokens tokens = mysql_tokens_of_type(row->cells[COLUMN_TYPE]);

    if (!mysql_type_take(&tokens, reading->arena, &column->type) ||
        (column->type.kind == MYSQL_OTHER && reading->server->flavor != MY_FLAVOR_TIDB)) {
        error_set(err, ERROR_USAGE, "its column \"%s\" is of type %s, which walberg cannot read",
                  column->name, text);
        return error_hint(err, "leave the table out with --exclude-tables");
    }
    mysql_type_settle(&column->type);
    if (my_column_holds_text(column)) {
        column->charset = charset_of(text_of(row, COLUMN_CHARSET), reading->arena);
    } else if (column->type.length > 0 && strstr(text, "/* mariadb-5.3 */") != NULL) {
        error_set(err, ERROR_USAGE,
                  "its column \"%s\" has the time format of MariaDB 5.3, whose size the binlog "
                  "does not give",
                  column->name);
        return error_hint(err, "with mysql56_temporal_format=ON, run: ALTER TABLE %s FORCE",
                          my_quote_table(&reading->scratch, table));
    }
    return true;
}

static void take_columns(MyReading *reading, MyFinding *finding, const Row *rows, size_t count)
{
    MyDefinition *definition = &finding->definition;
    bool is_tidb = reading->server->flavor == MY_FLAVOR_TIDB;
    unsigned key_count = 0;

    finding->seen_count = count;
    definition->columns = ARENA_ARRAY(reading->arena, MyColumn, count);
    for (const Row *row = rows; row < rows + count; row++) {
        const char *extra = text_of(row, COLUMN_EXTRA);
        bool is_virtual = strstr(extra, "VIRTUAL GENERATED") != NULL;
        Error err;

        /* A copy from TiDB must have the columns and the key that TiCDC will send. */
        if (is_virtual && is_tidb)
            continue;
        MyColumn *column = &definition->columns[definition->count++];

        *column = (MyColumn){
            .name = arena_text(reading->arena, text_of(row, COLUMN_NAME)),
            .not_null = text_equal(text_of(row, COLUMN_NULLABLE), "NO"),
            .is_generated = is_virtual || strstr(extra, "STORED GENERATED") != NULL,
            .is_auto_increment = strstr(extra, "auto_increment") != NULL,
        };
        /* The server marks so the unique index that it takes for a missing primary key. */
        if (!is_tidb && text_equal(text_of(row, COLUMN_KEY), "PRI"))
            column->key_place = ++key_count;
        if (!take_type(reading, definition->table, row, column, &err))
            my_definition_refuse(definition, &err, reading->arena);
    }
}

/* Makes the index the key, if it is the primary one or has just the columns that are marked. */
static bool try_index(MyDefinition *definition, const char *index, const Row *rows, size_t count)
{
    bool is_primary = text_equal(index, "PRIMARY");
    unsigned *places = NEW_ARRAY(unsigned, definition->count + 1);
    bool fits = true;

    for (const Row *row = rows; fits && row < rows + count; row++) {
        if (!text_equal(text_of(row, INDEX_NAME), index))
            continue;
        const MyColumn *column = my_definition_find(definition, text_of(row, INDEX_COLUMN));

        fits = column != NULL;
        if (fits)
            places[column - definition->columns] = (unsigned)number_of(row, INDEX_PLACE);
    }
    for (size_t i = 0; fits && !is_primary && i < definition->count; i++)
        fits = (places[i] > 0) == (definition->columns[i].key_place > 0);
    for (size_t i = 0; fits && i < definition->count; i++)
        definition->columns[i].key_place = places[i];
    free(places);
    return fits;
}

static void take_indexes(MyReading *reading, MyFinding *finding, const Row *rows, size_t count)
{
    MyDefinition *definition = &finding->definition;

    (void)reading;
    for (size_t i = 0; i < count && !definition->has_primary_key; i++)
        definition->has_primary_key = text_equal(text_of(&rows[i], INDEX_NAME), "PRIMARY");
    for (size_t i = 0; i < count; i++) {
        const char *index = definition->has_primary_key ? "PRIMARY" : text_of(&rows[i], INDEX_NAME);

        if (try_index(definition, index, rows, count))
            return;
    }
}

static int by_table(const void *a, const void *b)
{
    const Row *left = a;
    const Row *right = b;

    if (left->finding != right->finding)
        return left->finding < right->finding ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static bool ask(MyReading *reading, const Question *question, MyFinding *findings, size_t count,
                Error *err)
{
    MyRows result;
    size_t kept = 0;

    if (!my_query(reading->connection, &reading->scratch, question->width, &result, err, "%s %s",
                  question->sql, my_reading_filter(reading, findings, count)))
        return false;
    Row *rows = ARENA_ARRAY(&reading->scratch, Row, result.count);

    for (size_t i = 0; i < result.count; i++) {
        const Slice *cells = &result.cells[i * result.width];
        Row row = {my_reading_find(reading, findings, count, cells), (int64_t)i, cells};

        if (question->order_cell > 0)
            row.order = number_of(&row, question->order_cell);
        if (row.finding != NULL)
            rows[kept++] = row;
    }
    qsort(rows, kept, sizeof *rows, by_table);
    for (size_t first = 0, end = 0; first < kept; first = end) {
        while (end < kept && rows[end].finding == rows[first].finding)
            end++;
        question->take(reading, rows[first].finding, &rows[first], end - first);
    }
    return true;
}

static bool ask_all(MyReading *reading, MyFinding *findings, size_t count, Error *err)
{
    static const Question questions[] = {
        {TABLES_SQL, TABLE_WIDTH, 0, take_table},
        {COLUMNS_SQL, COLUMN_WIDTH, COLUMN_POSITION, take_columns},
        {INDEXES_SQL, INDEX_WIDTH, 0, take_indexes},
    };

    for (size_t i = 0; i < COUNT_OF(questions); i++)
        if (!ask(reading, &questions[i], findings, count, err))
            return false;
    return true;
}

/* ERROR_CONFLICT if the server has columns that we did not see. */
static bool check_whole(MyReading *reading, const MyFinding *finding, Error *err)
{
    MyName table = finding->definition.table;
    MyLayout layout;

    if (finding->definition.refusal != NULL ||
        (finding->is_listed && finding->seen_count > 0 && !reading->has_column_grants))
        return true;
    if (!my_reading_layout(reading, table, &reading->scratch, &layout, err))
        return false;
    if (finding->is_listed && finding->seen_count > 0 && layout.column_count == finding->seen_count)
        return true;
    error_set(err, ERROR_CONFLICT, "the server shows only %zu of its %zu columns",
              finding->seen_count, layout.column_count);
    return error_hint(err, "run: GRANT SELECT ON %s TO %s",
                      my_quote_table(&reading->scratch, table), reading->server->account);
}

/* DDL in between the queries can make a table seem short, so that is read again. */
static bool vet(MyReading *reading, MyFinding *finding, Error *err)
{
    for (unsigned done = 1; !check_whole(reading, finding, err); done++) {
        if (err->kind == ERROR_CONFLICT && done < READINGS_MAX) {
            *finding = (MyFinding){.definition.table = finding->definition.table};
            if (!ask_all(reading, finding, 1, err))
                return false;
        } else if (err->kind == ERROR_CONFLICT || err->kind == ERROR_USAGE) {
            my_definition_refuse(&finding->definition, err, reading->arena);
        } else {
            finding->is_gone = err->kind == ERROR_NOT_FOUND;
            return finding->is_gone;
        }
    }
    return true;
}

bool my_details_read(MyReading *reading, MyFinding *findings, size_t count, Error *err)
{
    if (!ask_all(reading, findings, count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!vet(reading, &findings[i], err))
            return false;
    return true;
}
