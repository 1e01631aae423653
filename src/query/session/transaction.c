#include "base/text.h"
#include "query/session/commands.h"

void sight_release(Sight *sight)
{
    if (sight == NULL || --sight->references > 0)
        return;
    moment_release(sight->moment);
    free(sight);
}

static void drop_sights(Transaction *transaction)
{
    sight_release(transaction->present);
    sight_release(transaction->past);
    transaction->present = transaction->past = NULL;
}

Sight *transaction_sight(Session *session)
{
    Transaction *transaction = &session->transaction;
    const SettingValue *as_of = settings_get(session->settings, "walberg.as_of");
    int64_t as_of_us = as_of->text[0] != '\0' ? as_of->number : MOMENT_LATEST;
    Sight **kept = as_of_us == MOMENT_LATEST ? &transaction->present : &transaction->past;

    if (*kept == NULL || (*kept)->as_of_us != as_of_us) {
        sight_release(*kept);
        *kept = NEW(Sight);
        **kept = (Sight){
            .moment = moment_take(session->service->shelf, as_of_us, &session->interrupt),
            .as_of_us = as_of_us,
            .references = 1,
        };
    }
    (*kept)->references++;
    return *kept;
}

void transaction_move_on(Session *session)
{
    if (session->transaction.status == TRANSACTION_IMPLICIT)
        drop_sights(&session->transaction);
}

static Savepoint mark_place(Session *session)
{
    return (Savepoint){.settings_mark = settings_mark(session->settings),
                       .first_portal = session->portals.next_number};
}

static void go_back(Session *session, const Savepoint *place)
{
    settings_undo(session->settings, place->settings_mark);
    portals_close_from(session, place->first_portal);
}

static void keep_savepoints(Transaction *transaction, size_t count)
{
    while (transaction->savepoints.count > count)
        free(transaction->savepoints.items[--transaction->savepoints.count].name);
}

void transaction_enter(Session *session)
{
    Transaction *transaction = &session->transaction;

    if (transaction->status != TRANSACTION_NONE)
        return;
    transaction->status = TRANSACTION_IMPLICIT;
    transaction->start_us = session->statement_start_us;
    transaction->start = mark_place(session);
}

static void commit(Session *session)
{
    settings_commit(session->settings);
    portals_close_unheld(session);
    keep_savepoints(&session->transaction, 0);
    drop_sights(&session->transaction);
    session->transaction.status = TRANSACTION_NONE;
}

void transaction_roll_back(Session *session)
{
    if (session->transaction.status == TRANSACTION_NONE)
        return;
    go_back(session, &session->transaction.start);
    commit(session);
}

void transaction_leave(Session *session)
{
    if (session->transaction.status == TRANSACTION_IMPLICIT)
        commit(session);
}

void transaction_fail(Session *session)
{
    Transaction *transaction = &session->transaction;
    size_t count = transaction->savepoints.count;

    if (transaction->status < TRANSACTION_BLOCK) {
        transaction_roll_back(session);
        return;
    }
    go_back(session, count > 0 ? &transaction->savepoints.items[count - 1] : &transaction->start);
    transaction->status = TRANSACTION_FAILED;
}

bool transaction_is_block(const Session *session)
{
    return session->transaction.status >= TRANSACTION_BLOCK || session->transaction.is_script;
}

bool transaction_check(const Session *session, SqlError *err)
{
    return session->transaction.status != TRANSACTION_FAILED ||
           sql_fail(err, SQLSTATE_FAILED_TRANSACTION,
                    "current transaction is aborted, commands ignored until end of transaction "
                    "block");
}

static bool require_block(const Session *session, const char *what, SqlError *err)
{
    return session->transaction.status >= TRANSACTION_BLOCK ||
           sql_fail(err, SQLSTATE_NO_TRANSACTION, "%s can only be used in transaction blocks",
                    what);
}

