/* A note that describes a table's rows must go with their snapshot, as the schema does. So when one
 * changes, its old value stays as KEY.until-N, for the snapshots up to sequence number N. It is not
 * in their summaries, which would each repeat it, or could expire while an older snapshot stays. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_NOTE_HISTORY_H
#define WALBERG_LAKE_ICEBERG_LEDGER_NOTE_HISTORY_H

#include "base/arena.h"
#include "lake/iceberg/metadata/metadata.h"

/* Adds to the `properties` of a commit on `base` what it takes, if they change the one called
 * `key`. The new value holds from `sequence_number` on. Old ones go with their last snapshot. */
Properties note_history_keep(const TableMetadata *base, const char *key, int64_t sequence_number,
                             Properties properties, Arena *arena);

/* The value for the snapshot with that sequence number. NULL if there is none. */
const char *note_history_find(const TableMetadata *metadata, const char *key,
                              int64_t sequence_number);

#endif
