/* walberg resync: has tables copied again, with the options that sync has left in the lake. */
#include "pipeline/resync.h"

#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "cmd/long_run.h"
#include "cmd/remembered.h"

typedef struct {
    const Settings *given;
    StoreOpener *open_store;
    const Flag *stop;
    Arena arena;
} Run;

static bool recall(void *context, const char *options, PipelineConfig *out, Error *err)
{
    Run *run = context;
    Settings settings = *run->given;

    if (!remembered_apply(options, settings.pipeline.options, DISAGREEMENT_FAILS, &run->arena,
                          &settings, err))
        return false;
    *out = settings.pipeline;
    out->options = arena_text(&run->arena, options);
    return true;
}

static bool run_pipeline(void *context, const PipelineConfig *config, Error *err)
{
    const Run *run = context;
    Settings settings = *run->given;

    settings.pipeline = *config;
    return sync_replicate(&settings, run->open_store, run->stop, err);
}

bool resync_command_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    Run run = {.given = settings, .open_store = open_store};
    TableName *tables = ARENA_ARRAY(&run.arena, TableName, settings->tables.count);
    LakeAccess lake = {0};

    for (size_t i = 0; i < settings->tables.count; i++)
        tables[i] = (TableName){settings->tables.items[i].schema, settings->tables.items[i].name};
    bool ok = long_run_begin(&run.stop, err) &&
              lake_access_open(&lake, settings, open_store, run.stop, err) &&
              lake_access_check(&lake, err) && lake_access_read(&lake, err) &&
              resync_run(&(Resync){.config = &settings->pipeline,
                                   .tables = tables,
                                   .table_count = settings->tables.count,
                                   .store = lake.shelf.store,
                                   .reader = lake.reader,
                                   .stop = run.stop,
                                   .recall = recall,
                                   .run_pipeline = run_pipeline,
                                   .context = &run},
                         err);

    lake_access_close(&lake);
    arena_free(&run.arena);
    return ok;
}
