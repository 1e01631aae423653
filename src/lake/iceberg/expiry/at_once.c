#include "lake/iceberg/expiry/at_once.h"

#include "base/clock.h"
#include "base/errand.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/iceberg/expiry/removal.h"
#include "lake/iceberg/expiry/snapshots.h"
#include "lake/iceberg/expiry/sweep.h"
#include "lake/iceberg/expiry/trim.h"
#include "lake/iceberg/ledger/stamp_properties.h"

typedef struct {
    const Site *site;
    const TableRows *rows;
    const TableContext *context;
    const ExpiryRules *rules;
    bool is_dry_run;
    ExpiryReport *report;
    Cull pretended;
} Expiry;

static void add_total(FileTotal *total, FileTotal more)
{
    total->files += more.files;
    total->bytes += more.bytes;
}

static bool drop_rows(const Expiry *expiry, Error *err)
{
    const ExpiryRules *rules = expiry->rules;

    if (rules->dated_by == NULL || rules->retention.changes_ms == 0)
        return true;
    Trim trim = {
        .site = expiry->site,
        .dated_by = rules->dated_by,
        .before_us =
            thinning_rule(clock_wall_us() / 1000, rules->retention.changes_ms).horizon_ms * 1000,
        .signed_by = rules->signed_by,
        .pipeline = expiry->context->options->pipeline,
    };

    if (!trim_now(&trim, expiry->rows, expiry->is_dry_run, err))
        return false;
    expiry->report->rows += trim.dropped_count;
    return true;
}

static bool expire_snapshots(Expiry *expiry, Error *err)
{
    Ledger *ledger = expiry->context->ledger;
    CullRules rules = {
        .thinning = thinning_rule(clock_wall_us() / 1000, expiry->rules->retention.snapshots_ms),
        .pins = expiry->rules->pins,
        .pins_may_lag = true,
    };

    if (expiry->rules->is_streamed)
        rules.thinning.unbroken = THINNING_UNBROKEN_STREAMED;
    if (!expiry->is_dry_run)
        return snapshots_expire(ledger, expiry->site, &rules, (Properties){0},
                                &expiry->report->snapshots, err);
    expiry->pretended = cull_choose(ledger_metadata(ledger), &rules);
    expiry->report->snapshots += expiry->pretended.ids.count;
    return true;
}

static bool remove_files(const Expiry *expiry, Error *err)
{
    int64_t delay_ms = expiry->rules->retention.removal_delay_ms;
    Removal removal = {
        .before_us = removal_due_before_us(delay_ms),
        .is_dry_run = expiry->is_dry_run,
        .pretended = expiry->pretended.ids.count > 0 && delay_ms == 0 ? &expiry->pretended : NULL,
    };
    bool ok = removal_run(expiry->site, &removal, err);

    add_total(&expiry->report->expired_files, removal.removed);
    return ok;
}

static bool remove_orphans(const Expiry *expiry, Error *err)
{
    const char *state =
        stamp_read_note(ledger_metadata(expiry->context->ledger), STAMP_PREFIX, NOTE_STATE);
    int64_t before_ms = clock_wall_us() / 1000 - expiry->rules->retention.orphan_age_ms;
    Sweep sweep = {.before_ms = before_ms,
                   .ours_before_ms = text_equal(state, STATE_COPYING) ? INT64_MIN : before_ms,
                   .is_dry_run = expiry->is_dry_run};
    bool ok = sweep_run(expiry->site, &sweep, err);

    add_total(&expiry->report->orphans, sweep.removed);
    return ok;
}

bool expire_at_once(const Site *site, const TableRows *rows, const ExpiryRules *rules,
                    bool is_dry_run, ExpiryReport *report, Error *err)
{
    Expiry expiry = {site, rows, table_rows_context(rows), rules, is_dry_run, .report = report};
    Errand errand = {.cancel = expiry.context->cancel};
    bool ok = drop_rows(&expiry, err) && expire_snapshots(&expiry, err);
    const Errand *before = errand_switch(&errand);

    ok = ok && remove_files(&expiry, err) && remove_orphans(&expiry, err);
    errand_switch(before);
    free(expiry.pretended.ids.items);
    return ok;
}
