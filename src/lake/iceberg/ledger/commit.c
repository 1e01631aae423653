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

#include "base/clock.h"
#include "base/text.h"
#include "lake/iceberg/ledger/commit_columns.h"

bool commit_makes_snapshot(const Ledger *ledger, Purpose purpose, bool has_change)
{
    bool must_fence = !ledger->is_claimed || ledger->has_echo;

    if (has_change || (must_fence && !catalog_guards_properties(ledger->options.catalog)))
        return true;
    return purpose == PURPOSE_ROUND && ledger->sharing == TABLE_OWNED &&
           ledger_snapshot_id(ledger) == 0;
}

/* Names the snapshot that later ones must descend from. Following other engines' work as soon as it
 * is checked keeps the way back to it short. */
static void set_anchor(const Commit *commit, StoredStamp *stored)
{
    const LedgerView *view = &commit->ledger->view;
    bool stays_rolled_back = view->ancestry == ANCESTRY_DIVERGES && !commit->change->removes_all;

    stored->altered_by = commit->change->removes_all ? 0 : view->stored.altered_by;
    if (stays_rolled_back) {
        stored->snapshot_id = view->stored.snapshot_id;
        stored->sequence_number = view->stored.sequence_number;
    } else if (commit->update.snapshot != NULL) {
        stored->snapshot_id = commit->update.snapshot->id;
        stored->sequence_number = commit->update.snapshot->sequence_number;
    } else {
        stored->snapshot_id = view->metadata->current.id;
        stored->sequence_number = view->metadata->current.sequence_number;
    }
}

static bool build_update(Commit *commit, Error *err)
{
    Ledger *ledger = commit->ledger;
    const LedgerView *view = &ledger->view;
    StoredStamp stored = {
        .stamp = {.owner = ledger->options.pipeline,
                  .epoch = view->stored.stamp.epoch + !ledger->is_claimed,
                  .position = commit->stamp.position,
                  .source = commit->stamp.source},
        .commit_id = commit->id,
    };
    Properties of_schema;

    commit->update = (MetadataUpdate){.timestamp_ms = clock_wall_us() / 1000};
    if (!commit_plan_columns(commit, &of_schema, err))
        return false;
    if (commit_makes_snapshot(ledger, commit->purpose, commit->has_change)) {
        Properties summary = stamp_summary(&stored.stamp, ledger->prefix, &commit->arena);

        if (!snapshot_draft_write(&commit->draft, view->metadata, &view->list, summary, err))
            return ledger_view_explain_missing(ledger, ledger_snapshot_id(ledger), err);
        commit->update.snapshot = &commit->draft.snapshot;
    }
    if (ledger->sharing == TABLE_OWNED)
        set_anchor(commit, &stored);
    commit->update.properties =
        stamp_properties(of_schema, &stored, commit->stamp.notes, ledger->prefix, &commit->arena);
    commit_keep_source_columns(commit);
    commit->is_prepared = true;
    return true;
}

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
    for (size_t i = 0; i < change->count; i++)
        files_digest_add(&next->digest, change->files[i].location,
                         commit->update.snapshot->sequence_number);
}

bool commit_adopt(Commit *commit, TableMetadata *metadata, Error *err)
{
    Ledger *ledger = commit->ledger;
    LedgerView next = {.metadata = metadata, .has_digest = true};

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
    ledger->is_claimed = true;
    commit->is_made = true;
    return true;
}

/* Others may have written since, so the view becomes what this commit alone left. The next one
 * then judges their work as usual. */
static bool adopt_found(Commit *commit, TableMetadata *fresh, Error *err)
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

    if (commit->purpose != PURPOSE_ROUND) {
        mutex_lock(&ledger->lock);
        bool has_listed = ledger->has_listed;
        mutex_unlock(&ledger->lock);
        return has_listed && ledger->sharing == TABLE_OWNED;
    }
    bool only_appends = true;

    for (size_t i = 0; i < commit->change->count; i++)
        only_appends &= commit->change->files[i].content == CONTENT_DATA;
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
    bool keeps_rows = !commit->change->removes_all && commit->purpose != PURPOSE_TAKEOVER;

    if (commit->change->removes_all)
        snapshot_draft_reset(&commit->draft);
    return ledger_view_complete(ledger, fresh, err) &&
           (!keeps_rows || ledger_view_check_history(ledger, fresh, err)) &&
           (!depends_on_files(commit) || check_same_files(ledger, fresh, err));
}

