#include "lake/iceberg/upkeep/parcel.h"

static int by_partition_and_target(const void *a, const void *b)
{
    const LiveFile *first = &(*(DeleteFile *const *)a)->facts;
    const LiveFile *second = &(*(DeleteFile *const *)b)->facts;
    int order = slice_compare(first->partition, second->partition);

    return order != 0
               ? order
               : strcmp(first->target ? first->target : "", second->target ? second->target : "");
}

/* Takes the files of the least partition off the front of both lists. */
static Parcel take_parcel(DataFileList *files, DeleteFileList *deletes)
{
    Parcel parcel = {.files.items = files->items, .deletes.items = deletes->items};
    bool has_data = deletes->count == 0 ||
                    (files->count > 0 && slice_compare(files->items[0]->facts.partition,
                                                       deletes->items[0]->facts.partition) <= 0);
    Slice partition =
        has_data ? files->items[0]->facts.partition : deletes->items[0]->facts.partition;

    for (; files->count > 0 && slice_equal(files->items[0]->facts.partition, partition);
         files->items++, files->count--) {
        parcel.files.count++;
        parcel.file_bytes += files->items[0]->facts.file_bytes;
        parcel.row_count += files->items[0]->facts.row_count;
        parcel.newest = MAX_OF(parcel.newest, files->items[0]->facts.sequence_number);
    }
    for (; deletes->count > 0 && slice_equal(deletes->items[0]->facts.partition, partition);
         deletes->items++, deletes->count--) {
        parcel.deletes.count++;
        parcel.newest = MAX_OF(parcel.newest, deletes->items[0]->facts.sequence_number);
    }
    return parcel;
}

void parcels_init(Parcels *parcels, const FileSet *set)
{
    *parcels = (Parcels){0};
    for (size_t i = 0; i < set->files.count; i++)
        LIST_PUSH(&parcels->files, set->files.items[i]);
    for (size_t i = 0; i < set->deletes.count; i++)
        LIST_PUSH(&parcels->deletes, set->deletes.items[i]);
    data_files_group(&parcels->files);
    if (parcels->deletes.count > 0)
        qsort(parcels->deletes.items, parcels->deletes.count, sizeof(DeleteFile *),
              by_partition_and_target);

    DataFileList files = parcels->files;
    DeleteFileList deletes = parcels->deletes;

    while (files.count + deletes.count > 0)
        LIST_PUSH(&parcels->list, take_parcel(&files, &deletes));
}

void parcels_free(Parcels *parcels)
{
    free(parcels->list.items);
    free(parcels->files.items);
    free(parcels->deletes.items);
}
