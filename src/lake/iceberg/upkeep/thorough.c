/* One compaction after another, each with a commit of its own. Only the files of the first listing
 * are taken, so it comes to an end however busy the table is. */
#include "lake/iceberg/upkeep/thorough.h"

#include "base/log.h"
#include "lake/iceberg/metadata/metadata.h"
#include "lake/iceberg/upkeep/aside.h"
#include "lake/iceberg/upkeep/claims.h"

enum {
    COMMIT_TRIES_MAX = 64,
    SPOILED_MAX = 8, /* compactions in a row */
    /* A table has one manifest for data and one for deletes, and more only as these fill up. */
    MANIFESTS_MIN = 2,
    MANIFEST_FILES = 4096,
};

typedef struct {
    const TableRows *rows;
    const TableContext *context;
    const CompactionOrder *order;
    CompactionReport *report;
    Policy policy;
    Claims first; /* the files of the first listing */
    Claims taken; /* in a dry run */
    bool has_listed;
    uint64_t done_bytes;
    uint64_t total_bytes;
    unsigned spoiled_count;
    bool is_done;
} Thorough;

static bool may_take(const void *context, const char *location)
{
    const Thorough *thorough = context;

    return claims_have(&thorough->first, location) && !claims_have(&thorough->taken, location);
}

static void report_choice(CompactionReport *report, const Choice *choice, const FileSet *set)
{
    Scope inputs;

    scope_init(&inputs, &choice->inputs);
    for (size_t i = 0; i < choice->inputs.count; i++)
        report_add_removed(report, &choice->inputs.items[i]->facts);
    for (size_t i = 0; i < choice->retired.count; i++)
        report_add_removed(report, &choice->retired.items[i]->facts);
    for (size_t i = 0; i < set->deletes.count; i++)
        if (delete_file_target(set->deletes.items[i], &inputs.by_id) != NULL)
            report_add_removed(report, &set->deletes.items[i]->facts);
    scope_free(&inputs);
}

static uint64_t count_deleted(const Choice *choice)
{
    uint64_t count = 0;

    for (size_t i = 0; i < choice->inputs.count; i++)
        count += choice->inputs.items[i]->facts.row_count - choice->inputs.items[i]->live_count;
    return count;
}

/* Adds all that there is to do. */
static void foresee(Thorough *thorough, const FileSet *set, CompactionReport *report)
{
    for (bool has_more = true; has_more;) {
        Choice choice = policy_choose(&thorough->policy, set);

        report_choice(report, &choice, set);
        report->deleted_rows += count_deleted(&choice);
        claims_add(&thorough->taken, &choice.inputs, &choice.retired);
        has_more = choice.has_more && !choice_is_empty(&choice);
        choice_free(&choice);
    }
    claims_free(&thorough->taken);
}

static void tell_progress(const Thorough *thorough)
{
    const CompactionOrder *order = thorough->order;

    if (order->on_progress != NULL && thorough->total_bytes > 0)
        order->on_progress(order->context, MIN_OF(thorough->done_bytes, thorough->total_bytes),
                           thorough->total_bytes);
}

static bool look(Thorough *thorough, Compaction *compaction, Error *err)
{
    const FileSet *set = &compaction->set;
    CompactionReport ahead = {0};

    if (!compaction_look(compaction, &thorough->policy, err))
        return false;
    if (!thorough->has_listed) {
        thorough->has_listed = true;
        claims_add(&thorough->first, &set->files, &set->deletes);
        foresee(thorough, set, thorough->order->is_dry_run ? thorough->report : &ahead);
        thorough->total_bytes = ahead.removed_data.bytes;
        tell_progress(thorough);
    }
    if (!thorough->order->is_dry_run)
        compaction->choice = policy_choose(&thorough->policy, set);
    thorough->is_done = choice_is_empty(&compaction->choice);
    return true;
}

static bool take_outcome(Thorough *thorough, const Compaction *compaction, bool is_made, Error *err)
{
    const Choice *choice = &compaction->choice;

    thorough->spoiled_count = is_made ? 0 : thorough->spoiled_count + 1;
    if (thorough->spoiled_count == SPOILED_MAX) {
        error_set(err, ERROR_RETRY,
                  "other writers keep changing the files that are being compacted");
        return error_hint(err,
                          "try again when the table is less busy, or leave it to walberg sync");
    }
    if (!is_made) {
        log_debug("another writer has overtaken a compaction of %s",
                  ledger_location(thorough->context->ledger));
        return true;
    }
    thorough->report->deleted_rows += count_deleted(choice);
    for (size_t i = 0; i < choice->inputs.count; i++)
        thorough->done_bytes += choice->inputs.items[i]->facts.file_bytes;
    thorough->is_done = !choice->has_more;
    tell_progress(thorough);
    return true;
}

static bool compact_once(Thorough *thorough, Error *err)
{
    Compaction compaction = {.context = *thorough->context, .rows = thorough->rows};
    Aside aside = {.compaction = &compaction,
                   .tries_max = COMMIT_TRIES_MAX,
                   .listed_id = ledger_snapshot_id(thorough->context->ledger),
                   .report = thorough->report};
    bool ok = look(thorough, &compaction, err);

    aside.merges_manifests = !compaction.choice.has_more;
    ok = ok &&
         (thorough->is_done || (compaction_run(&compaction, err) && aside_commit(&aside, err) &&
                                take_outcome(thorough, &compaction, aside.is_made, err)));
    compaction_free(&compaction, aside.may_be_made);
    return ok;
}

static bool has_spare_manifests(const Ledger *ledger)
{
    LedgerCounts counts = ledger_counts(ledger);

    return counts.manifests >
           MANIFESTS_MIN + (counts.data_files + counts.delete_files) / MANIFEST_FILES;
}

/* A writer that keeps winning the race keeps the manifests few as well. */
static bool merge_manifests(Ledger *ledger, Error *err)
{
    FileChange change = {.keeps_rows = true, .merges_manifests = true};

    for (unsigned tries = 0; tries < COMMIT_TRIES_MAX && has_spare_manifests(ledger); tries++) {
        if (ledger_commit_aside(ledger, &(SideCommit){.change = &change}, err))
            return true;
        if (err->kind != ERROR_CONFLICT || !ledger_refresh(ledger, err))
            return false;
    }
    return true;
}

bool thorough_compact(const TableRows *rows, const CompactionOrder *order, CompactionReport *report,
                      Error *err)
{
    const TableContext *context = table_rows_context(rows);
    Thorough thorough = {.rows = rows, .context = context, .order = order, .report = report};
    bool ok = true;

    thorough.policy = (Policy){.effort = EFFORT_THOROUGH,
                               .target_bytes = context->options->target_file_bytes,
                               .may_take = may_take,
                               .context = &thorough};
    report->manifests_before += ledger_counts(context->ledger).manifests;
    while (ok && !thorough.is_done)
        ok = compact_once(&thorough, err);
    ok = ok && (order->is_dry_run || merge_manifests(context->ledger, err));
    report->manifests_after += ledger_counts(context->ledger).manifests;
    claims_free(&thorough.first);
    return ok;
}
