/* Position delete files: rows of a data file's location and a row number in it. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_POSITION_DELETES_H
#define WALBERG_LAKE_ICEBERG_FILES_POSITION_DELETES_H

#include "lake/iceberg/files/data_file.h"
#include "lake/iceberg/files/file_reader.h"

enum {
    DELETE_COLUMN_PATH,
    DELETE_COLUMN_POSITION,
};

/* What to open a reader with. */
FileRead position_deletes_plan(const LiveFile *deletes);

/* Visits what the file deletes from `files`, which data_files_sort has sorted. */
typedef void PositionVisit(void *context, DataFile *file, uint32_t row);
MUST_CHECK bool position_deletes_read(FileReader *reader, const DataFileList *files,
                                      PositionVisit *visit, void *context, Error *err);

/* Writes one file of all that this round deleted from `targets`. There is at least one target, and
 * each has such rows. They are of one partition. It reorders them. */
MUST_CHECK bool position_deletes_write(const TableContext *context, const DataFileList *targets,
                                       WrittenFile **out, Error *err);

#endif
