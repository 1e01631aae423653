/* A table's files, one partition at a time. */
#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_PARCEL_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_PARCEL_H

#include "lake/iceberg/files/file_set.h"

/* The lists borrow from the Parcels. One of them may be empty. */
typedef struct {
    DataFileList files;     /* oldest first */
    DeleteFileList deletes; /* those for one data file stand together, after the others */
    uint64_t row_count;
    uint64_t file_bytes; /* of the data */
    int64_t newest;      /* of the files' sequence numbers */
} Parcel;

typedef struct {
    LIST(Parcel) list;
    DataFileList files;
    DeleteFileList deletes;
} Parcels;

void parcels_init(Parcels *parcels, const FileSet *set);
void parcels_free(Parcels *parcels);

#endif
