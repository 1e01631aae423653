/* What the policies for data files and for delete files share, as they go through the partitions.
 */
#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_CHOOSER_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_CHOOSER_H

#include "lake/iceberg/upkeep/parcel.h"
#include "lake/iceberg/upkeep/policy.h"

#define DEAD_BYTES_MIN (64 * KIB) /* less is not worth a commit while the partition is in use */

enum {
    DEAD_SHARE = 16, /* the higher, the quicker scans are, and the more is written */
    MERGED_FILES_MIN = 8,
    /* Writing them holds up a round, by some milliseconds for each 100,000. */
    RETIRED_ROWS_MAX = 1 << 21,
};

/* When files of rising sizes are merged. */
typedef struct {
    size_t count_min;
    double largest_to_rest; /* the most that this may be */
} Tier;

typedef struct {
    void *file;
    uint64_t size; /* the bytes of live rows, or the rows of a delete file */
    uint64_t dead_rows;
    bool is_taken;
} Item;

typedef LIST(Item) Items;

typedef struct {
    const Policy *policy;
    const FileSet *set;
    bool purges; /* every deleted row must go */
    uint64_t bytes_left;
    uint64_t rows_left;
    Choice choice;

    const Parcel *parcel;
    bool is_idle;
    Items items; /* of the parcel */
} Chooser;

bool chooser_may_take(const Chooser *chooser, const LiveFile *file);

/* Whether work of that weight is for its effort. */
bool chooser_is_meant(const Chooser *chooser, bool is_light);

/* The smallest first. */
void items_sort(Items *items);

/* How many of the smallest to merge, within `size_max` together. Sets `*size` to what they have. */
size_t tier_count(const Item *items, size_t count, Tier tier, uint64_t size_max, uint64_t *size);

#endif
