/* No reply to a transaction is bound to name the table at fault, so each is asked to take a commit
 * alone. That commit only removes a property which no table has. It does no harm whenever it lands,
 * before or after a transaction whose outcome is unknown. */
#include "lake/iceberg/ledger/culprits.h"

#include "base/clock.h"
#include "base/log.h"

typedef struct {
    Commit *commit;
    bool is_refused;
} Trial;

static bool try_table(void *trials, size_t item, Error *err)
{
    static const Property absent = {STAMP_PREFIX "probe", NULL};
    Trial *trial = &((Trial *)trials)[item];
    const Ledger *ledger = trial->commit->ledger;
    MetadataUpdate update = {.timestamp_ms = clock_wall_us() / 1000, .properties = {&absent, 1}};
    TableMetadata *result;

    if (catalog_commit(ledger->options.catalog, ledger->name, ledger->view.metadata, &update,
                       &result, err)) {
        metadata_free(result);
        return true;
    }
    log_error(LOG_DEBUG, err);
    trial->is_refused = err->kind != ERROR_CONFLICT;
    return true;
}

static bool has_culprit(const Commit *commits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (commits[i].is_culprit)
            return true;
    return false;
}

static void mark_refused(const Trial *trials, size_t count, Error *err)
{
    const Ledger *first = NULL;
    size_t refused = 0;

    for (size_t i = 0; i < count; i++)
        refused += trials[i].is_refused;
    for (size_t i = count; refused < count && i-- > 0;) {
        trials[i].commit->is_culprit = trials[i].is_refused;
        if (trials[i].is_refused)
            first = trials[i].commit->ledger;
    }
    if (first != NULL)
        error_format_context(err, "the catalog takes no commit to %s.%s", first->name.space,
                             first->name.name);
}

void culprits_find(Commit *commits, size_t count, Error *err)
{
    if (err->kind == ERROR_CONFLICT || has_culprit(commits, count))
        return;
    Trial *trials = NEW_ARRAY(Trial, count);
    Error unused;

    for (size_t i = 0; i < count; i++)
        trials[i].commit = &commits[i];
    CHECK(pool_for_each(commits->ledger->options.pool, count, try_table, trials, &unused));
    mark_refused(trials, count, err);
    free(trials);
}
