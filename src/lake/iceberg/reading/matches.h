/* The rows of a data file that equality deletes mean, as a cached object. A later snapshot mostly
 * only adds deletes, and then only those are read. */
#ifndef WALBERG_LAKE_ICEBERG_READING_MATCHES_H
#define WALBERG_LAKE_ICEBERG_READING_MATCHES_H

#include "lake/iceberg/reading/delete_file.h"

typedef struct {
    Cached cached;
    int64_t sequence_number; /* of the newest delete file that it accounts for */
    uint64_t digest;         /* of all those */
    roaring_bitmap_t *rows;  /* NULL if there are none */
} Matches;

typedef struct {
    const LakeReaderOptions *options;
    const Schema *schema; /* has the fields that the deletes compare */
    const FileEntries *data;
    const FileEntries *deletes;
} MatchRequest;

/* Fills an item of `out` for each data file, with NULL where no deletes apply. What it gives is
 * held, and added to `plan->held` whatever the result. */
MUST_CHECK bool matches_find(const MatchRequest *request, ScanPlan *plan, const Matches **out,
                             Error *err);

#endif
