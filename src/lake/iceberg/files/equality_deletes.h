/* Finds the rows that equality deletes mean. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_EQUALITY_DELETES_H
#define WALBERG_LAKE_ICEBERG_FILES_EQUALITY_DELETES_H

#include "lake/iceberg/files/data_file.h"

/* Visits each row of `targets` that one of `deletes` applies to and matches, perhaps several times,
 * and whether or not it is live. A field that `schema` has is read as it is there, since its type
 * may have been promoted. It stays within work_bytes, however many keys there are. */
typedef void EqualityVisit(void *context, DataFile *file, uint32_t row);
MUST_CHECK bool equality_deletes_match(const TableContext *context, const Schema *schema,
                                       const LiveFile *const *deletes, size_t count,
                                       const DataFileList *targets, EqualityVisit *visit,
                                       void *visit_context, Error *err);

#endif
