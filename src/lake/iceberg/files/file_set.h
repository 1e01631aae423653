/* A table's files. Listing them reads manifests alone; their deletes are read when needed. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_FILE_SET_H
#define WALBERG_LAKE_ICEBERG_FILES_FILE_SET_H

#include "lake/iceberg/files/delete_file.h"

/* Zeroed is empty. */
typedef struct {
    DataFileList files;
    DeleteFileList deletes;
    DataFileList gone; /* that have left, and that the key index may still point to */

    /* As they were listed. */
    int64_t format_version;
    int64_t sequence_number;
    Schema schema;
    Arrangement arrangement;
    Arena arena;
} FileSet;

/* Adds the files that the ledger last saw. */
MUST_CHECK bool file_set_list(FileSet *set, const TableContext *context, Error *err);

/* Adds a file that we wrote, or each of its vectors. */
void file_set_add_deletes(FileSet *set, const NewFile *file, int64_t sequence_number, bool is_read);

/* The calls below leave `files` as data_files_sort does. */

/* Notes every delete. `schema` is the table's. */
MUST_CHECK bool file_set_read_deletes(FileSet *set, const TableContext *context,
                                      const Schema *schema, Error *err);

/* Notes all that is deleted by position from `targets`. */
MUST_CHECK bool file_set_read_positions(FileSet *set, const TableContext *context,
                                        const DataFileList *targets, Error *err);

/* Notes the deletes by position whose files `ahead_bytes` can hold whole. */
MUST_CHECK bool file_set_read_small_deletes(FileSet *set, const TableContext *context,
                                            size_t ahead_bytes, Error *err);

/* Notes those of `chosen` that are unread, none of which is by equality. */
MUST_CHECK bool file_set_read_chosen(FileSet *set, const TableContext *context,
                                     const DeleteFileList *chosen, Error *err);

/* Takes from a listing what commits gave the files that we wrote: sequence numbers and row ids. */
void file_set_settle(FileSet *set, const FileSet *listed);

/* Notes what `earlier` has read of the same table, which then need not be read again. */
void file_set_recall(FileSet *set, const FileSet *earlier);

/* Of a set that is as it was listed, with what has been read since. `out` must be empty. */
void file_set_copy(const FileSet *set, FileSet *out);

/* Leaves the set empty. Unsealed data files leave the store too. */
void file_set_free(FileSet *set, const TableContext *context);

#endif
