#include "lake/iceberg/rows/row_delta.h"

#include "lake/iceberg/files/position_deletes.h"
#include "lake/iceberg/files/vector_deletes.h"

enum {
    OWN_FILE_ROWS_MIN = 1024
};

bool row_delta_is_empty(const RowDelta *delta)
{
    return !delta->removes_all && delta->files.count + delta->borrowed.count == 0 &&
           delta->removed.count == 0 && delta->schemas.list.count == 0 &&
           delta->arrangement == NULL;
}

FileChange row_delta_change(const RowDelta *delta, Arena *arena)
{
    size_t count = delta->borrowed.count + delta->files.count;
    NewFile *files = ARENA_ARRAY(arena, NewFile, count);

    for (size_t i = 0; i < delta->borrowed.count; i++)
        files[i] = delta->borrowed.items[i]->entry;
    for (size_t i = 0; i < delta->files.count; i++)
        files[delta->borrowed.count + i] = delta->files.items[i]->entry;
    return (FileChange){.removes_all = delta->removes_all,
                        .is_recast = delta->is_recast,
                        .files = files,
                        .count = count,
                        .schemas = delta->schemas.list.items,
                        .schema_count = delta->schemas.list.count,
                        .arrangement = delta->arrangement,
                        .removed = delta->removed.items,
                        .removed_count = delta->removed.count,
                        .keeps_rows = delta->keeps_rows};
}

void row_delta_free(RowDelta *delta, const TableContext *context, bool removes_files)
{
    for (size_t i = 0; i < delta->files.count; i++) {
        if (removes_files)
            written_file_remove(delta->files.items[i], context);
        else
            written_file_free(delta->files.items[i]);
    }
    free(delta->files.items);
    free(delta->borrowed.items);
    free(delta->removed.items);
    schema_trail_free(&delta->schemas);
    arena_free(&delta->arena);
    *delta = (RowDelta){0};
}

static void add_removed(RowDelta *delta, const LiveFile *facts)
{
    LiveFile copy = live_file_copy(facts, &delta->arena);

    LIST_PUSH(&delta->removed, copy);
}

/* Deletes for one data file go with it, or when a vector takes their place. */
static void mark_outdated_deletes(FileSet *set, Filing filing)
{
    DataFileList outdating = {0};

    for (size_t i = 0; i < set->files.count; i++) {
        DataFile *file = set->files.items[i];

        if (file->is_gone || (filing == FILED_AS_VECTORS && file->deleted_in_round != NULL))
            LIST_PUSH(&outdating, file);
    }
    data_files_sort(&outdating);
    for (size_t i = 0; outdating.count > 0 && i < set->deletes.count; i++)
        if (delete_file_target(set->deletes.items[i], &outdating) != NULL)
            set->deletes.items[i]->is_gone = true;
    free(outdating.items);
}

static void take_gone_deletes(RowDelta *delta, FileSet *set)
{
    size_t kept = 0;

    for (size_t i = 0; i < set->deletes.count; i++) {
        DeleteFile *file = set->deletes.items[i];

        if (file->is_gone) {
            add_removed(delta, &file->facts);
            delete_file_free(file);
        } else {
            set->deletes.items[kept++] = file;
        }
    }
    set->deletes.count = kept;
}

/* A file that one round both wrote and emptied need never be seen. */
static void take_data(RowDelta *delta, FileSet *set, const TableContext *context)
{
    size_t kept = 0;

    for (size_t i = 0; i < set->files.count; i++) {
        DataFile *file = set->files.items[i];

        file->is_gone |= file->unsealed != NULL && file->live_count == 0;
        if (file->is_gone) {
            if (file->unsealed == NULL)
                add_removed(delta, &file->facts);
            written_file_remove(file->unsealed, context);
            file->live_count = 0;
            data_file_end_round(file);
            LIST_PUSH(&set->gone, file);
        } else {
            if (file->unsealed != NULL)
                LIST_PUSH(&delta->files, file->unsealed);
            set->files.items[kept++] = file;
        }
        file->unsealed = NULL;
    }
    set->files.count = kept;
}

typedef struct {
    RowDelta *delta;
    FileSet *set;
    const TableContext *context;
} Writing;

typedef bool DeleteWriter(const TableContext *context, const DataFileList *targets,
                          WrittenFile **out, Error *err);

static bool write_file(const Writing *writing, DeleteWriter *writer, const DataFileList *targets,
                       Error *err)
{
    WrittenFile *file;

    if (targets->count == 0)
        return true;
    if (!writer(writing->context, targets, &file, err))
        return false;
    LIST_PUSH(&writing->delta->files, file);
    file_set_add_deletes(writing->set, &file->entry, INT64_MAX, true);
    return true;
}

/* The targets are grouped by partition. */
static bool write_positions(const Writing *writing, const DataFileList *targets, Filing filing,
                            Error *err)
{
    DataFileList sharing = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < targets->count; i++) {
        DataFile **file = &targets->items[i];

        if (filing == FILED_BY_TARGET &&
            roaring_bitmap_get_cardinality((*file)->deleted_in_round) >= OWN_FILE_ROWS_MIN)
            ok = write_file(writing, position_deletes_write, &(DataFileList){file, 1, 1}, err);
        else
            LIST_PUSH(&sharing, *file);
        if (i + 1 < targets->count &&
            slice_equal(file[0]->facts.partition, file[1]->facts.partition))
            continue;
        ok = ok && write_file(writing, position_deletes_write, &sharing, err);
        sharing.count = 0;
    }
    free(sharing.items);
    return ok;
}

static bool write_deletes(const Writing *writing, Filing filing, Error *err)
{
    const DataFileList *files = &writing->set->files;
    DataFileList targets = {0};

    for (size_t i = 0; i < files->count; i++)
        if (files->items[i]->deleted_in_round != NULL)
            LIST_PUSH(&targets, files->items[i]);
    data_files_group(&targets);
    bool ok = filing == FILED_AS_VECTORS ? write_file(writing, vector_deletes_write, &targets, err)
                                         : write_positions(writing, &targets, filing, err);

    for (size_t i = 0; i < targets.count; i++)
        data_file_end_round(targets.items[i]);
    free(targets.items);
    return ok;
}

bool row_delta_take(RowDelta *delta, FileSet *set, const TableContext *context, Filing filing,
                    Error *err)
{
    mark_outdated_deletes(set, filing);
    take_gone_deletes(delta, set);
    take_data(delta, set, context);
    return write_deletes(&(Writing){delta, set, context}, filing, err);
}
