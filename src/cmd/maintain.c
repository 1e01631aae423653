/* walberg maintain: compacts and expires a pipeline's tables, or prints how Spark would. It keeps
 * what sync was told to keep, unless it is told otherwise itself. */
#include <stdio.h>

#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "cmd/long_run.h"
#include "cmd/maintain_report.h"
#include "cmd/remembered.h"
#include "cmd/value.h"
#include "lake/checkpoint_layout.h"
#include "maintain/spark_sql.h"
#include "maintain/work.h"
#include "pipeline/budget.h"

typedef struct {
    Settings settings;
    Settings of_sync; /* as it last ran */
    LakeAccess lake;
    Workshop workshop;
    Charges charges;
    Arena arena;
} Run;

/* The lake has only those that sync was given. `stored` is NULL where no stream has run. */
static bool recall_sync(Run *run, const char *stored, Error *err)
{
    Loader loader = {.host = &host_empty, .arena = run->arena};
    const char *none;
    bool ok = remembered_format(&loader, &(Given){0}, &none, err);

    run->of_sync = run->settings;
    for (const Option *option = option_table; ok && option < option_table + OPTIONS_TOTAL; option++)
        if (option->is_remembered && option->fallback != NULL)
            ok = value_apply(&loader, option, &(Node){.kind = NODE_TEXT, .text = option->fallback},
                             &run->of_sync, err);
    run->arena = loader.arena;
    return ok && (stored == NULL || remembered_apply(stored, none, DISAGREEMENT_KEEPS_GIVEN,
                                                     &run->arena, &run->of_sync, err));
}

static bool recall(Run *run, bool *has_checkpoints, Error *err)
{
    const PipelineConfig *config = &run->settings.pipeline;
    TableName name = {config->system_namespace, CHECKPOINTS_TABLE};
    const TableVersion *version = NULL;

    if (!lake_reader_load(run->lake.reader, name, &version, err) && err->kind != ERROR_NOT_FOUND)
        return error_wrap(err, "cannot read %s.%s", name.space, name.name);
    const char *stored = version != NULL ? version_note(version, config->name, NOTE_OPTIONS) : NULL;
    int64_t given_age_ms = config->orphan_age_ms;
    bool ok = recall_sync(run, stored, err) &&
              (stored == NULL || remembered_apply(stored, config->options, DISAGREEMENT_KEEPS_GIVEN,
                                                  &run->arena, &run->settings, err));

    /* sync can bear a short one, since it knows which files it has yet to commit. We do not. */
    run->settings.pipeline.orphan_age_ms =
        MAX_OF(config->orphan_age_ms, MIN_OF(given_age_ms, SAFE_ORPHAN_AGE_MS));
    *has_checkpoints = stored != NULL;
    cached_release(version);
    return ok;
}

static bool find_charges(Run *run, Error *err)
{
    QualifiedNames given = run->settings.tables;
    TableName *wanted = ARENA_ARRAY(&run->arena, TableName, given.count);
    ChargeSearch search = {.config = &run->of_sync.pipeline,
                           .store = run->lake.shelf.store,
                           .reader = run->lake.reader,
                           .wanted = wanted,
                           .wanted_count = given.count};

    for (size_t i = 0; i < given.count; i++)
        wanted[i] = (TableName){given.items[i].schema, given.items[i].name};
    return recall(run, &search.has_checkpoints, err) && charges_find(&search, &run->charges, err);
}

static bool print_spark_sql(Run *run, Error *err)
{
    Buffer script = {0};
    SparkOptions options = {
        .catalog = run->settings.spark_catalog,
        .has_rival = run->charges.has_checkpoints && run->of_sync.pipeline.is_maintained,
    };
    bool ok = spark_sql_append(&run->workshop, &run->charges, options, &script, err);

    if (ok)
        (void)fputs(buffer_text(&script), stdout);
    buffer_free(&script);
    return ok;
}

static bool maintain(Run *run, Error *err)
{
    bool ok = maintain_tables(&run->workshop, &run->charges, run->settings.is_dry_run, err);

    maintain_report_print(&run->charges, run->settings.is_dry_run, run->settings.json);
    return ok;
}

static bool check_charges(const Charges *charges, Error *err)
{
    const Charge *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < charges->list.count; i++)
        if (charges->list.items[i].failure != NULL && count++ == 0)
            first = &charges->list.items[i];
    if (first == NULL)
        return true;
    error_set(err, ERROR_FATAL, "%zu of %zu tables failed, such as %s: %s", count,
              charges->list.count, first->label, first->failure);
    return error_hint(err, "the warnings above have the cause for each; no row is lost, and "
                           "maintain can be run again");
}

static bool check_orphan_age(const Settings *settings, Error *err)
{
    if (settings->pipeline.orphan_age_ms >= SAFE_ORPHAN_AGE_MS || settings->is_sole_writer ||
        settings->is_dry_run || settings->emit != EMIT_NOTHING)
        return true;
    error_set(err, ERROR_USAGE,
              "an --orphan-age under 24h can remove files that sync is about to commit");
    return error_hint(err, "give --orphan-age 24h, or stop all writers and add --sole-writer");
}

bool maintain_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    Run run = {.settings = *settings};
    const Flag *stop = NULL;

    budget_prepare_heap();
    bool ok = check_orphan_age(settings, err) && long_run_begin(&stop, err) &&
              lake_access_open(&run.lake, settings, open_store, stop, err) &&
              lake_access_check(&run.lake, err) && lake_access_read(&run.lake, err) &&
              find_charges(&run, err) &&
              workshop_open(&run.workshop, &run.settings.pipeline, run.lake.shelf.store,
                            &run.lake.patience, err) &&
              (settings->emit == EMIT_SPARK_SQL ? print_spark_sql : maintain)(&run, err) &&
              check_charges(&run.charges, err);

    (void)fflush(stdout); /* ahead of the error; a failure shows at the exit */
    if (!ok && stop != NULL && flag_is_raised(stop)) {
        error_set(err, ERROR_CANCELLED, "stopped before all tables were maintained");
        error_hint(err, "what was committed stays; run maintain again for the rest");
    }
    workshop_close(&run.workshop);
    charges_free(&run.charges);
    lake_access_close(&run.lake);
    arena_free(&run.arena);
    return ok;
}
