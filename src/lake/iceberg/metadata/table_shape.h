/* What a table's metadata says about the form of its files and manifests. It is a copy, so that it
 * can outlast the metadata and go to another thread. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_TABLE_SHAPE_H
#define WALBERG_LAKE_ICEBERG_METADATA_TABLE_SHAPE_H

#include "lake/arrangement.h"
#include "lake/iceberg/metadata/metadata.h"

/* Its value is a word of delete_kind_name. A table without it has position deletes. */
#define DELETES_PROPERTY "walberg.deletes"

typedef struct {
    int64_t id;
    const char *refusal; /* why we cannot follow it; NULL if we can, and the rest is set */
    Terms terms;
    Schema fields;     /* for each term: its name, its id, and the type of its values */
    Slice head;        /* that its partitions start with */
    bool lacks_source; /* a column of its terms has been dropped */
} PartitionSpec;

typedef struct {
    int64_t id;
    Terms terms;
} SortOrder;

typedef struct {
    int64_t format_version;
    int64_t schema_id;
    const char *schema_text; /* its JSON */
    Schema schema;
    Arrangement arrangement; /* a sort order that we cannot follow counts as none */
    const PartitionSpec *specs;
    size_t spec_count;
    const SortOrder *orders; /* those that we can follow */
    size_t order_count;
} TableShape;

/* These fail with ERROR_DECISION for a table that we cannot write, and ERROR_FATAL for bad JSON. */
MUST_CHECK bool table_shape_read(const TableMetadata *metadata, Arena *arena, TableShape *out,
                                 Error *err);
MUST_CHECK bool table_shape_read_schema(const TableMetadata *metadata, Arena *arena, Schema *out,
                                        Error *err);

/* Fails likewise unless the table has a spec of that id which we can follow. */
MUST_CHECK bool table_shape_spec(const TableShape *shape, int64_t id, const PartitionSpec **out,
                                 Error *err);

/* The spec that a partition is of. NULL if the table lacks it. */
const PartitionSpec *table_shape_spec_of(const TableShape *shape, Slice partition);

/* The spec to list the partition's files under: its own, or the plain one once that has lost a
 * column. Readers fail on a manifest of such a spec, and DuckDB aborts. Position deletes lose
 * nothing by the move, since their data files make it too. */
const PartitionSpec *table_shape_home(const TableShape *shape, Slice partition);

/* Between the id of a sort order and its terms_hash. They give -1 and 0 for one that is unknown. */
int64_t table_shape_order_id(const TableShape *shape, uint64_t hash);
uint64_t table_shape_order_hash(const TableShape *shape, int64_t id);

#endif
