/* Reads delete files of any kind into the bitmaps of data files, which data_files_sort has sorted.
 */
#ifndef WALBERG_LAKE_ICEBERG_FILES_DELETE_READING_H
#define WALBERG_LAKE_ICEBERG_FILES_DELETE_READING_H

#include "lake/iceberg/files/delete_file.h"

/* `deletes` is the file that has the row, or NULL for equality deletes. */
typedef void DeleteVisit(void *context, DeleteFile *deletes, DataFile *file, uint32_t row);

typedef struct {
    const TableContext *context;
    const Schema *schema; /* the table's; needed only for equality deletes */
    const DataFileList *files;
    size_t ahead_bytes; /* the most to fetch ahead; 0 for the usual share of work_bytes */
    DeleteVisit *visit; /* called before a row is noted, unless a vector has it; may be NULL */
    void *visit_context;
} DeleteReading;

/* Equality deletes come last. */
MUST_CHECK bool deletes_read(const DeleteReading *reading, const DeleteFileList *deletes,
                             Error *err);

#endif
