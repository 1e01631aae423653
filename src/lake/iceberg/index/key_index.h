/* The key index: where the live rows with a given key are. One thread at a time.
 *
 * It is a set of runs, and one run serves each data file. A run only says where rows were written;
 * the files' bitmaps say which of them live. So a delete never touches the cache, a run is right
 * whether or not its files are ever committed, and no crash can leave the index half updated. */
#ifndef WALBERG_LAKE_ICEBERG_INDEX_KEY_INDEX_H
#define WALBERG_LAKE_ICEBERG_INDEX_KEY_INDEX_H

#include "lake/iceberg/index/run.h"

enum {
    /* With more runs than this, beside those being merged, adding one waits for a merge. */
    KEY_INDEX_RUNS_MAX = 48
};

typedef struct KeyIndex KeyIndex;

/* Starts with no runs, and reads nothing. All three must outlive it. */
KeyIndex *key_index_create(RunFolder *folder, Pool *background, const Flag *cancel);

/* Stops the merge, and leaves the runs in the cache. Call it before their files are freed. */
void key_index_free(KeyIndex *index);

/* Takes the run over, whatever the result. This is also where a failed merge is reported. */
MUST_CHECK bool key_index_add(KeyIndex *index, Run *run, Error *err);

/* Adds what earlier openings left in the cache for those of `files` that no run serves, and removes
 * the rest. data_files_sort has sorted the files. It does so only once. */
MUST_CHECK bool key_index_recover(KeyIndex *index, const DataFileList *files, Error *err);

/* The same, but only if they left so many runs that these should be merged. It is for a table that
 * may never be probed, and should not pay for reading its index at each start. */
MUST_CHECK bool key_index_tidy(KeyIndex *index, const DataFileList *files, Error *err);

/* Lets go of the files that are gone. It sets `is_merging` in those that it must keep for now. */
void key_index_let_go(KeyIndex *index);

/* Removes the runs that it has. */
void key_index_forget(KeyIndex *index);

/* Removes all runs, those of earlier openings too. Runs not yet added stay. */
MUST_CHECK bool key_index_clear(KeyIndex *index, Error *err);

/* As run_probe, over all runs. */
void key_index_probe(KeyIndex *index, KeyProbe *probes, size_t count, ProbeVisit *visit,
                     void *context);

#endif
