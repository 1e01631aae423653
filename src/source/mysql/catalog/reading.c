#include "source/mysql/catalog/reading.h"

#include "base/text.h"
#include "source/mysql/quote.h"

enum {
    GENERATED_KEYS_SINCE = 80030,

    CODE_NO_DATABASE = 1049,
    CODE_TABLE_DENIED = 1142,
    CODE_NO_TABLE = 1146,
};

/* As in GRANT SELECT (a, b) ON shop.orders. */
static bool is_of_columns(Slice grant)
{
    MysqlTokens tokens = mysql_tokens_of_statement(grant);

    while (tokens.kind != MYSQL_TOKEN_END && tokens.kind != MYSQL_TOKEN_BROKEN &&
           !mysql_take(&tokens, "on, to")) {
        if (mysql_take_symbol(&tokens, '('))
            return true;
        mysql_tokens_advance(&tokens);
    }
    return false;
}

bool my_reading_begin(MyReading *reading, Error *err)
{
    const MyServer *server = reading->server;
    bool may_hide_keys =
        server->flavor == MY_FLAVOR_MYSQL && server->version >= GENERATED_KEYS_SINCE;
    MyRows grants; /* unlike information_schema, this has those of our roles */

    if (server->flavor != MY_FLAVOR_TIDB &&
        !my_execute(reading->connection, err, "set session sql_quote_show_create = on%s",
                    may_hide_keys ? ", show_gipk_in_create_table_and_information_schema = on" : ""))
        return false;
    if (!my_query(reading->connection, &reading->scratch, 1, &grants, err, "show grants"))
        return false;
    for (size_t i = 0; i < grants.count; i++)
        reading->has_column_grants |= is_of_columns(grants.cells[i]);
    return true;
}

void my_reading_end(MyReading *reading)
{
    arena_free(&reading->scratch);
}

/* As the log has it. TiCDC keeps the catalog's spelling, though TiDB takes a name in any case. */
static const char *fold(const MyReading *reading, const char *name, Arena *arena)
{
    const MyServer *server = reading->server;

    if (name == NULL)
        return "";
    return server->folds_names && server->flavor != MY_FLAVOR_TIDB ? my_name_fold(name, arena)
                                                                   : name;
}

MyName my_reading_name(MyReading *reading, const Slice *cells)
{
    return (MyName){fold(reading, (const char *)cells[0].data, &reading->scratch),
                    fold(reading, (const char *)cells[1].data, &reading->scratch)};
}

static void list_text(Buffer *list, const char *text, Arena *arena)
{
    buffer_printf(list, "%s%s", list->size > 0 ? ", " : "", my_quote_text(arena, text));
}

/* Both servers judge such a condition before they open a table, and most often in any case. */
const char *my_reading_filter(MyReading *reading, const MyFinding *findings, size_t count)
{
    Buffer spaces = {0};
    Buffer names = {0};

    for (size_t i = 0; i < count; i++) {
        MyName table = findings[i].definition.table;

        if (i == 0 || !text_equal(table.space, findings[i - 1].definition.table.space))
            list_text(&spaces, table.space, &reading->scratch);
        list_text(&names, table.name, &reading->scratch);
    }
    const char *filter =
        arena_printf(&reading->scratch, "table_schema in (%s) and table_name in (%s)",
                     buffer_text(&spaces), buffer_text(&names));

    buffer_free(&spaces);
    buffer_free(&names);
    return filter;
}

MyFinding *my_reading_find(MyReading *reading, MyFinding *findings, size_t count,
                           const Slice *cells)
{
    MyName table = my_reading_name(reading, cells);

    return bsearch(&table, findings, count, sizeof *findings, my_choice_by_name);
}

static bool explain(MyReading *reading, MyName table, Error *err)
{
    unsigned code = my_error_code(reading->connection);

    if (code == 0 || err->kind == ERROR_RETRY || err->kind == ERROR_CANCELLED)
        return false;
    err->kind = code == CODE_NO_TABLE || code == CODE_NO_DATABASE ? ERROR_NOT_FOUND : ERROR_USAGE;
    if (code != CODE_TABLE_DENIED)
        return error_hint(err, "mend that in the server, or use --exclude-tables");
    return error_hint(err, "run: GRANT SELECT ON %s TO %s",
                      my_quote_table(&reading->scratch, table), reading->server->account);
}

bool my_reading_layout(MyReading *reading, MyName table, Arena *arena, MyLayout *out, Error *err)
{
    MyRows rows;

    if (!my_query(reading->connection, &reading->scratch, 0, &rows, err, "show create table %s",
                  my_quote_table(&reading->scratch, table)))
        return explain(reading, table, err);
    if (rows.count != 1 || rows.width != 2 || !my_layout_parse(rows.cells[1], arena, out)) {
        error_set(err, ERROR_USAGE, "what SHOW CREATE TABLE says of %s.%s is not understood",
                  table.space, table.name);
        return error_hint(err, "leave the table out with --exclude-tables, and report this");
    }
    for (MyForeignKey *key = out->keys; key != NULL; key = key->next)
        key->parent = (MyName){
            fold(reading, key->parent.space ? key->parent.space : table.space, arena),
            fold(reading, key->parent.name, arena),
        };
    return true;
}
