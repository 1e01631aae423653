/* A table's columns, what a scan asks of them, and the Parquet files that it must then read. */
#ifndef WALBERG_LAKE_SCAN_PLAN_H
#define WALBERG_LAKE_SCAN_PLAN_H

#include "base/arena.h"
#include "row/type.h"

typedef enum {
    SHAPE_PLAIN,
    SHAPE_LIST,   /* its one member is the element */
    SHAPE_MAP,    /* its members are the key and the value */
    SHAPE_STRUCT, /* its members are its fields */
} ColumnShape;

/* Files are matched to it by `id`, at every level. What a file lacks is NULL there. */
typedef struct TableColumn {
    const char *name;
    int32_t id;
    bool required;
    unsigned key_place; /* from 1; 0 if it is no part of the key */
    ColumnShape shape;
    Type type; /* of a plain one; an older file may have a narrower type */
    const struct TableColumn *members;
    size_t member_count;
} TableColumn;

typedef struct {
    const TableColumn *items;
    size_t count;
} TableColumns;

/* A value of a column. Which part counts follows from the column's type. */
typedef struct {
    Int128 number; /* as a Column holds it, for all types but those below */
    double real;   /* of a float or a double; never NaN */
    Slice bytes;   /* of a string, a binary or a uuid */
} TestValue;

typedef enum {
    TEST_AT_LEAST, /* which a NaN is */
    TEST_AT_MOST,
    TEST_ONE_OF,
} TestKind;

/* No NULL passes it. Only TEST_ONE_OF has several values. */
typedef struct {
    const TableColumn *column; /* a plain one */
    TestKind kind;
    const TestValue *values;
    size_t value_count;
} ColumnTest;

typedef struct {
    const ColumnTest *items;
    size_t count;
} ColumnTests;

typedef struct {
    const char *location;
    uint64_t bytes;
    uint64_t live_rows; /* at least one */
    Slice deleted;      /* the numbers of rows, as a portable 32-bit roaring bitmap; or empty */
    /* Columns that are never NULL in it. Where it lacks them, the format has their value. */
    const int32_t *implied_ids;
    size_t implied_count;
} ScanFile;

/* Zeroed is empty. */
typedef struct {
    LIST(ScanFile) files;    /* oldest first */
    uint64_t file_count;     /* of the snapshot, with those that were left out */
    LIST(const void *) held; /* the cached objects that the files borrow from */
} ScanPlan;

void scan_plan_free(ScanPlan *plan);

#endif
