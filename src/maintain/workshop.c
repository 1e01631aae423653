#include "maintain/workshop.h"

#include "store/remote.h"

bool workshop_open(Workshop *workshop, const PipelineConfig *config, Store *store,
                   Patience *patience, Error *err)
{
    *workshop = (Workshop){
        .config = config,
        .stop = patience->stop,
        .is_remote = store_is_remote(store),
        .background = pool_create("background", 1),
        /* The caller's thread is one of the jobs. */
        .helpers = config->jobs > 1 ? pool_create("compaction", (unsigned)config->jobs - 1) : NULL,
    };
    LakeOptions options = {
        .store = store,
        .catalog = config->catalog,
        .patience = patience,
        .pipeline = config->name,
        .cache_folder = config->cache_folder,
        .target_file_bytes = config->target_file_bytes,
        /* The rest is for uploads, manifests, the bitmaps of deleted rows and the allocator. */
        .work_bytes = config->memory_bytes / 8 * 5,
        .background = workshop->background,
        .helpers = workshop->helpers,
    };

    if (!lake_open(&options, &workshop->lake, err))
        return false;
    lake_set_cancel(workshop->lake, workshop->stop);
    return true;
}

void workshop_close(Workshop *workshop)
{
    lake_close(workshop->lake);
    pool_free(workshop->helpers);
    pool_free(workshop->background);
    *workshop = (Workshop){0};
}
