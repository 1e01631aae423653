/* A source's tables, and the news by which it tells what becomes of them.
 *
 * A table is known by its name, and keeps its index for as long as the source is open, whatever
 * is dropped, made or renamed under that name. New names get the next index. */
#ifndef WALBERG_SOURCE_TABLE_H
#define WALBERG_SOURCE_TABLE_H

#include <stdatomic.h>

#include "base/error.h"
#include "row/column.h"
#include "row/schema.h"

/* What the lake must keep, beside a table's position. */
typedef struct {
    const char *table;   /* for source_resume, in the source's own terms */
    const char *columns; /* for readers, as source_columns_format gives them */
} SourceDescription;

/* Fails, for one that is of a later version than ours. */
bool source_description_refuse_newer(Error *err);

/* What the rows that are there already get in a column that is added. */
typedef struct {
    uint32_t origin;
    Column value; /* one row, of the column's type */
} SourceInitial;

/* One version of a table. It never changes, and any thread may hold it. Of a table that cannot be
 * mirrored it has only the names. A driver's own structure begins with it. */
typedef struct SourceTable {
    size_t index;
    const char *space; /* the schema or database that it is in */
    const char *name;
    const char *label;    /* the two, joined by a dot */
    const char *identity; /* stays through a rename, and the fields' origins count within it */
    Schema schema;
    SourceDescription description;
    bool is_log_only; /* a copy would lack what the log has lost, so a recast must serve instead */
    LIST(SourceInitial) initials; /* they count only for columns that the mirror lacks so far */

    atomic_uint holders;
    Arena arena;
    const struct SourceTable *lenders[2]; /* the versions that it borrows from, and holds */
} SourceTable;

/* Zeroed but for its one holder. `size` is that of the driver's structure. */
void *source_table_create(size_t size);

/* Copies the value, while the version is still being made. */
void source_table_add_initial(SourceTable *table, uint32_t origin, const Column *from, size_t row);

/* NULL if the column is added empty. */
const Column *source_table_initial(const SourceTable *table, uint32_t origin);

/* Both take NULL. */
const SourceTable *source_table_hold(const SourceTable *table);
void source_table_release(const SourceTable *table);

/* Holds `table`, and releases what was there. */
void source_table_replace(const SourceTable **holder, const SourceTable *table);

typedef enum {
    /* Its changes keep it equal. From one version to the next, columns may be dropped, renamed, or
     * added, empty or with an initial value. One that keeps its origin may change its type as
     * cast_widens allows. Where the lake cannot read old files that way, the mirror is recast: its
     * rows are written again. */
    TABLE_FOLLOWS,
    /* The same, but it has new parts with rows that the log lacks. Nothing may be committed. */
    TABLE_GROWS,
    /* A snapshot from now on gives those rows, and nothing else. */
    TABLE_WANTS_PARTS,
    /* It will need a copy, so nothing may be committed. But it has a change log, for which its
     * changes still come, for as long as they are of this version. */
    TABLE_DRAINS,
    /* What was not committed is void, and no more changes come. */
    TABLE_IS_STALE,
    /* The same up to here. A snapshot from now on, and the changes after it, make it equal. */
    TABLE_WANTS_COPY,
    /* Its changes come again from the start of the log. Nothing may be committed, and the log is
     * held for it. This and the next are of a source that has only a log. */
    TABLE_REPLAYS,
    /* It cannot go past some change. What was not committed never will be, and the log is held. */
    TABLE_IS_HALTED,
    /* No table to mirror has its name. It has had its last changes. */
    TABLE_HAS_ENDED,
    /* The same, but what was not committed is void. */
    TABLE_IS_GONE,
} TableStatus;

/* How a table stands from this point of the stream. It may repeat the last news. */
typedef struct {
    TableStatus status;
    const SourceTable *table; /* hold it to keep it */
    const char *position;     /* of the change, or a little later; NULL if there is no stream */
    const char *cause;        /* why it does not follow, as in "its key is another" */
    const Error *obstacle;    /* what keeps it stale or growing, or NULL */
    uint64_t request;         /* rises whenever a copy or parts need a new snapshot */
    /* It follows, or will after its copy, but for this cause may have changes that the log lacks.
     */
    const Error *doubt;
    bool is_drained;   /* its changes until it stopped draining, or ended, are right for its log */
    bool starts_empty; /* its rows so far are void, and the changes from here on make it equal */
} TableNews;

#endif
