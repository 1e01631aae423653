/* Reads one Parquet file of a table. A file that another engine has rightly removed gives
 * ERROR_RETRY. One that is lost or corrupt gives ERROR_FATAL, with its name and the cure.
 *
 * Who only reads a table has a context with no ledger and no cancel flag. Then a missing file gives
 * ERROR_NOT_FOUND, and the reading ends with the thread's errand.
 *
 * From a remote store it fetches ahead: a small file whole, and of a large one first the tail, then
 * as many of the wanted row groups or pages at a time as it may hold. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_FILE_READER_H
#define WALBERG_LAKE_ICEBERG_FILES_FILE_READER_H

#include "lake/iceberg/files/held_ranges.h"
#include "lake/iceberg/table_context.h"

enum {
    FILE_READ_ROWS = 4096 /* a good step for reading all rows */
};

/* What will be read of a file. All that it points to must outlive the reader. */
typedef struct {
    const LiveFile *file;
    const Schema *schema;
    const uint64_t *rows; /* their numbers, which rise strictly; NULL for all rows */
    size_t row_count;
} FileRead;

typedef struct {
    const TableContext *context;
    FileRead read;
    size_t ahead_bytes; /* the most to hold ahead; it may be raised between calls */
    ParquetReader *parquet;
    HeldRanges held;
    size_t tail_piece_count;
    uint64_t fetched_count; /* of the wanted rows, those that need no more fetching ahead */
    Batch rows;             /* what the last call read */
    uint64_t first_row;     /* how many of the wanted rows came before those */
} FileReader;

/* Close the reader whatever the result. It must not move until then. */
MUST_CHECK bool file_reader_open(FileReader *reader, const TableContext *context, FileRead read,
                                 size_t ahead_bytes, Error *err);
void file_reader_close(FileReader *reader);

/* Replaces `rows` with the next of the wanted rows: at most `rows_max`, and none only at the end.
 */
MUST_CHECK bool file_reader_next(FileReader *reader, size_t rows_max, Error *err);

/* Adds the file's name and the cure to an error about what it holds. Returns false. */
bool file_reader_blame(const FileReader *reader, Error *err);

/* These serve for files of any format. */
bool file_blame(const TableContext *context, const LiveFile *file, Error *err);
MUST_CHECK bool file_may_read(const TableContext *context, Error *err);

#endif
