/* A commit is sent again until it is answered. Its requirements keep a snapshot from being added
 * twice, but then the second try is refused just as if a rival had won. So a refusal is a conflict
 * only while no earlier try is in doubt.
 *
 * No requirement can guard properties. A commit that changes nothing else stays in doubt even when
 * a later try succeeds: the earlier one can still land, and undo what has been set since. */
#include "lake/iceberg/catalog/rest/rest_commit.h"

#include "base/log.h"
#include "base/text.h"
#include "lake/iceberg/catalog/rest/rest_request.h"
#include "lake/iceberg/metadata/json_builder.h"

struct RestCommitter {
    RestClient *client;
    RestAccess *access;
    atomic_bool is_atomic;
    atomic_bool has_route;   /* for transactions: the server lists it, or has taken one */
    atomic_bool has_had_404; /* from that route, before we knew of it */
};

static void give_up_transactions(RestCommitter *committer)
{
    if (!atomic_exchange(&committer->is_atomic, false))
        return;
    log_info("the REST catalog at %s has no transactions/commit, so tables commit one by one; read "
             "them at a checkpoint to see them all at one position",
             rest_client_settings(committer->client)->uri);
}

/* A server that lists no endpoints is held to have the standard ones, which AWS's do not. */
RestCommitter *rest_committer_create(RestClient *client, RestAccess *access)
{
    const RestSettings *settings = rest_client_settings(client);
    const RestConfig *config = rest_client_config(client);
    RestCommitter *committer = NEW(RestCommitter);

    committer->client = client;
    committer->access = access;
    committer->is_atomic = true;
    committer->has_route = config->lists_transactions;
    if (config->lists_endpoints ? !config->lists_transactions : settings->is_aws)
        give_up_transactions(committer);
    return committer;
}

void rest_committer_free(RestCommitter *committer)
{
    free(committer);
}

bool rest_is_atomic(const RestCommitter *committer)
{
    return committer->is_atomic;
}

/* A commit to another branch takes a sequence number, which no requirement can guard. Older servers
 * call the stale one a bad request. So do all with a snapshot that has no row ids, once another
 * engine has raised the table to format 3. */
static bool is_conflict(const RestCall *call)
{
    return call->status == 409 ||
           (call->status == 404 && !rest_refusal_is_denial(call->status, call->fault)) ||
           (call->status == 400 &&
            (strstr(call->fault.message, "older than last sequence number") ||
             strstr(call->fault.message, "first-row-id")));
}

static bool report_conflict(const RestCall *call, Error *err)
{
    if (!call->is_in_doubt)
        err->kind = ERROR_CONFLICT;
    err->hint[0] = '\0';
    if (call->status == 404)
        error_format_hint(err, "if the table is there, the server may be hiding a denial: grant "
                               "walberg's user the right to update it");
    return false;
}

/* Once a snapshot is made, the requirements refuse every other try of the same request. */
static bool check_settled(const RestCall *call, const CatalogChange *changes, size_t count,
                          Error *err)
{
    bool is_settled = !call->is_in_doubt;

    for (size_t i = 0; i < count; i++)
        is_settled |= changes[i].update->snapshot != NULL;
    return is_settled ||
           error_set(err, ERROR_UNKNOWN, "an earlier try to %s may still reach the REST catalog",
                     call->action);
}

/* The name of the file that the server wrote is not known, so the base's stands in for it. */
static bool predict(CatalogChange *change, Error *err)
{
    if (!metadata_apply(change->base, change->update, &change->result, err))
        return false;
    change->result->file = text_copy(change->base->file);
    return true;
}

static void drop_results(CatalogChange *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        metadata_free(changes[i].result);
        changes[i].result = NULL;
    }
}

static bool shows_just(const TableMetadata *reply, const CatalogChange *change)
{
    const TableMetadata *ours = change->result;
    Properties changed = change->update->properties;

    for (size_t i = 0; i < changed.count; i++)
        if (!text_equal(metadata_property(reply, changed.items[i].key),
                        metadata_property(ours, changed.items[i].key)))
            return false;
    return reply->format_version == ours->format_version && reply->current.id == ours->current.id &&
           reply->schema_id == ours->schema_id && reply->spec_id == ours->spec_id;
}

