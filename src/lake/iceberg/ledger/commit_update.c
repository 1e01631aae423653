/* Builds the update that a commit asks of the catalog. commit.c says what becomes of it. */
#include "base/clock.h"
#include "lake/iceberg/ledger/commit_shape.h"

bool commit_makes_snapshot(const Ledger *ledger, Purpose purpose, bool has_change)
{
    bool must_fence = !ledger->is_claimed || ledger->has_echo;

    if (purpose == PURPOSE_ASIDE)
        return has_change;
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
    bool starts_anew = file_change_starts_anew(commit->change);
    bool stays_rolled_back = view->ancestry == ANCESTRY_DIVERGES && !starts_anew;

    stored->altered_by = starts_anew ? 0 : view->stored.altered_by;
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

void commit_add_properties(Commit *commit, Properties more)
{
    Properties old = commit->update.properties;
    Property *items = ARENA_ARRAY(&commit->arena, Property, old.count + more.count);

    for (size_t i = 0; i < old.count + more.count; i++)
        items[i] = i < old.count ? old.items[i] : more.items[i - old.count];
    commit->update.properties = (Properties){items, old.count + more.count};
}

static StoredStamp next_stamp(const Commit *commit)
{
    const Ledger *ledger = commit->ledger;

    return (StoredStamp){
        .stamp = {.owner = ledger->options.pipeline,
                  .epoch = ledger->view.stored.stamp.epoch + !ledger->is_claimed,
                  .position = commit->stamp.position,
                  .source = commit->stamp.source},
        .commit_id = commit->id,
    };
}

static void add_stamp(Commit *commit)
{
    const Ledger *ledger = commit->ledger;
    StoredStamp stored = next_stamp(commit);

    if (ledger->sharing == TABLE_OWNED)
        set_anchor(commit, &stored);
    commit->update.properties = stamp_properties(
        commit->update.properties, &stored, commit->stamp.notes, ledger->prefix, &commit->arena);
    commit_keep_source_columns(commit);
}

/* A manifest that the draft reads may be gone, since its snapshot has expired. */
static bool explain_draft(Commit *commit, Error *err)
{
    Ledger *ledger = commit->ledger;

    if (err->kind == ERROR_CONFLICT && commit->purpose != PURPOSE_ASIDE)
        err->kind = ERROR_RETRY; /* no later base has the missing file either */
    if (err->kind != ERROR_NOT_FOUND)
        return false;
    (void)ledger_view_explain_missing(ledger, ledger_snapshot_id(ledger), err);
    if (err->kind == ERROR_RETRY && !err->is_lasting) {
        err->kind = ERROR_CONFLICT;
        ledger->is_behind = true;
    }
    return false;
}

static bool add_snapshot(Commit *commit, Error *err)
{
    const Ledger *ledger = commit->ledger;
    StoredStamp stored = next_stamp(commit);
    Properties summary = {&(Property){SIDE_COMMIT_KEY, "true"}, 1};
    TableShape shape;

    if (ledger_is_joint(ledger))
        stored.stamp.position = NULL; /* that of all peers is too long to keep for each snapshot */
    if (commit->purpose != PURPOSE_ASIDE)
        summary = stamp_summary(&stored.stamp, ledger->prefix, &commit->arena);
    if (!commit_plan_shape(commit, &shape, err))
        return false;
    if (commit_reshapes(commit))
        snapshot_draft_reset(&commit->draft);
    if (!snapshot_draft_write(&commit->draft, ledger->view.metadata, &ledger->view.list, &shape,
                              summary, err))
        return explain_draft(commit, err);
    commit->update.snapshot = &commit->draft.snapshot;
    return true;
}

bool commit_build(Commit *commit, Error *err)
{
    bool ok = true;

    commit->update = (MetadataUpdate){.timestamp_ms = clock_wall_us() / 1000};
    if (commit_makes_snapshot(commit->ledger, commit->purpose, commit->has_change))
        ok = add_snapshot(commit, err);
    else if (commit->change->schema_count > 0)
        ok = commit_plan_shape(commit, &(TableShape){0}, err);
    if (ok && commit->purpose != PURPOSE_ASIDE)
        add_stamp(commit);
    commit->is_prepared = ok;
    return ok;
}
