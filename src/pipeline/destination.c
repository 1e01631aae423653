#include "pipeline/destination.h"

#include "source/source.h"
#include "store/remote.h"

enum {
    IDLE_COMMIT_INTERVALS = 30,
    IDLE_MS_MIN = 30 * 1000,
    IDLE_MS_MAX = 60 * 60 * 1000,
};

bool destination_open(Destination *destination, const PipelineConfig *config, Store *store,
                      Patience *patience, Error *err)
{
    *destination = (Destination){
        .config = config,
        .patience = patience,
        .budget = budget_make(config, store_is_remote(store)),
        .background = pool_create("background", 1),
    };
    LakeOptions options = {
        .store = store,
        .catalog = config->catalog,
        .patience = patience,
        .pipeline = config->name,
        .cache_folder = config->cache_folder,
        .table_properties = config->table_properties,
        .target_file_bytes = config->target_file_bytes,
        .work_bytes = destination->budget.work_bytes,
        .background = destination->background,
        .has_peers = source_traits(config->source).is_shared,
        .upkeep_bytes = destination->budget.upkeep_bytes,
        .idle_ms = MIN_OF(MAX_OF(IDLE_COMMIT_INTERVALS * config->commit_interval_ms, IDLE_MS_MIN),
                          IDLE_MS_MAX),
    };

    return lake_open(&options, &destination->lake, err);
}

void destination_close(Destination *destination)
{
    lake_close(destination->lake);
    pool_free(destination->background);
}
