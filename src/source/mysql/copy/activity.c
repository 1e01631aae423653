#include "source/mysql/copy/activity.h"

#include "base/clock.h"
#include "base/text.h"

/* The server's clock for statements counts whole seconds, so we look twice instead. Some statements
 * open no table, and read the same each time. */
#define STATEMENTS_SQL                                                                  \
    "select id, user, time, left(info, 4096) from information_schema.processlist"       \
    " where info is not null and id <> connection_id()"                                 \
    " and info not rlike '^[[:space:]]*(begin|start|commit|rollback|xa)\\\\b'"          \
    " and not (state in ('User lock', 'User sleep') and info rlike '^(select|do) ' and" \
    " info not like '%from%') order by time desc"

enum {
    CELL_ID,
    CELL_USER,
    CELL_SECONDS,
    CELL_TEXT,
    STATEMENT_WIDTH,
};

enum {
    CELL_SPACE,
    CELL_TABLE,
};

typedef struct {
    MyRows tables;
    MyRows statements;
} Look;

static bool take_look(MyConnection *connection, Arena *arena, Look *out, Error *err)
{
    return my_query(connection, arena, 4, &out->tables, err, "show open tables where in_use > 0") &&
           my_query(connection, arena, STATEMENT_WIDTH, &out->statements, err, "%s",
                    STATEMENTS_SQL);
}

/* Whether `others` has a row that is the same in two columns. */
static bool has_row(const MyRows *others, const MyRows *rows, size_t row, size_t a, size_t b)
{
    for (size_t i = 0; i < others->count; i++)
        if (text_equal(my_cell(others, i, a), my_cell(rows, row, a)) &&
            text_equal(my_cell(others, i, b), my_cell(rows, row, b)))
            return true;
    return false;
}

static bool is_named(const Look *look, const char *table)
{
    for (size_t i = 0; i < look->statements.count; i++)
        if (strcasestr(my_cell_text(&look->statements, i, CELL_TEXT), table) != NULL)
            return true;
    return false;
}

/* A statement's text is not for the log: it may hold a secret. */
static bool compare(const Look *first, const Look *second, Error *err)
{
    const MyRows *running = &second->statements;
    const MyRows *tables = &second->tables;

    for (size_t i = 0; i < running->count; i++)
        if (has_row(&first->statements, running, i, CELL_ID, CELL_TEXT))
            return error_set(err, ERROR_CONFLICT,
                             "connection %s of the user %s has been running a statement for %s s",
                             my_cell_text(running, i, CELL_ID), my_cell_text(running, i, CELL_USER),
                             my_cell_text(running, i, CELL_SECONDS));
    for (size_t i = 0; i < tables->count; i++) {
        const char *name = my_cell_text(tables, i, CELL_TABLE);

        if (has_row(&first->tables, tables, i, CELL_SPACE, CELL_TABLE) && !is_named(first, name) &&
            !is_named(second, name))
            return error_set(err, ERROR_CONFLICT, "someone keeps %s.%s open, as LOCK TABLES does",
                             my_cell_text(tables, i, CELL_SPACE), name);
    }
    return true;
}

bool my_activity_check(MyConnection *connection, int64_t span_ms, Error *err)
{
    Arena arena = {0};
    Look first;
    Look second;
    bool ok = take_look(connection, &arena, &first, err);

    if (ok && first.tables.count + first.statements.count > 0) {
        clock_sleep_ms(span_ms);
        ok = take_look(connection, &arena, &second, err) && compare(&first, &second, err);
    }
    arena_free(&arena);
    return ok;
}
