/* A table's rows as they stand, committed or not: its files, their deletes and their index.
 *
 * The committed files are listed once, just before the first change. No delta exists until then, so
 * no commit can be adding to that list, and from then on this side follows its own changes and asks
 * the ledger no more. Deletes and runs are read only when a key is first looked for. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_TABLE_ROWS_H
#define WALBERG_LAKE_ICEBERG_ROWS_TABLE_ROWS_H

#include "lake/iceberg/rows/data_writer.h"

typedef struct TableRows TableRows;

/* What one round did. The holder owns the files and the trail. */
typedef struct {
    bool removes_all;
    LIST(WrittenFile *) files;
    SchemaTrail schemas; /* empty if the schema stayed */
} RowDelta;

/* Reads nothing. A shared table only grows, so it keeps neither an index nor a list of files. */
TableRows *table_rows_create(const TableContext *context, TableSharing sharing);

/* Removes the files that were never sealed. */
void table_rows_free(TableRows *rows);

/* Any thread may call these three. */
const TableContext *table_rows_context(const TableRows *rows);
void table_rows_init_shape(const TableRows *rows, const Schema *schema,
                           const Arrangement *arrangement, RowShape *out);
DataWriter *table_rows_writer(const TableRows *rows, RowShape *shape);

/* Valid until the rows evolve. */
RowShape *table_rows_shape(TableRows *rows);

/* As table_evolve. */
MUST_CHECK bool table_rows_evolve(TableRows *rows, const Schema *schema,
                                  const Arrangement *arrangement, Error *err);

/* As table_warm. */
MUST_CHECK bool table_rows_warm(TableRows *rows, bool will_search, size_t memory_bytes, Error *err);

/* Takes the files of a finished writer. */
MUST_CHECK bool table_rows_adopt(TableRows *rows, DataWriter *writer, Error *err);

/* As run_probe, over the whole table. The files that it visits stay until the table is cleared,
 * and can be read until the round is sealed. */
MUST_CHECK bool table_rows_probe(TableRows *rows, KeyProbe *probes, size_t count, ProbeVisit *visit,
                                 void *context, Error *err);

MUST_CHECK bool table_rows_clear(TableRows *rows, Error *err);

/* `out` owns no memory if it has no files and no schemas. */
MUST_CHECK bool table_rows_seal(TableRows *rows, RowDelta *out, Error *err);

#endif
