#include "query/session/commands.h"

#include "base/text.h"

bool open_plan(Session *session, Portal *portal, const Tree *statement, SqlError *err)
{
    return require_select(statement, err) &&
           plan_make(session, statement, &portal->arguments, &portal->plan, err);
}

static bool open_select(Session *session, Portal *portal, SqlError *err)
{
    if (!open_plan(session, portal, portal->statement, err))
        return false;
    portal->shape = plan_shape(portal->plan, &portal->arena);
    return true;
}

static bool next_planned(Session *session, Portal *portal, Slice *row, SqlError *err)
{
    (void)session;
    return plan_next(portal->plan, row, err);
}

/* A session has no plans, sequences or temporary tables to discard. */
static bool run_discard(Session *session, Portal *portal, SqlError *err)
{
    const char *target = tree_text(tree_body(portal->statement), "target") + strlen("DISCARD_");

    portal->tag = arena_printf(&portal->arena, "DISCARD %s", target);
    if (!text_equal(target, "ALL"))
        return true;
    if (transaction_is_block(session))
        return sql_fail(err, SQLSTATE_ACTIVE_TRANSACTION,
                        "DISCARD ALL cannot run inside a transaction block");
    portals_close_from(session, 0);
    prepared_remove_named(session);
    settings_reset_all(session->settings);
    transaction_leave(session);
    return true;
}

static const StatementKind kinds[] = {
    {"SelectStmt", "SELECT", .is_counted = true, .open = open_select, .next = next_planned},
    {"TransactionStmt", "", .run = run_transaction},
    {"VariableSetStmt", "SET", .run = run_set},
    {"VariableShowStmt", "SHOW", .open = open_show, .run = run_show},
    {"PrepareStmt", "PREPARE", .run = run_prepare},
    {"ExecuteStmt", "SELECT", .is_counted = true, .open = open_execute, .next = next_planned},
    {"DeallocateStmt", "DEALLOCATE", .run = run_deallocate},
    {"DeclareCursorStmt", "DECLARE CURSOR", .open = open_declare, .run = run_declare},
    {"FetchStmt", "FETCH", .is_counted = true, .open = open_fetch, .run = run_fetch,
     .next = next_fetched},
    {"ClosePortalStmt", "CLOSE CURSOR", .run = run_close_cursor},
    {"ExplainStmt", "EXPLAIN", .open = open_explain, .run = run_explain},
    {"CopyStmt", "COPY", .is_counted = true, .run = run_copy},
    {"DiscardStmt", "", .run = run_discard},
    {"UnlistenStmt", .tag = "UNLISTEN"},
};

/* Any other statement is refused as a write. */
static const struct {
    const char *kind;
    const char *words;
    const char *state;
} refusals[] = {
    {"InsertStmt", "INSERT", SQLSTATE_READ_ONLY},
    {"UpdateStmt", "UPDATE", SQLSTATE_READ_ONLY},
    {"DeleteStmt", "DELETE", SQLSTATE_READ_ONLY},
    {"MergeStmt", "MERGE", SQLSTATE_READ_ONLY},
    {"TruncateStmt", "TRUNCATE TABLE", SQLSTATE_READ_ONLY},
    {"CreateStmt", "CREATE TABLE", SQLSTATE_READ_ONLY},
    {"ViewStmt", "CREATE VIEW", SQLSTATE_READ_ONLY},
    {"AlterSystemStmt", "ALTER SYSTEM", SQLSTATE_NO_PRIVILEGE},
    {"CheckPointStmt", "CHECKPOINT", SQLSTATE_NO_PRIVILEGE},
    {"LoadStmt", "LOAD", SQLSTATE_NO_PRIVILEGE},
    {"CallStmt", "CALL", SQLSTATE_NOT_SUPPORTED},
    {"ConstraintsSetStmt", "SET CONSTRAINTS", SQLSTATE_NOT_SUPPORTED},
    {"DoStmt", "DO", SQLSTATE_NOT_SUPPORTED},
    {"ListenStmt", "LISTEN", SQLSTATE_NOT_SUPPORTED},
    {"LockStmt", "LOCK", SQLSTATE_NOT_SUPPORTED},
    {"NotifyStmt", "NOTIFY", SQLSTATE_NOT_SUPPORTED},
};

bool refuse_write(const char *what, SqlError *err)
{
    sql_fail(err, SQLSTATE_READ_ONLY, "cannot execute %s in a read-only transaction", what);
    return sql_hint(err, "walberg only reads; make changes in the source database");
}

bool statement_kind_find(const Tree *statement, const StatementKind **out, SqlError *err)
{
    const char *kind = tree_kind(statement);

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(kinds[i].kind, kind)) {
            *out = &kinds[i];
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (!text_equal(refusals[i].kind, kind))
            continue;
        if (text_equal(refusals[i].state, SQLSTATE_READ_ONLY))
            return refuse_write(refusals[i].words, err);
        return sql_fail(err, refusals[i].state, "walberg does not allow %s", refusals[i].words);
    }
    return refuse_write("this statement", err);
}

bool require_select(const Tree *statement, SqlError *err)
{
    const StatementKind *kind;

    if (statement != NULL && !statement_kind_find(statement, &kind, err))
        return false;
    return tree_get(statement, "SelectStmt") != NULL ||
           sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg supports only a SELECT here");
}

bool option_text(const Tree *option, Arena *arena, const char **out, SqlError *err)
{
    const Tree *value = tree_get(option, "arg");
    const char *kind = tree_kind(value);

    if (text_equal(kind, "String"))
        *out = tree_string(value) != NULL ? tree_string(value) : "";
    else if (text_equal(kind, "Integer"))
        *out = arena_printf(arena, "%lld", (long long)tree_number(tree_body(value), "ival"));
    else if (text_equal(kind, "Boolean"))
        *out = tree_flag(tree_body(value), "boolval") ? "true" : "false";
    else
        return sql_fail(err, SQLSTATE_SYNTAX_ERROR, "%s requires a parameter",
                        tree_text(option, "defname"));
    return true;
}

bool option_bool(const Tree *option, Arena *arena, bool *out, SqlError *err)
{
    const char *text = "true";

    if ((tree_get(option, "arg") == NULL || option_text(option, arena, &text, err)) &&
        read_bool(text, out))
        return true;
    return sql_fail(err, SQLSTATE_SYNTAX_ERROR, "%s requires a Boolean value",
                    tree_text(option, "defname"));
}
