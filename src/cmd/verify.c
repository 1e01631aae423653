/* walberg verify: prints how each table compares with its source, and fails unless all are equal.
 */
#include "verify/verify.h"

#include <stdio.h>

#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "cmd/long_run.h"
#include "pipeline/budget.h"
#include "pipeline/progress.h"

/* `context` is a Progress, which has no activity between two of them. */
static void show_progress(void *context, const VerifyProgress *state)
{
    Progress *progress = context;

    if (state == NULL) {
        progress_end(progress);
        *progress = (Progress){0};
        return;
    }
    if (progress->activity == NULL)
        *progress = progress_start(state->activity, "rows");
    progress_update(progress, state->rows, state->done, state->total);
}

static TextList join_names(QualifiedNames names, Arena *arena)
{
    const char **joined = ARENA_ARRAY(arena, const char *, names.count);

    for (size_t i = 0; i < names.count; i++)
        joined[i] = arena_printf(arena, "%s.%s", names.items[i].schema, names.items[i].name);
    return (TextList){joined, names.count};
}

static bool compare(const Settings *settings, LakeAccess *lake, const Flag *stop, Report *report,
                    Error *err)
{
    const PipelineConfig *pipeline = &settings->pipeline;
    Arena arena = {0};
    Progress progress = {0};
    VerifyConfig config = {
        .source = {.address = pipeline->source,
                   .pipeline = pipeline->name,
                   .slot = pipeline->slot,
                   .selection = &pipeline->selection,
                   .cancel = stop},
        .store = lake->shelf.store,
        .catalog = pipeline->catalog,
        .patience = &lake->patience,
        .system_namespace = pipeline->system_namespace,
        .only = join_names(settings->tables, &arena),
        .memory_bytes = pipeline->memory_bytes,
        .jobs = (size_t)pipeline->jobs,
        .copy_jobs = (size_t)pipeline->copy_jobs,
        .on_progress = show_progress,
        .context = &progress,
    };
    bool ok = verify_run(&config, report, err);

    arena_free(&arena);
    return ok;
}

static bool conclude(const Report *report, bool as_json, Error *err)
{
    size_t current = report->tables.count - report_count(report, VERDICT_RETIRED);
    Buffer text = {0};

    (as_json ? report_append_json : report_append_text)(report, &text);
    (void)fputs(buffer_text(&text), stdout);
    (void)fflush(stdout); /* ahead of the record below; a failure shows at the exit */
    buffer_free(&text);
    if (report_count(report, VERDICT_EQUAL) == current)
        return true;
    error_set(err, ERROR_FATAL,
              "not all tables are equal: %zu different, %zu missing and %zu "
              "undecided, of %zu",
              report_count(report, VERDICT_DIFFERENT), report_count(report, VERDICT_MISSING),
              report_count(report, VERDICT_UNDECIDED), current);
    if (report_count(report, VERDICT_DIFFERENT) > 0)
        error_hint(err, "walberg resync --table copies a table anew");
    return false;
}

bool verify_command_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    const Flag *stop;
    LakeAccess lake = {0};
    Report report = {0};

    budget_prepare_heap();
    bool ok = long_run_begin(&stop, err) &&
              lake_access_open(&lake, settings, open_store, stop, err) &&
              lake_access_check(&lake, err) && compare(settings, &lake, stop, &report, err) &&
              conclude(&report, settings->json, err);

    report_free(&report);
    lake_access_close(&lake);
    return ok;
}
