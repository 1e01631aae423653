/* A lake and a cache in a temporary folder, with one table. */
#ifndef WALBERG_TESTS_LAKE_TABLE_RIG_H
#define WALBERG_TESTS_LAKE_TABLE_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lake/lake.h"

typedef LIST(const char *) RigPaths;

typedef struct {
    Arena arena;
    const char *folder;
    Flag cancel;
    LakeOptions options; /* a change counts from the next rig_create or rig_reopen */
    Lake *lake;
    TableSharing sharing;
    Table *table;
    ApplyReport report;
    unsigned commit_count;
    int real_stderr;
    Error err;
} Rig;

#define RIG_TABLE ((TableName){"public", "t"})
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

/* For calls that report into the rig's `err`. */
#define RIG_OK(rig, call) rig_expect_success(rig, call, __FILE__, __LINE__)
void rig_expect_success(const Rig *rig, bool ok, const char *file, int line);
void rig_expect_error(const Rig *rig, ErrorKind kind, const char *in_message, const char *in_hint);

int rig_setup(void **state);
int rig_teardown(void **state);

void rig_create(Rig *rig, const Schema *schema);

/* Closes the table and the lake, then opens both and claims the table. */
void rig_reopen(Rig *rig);

/* Applies the changes, and leaves the batch empty. */
void rig_apply(Rig *rig, ChangeBatch *changes);

/* Returns a finished load of these rows. */
TableLoad *rig_load(Rig *rig, const Batch *rows);

/* Seals and commits the round. */
void rig_commit(Rig *rig);

/* The files under the rig's folder whose paths match, in order of name. */
RigPaths rig_find(Rig *rig, const char *pattern);

void rig_delete_cache(const Rig *rig);
void rig_flip_byte(const char *path, uint64_t offset_modulo_size);

/* Gathers what is logged between the two calls. */
void rig_start_log(Rig *rig);
const char *rig_end_log(Rig *rig);

#endif
