/* What the files behind catalog.h share: one reading of the catalog. */
#ifndef WALBERG_SOURCE_MYSQL_CATALOG_READING_H
#define WALBERG_SOURCE_MYSQL_CATALOG_READING_H

#include "source/mysql/catalog/choice.h"
#include "source/mysql/catalog/layout.h"

typedef struct {
    const MyServer *server;
    MyConnection *connection;
    Arena *arena; /* of the definitions */
    Arena scratch;
    bool has_column_grants; /* so that information_schema may show only some of a table's columns */
} MyReading;

/* Zeroed but for the definition's name, until it is read. */
typedef struct {
    MyDefinition definition;
    bool is_listed;    /* by information_schema.tables */
    bool is_rowless;   /* a view or a sequence */
    bool is_gone;      /* for certain */
    size_t seen_count; /* of columns, with those that are left out */
} MyFinding;

/* Sets the session up. End it whatever the result. */
MUST_CHECK bool my_reading_begin(MyReading *reading, Error *err);
void my_reading_end(MyReading *reading);

/* A name as we know it, from a result's first two cells. It may borrow them. */
MyName my_reading_name(MyReading *reading, const Slice *cells);

/* A condition that holds for those tables, which are sorted, and perhaps for others. */
const char *my_reading_filter(MyReading *reading, const MyFinding *findings, size_t count);

/* The one that a row with a table's name is about, or NULL. */
MyFinding *my_reading_find(MyReading *reading, MyFinding *findings, size_t count,
                           const Slice *cells);

/* ERROR_NOT_FOUND if there is no such table, and ERROR_USAGE if the server will not show it. */
MUST_CHECK bool my_reading_layout(MyReading *reading, MyName table, Arena *arena, MyLayout *out,
                                  Error *err);

/* These two take findings in the order of their names, and a fixed number of queries for all that
 * are ordinary. */
MUST_CHECK bool my_details_read(MyReading *reading, MyFinding *findings, size_t count, Error *err);

typedef struct MyLineage MyLineage;

/* `*lineage` starts as NULL, and keeps what was learnt for the next call. */
MUST_CHECK bool my_ancestors_read(MyReading *reading, MyLineage **lineage, MyFinding *findings,
                                  size_t count, Error *err);

/* Takes NULL. */
void my_lineage_free(MyLineage *lineage);

#endif
