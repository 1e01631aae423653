/* Random rows of every type, and what it takes to write them arranged and to read them back. Its
 * idea of an order is its own, and goes by values. */
#ifndef WALBERG_TESTS_LAKE_ARRANGED_RIG_H
#define WALBERG_TESTS_LAKE_ARRANGED_RIG_H

#include "lake/iceberg/rows/data_writer.h"
#include "unit/lake/table_rig.h"

/* Columns, whose ids are one more. */
enum {
    COLUMN_NUMBER, /* the key: the row's number in `rows` */
    COLUMN_INT,
    COLUMN_TEXT,
    COLUMN_LIST,
};

typedef struct {
    Rig *rig;
    uint64_t random;
    LedgerOptions ledger_options;
    TableContext context;
    RunFolder folder;
    const Schema *schema;
    Batch rows;
} Arranged;

#define ARRANGED_TEST(test) cmocka_unit_test_setup_teardown(test, arranged_setup, arranged_teardown)
int arranged_setup(void **state);
int arranged_teardown(void **state);

/* Adds rows whose values often tie. */
void arranged_add_random(Arranged *arranged, size_t count);

/* Adds a row whose other columns are NULL. */
void arranged_add(Arranged *arranged, int32_t number, Slice text);

Terms arranged_draw_terms(Arranged *arranged, size_t count, bool is_order);
void arranged_init_shape(Arranged *arranged, Terms partitioning, Terms order, RowShape *out);

/* Compares two of `rows`. */
int arranged_compare(const Arranged *arranged, Terms terms, size_t a, size_t b);

/* Sorts row numbers by the terms, and keeps the order of those that tie. */
void arranged_sort(const Arranged *arranged, Terms terms, uint32_t *numbers, size_t count);

/* Asserts that a row of `batch` is the one of `rows` that its key names, and returns that key. */
uint32_t arranged_check_row(const Arranged *arranged, const Batch *batch, size_t row);

/* Appends a file's rows to `out`, and asserts that they are whole and of the file's partition. */
void arranged_read(Arranged *arranged, const DataFile *file, const Schema *wanted, Batch *out);

/* Asserts that the run has each row's key, with its file and place. */
void arranged_check_run(Arranged *arranged, const RowShape *shape, const DataFileList *files,
                        const Run *run);

/* The descriptors that are open on files in the cache with no name. */
size_t arranged_scratch_count(const Arranged *arranged);

#endif
