/* Finds out whether a table can be written, and changes nothing that a reader or a writer minds. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_TRIAL_H
#define WALBERG_LAKE_ICEBERG_LEDGER_TRIAL_H

#include "lake/iceberg/ledger/ledger.h"

/* Makes a commit that only removes a property which no table has. So it does no harm whenever it
 * lands, before or after another whose outcome is unknown. A conflict counts as a success. */
MUST_CHECK bool ledger_try_commit(const Ledger *ledger, Error *err);

/* As lake_try_table. */
MUST_CHECK bool ledger_try_table(const LedgerOptions *options, TableName name, TableSharing sharing,
                                 Error *err);

#endif