/* A server may load the table anew for its reply, which then shows what others have done since. The
 * caller must meet that as a conflict, so it gets the state that we predicted. */
static bool accept_commit(RestCall *call, json_t *json, Error *err)
{
    CatalogChange *change = call->context;
    TableMetadata *reply;

    if (!rest_reply_table(json, &reply, err))
        return false;
    bool follows = text_equal(reply->uuid, change->base->uuid) &&
                   reply->last_sequence_number >= change->result->last_sequence_number &&
                   !metadata_keeps_expired(reply, change->update);

    if (follows && shows_just(reply, change)) {
        metadata_free(change->result);
        change->result = reply;
        return true;
    }
    metadata_free(reply);
    if (follows)
        return true;
    error_set(err, ERROR_FATAL, "cannot %s: the REST catalog's reply does not show the commit",
              call->action);
    return error_hint(err, "check that no cache or proxy answers in the catalog's stead");
}

static bool send_commit(RestCommitter *committer, CatalogChange *change, Arena *arena, Error *err)
{
    RestName name;

    if (!rest_name_of(rest_client_settings(committer->client), change->name, arena, &name, err) ||
        !predict(change, err))
        return false;
    json_t *body = rest_request_commit(&name, change->base, change->update);
    RestCall call = {.action = arena_printf(arena, "commit to %s", name.label),
                     .path = name.path,
                     .body = body,
                     .arena = arena,
                     .accept = accept_commit,
                     .context = change};
    bool ok = rest_access_call(committer->access, &name, &call, err);

    json_decref(body);
    if (ok)
        return check_settled(&call, change, 1, err);
    return is_conflict(&call) && report_conflict(&call, err);
}

bool rest_commit(RestCommitter *committer, CatalogChange *change, Error *err)
{
    Arena arena = {0};
    bool ok = send_commit(committer, change, &arena, err);

    if (!ok)
        drop_results(change, 1);
    arena_free(&arena);
    return ok;
}

static bool accept_transaction(RestCall *call, json_t *json, Error *err)
{
    (void)call;
    return json_object_size(json) == 0 || rest_call_stray(err);
}

/* A first 404 may be a proxy's outage, which the loads after a conflict wait out. */
static bool lacks_transactions(RestCommitter *committer, const RestCall *call)
{
    if (rest_refusal_is_unsupported(call->status, call->fault))
        return true;
    return call->status == 404 && is_conflict(call) && !rest_call_lacks_table(call) &&
           !committer->has_route && atomic_exchange(&committer->has_had_404, true);
}

static bool send_transaction(RestCommitter *committer, RestCall *call, Error *err)
{
    call->outlasts_404 = committer->has_route;
    if (rest_client_call(committer->client, call, err)) {
        committer->has_route = true;
        return true;
    }
    if (lacks_transactions(committer, call)) {
        give_up_transactions(committer);
        return report_conflict(call, err);
    }
    return is_conflict(call) && report_conflict(call, err);
}

bool rest_commit_all(RestCommitter *committer, CatalogChange *changes, size_t count, Error *err)
{
    json_t *list = json_build("[]");
    json_t *body = json_build("{s:o}", "table-changes", list);
    Arena arena = {0};
    RestCall call = {.action = arena_printf(&arena, "commit to %zu tables at once", count),
                     .path = "transactions/commit",
                     .body = body,
                     .arena = &arena,
                     .accept = accept_transaction};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        CatalogChange *change = &changes[i];
        RestName name;

        ok = rest_name_of(rest_client_settings(committer->client), change->name, &arena, &name,
                          err) &&
             predict(change, err);
        if (ok)
            json_build_append(list, rest_request_commit(&name, change->base, change->update));
        if (ok && count == 1)
            call.action = arena_printf(&arena, "commit to %s", name.label);
    }
    if (ok && count > 0)
        ok = send_transaction(committer, &call, err) && check_settled(&call, changes, count, err);
    if (!ok)
        drop_results(changes, count);
    json_decref(body);
    arena_free(&arena);
    return ok;
}
