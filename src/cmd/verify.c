/* walberg verify: prints how each table compares with its source. All must be equal. */
#include "verify/verify.h"

#include <stdio.h>

#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "cmd/long_run.h"
#include "cmd/remembered.h"
#include "pipeline/budget.h"
#include "pipeline/pipeline.h"
#include "pipeline/progress.h"

typedef struct {
    Settings settings;
    const Flag *stop;
    const Store *store;
    Progress progress; /* it has no activity between two of them */
    Arena arena;
} Run;

static bool recall(void *context, const char *options, SourceOptions *out, Error *err)
{
    Run *run = context;
    const PipelineConfig *pipeline = &run->settings.pipeline;

    if (options != NULL && !remembered_apply(options, pipeline->options, DISAGREEMENT_KEEPS_GIVEN,
                                             &run->arena, &run->settings, err))
        return false;
    *out = pipeline_source_options(pipeline, run->store, run->stop);
    out->wants_stream = false;
    return true;
}

static void show_progress(void *context, const VerifyProgress *state)
{
    Progress *progress = &((Run *)context)->progress;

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

static bool compare(Run *run, LakeAccess *lake, Report *report, Error *err)
{
    const PipelineConfig *pipeline = &run->settings.pipeline;
    VerifyConfig config = {
        .pipeline = pipeline->name,
        .stop = run->stop,
        .store = lake->shelf.store,
        .catalog = pipeline->catalog,
        .patience = &lake->patience,
        .system_namespace = pipeline->system_namespace,
        .only = join_names(run->settings.tables, &run->arena),
        .memory_bytes = pipeline->memory_bytes,
        .jobs = (size_t)pipeline->jobs,
        .copy_jobs = (size_t)pipeline->copy_jobs,
        .recall = recall,
        .on_progress = show_progress,
        .context = run,
    };

    run->store = config.store;
    return verify_run(&config, report, err);
}

static bool conclude(const Report *report, const Settings *settings, Error *err)
{
    size_t current = report->tables.count - report_count(report, VERDICT_RETIRED) -
                     report_count(report, VERDICT_LOG_ONLY);
    Buffer text = {0};

    (settings->json ? report_append_json : report_append_text)(report, &text);
    (void)fputs(buffer_text(&text), stdout);
    (void)fflush(stdout); /* ahead of the record below; a failure shows at the exit */
    buffer_free(&text);
    if (current == 0 && settings->tables.count == 0) {
        error_set(err, ERROR_FATAL,
                  "no table was compared, as all are retired or have only a change log");
        return error_hint(err, "check the database in --source, --tables and --exclude-tables");
    }
    if (report_count(report, VERDICT_EQUAL) == current)
        return true;
    error_set(err, ERROR_FATAL,
              "not all tables are equal: %zu different, %zu missing and %zu "
              "undecided, of %zu",
              report_count(report, VERDICT_DIFFERENT), report_count(report, VERDICT_MISSING),
              report_count(report, VERDICT_UNDECIDED), current);
    return error_hint(err, "%s",
                      report_count(report, VERDICT_DIFFERENT) > 0
                          ? "walberg resync --table copies a table anew"
                          : "the report gives the reason for each");
}

bool verify_command_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    Run run = {.settings = *settings};
    LakeAccess lake = {0};
    Report report = {0};

    budget_prepare_heap();
    bool ok = long_run_begin(&run.stop, err) &&
              lake_access_open(&lake, settings, open_store, run.stop, err) &&
              lake_access_check(&lake, err) && compare(&run, &lake, &report, err) &&
              conclude(&report, settings, err);

    if (!ok && err->kind == ERROR_CANCELLED) {
        error_set(err, ERROR_CANCELLED, "stopped before the tables were verified");
        error_hint(err, "run verify again; --table makes it shorter");
    }
    report_free(&report);
    lake_access_close(&lake);
    arena_free(&run.arena);
    return ok;
}
