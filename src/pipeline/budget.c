#include "pipeline/budget.h"

#include <malloc.h>

#define GATHERED_BYTES_MAX (256 * MIB) /* well below COLUMN_BYTES_MAX, even with a 1 GB value */
#define WORK_BYTES_MIN (2 * MIB)
#define WORK_BYTES_MAX (128 * MIB)
#define COPY_BATCH_BYTES_MAX (1 * MIB) /* stays in the processor's cache until it is encoded */
#define ROW_OVERHEAD_BYTES 64
#define MAPPED_BYTES_MIN (1 * MIB)
#define HEAP_SLACK_BYTES (4 * MIB)
#define FETCHING_MAPPED_BYTES_MAX (4 * MIB)
#define FETCHING_SLACK_FACTOR 8

Budget budget_make(const PipelineConfig *config, bool is_store_remote)
{
    CHECK(config->jobs > 0 && config->copy_jobs > 0);
    size_t sixteenth = config->memory_bytes / 16;
    size_t share = sixteenth * (is_store_remote ? 3 : 4);
    size_t workers_max = MAX_OF(share / WORK_BYTES_MIN, 1);
    size_t encoders = MIN_OF((size_t)config->jobs, workers_max);
    size_t copy_workers = MIN_OF((size_t)config->copy_jobs, workers_max);
    size_t work_bytes = MIN_OF(share / MAX_OF(encoders, copy_workers), WORK_BYTES_MAX);

    return (Budget){
        .gathered_bytes = MIN_OF(2 * sixteenth, GATHERED_BYTES_MAX),
        .queued_bytes = share,
        .work_bytes = work_bytes,
        .copy_batch_bytes = MIN_OF(work_bytes / 4, COPY_BATCH_BYTES_MAX),
        .encoders = (unsigned)encoders,
        .copy_workers = (unsigned)copy_workers,
        .warming_bytes = is_store_remote ? sixteenth : 0,
        .upkeep_bytes = config->is_maintained ? sixteenth : 0,
    };
}

size_t budget_upload_bytes(const PipelineConfig *config)
{
    return config->memory_bytes / 8;
}

size_t budget_source_bytes(const PipelineConfig *config)
{
    return config->memory_bytes / 16 * 3;
}

size_t budget_weight(const ChangeBatch *changes)
{
    return changes_size(changes) + changes->rows.count * ROW_OVERHEAD_BYTES;
}

/* Left alone, glibc raises both limits as it sees large buffers, and then each thread's heap keeps
 * the most that it ever held. */
void budget_prepare_heap(void)
{
    (void)mallopt(M_MMAP_THRESHOLD, (int)MAPPED_BYTES_MIN);
    (void)mallopt(M_TRIM_THRESHOLD, (int)HEAP_SLACK_BYTES);
}

void budget_allow_for_fetching(const PipelineConfig *config)
{
    size_t mapped = MIN_OF(config->memory_bytes / 128, FETCHING_MAPPED_BYTES_MAX);

    if (mapped <= MAPPED_BYTES_MIN)
        return;
    (void)mallopt(M_MMAP_THRESHOLD, (int)mapped);
    (void)mallopt(M_TRIM_THRESHOLD, (int)(FETCHING_SLACK_FACTOR * mapped));
}
