/* A side commit leaves the stamp alone, so no commit id can tell whether it was made. Its snapshot
 * does, or else the table shows all that it asked for. */
#include <inttypes.h>

#include "base/ids.h"
#include "base/text.h"
#include "lake/iceberg/ledger/commit.h"

bool ledger_refresh(Ledger *ledger, Error *err)
{
    Commit commit;

    commit_init(&commit, ledger, PURPOSE_ASIDE, NULL, &(StampUpdate){0});
    bool ok = commit_catch_up(&commit, err);

    commit_end(&commit);
    return ok;
}

static bool report_moved(const Ledger *ledger, Error *err)
{
    return error_set(err, ERROR_CONFLICT, "someone else has changed the table in %s",
                     ledger->location);
}

static bool check_unnamed(const TableMetadata *base, const MetadataUpdate *update, Error *err)
{
    json_t *refs = json_object_get(base->root, "refs");

    CHECK(!metadata_update_expires(update, base->current.id));
    for (void *at = json_object_iter(refs); at != NULL; at = json_object_iter_next(refs, at)) {
        int64_t id = json_integer_value(json_object_get(json_object_iter_value(at), "snapshot-id"));

        if (metadata_update_expires(update, id))
            return error_set(err, ERROR_CONFLICT, "the ref %s names the snapshot %" PRId64,
                             json_object_iter_key(at), id);
    }
    return true;
}

static bool prepare(Commit *commit, const SideCommit *request, Error *err)
{
    MetadataUpdate *update = &commit->update;
    int64_t *expired = ARENA_ARRAY(&commit->arena, int64_t, request->expired_count);

    if (commit->ledger->is_behind)
        return report_moved(commit->ledger, err);
    if (!commit_build(commit, err))
        return false;
    for (size_t i = 0; i < request->expired_count; i++)
        expired[i] = request->expired[i];
    qsort(expired, request->expired_count, sizeof *expired, ids_compare);
    update->expired = expired;
    update->expired_count = request->expired_count;
    commit_add_properties(commit, request->properties);
    return check_unnamed(commit->ledger->view.metadata, update, err) &&
           commit_await_files(commit, err);
}

static bool shows(const TableMetadata *fresh, const MetadataUpdate *update)
{
    Properties set = update->properties;

    if (update->snapshot != NULL)
        return metadata_has_snapshot(fresh, update->snapshot->id);
    for (size_t i = 0; i < set.count; i++)
        if (!text_equal(metadata_property(fresh, set.items[i].key),
                        properties_get(set, set.items[i].key)))
            return false;
    return !metadata_keeps_expired(fresh, update);
}

/* `err` holds what the commit ended with. */
static bool judge(Commit *commit, TableMetadata *fresh, Error *err)
{
    if (shows(fresh, &commit->update))
        return commit_adopt_found(commit, fresh, err);
    if (!commit_is_ruled_out(commit, fresh) ||
        (commit->is_in_doubt && !commit_is_overtaken(commit, fresh)))
        return false;
    commit->is_in_doubt = false;
    commit->is_unsettled = false;
    return report_moved(commit->ledger, err);
}

static bool look_into(Commit *commit, Error *err)
{
    LedgerView fresh = {0};
    Error look;
    bool ok =
        ledger_view_reload(commit->ledger, &fresh, &look) && judge(commit, fresh.metadata, err);

    if (!ok && commit->is_in_doubt)
        err->kind = ERROR_UNKNOWN;
    ledger_view_free(&fresh);
    return ok;
}

/* A server's reply may show a rival's stamp, which the next commit must meet as news. */
static bool take_result(Commit *commit, TableMetadata *result, Error *err)
{
    Ledger *ledger = commit->ledger;
    StoredStamp stored;

    if (stamp_read(result, ledger->prefix, &stored, err) &&
        stamp_equal(&stored, &ledger->view.stored))
        return commit_adopt(commit, result, err);
    ledger->is_behind = true;
    bool ok = commit_adopt_found(commit, result, err);

    metadata_free(result);
    return ok;
}

static bool send(Commit *commit, Error *err)
{
    Ledger *ledger = commit->ledger;
    TableMetadata *result;

    if (catalog_commit(ledger->options.catalog, ledger->name, ledger->view.metadata,
                       &commit->update, &result, err))
        return take_result(commit, result, err);
    if (err->kind != ERROR_UNKNOWN && err->kind != ERROR_CONFLICT)
        return false;
    commit->is_in_doubt = err->kind == ERROR_UNKNOWN;
    commit->is_unsettled = true;
    ledger->is_behind = true;
    return look_into(commit, err);
}

bool ledger_commit_aside(Ledger *ledger, SideCommit *commit, Error *err)
{
    const FileChange *change = commit->change;
    Commit inner;

    CHECK(change == NULL || (!change->removes_all && change->schema_count == 0));
    commit_init(&inner, ledger, PURPOSE_ASIDE, change, &(StampUpdate){0});
    bool ok = prepare(&inner, commit, err) && send(&inner, err);

    commit->may_be_made = commit_may_be_made(&inner);
    commit_end(&inner);
    return ok || error_wrap(err, "committing to %s.%s", ledger->name.space, ledger->name.name);
}