static bool rebase(Commit *commit, LedgerView *fresh, Error *err)
{
    Ledger *ledger = commit->ledger;

    commit->is_prepared = false;
    commit->is_in_doubt = false;
    if (commit->change->schema_count > 0)
        snapshot_draft_reset(&commit->draft); /* its manifests name the schema's id */
    if (fresh->metadata->current.id == ledger_snapshot_id(ledger))
        copy_files(ledger, fresh);
    else if (!follow_others(commit, fresh, err))
        return false;
    ledger_view_install(ledger, fresh);
    return true;
}

/* A new schema's id depends on all the others, which not every catalog guards. */
static bool needs_rebase(const Commit *commit, const LedgerView *fresh)
{
    const Ledger *ledger = commit->ledger;

    return (commit->change->schema_count > 0 && !commit->is_prepared) ||
           !catalog_is_same_base(ledger->options.catalog, fresh->metadata, ledger->view.metadata);
}

static bool judge(Commit *commit, LedgerView *fresh, Error *err)
{
    Ledger *ledger = commit->ledger;
    bool is_old_owner = commit->purpose == PURPOSE_TAKEOVER &&
                        text_equal(fresh->stored.stamp.owner, ledger_stamp(ledger).owner);

    if (text_equal(fresh->stored.commit_id, commit->id) && commit->is_prepared)
        return adopt_found(commit, fresh->metadata, err);
    if ((!is_old_owner && !ledger_view_check_stamp(ledger, fresh, err)) ||
        !ledger_view_check_columns(ledger, fresh, err))
        return false;
    commit->is_unsettled = false;
    if (needs_rebase(commit, fresh) && !rebase(commit, fresh, err))
        return false;
    ledger->is_behind = false;
    return true;
}

/* Whether the table shows that it never had our snapshot, whoever has written it since. */
static bool rules_out(const TableMetadata *fresh, const Commit *commit)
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

static bool catch_up(Commit *commit, Error *err)
{
    LedgerView fresh = {0};
    bool ok = ledger_view_reload(commit->ledger, &fresh, err) && judge(commit, &fresh, err);

    if (!ok && fresh.metadata != NULL && rules_out(fresh.metadata, commit))
        commit->is_unsettled = false;
    ledger_view_free(&fresh);
    return ok || ledger_view_explain_dropped(commit->ledger, err);
}

bool commit_prepare(Commit *commit, Error *err)
{
    if (!commit->is_made && commit->ledger->is_behind && !catch_up(commit, err))
        return false;
    return commit->is_made || commit->is_prepared || build_update(commit, err);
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
        .has_change = change != NULL && purpose == PURPOSE_ROUND,
    };
    /* What the caller gave may point into the view, which a rebase replaces. */
    commit->stamp = stamp_update_copy(stamp, &commit->arena);
    commit->draft = (SnapshotDraft){
        .store = ledger->options.store,
        .change = commit->change,
        .snapshot.id = ledger->next_snapshot_id,
    };
    ledger->next_snapshot_id = snapshot_draft_new_id();

    /* It reads the manifests that it removes, and those we know may have expired during a copy. */
    ledger->is_behind |= commit->change->removes_all && ledger->view.list.manifests.count > 0;
    ledger->is_behind |= commit->change->schema_count > 0; /* see needs_rebase */
    random_uuid(commit->id);
}

void commit_end(Commit *commit)
{
    if (!commit_may_be_made(commit))
        snapshot_draft_reset(&commit->draft);
    snapshot_draft_free(&commit->draft);
    schema_update_free(&commit->schema);
    arena_free(&commit->arena);
}
