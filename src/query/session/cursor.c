/* DECLARE, FETCH, MOVE and CLOSE. A cursor goes only forward. One that is held keeps its moment and
 * its unfinished query, where Postgres would store its rows. */
#include "query/session/commands.h"

/* The parser's bits for the options of DECLARE. */
enum {
    CURSOR_BINARY = 0x01,
    CURSOR_SCROLL = 0x02,
    CURSOR_HOLD = 0x20,
};

bool open_declare(Session *session, Portal *portal, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);

    if (tree_number(body, "options") & CURSOR_SCROLL) {
        sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg's cursors can only scan forward");
        return sql_hint(err, "declare it without SCROLL");
    }
    /* The query gives the parameters their types. */
    return !portal->arguments.describes || open_plan(session, portal, tree_get(body, "query"), err);
}

bool run_declare(Session *session, Portal *portal, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);
    int64_t options = tree_number(body, "options");
    bool is_binary = options & CURSOR_BINARY;
    Arguments arguments = portal->arguments;

    if (!(options & CURSOR_HOLD) && !transaction_is_block(session))
        return sql_fail(err, SQLSTATE_NO_TRANSACTION,
                        "DECLARE CURSOR can only be used in transaction blocks");
    arguments.binary = &is_binary;
    arguments.binary_count = 1;
    Portal *cursor = portal_create(tree_get(body, "query"), portal->source, &arguments);

    cursor->is_held = options & CURSOR_HOLD;
    bool ok = portal_open(session, cursor, err) &&
              portals_add(session, tree_text(body, "portalname"), cursor, err);
    portal_release(cursor);
    return ok;
}

bool open_fetch(Session *session, Portal *portal, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);
    const char *name = tree_text(body, "portalname");
    Portal *cursor;

    /* A FETCH may be prepared before its cursor is declared. */
    if (!portals_find(session, "cursor", name, &cursor, err))
        return portal->arguments.describes;
    if (tree_get(cursor->statement, "SelectStmt") == NULL)
        return sql_fail(err, SQLSTATE_WRONG_STATE, "portal \"%s\" is not a cursor", name);
    portal->cursor = cursor;
    cursor->references++;
    if (tree_flag(body, "ismove")) {
        portal->tag = "MOVE";
        return true;
    }
    /* The formats are those of the Bind, or else those of the DECLARE. */
    bool has_formats = portal->arguments.binary_count > 0;
    portal->shape = shape_copy(
        &cursor->shape, has_formats ? &portal->arguments : &cursor->arguments, &portal->arena);
    return true;
}

static bool skip(Session *session, Portal *cursor, uint64_t count, uint64_t *skipped, SqlError *err)
{
    Slice row;

    for (*skipped = 0; *skipped < count; ++*skipped) {
        if (!portal_next(session, cursor, &row, err))
            return false;
        if (row.size == 0)
            break;
    }
    return true;
}

static bool scans_backward(SqlError *err)
{
    return sql_fail(err, SQLSTATE_WRONG_STATE, "cursor can only scan forward");
}

/* A fetch passes over some rows, and then gives some. */
static bool measure(Portal *portal, uint64_t *passed, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);
    const Portal *cursor = portal->cursor;
    int64_t count = tree_number(body, "howMany");
    bool is_on_row = cursor->position > 0 && !cursor->is_at_end;
    bool is_backward = tree_is(body, "direction", "FETCH_BACKWARD");
    bool is_absolute = tree_is(body, "direction", "FETCH_ABSOLUTE");

    if (is_absolute && count >= 0)
        count -= (int64_t)cursor->position + cursor->is_at_end;
    count = is_backward ? -count : count;
    if (count < 0 || (count == 0 && is_on_row && portal->shape.has_rows))
        return scans_backward(err);
    if (count > 0 && (is_absolute || tree_is(body, "direction", "FETCH_RELATIVE")))
        *passed = (uint64_t)count - 1;
    portal->rows_wanted = (uint64_t)count - *passed;
    portal->count = is_on_row;
    return true;
}

bool run_fetch(Session *session, Portal *portal, SqlError *err)
{
    Portal *cursor = portal->cursor;
    uint64_t passed = 0;

    if (!measure(portal, &passed, err))
        return false;
    if (portal->rows_wanted == 0)
        return true;
    if (portal->shape.has_rows && !cursor->is_closed &&
        !plan_reformat(cursor->plan, &portal->shape, err))
        return false;
    for (size_t i = 0; i < portal->shape.count; i++)
        cursor->shape.columns[i].binary = portal->shape.columns[i].binary;
    return skip(session, cursor, passed, &passed, err) &&
           (portal->shape.has_rows ||
            skip(session, cursor, portal->rows_wanted, &portal->count, err));
}

bool next_fetched(Session *session, Portal *portal, Slice *row, SqlError *err)
{
    *row = (Slice){0};
    if (portal->rows_wanted == 0)
        return true;
    portal->rows_wanted--;
    return portal_next(session, portal->cursor, row, err);
}

bool run_close_cursor(Session *session, Portal *portal, SqlError *err)
{
    const char *name = tree_text(tree_body(portal->statement), "portalname");
    Portal *cursor;

    if (name == NULL) {
        portal->tag = "CLOSE CURSOR ALL";
        portals_close_from(session, 0);
        return true;
    }
    if (!portals_find(session, "cursor", name, &cursor, err))
        return false;
    portals_close(session, name);
    return true;
}
