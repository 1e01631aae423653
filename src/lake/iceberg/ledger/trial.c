#include "lake/iceberg/ledger/trial.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/iceberg/ledger/ledger_view.h"
#include "lake/iceberg/metadata/metadata_update.h"

/* Always the same, so that a store which lets us remove nothing is left with only one. */
#define TRIAL_FILE "data/walberg-trial.tmp"

bool ledger_try_commit(const Ledger *ledger, Error *err)
{
    static const Property absent = {STAMP_PREFIX "trial", NULL};
    MetadataUpdate update = {.timestamp_ms = clock_wall_us() / 1000, .properties = {&absent, 1}};
    TableMetadata *result;

    if (!catalog_commit(ledger->options.catalog, ledger->name, ledger->view.metadata, &update,
                        &result, err))
        return err->kind == ERROR_CONFLICT;
    metadata_free(result);
    return true;
}

static bool try_files(const Ledger *ledger, Error *err)
{
    Store *store = ledger->options.store;
    char *location = text_format("%s/" TRIAL_FILE, ledger->location);
    bool ok = store_put(store, location, slice_of_text("trial"), STORE_PUT_ADVISORY, err);
    Error removal;

    if (ok) {
        ok = store_read(store, location, 0, NULL, 0, err);
        if (!store_delete(store, location, &removal))
            log_error(LOG_DEBUG, &removal);
    }
    free(location);
    return ok;
}

bool ledger_try_table(const LedgerOptions *options, TableName name, TableSharing sharing,
                      Error *err)
{
    Ledger *ledger;

    if (!ledger_open(options, name, sharing, &ledger, err))
        return false;
    bool ok = try_files(ledger, err) && ledger_try_commit(ledger, err);

    ledger_close(ledger);
    return ok;
}
