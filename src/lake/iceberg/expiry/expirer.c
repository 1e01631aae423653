/* A process that has just started tells what is due from the metadata alone, so a run from cron
 * that has nothing to do makes no request for it. Old notices are the exception: they are found
 * with the next expiry or sweep, or once the process has outlived the removal delay. */
#include "lake/iceberg/expiry/expirer.h"

#include <inttypes.h>

#include "base/chore.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/iceberg/expiry/removal.h"
#include "lake/iceberg/expiry/side_commit.h"
#include "lake/iceberg/expiry/snapshots.h"
#include "lake/iceberg/expiry/sweep.h"
#include "lake/iceberg/expiry/trimmer.h"
#include "lake/iceberg/ledger/stamp_properties.h"

#define SWEPT_PROPERTY STAMP_PREFIX "swept-at" /* in milliseconds since 1970 */

enum {
    SWEEP_INTERVAL_MS_MIN = 1000,
    SWEEP_INTERVAL_MS_MAX = 24 * 60 * 60 * 1000,
    SKEW_MS_MIN = 1000,
    SKEW_MS_MAX = 15 * 60 * 1000, /* S3 refuses a client whose clock is further off */
    /* Each removal reads all that the table retains, so it should have much to remove. */
    REMOVALS_PER_DELAY = 4,
    REST_PER_WORK = 4,
    RETRY_MS = 60 * 1000,
};

/* What the chore works on. */
typedef struct {
    const Site *site;
    bool sweeps;
    Removal removal;
    Sweep sweep;
    bool has_removed;
    int64_t work_ms;
} Cleaning;

struct Expirer {
    const Site *site;
    const TableContext *context;
    Pool *pool;
    Trimmer *trimmer;
    int64_t opened_ms;

    /* Snapshots are looked at again when there are so many, or the horizon moves. */
    size_t look_at_count;
    int64_t looked_horizon_ms;

    Chore *chore;
    Cleaning cleaning;
    int64_t noticed_ms; /* the time of the oldest notice; INT64_MAX if none is known */
    bool has_listed;
    bool has_expired;
    int64_t rests_until_ms;
    int64_t swept_ms; /* or tried */
};

static int64_t now_ms(void)
{
    return clock_wall_us() / 1000;
}

static const TableMetadata *metadata_of(const Expirer *expirer)
{
    return ledger_metadata(expirer->context->ledger);
}

/* A table that was never swept counts from the earliest time that it tells of. */
static int64_t read_swept_ms(const TableMetadata *metadata)
{
    const char *text = metadata_property(metadata, SWEPT_PROPERTY);
    const json_t *first = json_array_get(json_object_get(metadata->root, "snapshots"), 0);
    int64_t time_ms;

    if (text == NULL || !text_to_int64(text, &time_ms))
        time_ms = first != NULL ? json_integer_value(json_object_get(first, "timestamp-ms"))
                                : metadata->last_updated_ms;
    return MAX_OF(time_ms, 0);
}

static bool has_lost_snapshots(const TableMetadata *metadata)
{
    return metadata->last_sequence_number > (int64_t)metadata_snapshot_count(metadata);
}

Expirer *expirer_create(const Site *site, const TableContext *context, TableSharing sharing,
                        Tender *tender, Pool *pool)
{
    const TableMetadata *metadata = ledger_metadata(context->ledger);
    Expirer *expirer = NEW(Expirer);

    *expirer = (Expirer){
        .site = site,
        .context = context,
        .pool = pool,
        .trimmer = trimmer_create(site, context, sharing, tender),
        .opened_ms = now_ms(),
        .noticed_ms = has_lost_snapshots(metadata) ? now_ms() : INT64_MAX,
        .swept_ms = MIN_OF(read_swept_ms(metadata), now_ms()),
    };
    return expirer;
}

void expirer_free(Expirer *expirer)
{
    Error err;

    if (expirer->chore != NULL)
        (void)chore_finish(expirer->chore, &err);
    trimmer_free(expirer->trimmer);
    free(expirer);
}

