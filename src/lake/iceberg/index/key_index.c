/* Runs of about the same size are merged once there are a few, so their number grows with the
 * logarithm of the table's size, and so does the number of times that an entry is written.
 *
 * A merged run is published before its inputs are removed. A crash in between leaves two runs for
 * a file, and recovery lets only the first that it meets serve it. */
#include "lake/iceberg/index/key_index.h"

#include <unistd.h>

#include "lake/iceberg/index/merge_job.h"

enum {
    TIER_RATIO = 4,
    TIER_COUNT = 12,
    FIRST_TIER_ENTRIES = 4096,
};

_Static_assert((TIER_RATIO - 1) * TIER_COUNT < KEY_INDEX_RUNS_MAX,
               "an index at its limit must have a full tier");

typedef LIST(Run *) RunList;

struct KeyIndex {
    RunFolder *folder;
    Pool *background;
    const Flag *cancel;
    RunList runs; /* about oldest first, so that a key's dead entries lead its live ones */
    MergeJob *job;
    RunList job_inputs;
    bool has_recovered;
};

KeyIndex *key_index_create(RunFolder *folder, Pool *background, const Flag *cancel)
{
    KeyIndex *index = NEW(KeyIndex);

    *index = (KeyIndex){.folder = folder, .background = background, .cancel = cancel};
    return index;
}

/* Ends a merge of `inputs`, which are in the index's order. `merged` is NULL if it failed. */
static void end_merge(KeyIndex *index, RunList *inputs, Run *merged)
{
    size_t kept = 0;
    size_t met = 0;

    for (size_t i = 0; i < index->runs.count; i++) {
        Run *run = index->runs.items[i];

        if (met < inputs->count && run == inputs->items[met]) {
            met++;
            run->is_merging = false;
            if (merged != NULL) {
                run_remove(run);
                run = met == 1 ? merged : NULL;
            }
        }
        if (run != NULL)
            index->runs.items[kept++] = run;
    }
    index->runs.count = kept;
    free(inputs->items);
    *inputs = (RunList){0};
}

static void cancel_job(KeyIndex *index)
{
    if (index->job != NULL)
        end_merge(index, &index->job_inputs, merge_job_cancel(index->job));
    index->job = NULL;
}

static bool collect_job(KeyIndex *index, Error *err)
{
    Run *merged;

    if (index->job == NULL || !merge_job_is_done(index->job))
        return true;
    bool ok = merge_job_finish(index->job, &merged, err);

    index->job = NULL;
    end_merge(index, &index->job_inputs, merged);
    return ok;
}

void key_index_free(KeyIndex *index)
{
    cancel_job(index);
    for (size_t i = 0; i < index->runs.count; i++)
        run_close(index->runs.items[i]);
    free(index->runs.items);
    free(index);
}

static void remove_useless(KeyIndex *index)
{
    size_t kept = 0;

    for (size_t i = 0; i < index->runs.count; i++) {
        Run *run = index->runs.items[i];

        if (run->is_merging || run_useful_count(run) > 0)
            index->runs.items[kept++] = run;
        else
            run_remove(run);
    }
    index->runs.count = kept;
}

static size_t tier_of(const Run *run)
{
    size_t tier = 0;

    for (uint64_t size = run_useful_count(run) / FIRST_TIER_ENTRIES; size > 0; size /= TIER_RATIO)
        tier++;
    return MIN_OF(tier, TIER_COUNT - 1);
}

/* Marks and returns the idle runs of the lowest tier that is full, if one is. */
static RunList choose_inputs(KeyIndex *index)
{
    size_t counts[TIER_COUNT] = {0};
    RunList inputs = {0};
    size_t tier = 0;

    for (size_t i = 0; i < index->runs.count; i++)
        if (!index->runs.items[i]->is_merging)
            counts[tier_of(index->runs.items[i])]++;
    while (tier < TIER_COUNT && counts[tier] < TIER_RATIO)
        tier++;
    for (size_t i = 0; tier < TIER_COUNT && i < index->runs.count; i++) {
        Run *run = index->runs.items[i];

        if (!run->is_merging && tier_of(run) == tier) {
            run->is_merging = true;
            LIST_PUSH(&inputs, run);
        }
    }
    return inputs;
}

