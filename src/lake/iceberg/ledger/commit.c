/* A commit is a compare-and-swap on the metadata that we last saw. When that fails, or its reply is
 * lost, the table is loaded again, and the commit id in its stamp decides:
 *
 *   this commit's      it was made
 *   the one before it  only other engines or pipelines wrote: try again on top of their work
 *   any other          a rival has written the table
 *
 * While an attempt may have been made, or may yet be, nothing is deleted. It is known to have
 * failed once the table has moved past its base without it.
 *
 * A ledger's first commit raises the epoch. Where the catalog does not guard properties, that one
 * is always a snapshot, so that whatever an earlier writer sends afterwards meets a conflict. So
 * is the one after a commit that only set properties and was in doubt: a late try of that would
 * otherwise set the position back. */
#include "lake/iceberg/ledger/commit.h"

#include "base/text.h"
#include "lake/iceberg/ledger/commit_shape.h"

static void copy_digest(Ledger *ledger, LedgerView *to)
{
    mutex_lock(&ledger->lock);
    to->has_digest = ledger->view.has_digest;
    to->digest = ledger->view.digest;
    mutex_unlock(&ledger->lock);
}

static void copy_files(Ledger *ledger, LedgerView *to)
{
    manifest_list_add_live(&to->list, &ledger->view.list);
    to->ancestry = ledger->view.ancestry;
    to->stored.altered_by = ledger->view.stored.altered_by;
    copy_digest(ledger, to);
}

static void follow_change(Commit *commit, LedgerView *next)
{
    const FileChange *change = commit->change;

    next->list = commit->draft.list;
    commit->draft.list = (ManifestList){0};
    if (!change->removes_all) {
        next->ancestry = commit->ledger->view.ancestry;
        copy_digest(commit->ledger, next);
    }
    if (commit->purpose == PURPOSE_ASIDE)
        next->stored.altered_by = commit->ledger->view.stored.altered_by;
    snapshot_draft_apply(&commit->draft, &next->digest);
}

bool commit_adopt(Commit *commit, TableMetadata *metadata, Error *err)
{
    Ledger *ledger = commit->ledger;
    LedgerView next = {.metadata = metadata, .has_digest = true};
    bool has_stamp = commit->purpose != PURPOSE_ASIDE;

    if (has_stamp)
        ledger->has_echo = commit->update.snapshot == NULL && commit->is_in_doubt;
    commit->is_in_doubt = true;
    if (!stamp_read(metadata, ledger->prefix, &next.stored, err)) {
        ledger_view_free(&next);
        return false;
    }
    if (commit->update.snapshot == NULL)
        copy_files(ledger, &next);
    else
        follow_change(commit, &next);
    commit_note_ids(commit);
    ledger_view_install(ledger, &next);
    ledger->is_claimed |= has_stamp && !ledger_is_joint(ledger);
    commit->is_made = true;
    return true;
}

bool commit_adopt_found(Commit *commit, TableMetadata *fresh, Error *err)
{
    Ledger *ledger = commit->ledger;
    TableMetadata *result;

    commit->is_in_doubt = true;
    if (!catalog_repair(ledger->options.catalog, ledger->name, fresh, err) ||
        !metadata_apply(ledger->view.metadata, &commit->update, &result, err))
        return false;

    /* Its own file is not known. The base's cannot be taken for a later version's. */
    result->file = text_copy(ledger->view.metadata->file);
    return commit_adopt(commit, result, err);
}

/* Whether what is written next may name rows of the files that we last saw. */
static bool depends_on_files(Commit *commit)
{
    Ledger *ledger = commit->ledger;

    if (commit->purpose == PURPOSE_CLAIM || commit->purpose == PURPOSE_TAKEOVER) {
        mutex_lock(&ledger->lock);
        bool has_listed = ledger->has_listed;
        mutex_unlock(&ledger->lock);
        return has_listed && ledger->sharing == TABLE_OWNED;
    }
    bool only_appends = commit->change->removed_count == 0;

    for (size_t i = 0; i < commit->change->count; i++)
        only_appends &= new_file_entry(&commit->change->files[i], 0).content == CONTENT_DATA;
    return !commit->change->removes_all && (ledger->sharing == TABLE_OWNED || !only_appends);
}

