/* Decompressed copies of the data files that queries keep reading. Decompression is most of a light
 * scan's time. A copy has its file's rows in the same order, so the same deletes apply.
 *
 * One thread makes them at the lowest priority, and no query waits for it. They share the folder,
 * and its bound, with the fetched files. Whatever goes wrong, the file itself is read. Any thread
 * may call. */
#ifndef WALBERG_QUERY_TABLES_UNPACKED_H
#define WALBERG_QUERY_TABLES_UNPACKED_H

#include "base/cache.h"
#include "query/tables/cache_folder.h"

typedef struct Unpacker Unpacker;

/* A data file that a query is about to read. */
typedef struct {
    const char *location;
    uint64_t bytes;
    const char *path; /* on this machine */
    const char *copy; /* set by unpacker_take; NULL if there is none */
} UnpackRequest;

/* `memory` remembers how the files have been used, and must outlive it. */
Unpacker *unpacker_create(Cache *memory, const char *folder, uint64_t folder_bytes_max);
void unpacker_free(Unpacker *unpacker);

/* Counts a use of each of one query's files, and gives the copies that are ready. Those stay until
 * the lease is ended. */
void unpacker_take(Unpacker *unpacker, UnpackRequest *requests, size_t count, Arena *arena,
                   CacheLease *lease);

#endif
