/* Compaction may take hours, and sync may write checkpoints all that time. So it comes first for
 * all tables, and only then are the checkpoints asked which snapshots must stay. */
#include "maintain/work.h"

#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/progress.h"
#include "pipeline/retention.h"

typedef struct {
    const Workshop *workshop;
    Charges *charges;
    bool is_dry_run;
    SnapshotPins pins;
} Work;

typedef bool Step(Work *work, Charge *charge, Table *table, Error *err);

static void show_compaction(void *progress, uint64_t done_bytes, uint64_t total_bytes)
{
    progress_update(progress, done_bytes / MIB, done_bytes, total_bytes);
}

static bool compact(Work *work, Charge *charge, Table *table, Error *err)
{
    char *activity = text_format("compacting %s", charge->label);
    Progress progress = progress_start(activity, "MiB");
    CompactionOrder order = {
        .is_dry_run = work->is_dry_run, .on_progress = show_compaction, .context = &progress};
    bool ok = table_compact(table, &order, &charge->compaction, err);

    progress_end(&progress);
    free(activity);
    return ok;
}

static bool thin(Work *work, Charge *charge, Table *table, Error *err)
{
    const PipelineConfig *config = work->workshop->config;

    return table_thin_checkpoints(table, config->name, retention_of(config), work->is_dry_run,
                                  &work->pins, &charge->expiry, err);
}

static bool expire(Work *work, Charge *charge, Table *table, Error *err)
{
    ExpiryRules rules =
        retention_rules(work->workshop->config, charge->name, charge->is_log, &work->pins);

    charge->is_finished = table_expire(table, &rules, work->is_dry_run, &charge->expiry, err);
    return charge->is_finished;
}

static bool take_step(Work *work, Charge *charge, Step *step, Error *err)
{
    Table *table = NULL;

    if (flag_is_raised(work->workshop->stop))
        return error_set(err, ERROR_CANCELLED, "told to stop");
    bool ok = lake_open_table(work->workshop->lake, charge->name, TABLE_GUEST, &table, err) &&
              step(work, charge, table, err);

    table_close(table);
    return ok;
}

/* A table's failure is its own. It is still expired, which may be just what a full disk needs. */
static bool try_step(Work *work, Charge *charge, Step *step, Error *err)
{
    if (!charge->is_read || take_step(work, charge, step, err))
        return true;
    if (flag_is_raised(work->workshop->stop))
        return error_set(err, ERROR_CANCELLED, "told to stop");
    charges_blame(work->charges, charge, err);
    return true;
}

static bool try_each(Work *work, const char *activity, Step *step, const Charge *but, Error *err)
{
    Progress progress = progress_start(activity, "tables");
    size_t count = work->charges->list.count;
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        Charge *charge = &work->charges->list.items[i];

        ok = charge == but || try_step(work, charge, step, err);
        progress_update(&progress, i + 1, i + 1, count);
    }
    progress_end(&progress);
    return ok;
}

/* They are thinned even if they are not among the charges, or they would name what expires. */
static bool find_pins(Work *work, TableName name, Charge *charge, Error *err)
{
    Charge unreported = {.name = name};

    if (!work->charges->has_checkpoints ||
        take_step(work, charge != NULL ? charge : &unreported, thin, err))
        return true;
    return error_wrap(err, "nothing was expired, as %s.%s could not be thinned", name.space,
                      name.name);
}

bool maintain_tables(const Workshop *workshop, Charges *charges, bool is_dry_run, Error *err)
{
    Work work = {.workshop = workshop, .charges = charges, .is_dry_run = is_dry_run};
    TableName name = {workshop->config->system_namespace, CHECKPOINTS_TABLE};
    Charge *checkpoints = charges_lookup(charges, name);
    bool ok = (is_dry_run || lake_probe(workshop->lake, err)) &&
              try_each(&work, "compacting", compact, checkpoints, err) &&
              find_pins(&work, name, checkpoints, err) &&
              (checkpoints == NULL || try_step(&work, checkpoints, compact, err)) &&
              try_each(&work, "expiring", expire, NULL, err);

    free(work.pins.items);
    return ok;
}