static CullRules cull_rules(const ExpiryRules *rules, const SnapshotPins *pins)
{
    CullRules cull = {thinning_rule_in_steps(now_ms(), rules->retention.snapshots_ms), pins, false};

    if (rules->is_streamed)
        cull.thinning.unbroken = THINNING_UNBROKEN_STREAMED;
    return cull;
}

/* A commit makes one more snapshot old. */
static void look_later(Expirer *expirer, const CullRules *rules, size_t ready_count)
{
    expirer->look_at_count = metadata_snapshot_count(metadata_of(expirer)) + THINNING_BATCH -
                             MIN_OF(ready_count, THINNING_BATCH);
    expirer->looked_horizon_ms = rules->thinning.horizon_ms;
}

bool expirer_snapshots_are_due(Expirer *expirer, const ExpiryRules *rules)
{
    CullRules unpinned = cull_rules(rules, NULL);

    if (metadata_snapshot_count(metadata_of(expirer)) < expirer->look_at_count &&
        unpinned.thinning.horizon_ms == expirer->looked_horizon_ms)
        return false;
    Cull cull = cull_choose(metadata_of(expirer), &unpinned);
    bool is_due = cull.has_outdated || cull.ids.count >= THINNING_BATCH;

    look_later(expirer, &unpinned, is_due ? 0 : cull.ids.count);
    free(cull.ids.items);
    return is_due;
}

static Property swept_property(const Expirer *expirer, Arena *arena)
{
    return (Property){SWEPT_PROPERTY, arena_printf(arena, "%" PRId64, expirer->swept_ms)};
}

/* The first expiry takes away the time that a table which was never swept counts from. */
static bool expire(Expirer *expirer, const CullRules *rules, Error *err)
{
    Arena arena = {0};
    Property swept = swept_property(expirer, &arena);
    Properties properties = {&swept, metadata_property(metadata_of(expirer), swept.key) == NULL};
    uint64_t count = 0;

    expirer->noticed_ms = MIN_OF(expirer->noticed_ms, now_ms());
    expirer->has_expired = true;
    bool ok =
        snapshots_expire(expirer->context->ledger, expirer->site, rules, properties, &count, err);

    log_debug("expired %" PRIu64 " snapshots of %s", count, expirer->site->location);
    arena_free(&arena);
    return ok;
}

bool expirer_expire_snapshots(Expirer *expirer, const ExpiryRules *rules, Error *err)
{
    CullRules pinned = cull_rules(rules, rules->pins);
    Cull cull = cull_choose(metadata_of(expirer), &pinned);
    bool is_worthwhile = thinning_is_worthwhile(cull.ids.count, cull.has_outdated);
    bool ok = !is_worthwhile || expire(expirer, &pinned, err);

    look_later(expirer, &pinned, is_worthwhile ? 0 : cull.ids.count);
    free(cull.ids.items);
    return ok;
}

static bool sweep_is_due(const Expirer *expirer, Retention retention)
{
    return now_ms() - expirer->swept_ms >=
           MIN_OF(MAX_OF(retention.orphan_age_ms, SWEEP_INTERVAL_MS_MIN), SWEEP_INTERVAL_MS_MAX);
}

static bool cleaning_is_due(const Expirer *expirer, Retention retention)
{
    bool has_notices = (expirer->has_expired && !expirer->has_listed) ||
                       expirer->noticed_ms <= now_ms() - retention.removal_delay_ms;

    return expirer->chore == NULL &&
           ((has_notices && clock_monotonic_ms() >= expirer->rests_until_ms) ||
            sweep_is_due(expirer, retention)) &&
           cull_is_allowed(metadata_of(expirer));
}

