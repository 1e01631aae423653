/* EXPLAIN tells which snapshots and files a query would read. VERBOSE adds the engine's SQL. */
#include "base/text.h"
#include "query/session/commands.h"

static bool read_option(const Tree *option, Arena *arena, bool *is_verbose, SqlError *err)
{
    static const char *const switches[] = {"analyze", "buffers", "costs",   "settings",
                                           "summary", "timing",  "verbose", "wal"};
    const char *name = tree_text(option, "defname");
    const char *format;
    size_t known = 0;
    bool is_on;

    if (text_equal(name, "format"))
        return option_text(option, arena, &format, err) &&
               (text_equal(format, "text") ||
                sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                         "walberg's EXPLAIN has only the text format"));
    while (known < COUNT_OF(switches) && !text_equal(name, switches[known]))
        known++;
    if (known == COUNT_OF(switches))
        return sql_fail(err, SQLSTATE_SYNTAX_ERROR, "unrecognized EXPLAIN option \"%s\"", name);
    if (!option_bool(option, arena, &is_on, err))
        return false;
    if (text_equal(name, "verbose"))
        *is_verbose = is_on;
    else if (is_on)
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg's EXPLAIN does not support %s", name);
    return true;
}

bool open_explain(Session *session, Portal *portal, SqlError *err)
{
    static const char *const column = "QUERY PLAN";
    const Tree *query = tree_get(tree_body(portal->statement), "query");
    const Tree *execute = tree_get(query, "ExecuteStmt");

    if (execute != NULL ? !open_prepared_plan(session, portal, execute, err)
                        : !open_plan(session, portal, query, err))
        return false;
    portal_shape_as_text(portal, &column, 1);
    return true;
}

static void store_lines(Portal *portal, const char *text)
{
    while (*text != '\0') {
        Slice line = slice_make(text, strcspn(text, "\n"));

        message_text_row(&portal->stored, &line, 1);
        text += line.size + (text[line.size] != '\0');
    }
}

bool run_explain(Session *session, Portal *portal, SqlError *err)
{
    const Tree *options = tree_get(tree_body(portal->statement), "options");
    bool is_verbose = false;
    Buffer text = {0};

    (void)session;
    for (size_t i = 0; i < tree_count(options); i++)
        if (!read_option(tree_body(tree_item(options, i)), &portal->arena, &is_verbose, err))
            return false;
    bool ok = plan_explain(portal->plan, &text, err);
    if (ok) {
        store_lines(portal, text.size > 0 ? buffer_text(&text) : "No table of the lake is read");
        store_lines(portal, is_verbose ? plan_translation(portal->plan)->sql : "");
    }
    buffer_free(&text);
    return ok;
}
