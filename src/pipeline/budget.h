/* How --memory is shared out, with a folder and with a remote store:
 *
 *   2/16  2/16  changes that the receiver is gathering
 *   4/16  3/16  changes that wait for an encoder, or are in its hands
 *   4/16  3/16  the encoders' own work
 *   4/16  3/16  the copy workers
 *         2/16  uploads that are on their way (StoreOptions.upload_bytes)
 *         1/16  tables that are being warmed
 *   1/16  1/16  compactions
 *   1/16  1/16  spare, for manifests, for buffers that have doubled and for the allocator
 */
#ifndef WALBERG_PIPELINE_BUDGET_H
#define WALBERG_PIPELINE_BUDGET_H

#include "pipeline/config.h"
#include "row/changes.h"

typedef struct {
    size_t gathered_bytes;
    size_t queued_bytes;
    size_t work_bytes; /* for each encoder and each copy worker */
    size_t copy_batch_bytes;
    unsigned encoders; /* fewer than asked for, where memory would not go round */
    unsigned copy_workers;
    size_t warming_bytes; /* for all tables together; 0 where they need no warming */
    size_t upkeep_bytes;  /* 0 where another service maintains the tables */
} Budget;

Budget budget_make(const PipelineConfig *config, bool is_store_remote);

size_t budget_upload_bytes(const PipelineConfig *config);

/* For a source that has only a log, out of what copies would take. */
size_t budget_source_bytes(const PipelineConfig *config);

/* What a batch costs, with the sorting of its keys. */
size_t budget_weight(const ChangeBatch *changes);

/* Makes the allocator give large buffers back when they are freed, so that the budget holds. */
void budget_prepare_heap(void);

/* After that, for a source that allocates for each answer that it fetches. New pages for those
 * would take longer than all its decoding. */
void budget_allow_for_fetching(const PipelineConfig *config);

#endif
