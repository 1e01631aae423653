/* Makes inputs of an arranged rig's rows, rewrites them, and checks all that comes out. */
#ifndef WALBERG_TESTS_LAKE_REWRITE_TRIAL_H
#define WALBERG_TESTS_LAKE_REWRITE_TRIAL_H

#include "lake/iceberg/rewrite/rewrite.h"
#include "unit/lake/arranged_rig.h"

typedef struct {
    size_t input; /* SIZE_MAX if it is in none */
    uint32_t row;
    int64_t row_id; /* these two are INT64_MIN for NULL */
    int64_t sequence_number;
    bool is_live;
} TrialPlace;

/* A rewrite, and where each of the rig's rows is before it. */
typedef struct {
    Arranged *arranged;
    RowShape shape;
    DataFileList inputs;
    RewriteOrder order;
    LIST(TrialPlace) places;
    Rewrite result;
} Trial;

void trial_start(Trial *trial, Arranged *arranged, Terms partitioning, Terms order);

/* Asserts that nothing is left in the store or the cache. */
void trial_end(Trial *trial);

/* Writes the rig's rows from `first` on, sorted by `order`, as files that claim `claimed`. */
void trial_add_inputs(Trial *trial, size_t first, Terms partitioning, Terms order, Terms claimed);

/* Puts the inputs in order, deletes one row in `deleted_one_in` or none, and notes the places. */
void trial_settle_inputs(Trial *trial, size_t deleted_one_in);

/* The filter that the checks know of. */
bool trial_keeps_most(const void *context, const Batch *rows, size_t row);

/* Returns how many of the new files do not say that they are sorted. */
size_t trial_rewrite_and_check(Trial *trial);

/* The new files become the inputs, as if they had been committed. */
void trial_go_on_with_result(Trial *trial);

#endif