static bool check_same_files(Ledger *ledger, LedgerView *fresh, Error *err)
{
    Store *store = ledger->options.store;
    LedgerView old = {0};

    copy_digest(ledger, &old);
    if (!old.has_digest &&
        !live_files_digest(store, ledger->location, &ledger->view.list, &old.digest, err))
        return ledger_view_explain_missing(ledger, ledger_snapshot_id(ledger), err);
    if (!live_files_digest(store, ledger->location, &fresh->list, &fresh->digest, err))
        return ledger_view_explain_missing(ledger, fresh->metadata->current.id, err);
    fresh->has_digest = true;
    return fresh->digest.sum == old.digest.sum ||
           error_set(err, ERROR_RETRY, "another engine has changed the files of %s.%s",
                     ledger->name.space, ledger->name.name);
}

static bool follow_others(Commit *commit, LedgerView *fresh, Error *err)
{
    Ledger *ledger = commit->ledger;
    bool keeps_rows = !file_change_starts_anew(commit->change) &&
                      commit->purpose != PURPOSE_TAKEOVER && ledger->sharing != TABLE_GUEST;

    return ledger_view_complete(ledger, fresh, err) &&
           (!keeps_rows || ledger_view_check_history(ledger, fresh, err)) &&
           (!depends_on_files(commit) || check_same_files(ledger, fresh, err));
}

static bool rebase(Commit *commit, LedgerView *fresh, Error *err)
{
    Ledger *ledger = commit->ledger;

    commit->is_prepared = false;
    commit->is_in_doubt = false;
    if (commit_reshapes(commit) ||
        fresh->metadata->format_version != ledger->view.metadata->format_version)
        snapshot_draft_reset(&commit->draft); /* its manifests are for another shape */
    if (fresh->metadata->current.id == ledger_snapshot_id(ledger))
        copy_files(ledger, fresh);
    else if (!follow_others(commit, fresh, err))
        return false;
    ledger_view_install(ledger, fresh);
    return true;
}

/* The id of a new schema, spec or order depends on all the others, which not every catalog guards.
 * Nor are the refs and the older snapshots, which a side commit is planned by. */
static bool needs_all_metadata(const Commit *commit)
{
    const FileChange *change = commit->change;

    return change->schema_count > 0 ||
           (!catalog_guards_properties(commit->ledger->options.catalog) &&
            (change->arrangement != NULL || commit->purpose == PURPOSE_ASIDE));
}

bool commit_is_overtaken(const Commit *commit, const TableMetadata *fresh)
{
    const Ledger *ledger = commit->ledger;
    const TableMetadata *base = ledger->view.metadata;

    return !catalog_is_same_base(ledger->options.catalog, fresh, base) ||
           (commit->update.arrangement != NULL &&
            (fresh->order_id != base->order_id ||
             fresh->last_partition_id != base->last_partition_id));
}

static bool needs_rebase(const Commit *commit, const LedgerView *fresh)
{
    return (needs_all_metadata(commit) && !commit->is_prepared) ||
           commit_is_overtaken(commit, fresh->metadata);
}

/* The owner chose the kind of its deletes by the version that it found. */
static bool check_format(const Ledger *ledger, const LedgerView *fresh, Error *err)
{
    return ledger->sharing != TABLE_OWNED ||
           fresh->metadata->format_version == ledger->view.metadata->format_version ||
           error_set(err, ERROR_RETRY, "another engine has changed the format version of %s.%s",
                     ledger->name.space, ledger->name.name);
}

static bool judge(Commit *commit, LedgerView *fresh, Error *err)
{
    Ledger *ledger = commit->ledger;
    bool is_old_owner = commit->purpose == PURPOSE_TAKEOVER &&
                        text_equal(fresh->stored.stamp.owner, ledger_stamp(ledger).owner);
    bool minds_stamp =
        !is_old_owner && !(commit->purpose == PURPOSE_ASIDE && ledger_is_joint(ledger));

    if (text_equal(fresh->stored.commit_id, commit->id) && commit->is_prepared)
        return commit_adopt_found(commit, fresh->metadata, err);
    if (ledger->sharing != TABLE_GUEST &&
        ((minds_stamp && !ledger_view_check_stamp(ledger, fresh, err)) ||
         !ledger_view_check_columns(ledger, fresh, err) || !check_format(ledger, fresh, err)))
        return false;
    commit->is_unsettled = false;
    if (needs_rebase(commit, fresh) && !rebase(commit, fresh, err))
        return false;
    ledger->is_behind = false;
    return true;
}

