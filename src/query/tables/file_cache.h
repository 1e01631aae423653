/* Local copies of a remote store's data files, which never change, in a folder of bounded size.
 * Processes may share the folder, and it may be deleted at any time: that can fail a query which is
 * under way, and no later one. Any thread may call. */
#ifndef WALBERG_QUERY_TABLES_FILE_CACHE_H
#define WALBERG_QUERY_TABLES_FILE_CACHE_H

#include "query/failure.h"
#include "query/tables/cache_folder.h"
#include "store/store.h"

typedef struct FileCache FileCache;

typedef struct {
    const char *location;
    uint64_t bytes;
    const char *path; /* set for the caller */
} CacheRequest;

/* It makes nothing until it is used. The store must outlive it. */
FileCache *file_cache_create(Store *store, const char *folder, uint64_t bytes_max);
void file_cache_free(FileCache *cache);

/* Fetches those that are missing, and keeps them all until the lease is ended, which it must be
 * whatever the result. A file may be asked for twice. Waits end with the thread's errand. An object
 * that the store lacks gives ERROR_NOT_FOUND. */
MUST_CHECK bool file_cache_take(FileCache *cache, CacheRequest *requests, size_t count,
                                Arena *arena, CacheLease *lease, SqlError *err);

#endif
