/* The read side of the table format seam: any table of the lake, whoever wrote it. It never writes
 * or syncs, and it remembers what it has parsed. Any thread may call.
 *
 * ERROR_DECISION means that the table is of a kind that walberg cannot read. */
#ifndef WALBERG_LAKE_READING_H
#define WALBERG_LAKE_READING_H

#include "base/cache.h"
#include "lake/catalog_options.h"
#include "lake/scan_plan.h"
#include "lake/stamp.h"
#include "row/batch.h"
#include "store/store.h"

typedef struct LakeReader LakeReader;

/* All that it points to must outlive the reader. */
typedef struct {
    Store *store;
    CatalogOptions catalog;
    Patience *patience;
    Cache *cache;
} LakeReaderOptions;

/* A count is -1 where the writer has not recorded it. */
typedef struct {
    int64_t id;
    int64_t parent_id;       /* 0 for the first */
    int64_t sequence_number; /* rises with each commit; 0 in a table that does not number them */
    int64_t time_ms;
    const char *operation; /* append, overwrite, delete, or replace for the same rows */
    int64_t file_count;
    int64_t stored_rows; /* in the data files, be they deleted or not */
    int64_t delete_file_count;
    int64_t added_rows;
    int64_t dropped_rows; /* in the data files that it removes */
    int64_t deleted_rows; /* that it marks as deleted; -1 too if it deletes by equality */
} TableSnapshot;

/* A table as it was loaded. It never changes. Give it up with cached_release. */
typedef struct {
    Cached cached;
    const struct ReadFormat *format;
    const char *uuid; /* "" if it has none */
    const char *location;
    const TableSnapshot *snapshots; /* oldest first */
    size_t snapshot_count;
    const TableSnapshot *current; /* NULL if it has none */
} TableVersion;

MUST_CHECK bool lake_reader_open(const LakeReaderOptions *options, LakeReader **out, Error *err);

/* Takes NULL. */
void lake_reader_close(LakeReader *reader);

/* Adds the tables of all namespaces to `out`, in any order. Some may turn out to be no tables. */
MUST_CHECK bool lake_reader_list(LakeReader *reader, TableNames *out, Error *err);

/* It has every commit that ended before the call. ERROR_NOT_FOUND only if there is no such table.
 */
MUST_CHECK bool lake_reader_load(LakeReader *reader, TableName name, const TableVersion **out,
                                 Error *err);

/* NULL if it has none with that id. */
const TableSnapshot *version_snapshot(const TableVersion *version, int64_t id);

/* The one that was current at that time. NULL if there was none, or it has expired. */
const TableSnapshot *version_snapshot_at(const TableVersion *version, int64_t time_ms);

/* `pipeline` says whose, of a shared table; it is NULL for an owned one. */
const char *version_note(const TableVersion *version, const char *pipeline, const char *key);

/* The note NOTE_SOURCE_COLUMNS as it was for `snapshot`, or with none as it is now. It may be NULL.
 */
const char *version_source_columns(const TableVersion *version, const TableSnapshot *snapshot);

/* What the snapshot recorded, or with none the table. It has no epoch. */
Stamp version_stamp(const TableVersion *version, const TableSnapshot *snapshot,
                    const char *pipeline);

/* As they were in `snapshot`, or with none as they are now. They borrow from the version too. */
MUST_CHECK bool version_columns(const TableVersion *version, const TableSnapshot *snapshot,
                                Arena *arena, TableColumns *out, Error *err);

/* For a snapshot that has expired, finds one that is known to have the same rows, or gives NULL. */
MUST_CHECK bool lake_reader_find_heir(LakeReader *reader, const TableVersion *version,
                                      int64_t expired_id, const TableSnapshot **out, Error *err);

/* Finds the files of the snapshot that may have rows which pass all the tests. Free `out` whatever
 * the result. ERROR_NOT_FOUND if a file that it needs is gone. */
MUST_CHECK bool lake_reader_plan(LakeReader *reader, const TableVersion *version,
                                 const TableSnapshot *snapshot, ColumnTests tests, ScanPlan *out,
                                 Error *err);

/* A look for recent rows in a table that is only appended to and compacted. */
typedef struct {
    const Schema *schema; /* with the table's ids */
    ColumnTests tests;
    int64_t sequence_number_max; /* what was appended after it may be passed over */
    void (*visit)(void *context, const Batch *rows);
    /* Asked after the files of each commit. If that is known to be an append, the files still to
     * come have only rows that were appended before it. */
    bool (*is_done)(void *context, bool was_append);
    void *context;
} RowSearch;

/* Visits the rows of the current snapshot, the newest commit's first, and reads no more than it
 * must. Rows that fail the tests may be among them, and so may deleted ones. */
MUST_CHECK bool lake_reader_search(LakeReader *reader, const TableVersion *version,
                                   const RowSearch *search, Error *err);

#endif
