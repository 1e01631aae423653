/* What a table's metadata needs for a change of its arrangement, and for files of a new spec. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_ARRANGEMENT_UPDATE_H
#define WALBERG_LAKE_ICEBERG_METADATA_ARRANGEMENT_UPDATE_H

#include "lake/iceberg/metadata/content_file.h"
#include "lake/iceberg/metadata/table_shape.h"

enum {
    SORT_ORDER_NONE = 0,          /* the id that Iceberg keeps for that */
    LAST_PARTITION_ID_NONE = 999, /* the ids of partition fields start at 1000 */
};

/* The numbers are as they will be. Zeroed is empty. */
typedef struct {
    int64_t format_version;
    json_t *added_specs; /* arrays of those that the base lacks */
    json_t *added_orders;
    int64_t spec_id;
    int64_t order_id;
    int64_t last_partition_id;
} ArrangementUpdate;

typedef struct {
    const Schema *schema;           /* the current one after the commit */
    const Arrangement *arrangement; /* NULL to keep the base's, as far as it fits that schema */
    const NewFile *files;
    size_t count;
} ArrangementWish;

/* `shape` is that of `base`. New specs, fields and orders get the ids that Iceberg's libraries
 * would give. Fails with ERROR_DECISION if Java could not load the result. Free `out` in any case.
 */
MUST_CHECK bool arrangement_update_plan(const TableMetadata *base, const TableShape *shape,
                                        const ArrangementWish *wish, ArrangementUpdate *out,
                                        Error *err);

bool arrangement_update_changes(const ArrangementUpdate *update, const TableMetadata *base);

/* Leaves it empty. */
void arrangement_update_free(ArrangementUpdate *update);

#endif
