/* One version of a table's metadata. The JSON is kept whole, so that what other engines put there
 * is carried into the next version. It never changes, and versions share the parts they have in
 * common. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_METADATA_H
#define WALBERG_LAKE_ICEBERG_METADATA_METADATA_H

#include <jansson.h>

#include "base/memory.h"
#include "lake/cures.h"
#include "store/store.h"

enum {
    ICEBERG_FORMAT_VERSION = 2, /* of a new table */
    ICEBERG_FORMAT_VECTORS = 3, /* it has deletion vectors and row ids */
};

/* The limit on a metadata file, a manifest list or a manifest. */
#define METADATA_BYTES_MAX GIB

/* Where manifests and their lists go in a local table. A commit there reads the whole of metadata/.
 */
#define MANIFEST_FOLDER "metadata/manifests/"

/* The hint for a table whose metadata has grown large. */
#define CURE_SHRINK "leave --maintenance on or run walberg maintain, and shorten --retain-snapshots"

/* Its pointers borrow from the metadata. */
typedef struct {
    int64_t id;        /* 0 where there is no snapshot */
    int64_t parent_id; /* 0 for the first */
    int64_t sequence_number;
    const char *manifest_list;
    const json_t *summary;
} Snapshot;

typedef struct TableMetadata {
    json_t *root;
    int64_t format_version;
    const char *location;

    /* These are set only if metadata_is_writable. */
    const char *uuid;
    int64_t last_sequence_number;
    int64_t last_updated_ms;
    const json_t *schema; /* the current one */
    int64_t schema_id;
    int64_t last_column_id;
    int64_t spec_id;
    int64_t last_partition_id;
    int64_t order_id;
    int64_t next_row_id; /* 0 before format 3; negative if it is malformed */
    Snapshot current;

    /* These are the catalog's. */
    char *file; /* where it is stored; owned */
    int64_t version;
    uint64_t file_hash; /* of its bytes: another version may take the file's name */
    bool needs_repair;  /* some readers still see an earlier version */
    bool is_final;      /* no rival can still put another version in its file's place */
} TableMetadata;

/* Takes a metadata file's bytes, plain or gzip. Bad ones give ERROR_FATAL. */
MUST_CHECK bool metadata_parse(Slice bytes, TableMetadata **out, Error *err);

/* The same from JSON, which it takes over whatever the result. */
MUST_CHECK bool metadata_from_json(json_t *root, TableMetadata **out, Error *err);

static inline bool metadata_is_writable(const TableMetadata *metadata)
{
    return metadata->format_version == ICEBERG_FORMAT_VERSION ||
           metadata->format_version == ICEBERG_FORMAT_VECTORS;
}

/* Fails for a file of the table that we would refuse to read: one above METADATA_BYTES_MAX. */
MUST_CHECK bool metadata_check_size(const TableMetadata *metadata, size_t size, Error *err);

/* Appends the bytes of its file, compressed if metadata_wants_gzip. Gives their size before that.
 */
size_t metadata_serialize(const TableMetadata *metadata, Buffer *out);
bool metadata_wants_gzip(const TableMetadata *metadata);

/* Takes NULL. */
void metadata_free(TableMetadata *metadata);

/* NULL if it has none with that id. */
const json_t *metadata_sort_order(const TableMetadata *metadata, int64_t id);

/* NULL if there is none. */
const char *metadata_property(const TableMetadata *metadata, const char *key);

/* Snapshots are listed oldest first, as a rule. */
size_t metadata_snapshot_count(const TableMetadata *metadata);
Snapshot metadata_snapshot(const TableMetadata *metadata, size_t index);

bool metadata_has_snapshot(const TableMetadata *metadata, int64_t id);

/* The files of earlier versions, oldest first. */
size_t metadata_log_count(const TableMetadata *metadata);
const char *metadata_log_file(const TableMetadata *metadata, size_t index);

#endif