bool commit_is_ruled_out(const Commit *commit, const TableMetadata *fresh)
{
    const NewSnapshot *ours = commit->update.snapshot;

    if (ours == NULL || !text_equal(fresh->uuid, commit->ledger->uuid) ||
        fresh->last_sequence_number < ours->sequence_number)
        return true;
    for (size_t i = metadata_snapshot_count(fresh); i-- > 0;) {
        Snapshot snapshot = metadata_snapshot(fresh, i);

        if (snapshot.sequence_number == ours->sequence_number)
            return snapshot.id != ours->id;
    }
    return false;
}

bool commit_catch_up(Commit *commit, Error *err)
{
    LedgerView fresh = {0};
    bool ok = ledger_view_reload(commit->ledger, &fresh, err) && judge(commit, &fresh, err);

    if (!ok && fresh.metadata != NULL && commit_is_ruled_out(commit, fresh.metadata))
        commit->is_unsettled = false;
    ledger_view_free(&fresh);
    return ok || ledger_view_explain_dropped(commit->ledger, err);
}

bool commit_prepare(Commit *commit, Error *err)
{
    for (unsigned tries = 1;; tries++) {
        if (!commit->is_made && commit->ledger->is_behind && !commit_catch_up(commit, err))
            return false;
        if (commit->is_made || commit->is_prepared || commit_build(commit, err))
            return true;
        if (err->kind != ERROR_CONFLICT)
            return false;
        err->kind = ERROR_RETRY;
        if (tries == VIEW_TRIES_MAX)
            return false;
    }
}

/* Until the commit names them, they look like orphans to another engine. */
bool commit_await_files(const Commit *commit, Error *err)
{
    const FileChange *change = commit->change;
    const char **locations = NEW_ARRAY(const char *, change->count);

    for (size_t i = 0; i < change->count; i++)
        locations[i] = change->files[i].location;
    bool ok = store_await(commit->ledger->options.store, (TextList){locations, change->count}, err);

    free(locations);
    if (ok)
        return true;
    if (err->kind == ERROR_NOT_FOUND) {
        error_wrap(err, "a file was removed before it could be committed");
        error_hint(err, "give remove_orphan_files an age above that of the longest copy or "
                        "transaction");
    }
    if (err->kind == ERROR_NOT_FOUND || err->kind == ERROR_UNKNOWN)
        err->kind = ERROR_RETRY;
    return false;
}

void commit_init(Commit *commit, Ledger *ledger, Purpose purpose, const FileChange *change,
                 const StampUpdate *stamp)
{
    static const FileChange no_change = {0};

    *commit = (Commit){
        .ledger = ledger,
        .purpose = purpose,
        .change = change != NULL ? change : &no_change,
        .has_change = change != NULL && (purpose == PURPOSE_ROUND || purpose == PURPOSE_ASIDE),
    };
    /* What the caller gave may point into the view, which a rebase replaces. */
    commit->stamp = stamp_update_copy(stamp, &commit->arena);
    commit->draft = (SnapshotDraft){
        .store = ledger->options.store,
        .cache = ledger->options.manifests,
        .change = commit->change,
        .merges_when_due = ledger->options.merges_manifests,
        .snapshot.id =
            purpose == PURPOSE_ASIDE ? snapshot_draft_new_id() : ledger->next_snapshot_id,
    };
    random_uuid(commit->id);
    if (purpose == PURPOSE_ASIDE)
        return;
    CHECK(ledger->sharing != TABLE_GUEST);
    ledger->next_snapshot_id = snapshot_draft_new_id();

    /* It reads the manifests that it removes, and those we know may have expired during a copy. */
    ledger->is_behind |= commit->change->removes_all && ledger->view.list.manifests.count > 0;
    ledger->is_behind |= needs_all_metadata(commit);
}

void commit_end(Commit *commit)
{
    if (!commit_may_be_made(commit))
        snapshot_draft_reset(&commit->draft);
    snapshot_draft_free(&commit->draft);
    schema_update_free(&commit->schema);
    arrangement_update_free(&commit->arrangement);
    arena_free(&commit->arena);
}
