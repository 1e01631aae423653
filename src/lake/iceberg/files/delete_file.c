#include "lake/iceberg/files/delete_file.h"

DeleteFile *delete_file_create(const LiveFile *facts)
{
    DeleteFile *file = NEW(DeleteFile);

    file->facts = live_file_copy(facts, &file->arena);
    return file;
}

void delete_file_free(DeleteFile *file)
{
    arena_free(&file->arena);
    free(file);
}

DataFile *delete_file_target(const DeleteFile *file, const DataFileList *files)
{
    const char *target = file->facts.target;

    return target != NULL ? data_files_find(files, data_file_id(slice_of_text(target))) : NULL;
}

static int by_identity(const void *a, const void *b)
{
    const LiveFile *first = &(*(DeleteFile *const *)a)->facts;
    const LiveFile *second = &(*(DeleteFile *const *)b)->facts;
    int order = strcmp(first->location, second->location);

    return order != 0 ? order
                      : (first->vector.offset > second->vector.offset) -
                            (first->vector.offset < second->vector.offset);
}

void delete_files_sort(DeleteFileList *files)
{
    if (files->count > 0)
        qsort(files->items, files->count, sizeof(DeleteFile *), by_identity);
}

DeleteFile *delete_files_find(const DeleteFileList *files, const DeleteFile *copy)
{
    if (files->count == 0)
        return NULL;
    DeleteFile **found =
        bsearch(&copy, files->items, files->count, sizeof(DeleteFile *), by_identity);

    return found ? *found : NULL;
}

void scope_init(Scope *scope, const DataFileList *files)
{
    *scope = (Scope){0};
    for (size_t i = 0; i < files->count; i++) {
        DataFile *file = files->items[i];

        LIST_PUSH(&scope->by_id, file);
        LIST_PUSH(&scope->by_partition, file);
        if (i == 0 || file->facts.sequence_number < scope->oldest->facts.sequence_number)
            scope->oldest = file;
    }
    data_files_sort(&scope->by_id);
    data_files_group(&scope->by_partition);
}

void scope_free(Scope *scope)
{
    free(scope->by_id.items);
    free(scope->by_partition.items);
}

/* The oldest file of that partition, or else one of another, or NULL. */
static const DataFile *oldest_from(const Scope *scope, Slice partition)
{
    size_t low = 0;

    for (size_t high = scope->by_partition.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (slice_compare(scope->by_partition.items[middle]->facts.partition, partition) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < scope->by_partition.count ? scope->by_partition.items[low] : NULL;
}

static bool applies(const DeleteFile *deletes, const DataFile *file)
{
    return file != NULL && live_file_applies_to(&deletes->facts, &file->facts);
}

bool scope_is_reached(const Scope *scope, const DeleteFile *deletes)
{
    if (deletes->facts.target != NULL)
        return applies(deletes, delete_file_target(deletes, &scope->by_id));
    return applies(deletes, scope->oldest) ||
           applies(deletes, oldest_from(scope, deletes->facts.partition));
}
