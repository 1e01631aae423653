/* Parquet files in a temporary folder that passes for remote, with no table around them. */
#ifndef WALBERG_TESTS_UNIT_LAKE_FILE_RIG_H
#define WALBERG_TESTS_UNIT_LAKE_FILE_RIG_H

#include "lake/iceberg/table_context.h"
#include "support/assertions.h"
#include "support/slow_store.h"

typedef struct {
    char *folder;
    Arena arena;
    SlowStore *store;
    LakeOptions options;
    TableContext context; /* as of one who only reads */
    unsigned file_count;
} Shed;

extern Shed shed;

int shed_set_up(void **state);
int shed_tear_down(void **state);
#define SHED_TEST(name) cmocka_unit_test_setup_teardown(name, shed_set_up, shed_tear_down)

/* Stores the bytes under a new name, which ends in "-data" or "-deletes". */
LiveFile shed_put(Content content, Slice bytes, int64_t sequence_number);

/* Frees the rows. Of equality deletes, `schema` has the keys and must outlive the result. */
LiveFile shed_write(Content content, const Schema *schema, Batch *rows, int64_t sequence_number);

/* That of a spec with one term, on field 99. */
Slice shed_partition(TransformKind kind, int value);

#endif
