/* The partition of a file, as bytes that are never stored. They are equal for the files of one
 * partition of one spec, and empty for those of an unpartitioned table.
 *
 * They give the spec by its terms, since a file may be written before the table has that spec. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_PARTITION_H
#define WALBERG_LAKE_ICEBERG_METADATA_PARTITION_H

#include "lake/arrangement.h"

typedef struct {
    /* 0 for the spec of the lowest id that has these terms, which a commit adds if there is none.
     * Otherwise the id of a later one with the same terms, which only another engine makes. */
    int32_t twin_id;
    size_t count;
    Term terms[TERMS_MAX];
    Scalar values[TERMS_MAX]; /* they borrow from the bytes */
} PartitionParts;

/* Start, and then add a value for each term. All NaNs count as one. */
void partition_start(Buffer *out, Terms spec, int32_t twin_id);
void partition_add(Buffer *out, Scalar value);

void partition_unpack(Slice partition, PartitionParts *out);

/* What one call of partition_add gave. It borrows from the bytes. */
Scalar partition_value(Slice bytes);

/* For values of one type. NULL comes first, and NaN last. */
int partition_compare_values(Scalar a, Scalar b);

/* For partitions of one spec: by their first values, then by the next. */
int partition_compare(Slice a, Slice b);

/* The bytes at its start that partition_start gave. */
Slice partition_spec(Slice partition);

/* Whether it is a partition of the spec with these terms and no twin id. */
bool partition_is_of(Slice partition, Terms spec);

/* Whether its spec has no terms, or void ones only. Equality deletes are then for all partitions.
 */
bool partition_is_global(Slice partition);

#endif