static bool merge_now(KeyIndex *index, Error *err)
{
    RunList inputs = choose_inputs(index);
    Run *merged;
    bool ok =
        merge_runs_now(index->folder, inputs.items, inputs.count, index->cancel, &merged, err);

    end_merge(index, &inputs, ok ? merged : NULL);
    return ok;
}

static bool tend(KeyIndex *index, Error *err)
{
    RunList *inputs = &index->job_inputs;

    if (!collect_job(index, err))
        return false;
    remove_useless(index);
    if (index->job == NULL) {
        *inputs = choose_inputs(index);
        if (inputs->count > 0)
            index->job =
                merge_job_start(index->folder, inputs->items, inputs->count, index->background);
    }
    return index->runs.count - inputs->count <= KEY_INDEX_RUNS_MAX || merge_now(index, err);
}

bool key_index_add(KeyIndex *index, Run *run, Error *err)
{
    for (size_t slot = 0; slot < run->contents.file_count; slot++)
        if (run->files[slot] != NULL)
            run->files[slot]->is_indexed = true;
    LIST_PUSH(&index->runs, run);
    return tend(index, err);
}

static bool recover_run(KeyIndex *index, const char *path, const DataFileList *files, Error *err)
{
    Run *run;

    if (flag_is_raised(index->cancel))
        return error_set(err, ERROR_CANCELLED, "work on the key index was stopped");
    if (!run_open(index->folder, path, &run, err))
        return false;
    if (run == NULL)
        return true;
    for (size_t slot = 0; slot < run->contents.file_count; slot++) {
        const RunFile *covered = &run->contents.files[slot];
        DataFile *file = data_files_find(files, covered->id);

        if (file != NULL && !file->is_indexed && file->facts.row_count == covered->row_count) {
            file->is_indexed = true;
            run->files[slot] = file;
        }
    }
    return key_index_add(index, run, err);
}

static bool recover_above(KeyIndex *index, size_t ignored_max, const DataFileList *files,
                          Error *err)
{
    if (index->has_recovered)
        return true;
    PathList paths = {0};
    bool ok = run_folder_list_earlier(index->folder, &paths, err);

    index->has_recovered = paths.count > ignored_max;
    for (size_t i = 0; i < paths.count; i++) {
        ok = ok && (!index->has_recovered || recover_run(index, paths.items[i], files, err));
        free(paths.items[i]);
    }
    free(paths.items);
    return ok;
}

bool key_index_recover(KeyIndex *index, const DataFileList *files, Error *err)
{
    return recover_above(index, 0, files, err);
}

bool key_index_tidy(KeyIndex *index, const DataFileList *files, Error *err)
{
    return recover_above(index, KEY_INDEX_RUNS_MAX, files, err);
}

void key_index_let_go(KeyIndex *index)
{
    for (size_t i = 0; i < index->runs.count; i++) {
        Run *run = index->runs.items[i];

        for (size_t slot = 0; slot < run->contents.file_count; slot++) {
            if (run->files[slot] == NULL || !run->files[slot]->is_gone)
                continue;
            if (run->is_merging)
                run->files[slot]->is_merging = true;
            else
                run->files[slot] = NULL;
        }
    }
    remove_useless(index);
}

void key_index_forget(KeyIndex *index)
{
    cancel_job(index);
    for (size_t i = 0; i < index->runs.count; i++)
        run_remove(index->runs.items[i]);
    index->runs.count = 0;
}

bool key_index_clear(KeyIndex *index, Error *err)
{
    PathList paths = {0};

    key_index_forget(index);
    bool ok = run_folder_list_earlier(index->folder, &paths, err);

    for (size_t i = 0; i < paths.count; i++) {
        (void)unlink(paths.items[i]);
        free(paths.items[i]);
    }
    free(paths.items);
    return ok;
}

void key_index_probe(KeyIndex *index, KeyProbe *probes, size_t count, ProbeVisit *visit,
                     void *context)
{
    for (size_t i = 0; i < index->runs.count; i++)
        run_probe(index->runs.items[i], probes, count, visit, context);
}
