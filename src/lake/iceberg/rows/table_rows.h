/* A table's rows as they stand, committed or not: its files, their deletes and their index.
 *
 * The committed files are listed once, just before the first change. No delta exists until then, so
 * no commit can be adding to that list, and from then on this side follows its own changes. Deletes
 * and runs are read only when a stored row is first looked for. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_TABLE_ROWS_H
#define WALBERG_LAKE_ICEBERG_ROWS_TABLE_ROWS_H

#include "lake/iceberg/rows/data_writer.h"
#include "lake/iceberg/rows/row_delta.h"

typedef struct TableRows TableRows;

/* Reads nothing. Only an owned table keeps an index and a list of files. */
TableRows *table_rows_create(const TableContext *context, TableSharing sharing);

/* Removes the files that were never sealed. */
void table_rows_free(TableRows *rows);

/* Any thread may call these four. */
const TableContext *table_rows_context(const TableRows *rows);
void table_rows_init_shape(const TableRows *rows, const Schema *schema,
                           const Arrangement *arrangement, RowShape *out);
bool table_rows_wants_index(const TableRows *rows, const RowShape *shape);
DataWriter *table_rows_writer(const TableRows *rows, RowShape *shape);

/* Valid until the rows evolve. */
RowShape *table_rows_shape(TableRows *rows);

/* For the rows of a batch of changes. It must be adopted or freed before the rows evolve. */
DataWriter *table_rows_change_writer(TableRows *rows);

/* As table_evolve. */
MUST_CHECK bool table_rows_evolve(TableRows *rows, const Schema *schema,
                                  const Arrangement *arrangement, Error *err);

/* As table_warm. */
MUST_CHECK bool table_rows_warm(TableRows *rows, bool will_search, size_t memory_bytes, Error *err);

/* Takes the files of a finished writer. */
MUST_CHECK bool table_rows_adopt(TableRows *rows, DataWriter *writer, Error *err);

/* How the rows of earlier rounds are deleted. Those of the open one always go by position. */
typedef enum {
    SEARCH_BY_POSITION,
    SEARCH_BY_KEY,  /* they are found all the same, and only noted as deleted */
    SEARCH_BLINDLY, /* by key, and they are not looked for */
} Search;

/* Makes ready for probing. `needs_versions` is whether stored rows will be read. */
MUST_CHECK bool table_rows_prepare(TableRows *rows, bool needs_versions, Search *out, Error *err);

/* As run_probe, once the rows are prepared. The files that it visits stay, and can be read, until
 * the table is cleared or the round is sealed. */
void table_rows_probe(TableRows *rows, KeyProbe *probes, size_t count, ProbeVisit *visit,
                      void *context);

/* Deletes from earlier rounds the keys of `deleted[0..count)`, which are rows of `batch`. */
MUST_CHECK bool table_rows_delete_keys(TableRows *rows, const Batch *batch, const uint32_t *deleted,
                                       size_t count, Error *err);

/* Adds the files that have live rows, with all their deletes noted. They stay as the visited do. */
MUST_CHECK bool table_rows_list_live(TableRows *rows, DataFileList *out, Error *err);

MUST_CHECK bool table_rows_clear(TableRows *rows, Error *err);

/* The same, where the files that are adopted next were made from those that go. */
MUST_CHECK bool table_rows_clear_for_recast(TableRows *rows, Error *err);

MUST_CHECK bool table_rows_seal(TableRows *rows, RowDelta *out, Error *err);

/* The rest is for a compaction, between two rounds. */

bool table_rows_has_vectors(const TableRows *rows);
MUST_CHECK bool table_rows_files(TableRows *rows, FileSet **out, Error *err);

/* For files that were added to that set. It takes over their run, which may be NULL. */
MUST_CHECK bool table_rows_index(TableRows *rows, const RowShape *shape, Run *run, Error *err);

/* On a copy-on-write table, merges those of `files` that the set still has, as a round would. `out`
 * must be empty, and stays so on other tables, or if there is nothing to merge. */
MUST_CHECK bool table_rows_merge(TableRows *rows, const DataFileList *files, RowDelta *out,
                                 Error *err);

#endif
