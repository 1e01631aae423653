/* A delete file or a deletion vector, committed or not. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_DELETE_FILE_H
#define WALBERG_LAKE_ICEBERG_FILES_DELETE_FILE_H

#include "lake/iceberg/files/data_file.h"

typedef struct {
    LiveFile facts;
    bool is_read; /* the data files' bitmaps have all its rows */
    bool is_gone; /* it is about to leave its set */
    Arena arena;
} DeleteFile;

typedef LIST(DeleteFile *) DeleteFileList;

DeleteFile *delete_file_create(const LiveFile *facts);
void delete_file_free(DeleteFile *file);

static inline bool delete_file_is_equality(const DeleteFile *file)
{
    return file->facts.content == CONTENT_EQUALITY_DELETES;
}

/* Among `files`, which data_files_sort has sorted. NULL if it has no single target there. */
DataFile *delete_file_target(const DeleteFile *file, const DataFileList *files);

/* Sorts the files so that delete_files_find can search them for another set's copy of one. */
void delete_files_sort(DeleteFileList *files);
DeleteFile *delete_files_find(const DeleteFileList *files, const DeleteFile *copy);

/* Some data files, made ready for asking which deletes apply to them. */
typedef struct {
    DataFileList by_id;
    DataFileList by_partition;
    const DataFile *oldest;
} Scope;

void scope_init(Scope *scope, const DataFileList *files);
void scope_free(Scope *scope);

bool scope_is_reached(const Scope *scope, const DeleteFile *deletes);

#endif