static bool clean(void *argument, Error *err)
{
    Cleaning *cleaning = argument;
    int64_t started_ms = clock_monotonic_ms();

    cleaning->has_removed = removal_run(cleaning->site, &cleaning->removal, err);
    cleaning->work_ms = clock_monotonic_ms() - started_ms;
    return cleaning->has_removed &&
           (!cleaning->sweeps || sweep_run(cleaning->site, &cleaning->sweep, err));
}

/* Our data files in flight were written after the table was opened. Our other files are written
 * after this call, since no commit is under way. The store's clock may be behind ours, though. */
static Sweep plan_sweep(const Expirer *expirer, int64_t age_ms)
{
    int64_t skew_ms = MIN_OF(MAX_OF(age_ms, SKEW_MS_MIN), SKEW_MS_MAX);

    return (Sweep){.before_ms = now_ms() - MAX_OF(age_ms, skew_ms),
                   .ours_before_ms = expirer->opened_ms - skew_ms};
}

static void start_cleaning(Expirer *expirer, Retention retention)
{
    expirer->cleaning = (Cleaning){
        .site = expirer->site,
        .sweeps = sweep_is_due(expirer, retention),
        .removal = {.before_us = removal_due_before_us(retention.removal_delay_ms)},
        .sweep = plan_sweep(expirer, retention.orphan_age_ms),
    };
    expirer->noticed_ms = INT64_MAX;
    expirer->has_listed = true;
    expirer->chore =
        chore_start(expirer->pool, expirer->context->cancel, clean, &expirer->cleaning);
}

static bool record_sweep(Expirer *expirer, Error *err)
{
    const FileTotal *orphans = &expirer->cleaning.sweep.removed;
    Arena arena = {0};
    bool ok = side_commit_property(expirer->context->ledger, swept_property(expirer, &arena), err);

    log_write(orphans->files > 0 ? LOG_INFO : LOG_DEBUG,
              "removed %" PRIu64 " orphaned files, of %" PRIu64 " bytes, from %s", orphans->files,
              orphans->bytes, expirer->site->location);
    arena_free(&arena);
    return ok;
}

static bool end_cleaning(Expirer *expirer, Retention retention, Error *err)
{
    const Cleaning *cleaning = &expirer->cleaning;
    bool ok = chore_finish(expirer->chore, err);
    int64_t next_us = cleaning->has_removed ? cleaning->removal.next_us : 0;
    int64_t rest_ms =
        MAX_OF(retention.removal_delay_ms / REMOVALS_PER_DELAY, cleaning->work_ms * REST_PER_WORK);

    expirer->chore = NULL;
    if (next_us != INT64_MAX)
        expirer->noticed_ms = MIN_OF(expirer->noticed_ms, next_us / 1000 + 1);
    expirer->rests_until_ms =
        clock_monotonic_ms() + (cleaning->has_removed ? rest_ms : MAX_OF(rest_ms, RETRY_MS));
    log_debug("removed %" PRIu64 " files of expired snapshots from %s",
              cleaning->removal.removed.files, expirer->site->location);
    if (cleaning->sweeps)
        expirer->swept_ms = now_ms();
    return ok && (!cleaning->sweeps || record_sweep(expirer, err));
}

static bool cleaning_has_ended(const Expirer *expirer)
{
    return expirer->chore != NULL && chore_has_ended(expirer->chore);
}

bool expirer_removal_is_due(const Expirer *expirer, const ExpiryRules *rules)
{
    return cleaning_has_ended(expirer) || cleaning_is_due(expirer, rules->retention) ||
           trimmer_is_due(expirer->trimmer, rules);
}

bool expirer_tend_removal(Expirer *expirer, const ExpiryRules *rules, Error *err)
{
    if (cleaning_has_ended(expirer) && !end_cleaning(expirer, rules->retention, err))
        return false;
    if (cleaning_is_due(expirer, rules->retention))
        start_cleaning(expirer, rules->retention);
    return trimmer_tend(expirer->trimmer, rules, err);
}

bool expirer_removal_is_under_way(const Expirer *expirer)
{
    return expirer->chore != NULL || trimmer_is_under_way(expirer->trimmer);
}
