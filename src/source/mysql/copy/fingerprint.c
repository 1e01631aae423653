#include "source/mysql/copy/fingerprint.h"

static void append_rows(const MyRows *rows, Buffer *out)
{
    for (size_t row = 0; row < rows->count; row++)
        for (size_t column = 0; column < rows->width; column++)
            buffer_printf(out, "%s\n", my_cell_text(rows, row, column));
}

/* InnoDB's numbers for the table and its partitions. MySQL's list of tablespaces has an index on
 * the names, and needs no grant. */
static const char *storage_sql(const MyServer *server, const char *space, const char *name,
                               Arena *arena)
{
    if (server->flavor == MY_FLAVOR_MARIADB)
        return arena_printf(arena,
                            "select table_id, name from information_schema.innodb_sys_tables"
                            " where substring_index(binary name, '#', 1) ="
                            " concat(binary convert(%s using filename), '/',"
                            " binary convert(%s using filename)) order by 1",
                            space, name);
    const char *path = arena_printf(arena, "%s '/' %s", space, name);

    return arena_printf(arena,
                        "select space, name from information_schema.innodb_tablespaces_brief"
                        " where name = %s or name between %s '#p#' and %s '#p$' order by 1",
                        path, path, path);
}

static bool append_storage(const MyServer *server, MyConnection *connection, MyName table,
                           Arena *arena, Buffer *out, Error *err)
{
    const char *space = my_quote_text(arena, table.space);
    const char *name = my_quote_text(arena, table.name);
    MyRows rows;

    if (!my_query(connection, arena, 3, &rows, err,
                  "select partition_name, subpartition_name, create_time"
                  " from information_schema.partitions"
                  " where table_schema = %s and table_name = %s order by 1, 2",
                  space, name))
        return false;
    append_rows(&rows, out);
    if (!my_query(connection, arena, 2, &rows, err, "%s", storage_sql(server, space, name, arena)))
        return my_is_denied(connection);
    append_rows(&rows, out);
    return true;
}

/* TiDB's views have the tables of their time too. */
bool my_fingerprint_take(const MyServer *server, MyConnection *connection, MyName table,
                         Arena *arena, const char **out, Error *err)
{
    Arena scratch = {0};
    Buffer text = {0};
    bool ok = server->flavor == MY_FLAVOR_TIDB ||
              append_storage(server, connection, table, &scratch, &text, err);

    *out = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    arena_free(&scratch);
    return ok;
}
