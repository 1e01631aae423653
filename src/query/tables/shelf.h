/* The insides of a shelf and of a moment's tables, for the files of this folder. */
#ifndef WALBERG_QUERY_TABLES_SHELF_H
#define WALBERG_QUERY_TABLES_SHELF_H

#include "base/errand.h"
#include "lake/reading.h"
#include "query/tables/file_cache.h"
#include "query/tables/moment.h"
#include "query/tables/oid_registry.h"
#include "query/tables/unpacked.h"

struct Shelf {
    ShelfOptions options;
    Cache *cache;
    LakeReader *reader;
    OidRegistry *oids;
    FileCache *files;
    Unpacker *unpacker;
};

/* Every relation that a moment gives is one of these. */
typedef struct {
    Relation relation;
    const TableVersion *version;
    const TableSnapshot *snapshot; /* NULL if it has no rows */
    TableColumns columns;          /* one for each of the relation's */
    /* Why its rows cannot be read at this moment, though it can be described; otherwise NULL. */
    const SqlError *obstacle;
} MomentTable;

Shelf *moment_shelf(const Moment *moment);

/* Between these two the thread's waits for the lake end with the interrupt. `ok` is passed on, and
 * a failure that the interrupt has caused gets its words. */
typedef struct {
    const Interrupt *interrupt;
    Errand errand;
    const Errand *before;
} ShelfVisit;

void shelf_enter(Shelf *shelf, const Interrupt *interrupt, ShelfVisit *visit);
MUST_CHECK bool shelf_leave(ShelfVisit *visit, bool ok, SqlError *err);

/* Gives a state, and the table's name, to an error of the lake's. Returns false. */
bool shelf_blame(TableName name, SqlError *err);

#endif
