/* A table's folder in the cache. Anyone may delete it, or anything in it, at any moment.
 *
 * Each opening of a table starts its file names with a random prefix of its own. That tells what
 * earlier openings left from what this one's loads and merges are still working on. */
#ifndef WALBERG_LAKE_ICEBERG_INDEX_RUN_FOLDER_H
#define WALBERG_LAKE_ICEBERG_INDEX_RUN_FOLDER_H

#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

#define RUN_SUFFIX ".run"
#define RUN_DRAFT_SUFFIX ".tmp"

/* Any thread may use it. A copy with another key definition serves for runs of those keys. */
typedef struct {
    char *path;
    char *prefix;
    uint64_t key_definition;
} RunFolder;

typedef LIST(char *) PathList;

/* Changes nothing on disk. */
void run_folder_init(RunFolder *folder, const char *cache_folder, const char *table_uuid,
                     uint64_t key_definition);
void run_folder_free(RunFolder *folder);

/* Makes a new file whose name ends in RUN_DRAFT_SUFFIX. The caller frees `*path`. */
MUST_CHECK bool run_folder_create(RunFolder *folder, char **path, int *descriptor, Error *err);

/* Lists the runs that earlier openings left, and removes their drafts. The caller frees the paths,
 * whatever the result. */
MUST_CHECK bool run_folder_list_earlier(const RunFolder *folder, PathList *paths, Error *err);

/* Says that an error is about the cache. Returns false. */
bool run_folder_blame(Error *err);

#endif
