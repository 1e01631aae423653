#include "lake/iceberg/expiry/snapshots.h"

#include "base/clock.h"
#include "base/log.h"
#include "lake/iceberg/expiry/notice.h"
#include "lake/iceberg/expiry/side_commit.h"

typedef struct {
    const Site *site;
    const CullRules *rules;
    Properties properties;
    uint64_t count;
} Attempt;

/* One that stays is harmless, and is removed when it is due. */
static void withdraw(const Site *site, const char *notice)
{
    Error err;

    if (!store_delete(site->store, notice, &err))
        log_debug("an unused file stays in the lake: %s", err.message);
}

static bool try_once(Ledger *ledger, void *context, Error *err)
{
    Attempt *attempt = context;
    const TableMetadata *metadata = ledger_metadata(ledger);
    Cull cull = cull_choose(metadata, attempt->rules);
    SideCommit commit = {.expired = cull.ids.items,
                         .expired_count = cull.ids.count,
                         .properties = attempt->properties};
    char *notice = NULL;
    bool ok = cull.ids.count == 0 ||
              (notice_write(attempt->site, metadata, &cull, clock_wall_us(), &notice, err) &&
               ledger_commit_aside(ledger, &commit, err));

    if (ok)
        attempt->count = cull.ids.count;
    else if (!commit.may_be_made)
        withdraw(attempt->site, notice);
    free(notice);
    free(cull.ids.items);
    return ok;
}

bool snapshots_expire(Ledger *ledger, const Site *site, const CullRules *rules,
                      Properties properties, uint64_t *count, Error *err)
{
    Attempt attempt = {site, rules, properties, 0};
    bool ok = side_commit_persist(ledger, try_once, &attempt, err);

    *count += attempt.count;
    return ok || error_wrap(err, "expiring snapshots");
}
