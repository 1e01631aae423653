/* A data file, committed or not, and which of its rows are deleted. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_DATA_FILE_H
#define WALBERG_LAKE_ICEBERG_FILES_DATA_FILE_H

#include <roaring/roaring.h>

#include "lake/iceberg/files/file_writer.h"
#include "lake/iceberg/index/key.h"

/* Row numbers have 32 bits in the bitmaps and the index. */
#define DATA_FILE_ROWS_MAX ((uint64_t)UINT32_MAX)

/* Until we learn what its commit gave it, a file of ours has a sequence number from here on, which
 * rises with the rounds. */
#define SEQUENCE_UNSETTLED (INT64_C(1) << 62)

/* Any thread may read `id`, and the location and counts of `facts`. The rest is for one thread. */
typedef struct {
    LiveFile facts;
    Key id;
    uint64_t live_count;
    roaring_bitmap_t *deleted;          /* NULL if there are none */
    roaring_bitmap_t *deleted_in_round; /* those of them that no delete file holds yet */
    WrittenFile *unsealed;              /* set while no delta holds the file */
    bool is_indexed;
    bool is_staged;  /* it has rows of any partition, and is rewritten before it is sealed */
    bool is_gone;    /* it has left its table, or is about to */
    bool is_merging; /* a merge of the index may read it */
} DataFile;

typedef LIST(DataFile *) DataFileList;

/* What stands for a location in the key index. */
Key data_file_id(Slice location);

DataFile *data_file_create(const LiveFile *facts);

/* Takes `written` over. */
DataFile *data_file_of_written(WrittenFile *written);

void data_file_free(DataFile *file, const TableContext *context);

/* Frees the files and leaves the list empty. Those that are unsealed leave the store too. */
void data_files_free(DataFileList *files, const TableContext *context);

bool data_file_is_live(const DataFile *file, uint32_t row);

/* Deletes a live row in this round. */
void data_file_delete(DataFile *file, uint32_t row);

/* Notes a row that a delete file holds. It may have been noted before. */
void data_file_note_deleted(DataFile *file, uint32_t row);

/* Notes all its rows so. */
void data_file_note_emptied(DataFile *file);

/* Has rows written to a delete file, whether or not they were deleted before. */
void data_file_delete_anew(DataFile *file, uint32_t row);
void data_file_delete_all_anew(DataFile *file, const roaring_bitmap_t *rows);

/* Counts it among the files that this round has deleted from, though it loses no row. */
void data_file_touch(DataFile *file);

/* Notes all that is deleted from another copy of the file. */
void data_file_note_all_of(DataFile *file, const DataFile *other);

/* What `file` has lost and its copy `earlier` has not, for the caller to free. NULL if nothing. */
roaring_bitmap_t *data_file_deleted_since(const DataFile *file, const DataFile *earlier);

void data_file_end_round(DataFile *file);

/* Sorts the files so that data_files_find can search them. That gives NULL for an unknown id. */
void data_files_sort(DataFileList *files);
DataFile *data_files_find(const DataFileList *files, Key id);

/* Sorts them by partition, and those of one partition oldest first. */
void data_files_group(DataFileList *files);

#endif
