#include "source/mysql/copy/grants.h"

#include "source/mysql/copy/errors.h"
#include "source/mysql/quote.h"

static bool refuse(const MyServer *server, const MyConnection *connection, const char *privileges,
                   Error *err)
{
    if (!my_is_denied(connection))
        return false;
    error_set(err, ERROR_USAGE, "%s lacks %s", server->account, privileges);
    return error_hint(err, "as an administrator, run: GRANT %s ON *.* TO %s;", privileges,
                      server->account);
}

static bool sees_processes(MyConnection *connection, Error *err)
{
    return my_execute(connection, err, "select 1 from information_schema.innodb_cmp");
}

bool my_grants_check_process(const MyServer *server, MyConnection *connection, Error *err)
{
    return sees_processes(connection, err) || refuse(server, connection, "PROCESS", err);
}

/* A flush of a table that does not exist does nothing. */
bool my_grants_check_lock(const MyServer *server, MyConnection *connection, Error *err)
{
    bool is_mysql = server->flavor == MY_FLAVOR_MYSQL;

    return (my_execute(connection, err, "flush no_write_to_binlog tables mysql.walberg_nothing") &&
            (!is_mysql || sees_processes(connection, err))) ||
           refuse(server, connection, is_mysql ? "RELOAD, PROCESS" : "RELOAD", err);
}

/* The server looks at that grant, which is for a database, before it looks for the table. */
bool my_grants_check_table_lock(const MyServer *server, MyConnection *connection, const char *space,
                                Error *err)
{
    Arena arena = {0};
    const char *database = my_quote_name(&arena, space);
    bool ok = my_execute(connection, err, "lock tables %s.walberg_nothing read", database) ||
              !my_is_lost(connection, err);

    if (my_error_code(connection) == MY_ER_DATABASE_DENIED) {
        error_set(err, ERROR_USAGE, "%s lacks LOCK TABLES", server->account);
        ok = error_hint(err, "as an administrator, run: GRANT LOCK TABLES ON %s.* TO %s;", database,
                        server->account);
    }
    arena_free(&arena);
    return ok;
}

void my_grants_explain(const MyServer *server, const MyConnection *connection, MyName table,
                       Error *err)
{
    Arena arena = {0};

    if (!my_is_denied(connection))
        return;
    error_set(err, ERROR_USAGE, "%s may not read all of its columns", server->account);
    error_hint(err, "as an administrator, run: GRANT SELECT ON %s TO %s;",
               my_quote_table(&arena, table), server->account);
    arena_free(&arena);
}

/* Grants on single columns hide the others from the catalog. SHOW CREATE TABLE takes a grant on the
 * whole table, and with any such the catalog shows them all. */
bool my_grants_check_table(const MyServer *server, MyConnection *connection,
                           const MyDefinition *definition, Error *err)
{
    Arena arena = {0};
    Buffer select = {0};
    const char *table = my_quote_table(&arena, definition->table);

    buffer_append_text(&select, "select 1");
    for (size_t i = 0; i < definition->count; i++)
        buffer_printf(&select, ", %s", my_quote_name(&arena, definition->columns[i].name));
    buffer_printf(&select, " from %s limit 0", table);
    bool ok = my_execute(connection, err, "show create table %s", table) &&
              my_execute(connection, err, "%s", buffer_text(&select));

    if (!ok)
        my_grants_explain(server, connection, definition->table, err);
    buffer_free(&select);
    arena_free(&arena);
    return ok;
}
