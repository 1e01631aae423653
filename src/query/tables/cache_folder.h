/* The folder of fetched and unpacked files, as processes share it.
 *
 * A query's lease is a file there that names what it reads, and that it keeps locked; so the lease
 * of a dead process shows. A file counts in full from when it is named, and is not removed while
 * it is. Leases are made, and files removed, under a lock on the folder.
 *
 * ERROR_CONFLICT means that the folder was deleted meanwhile. */
#ifndef WALBERG_QUERY_TABLES_CACHE_FOLDER_H
#define WALBERG_QUERY_TABLES_CACHE_FOLDER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    CACHE_NAME_SIZE = 40 /* 32 hex digits, and NULs */
};

typedef struct {
    char name[CACHE_NAME_SIZE];
    uint64_t bytes;
} CacheClaim;

typedef struct {
    CacheClaim *items;
    size_t count;
} CacheClaims;

/* Zeroed is none. */
typedef struct {
    char *path;
    int descriptor;
} CacheLease;

CacheClaim cache_claim_of(const char *location, uint64_t bytes);

/* Also drops the repeated ones. */
void cache_claims_sort(CacheClaims *claims);
uint64_t cache_claims_bytes(CacheClaims claims);

/* Makes room for the sorted claims, by removing the files that were used least recently. It gives
 * no lease if those of others leave too little. */
MUST_CHECK bool cache_folder_lease(const char *folder, uint64_t bytes_max, CacheClaims claims,
                                   CacheLease *out, Error *err);
void cache_lease_end(CacheLease *lease);

/* Whether the file is there and whole. It also marks it as used. */
bool cache_folder_has(const char *path, uint64_t bytes);

/* Has `fill` write a leased file, unless it is there. Whoever comes first makes it, and the others
 * wait and then find it done. */
typedef bool CacheFill(void *context, int descriptor, const char *draft, Error *err);
MUST_CHECK bool cache_folder_make(const char *path, uint64_t bytes, CacheFill *fill, void *context,
                                  Error *err);

#endif
