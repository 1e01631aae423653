#include "cmd/lake_access.h"

#include <errno.h>
#include <sys/stat.h>

#include "pipeline/budget.h"
#include "store/file_location.h"

/* For parsed metadata and manifests. */
#define READING_CACHE_BYTES (64 * MIB)

enum {
    READING_PATIENCE_MS = 30000
};

StoreOptions lake_store_options(const Settings *settings, Patience *patience)
{
    const PipelineConfig *config = &settings->pipeline;

    return (StoreOptions){
        .warehouse = settings->warehouse,
        .is_roaming = config->catalog.kind != CATALOG_HADOOP,
        .s3_endpoint = settings->s3_endpoint,
        .region = config->catalog.region,
        .properties = config->catalog.properties,
        .upload_bytes = budget_upload_bytes(config),
        .scratch_folder = config->cache_folder,
        .patience = patience,
    };
}

bool lake_access_open(LakeAccess *access, const Settings *settings, StoreOpener *open_store,
                      const Flag *stop, Error *err)
{
    StoreOptions store_options = lake_store_options(settings, &access->patience);

    access->patience = (Patience){.stop = stop, .limit_ms = READING_PATIENCE_MS};
    access->shelf = (ShelfOptions){
        .catalog = settings->pipeline.catalog,
        .patience = &access->patience,
        .system_namespace = settings->pipeline.system_namespace,
        .cache_folder = settings->pipeline.cache_folder,
        .cache_bytes = settings->cache_bytes,
    };
    return open_store(&store_options, &access->shelf.store, err);
}

static void ignore_name(void *context, const char *name)
{
    (void)context;
    (void)name;
}

bool lake_access_check(const LakeAccess *access, Error *err)
{
    /* Another catalog knows its tables without the warehouse, and may hold the only keys to it. */
    if (access->shelf.catalog.kind != CATALOG_HADOOP)
        return true;
    const char *root = store_root(access->shelf.store);
    const char *path = file_location_path(root);
    struct stat status;

    if (path == NULL || stat(path, &status) == 0 || errno != ENOENT)
        return store_list(access->shelf.store, root, ignore_name, NULL, err);
    error_set(err, ERROR_FATAL, "the warehouse %s does not exist", path);
    return error_hint(err, "check --warehouse, or make the lake with walberg sync");
}

bool lake_access_read(LakeAccess *access, Error *err)
{
    access->cache = cache_create(READING_CACHE_BYTES);
    LakeReaderOptions options = {access->shelf.store, access->shelf.catalog, &access->patience,
                                 access->cache};

    return lake_reader_open(&options, &access->reader, err);
}

void lake_access_close(LakeAccess *access)
{
    lake_reader_close(access->reader);
    cache_free(access->cache);
    store_close(access->shelf.store);
    *access = (LakeAccess){0};
}