static bool begin(Session *session, const Tree *body, SqlError *err)
{
    if (session->transaction.status == TRANSACTION_BLOCK)
        session_warn(session, SQLSTATE_ACTIVE_TRANSACTION,
                     "there is already a transaction in progress");
    session->transaction.status = TRANSACTION_BLOCK;
    return set_transaction_modes(session, tree_get(body, "options"), "", SCOPE_TRANSACTION, err);
}

static bool end(Session *session, bool commits, bool chains, SqlError *err)
{
    static const char level[] = "transaction_isolation";

    if (chains && !require_block(session, commits ? "COMMIT AND CHAIN" : "ROLLBACK AND CHAIN", err))
        return false;
    if (session->transaction.status == TRANSACTION_IMPLICIT)
        session_warn(session, SQLSTATE_NO_TRANSACTION, "there is no transaction in progress");
    char *kept = text_copy(settings_get(session->settings, level)->text);

    if (commits)
        commit(session);
    else
        transaction_roll_back(session);
    if (chains) {
        transaction_enter(session);
        session->transaction.status = TRANSACTION_BLOCK;
    }
    bool ok = !chains || settings_set(session->settings, level, kept, SCOPE_TRANSACTION, err);
    free(kept);
    return ok;
}

static bool save(Session *session, const char *name, SqlError *err)
{
    if (!require_block(session, "SAVEPOINT", err))
        return false;
    if (session->transaction.savepoints.count >= SAVEPOINTS_MAX) {
        sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a transaction can have at most %d savepoints",
                 SAVEPOINTS_MAX);
        return sql_hint(err, "release those that are no longer needed");
    }
    Savepoint place = mark_place(session);

    place.name = text_copy(name);
    LIST_PUSH(&session->transaction.savepoints, place);
    return true;
}

static bool return_to(Session *session, const char *name, bool rolls_back, SqlError *err)
{
    Transaction *transaction = &session->transaction;
    size_t count = transaction->savepoints.count;

    if (!require_block(session, rolls_back ? "ROLLBACK TO SAVEPOINT" : "RELEASE SAVEPOINT", err))
        return false;
    while (count > 0 && !text_equal(transaction->savepoints.items[count - 1].name, name))
        count--;
    if (count == 0)
        return sql_fail(err, SQLSTATE_UNDEFINED_SAVEPOINT, "savepoint \"%s\" does not exist", name);
    if (rolls_back)
        go_back(session, &transaction->savepoints.items[count - 1]);
    keep_savepoints(transaction, rolls_back ? count : count - 1);
    transaction->status = TRANSACTION_BLOCK;
    return true;
}

bool ends_failure(const Tree *statement)
{
    const Tree *body = tree_get(statement, "TransactionStmt");

    return tree_is(body, "kind", "TRANS_STMT_COMMIT") ||
           tree_is(body, "kind", "TRANS_STMT_ROLLBACK") ||
           tree_is(body, "kind", "TRANS_STMT_ROLLBACK_TO");
}

bool run_transaction(Session *session, Portal *portal, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);
    const char *name = tree_text(body, "savepoint_name");
    bool commits = tree_is(body, "kind", "TRANS_STMT_COMMIT");

    if (tree_is(body, "kind", "TRANS_STMT_BEGIN") || tree_is(body, "kind", "TRANS_STMT_START")) {
        portal->tag = tree_is(body, "kind", "TRANS_STMT_BEGIN") ? "BEGIN" : "START TRANSACTION";
        return begin(session, body, err);
    }
    if (commits || tree_is(body, "kind", "TRANS_STMT_ROLLBACK")) {
        commits &= session->transaction.status != TRANSACTION_FAILED;
        portal->tag = commits ? "COMMIT" : "ROLLBACK";
        return end(session, commits, tree_flag(body, "chain"), err);
    }
    if (tree_is(body, "kind", "TRANS_STMT_SAVEPOINT")) {
        portal->tag = "SAVEPOINT";
        return save(session, name, err);
    }
    if (name == NULL)
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg does not support two-phase commit");
    bool rolls_back = tree_is(body, "kind", "TRANS_STMT_ROLLBACK_TO");

    portal->tag = rolls_back ? "ROLLBACK" : "RELEASE";
    return return_to(session, name, rolls_back, err);
}
