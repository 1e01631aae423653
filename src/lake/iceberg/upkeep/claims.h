/* A set of files, by their locations. */
#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_CLAIMS_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_CLAIMS_H

#include "lake/iceberg/files/delete_file.h"

/* Zeroed is empty. */
typedef struct {
    LIST(KeyEntry) sorted;
} Claims;

void claims_add(Claims *claims, const DataFileList *files, const DeleteFileList *deletes);
bool claims_have(const Claims *claims, const char *location);

/* Leaves it empty. */
void claims_free(Claims *claims);

#endif
