#include "base/text.h"
#include "base/thread.h"
#include "query/catalog/directory.h"
#include "query/sql/parse.h"

typedef struct {
    ServingViews views;
    Error *err;
    bool ok;
} Check;

static bool is_one_select(const Script *script)
{
    const Tree *select = tree_get(script_statement(script, 0), "SelectStmt");

    return script->count == 1 && select != NULL && tree_get(select, "intoClause") == NULL;
}

static bool check_view(const ServingView *view, Error *err)
{
    Script script;
    SqlError cause;

    if (text_starts_with(view->schema, "pg_") || text_equal(view->schema, "information_schema")) {
        error_set(err, ERROR_USAGE, "its schema is reserved for Postgres's own");
        return error_hint(err, "put it in another, such as serving");
    }
    if (!script_parse(view->definition, &script, &cause)) {
        error_set(err, ERROR_USAGE, "%s", cause.error.message);
        return error_hint(err, "a view is one SELECT in Postgres's dialect");
    }
    bool ok = is_one_select(&script);

    script_free(&script);
    if (ok)
        return true;
    error_set(err, ERROR_USAGE, "it is not one SELECT");
    return error_hint(err, "give only the query, with no CREATE VIEW before it");
}

static bool check_views(ServingViews views, Error *err)
{
    for (size_t at = 0; at < views.count; at++)
        if (!check_view(&views.items[at], err))
            return error_wrap(err, "the view %s.%s", views.items[at].schema, views.items[at].name);
    return true;
}

static void *run_check(void *argument)
{
    Check *check = argument;

    check->ok = check_views(check->views, check->err);
    return NULL;
}

/* On a thread, for the sake of the stack that the parser needs. */
bool serving_views_check(ServingViews views, Error *err)
{
    Check check = {.views = views, .err = err};
    Thread thread;

    if (!thread_try_start("views", SQL_STACK_BYTES, run_check, &check, &thread, err))
        return false;
    thread_join(thread);
    return check.ok;
}
