#include "lake/iceberg/upkeep/aside.h"

#include "base/clock.h"
#include "base/random.h"
#include "lake/iceberg/ledger/history.h"
#include "lake/iceberg/upkeep/conclusion.h"

enum {
    BACKOFF_FIRST_MS = 2,
    BACKOFF_MOST_MS = 250,
};

static void add_file(FileTotal *total, uint64_t bytes)
{
    total->files++;
    total->bytes += bytes;
}

void report_add_removed(CompactionReport *report, const LiveFile *file)
{
    add_file(file->content == CONTENT_DATA ? &report->removed_data : &report->removed_deletes,
             live_file_is_vector(file) ? file->vector.bytes : file->file_bytes);
}

static void report_change(CompactionReport *report, const FileChange *change)
{
    for (size_t i = 0; i < change->removed_count; i++)
        report_add_removed(report, &change->removed[i]);
    for (size_t i = 0; i < change->count; i++)
        add_file(change->files[i].content == CONTENT_DATA ? &report->added_data
                                                          : &report->added_deletes,
                 change->files[i].summary.file_bytes);
}

static bool send(Aside *aside, const RowDelta *delta, Error *err)
{
    Arena arena = {0};
    FileChange change = row_delta_change(delta, &arena);
    SideCommit commit = {.change = &change};

    change.merges_manifests = aside->merges_manifests;
    aside->is_made = ledger_commit_aside(aside->compaction->context.ledger, &commit, err);
    aside->may_be_made = aside->is_made || commit.may_be_made;
    if (aside->is_made && aside->report != NULL)
        report_change(aside->report, &change);
    arena_free(&arena);
    return aside->is_made;
}

/* A try must be quick to win its race, so it reads only the deletes that the last one lacked. */
static bool catch_up(const Compaction *compaction, FileSet *known, Error *err)
{
    FileSet fresh = {0};
    bool ok = file_set_list(&fresh, &compaction->context, err);

    file_set_recall(&fresh, &compaction->set);
    file_set_recall(&fresh, known);
    file_set_free(known, &compaction->context);
    *known = fresh;
    return ok && conclusion_prepare(compaction, known, &compaction->context, err);
}

static bool try_once(Aside *aside, FileSet *known, Error *err)
{
    const Compaction *compaction = aside->compaction;
    const TableContext *context = &compaction->context;
    DataFileList added = {0};
    RowDelta delta = {0};
    FileSet set = {0};

    if (!catch_up(compaction, known, err))
        return false;
    file_set_copy(known, &set);
    bool ok = conclusion_draw(compaction, &set, set.format_version >= ICEBERG_FORMAT_VECTORS,
                              context, &delta, &added, err) &&
              (row_delta_is_empty(&delta) || send(aside, &delta, err));

    row_delta_free(&delta, context, !aside->may_be_made);
    file_set_free(&set, context);
    free(added.items);
    return ok;
}

/* After a rollback the inputs may still be live, while deletes that were applied to them are not.
 * To trace a long job's thinned history is slow enough to lose every race, so `traced` moves up. */
static bool descends(const Aside *aside, Snapshot *traced, bool *out, Error *err)
{
    const TableContext *context = &aside->compaction->context;
    const TableMetadata *metadata = ledger_metadata(context->ledger);
    Lineage lineage = {.ancestry = ANCESTRY_DESCENDS};
    bool ok = aside->listed_id == 0 || history_trace(context->options->store, metadata, traced->id,
                                                     traced->sequence_number, &lineage, err);

    traced->id = metadata->current.id;
    traced->sequence_number = metadata->current.sequence_number;
    *out = lineage.ancestry != ANCESTRY_DIVERGES;
    return ok;
}

static bool keep_trying(Aside *aside, FileSet *known, Error *err)
{
    const TableContext *context = &aside->compaction->context;
    Snapshot traced = {.id = aside->listed_id,
                       .sequence_number = aside->compaction->set.sequence_number};

    for (unsigned tries = 0; tries < aside->tries_max; tries++) {
        bool is_fresh = tries == 0 && aside->listed_id == 0;
        bool fits;

        if (tries > 1)
            clock_sleep_ms(random_backoff_ms(tries - 1, BACKOFF_FIRST_MS, BACKOFF_MOST_MS));
        if (!context_may_go_on(context, err) ||
            (!is_fresh && !ledger_refresh(context->ledger, err)) ||
            !descends(aside, &traced, &fits, err))
            return false;
        if (!fits || try_once(aside, known, err))
            return true;
        if (err->kind != ERROR_CONFLICT || aside->may_be_made)
            return false;
        aside->merges_manifests = false; /* that work grows with each race that is lost */
    }
    return true;
}

bool aside_commit(Aside *aside, Error *err)
{
    FileSet known = {0};
    bool ok = keep_trying(aside, &known, err);

    file_set_free(&known, &aside->compaction->context);
    return ok;
}
