/* The files that hold the versions of a table, for the catalogs that have no server to write them.
 */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_METADATA_FILE_H
#define WALBERG_LAKE_ICEBERG_CATALOG_METADATA_FILE_H

#include "lake/iceberg/catalog/catalog_driver.h"
#include "lake/iceberg/metadata/metadata.h"

/* Of the file `name` in the table's metadata folder. */
const char *metadata_file_location(const TableMetadata *metadata, const char *name, Arena *arena);

/* Gives what catalog_load or catalog_peek would. `cure` is the hint for a file that is corrupt. */
MUST_CHECK bool metadata_file_read(Store *store, const char *file, LoadManner manner,
                                   const char *cure, TableMetadata **out, Error *err);

/* Records `file` in `metadata`, whatever the result. */
MUST_CHECK bool metadata_file_write(Store *store, TableMetadata *metadata, const char *file,
                                    StorePut how, Error *err);

/* Whether the file that `metadata` came from is still there, with the same bytes. */
MUST_CHECK bool metadata_file_is_intact(Store *store, const TableMetadata *metadata,
                                        bool *is_intact, Error *err);

/* Whether a file of that name, in the table's metadata folder, is a version before `base`. */
typedef bool MetadataIsEarlier(const char *name, const TableMetadata *base);

/* Removes the files that the version after `base` drops from its log, if the table asks for that.
 * Each version repeats all the snapshots, so keeping every one would take room by the square of the
 * commits. A file that stays does no harm, so a failure is only logged.
 *
 * Call it once `base` is known to be current, and no later than the commit. If that fails, the log
 * names a few files that are gone, which no reader needs. The other order would leave files that
 * nothing names. */
void metadata_file_remove_unlogged(Store *store, const TableMetadata *base,
                                   const TableMetadata *next, MetadataIsEarlier *is_earlier);

#endif
