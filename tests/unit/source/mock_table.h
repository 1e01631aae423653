/* One table of a Postgres server, as DDL leaves it. It begins with the key `id` and one leaf.
 *
 *   add NAME TYPE            add-filled NAME TYPE      with a default for the old rows
 *   drop NAME                add-generated NAME TYPE   which the log leaves out
 *   rename NAME NAME         ungenerate NAME           DROP EXPRESSION
 *   retype NAME TYPE         convert NAME TYPE         with a USING that changes every value
 *   default NAME             vacuum                    VACUUM FULL
 *   attach NUMBER            a partition, whose columns the number shuffles unless it is 0
 *   detach                   the last one
 *   move                     gives the table another name, or its own back */
#ifndef WALBERG_TESTS_UNIT_SOURCE_MOCK_TABLE_H
#define WALBERG_TESTS_UNIT_SOURCE_MOCK_TABLE_H

#include "source/postgres/placement.h"

enum {
    MOCK_NUMBERS_MAX = 64,
    MOCK_LEAVES_MAX = 4,
    MOCK_WORD_SIZE = 16,
};

typedef struct {
    const char *name;
    uint32_t oid;
    uint32_t base_oid; /* differs for a domain */
    int32_t modifier;
    uint32_t stored_as; /* among those that share it, no rewrite is needed unless values are cut */
    uint32_t prints_as;
} MockType;

typedef struct {
    char name[MOCK_WORD_SIZE];
    const MockType *type;
    bool is_dropped;
    bool is_generated;
    bool has_missing;
    uint32_t version;
    uint32_t default_oid;
    uint32_t filling; /* changes when all rows get values that the log does not show; 0 till then */
} MockColumn;

typedef struct {
    PgLeaf leaf;
    uint8_t numbers[MOCK_NUMBERS_MAX]; /* in its own order */
    size_t count;
} MockLeaf;

/* Plain data. */
typedef struct {
    MockColumn columns[MOCK_NUMBERS_MAX]; /* by number */
    uint32_t highest;
    MockLeaf leaves[MOCK_LEAVES_MAX];
    size_t leaf_count;
    bool has_moved;
    uint32_t xid; /* of the open transaction; raise it to begin another */
    uint32_t last_oid;
} MockTable;

typedef struct {
    char verb[MOCK_WORD_SIZE];
    char first[MOCK_WORD_SIZE];
    char second[MOCK_WORD_SIZE];
} Statement;

/* Takes the next of the statements that semicolons part. Returns false at the end. */
bool statement_next(const char **script, Statement *out);

MockTable mock_table_make(void);

/* Returns false, and changes nothing, where Postgres would refuse. */
bool mock_table_alter(MockTable *table, const Statement *statement);

/* Each statement is a transaction, and must succeed. */
void mock_table_run(MockTable *table, const char *script);

/* Whether the log has the column. */
bool mock_table_shows(const MockTable *table, uint32_t number);

/* As a plan would have it, but for pg_table_finish. */
PgTable *mock_table_plan(const MockTable *table);

/* As a relation message has it, with the types that the catalog of `present` resolves. Its numbers
 * are the true ones. */
Sighting mock_table_describe(const MockTable *table, size_t leaf, const MockTable *present,
                             Arena *arena);

/* Whether the version's column reads values of that type as they were meant. */
bool mock_type_fits(const MockType *type, const PgTable *version, size_t column);

#endif
