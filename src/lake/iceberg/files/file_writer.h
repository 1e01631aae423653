/* Writes one Parquet file under a new name in a table's data folder. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_FILE_WRITER_H
#define WALBERG_LAKE_ICEBERG_FILES_FILE_WRITER_H

#include "lake/iceberg/table_context.h"

/* A complete file, with what a commit must say of it. Its bytes may still be on their way to the
 * store, so it must either be part of a commit, which awaits them, or be removed. */
typedef struct {
    Arena arena;
    NewFile entry;
} WrittenFile;

/* Zeroed is closed. It must not move while it is open. */
typedef struct {
    const TableContext *context;
    WrittenFile *file;
    StoreUpload *upload;
    ParquetWriter *parquet;
} FileWriter;

MUST_CHECK bool file_writer_open(FileWriter *writer, const TableContext *context, Content content,
                                 const Schema *schema, Error *err);

/* The same for a caller that shares out work_bytes in a way of its own. */
MUST_CHECK bool file_writer_open_with(FileWriter *writer, const TableContext *context,
                                      Content content, const Schema *schema,
                                      const ParquetOptions *options, Error *err);

MUST_CHECK bool file_writer_append(FileWriter *writer, const Batch *batch, const uint32_t *rows,
                                   size_t count, Error *err);

/* Closes the writer whatever the result. A failure leaves no file. */
MUST_CHECK bool file_writer_finish(FileWriter *writer, WrittenFile **out, Error *err);

/* Closes the writer if it is open, and leaves no file. */
void file_writer_abort(FileWriter *writer);

/* Both release `file` and take NULL. Remove only a file that no commit can have named. */
void written_file_free(WrittenFile *file);
void written_file_remove(WrittenFile *file, const TableContext *context);

#endif
