#include "lake/iceberg/files/data_file.h"

#include <xxhash.h>

Key data_file_id(Slice location)
{
    XXH128_hash_t hash = XXH3_128bits(location.data, location.size);

    return (Key){hash.high64, hash.low64};
}

DataFile *data_file_create(const LiveFile *facts)
{
    Slice location = slice_of_text(facts->location);
    Slice partition = facts->partition;
    DataFile *file = memory_zeroed(1, sizeof *file + location.size + 1 + partition.size);
    uint8_t *after_location = (uint8_t *)(file + 1) + location.size + 1;

    CHECK(facts->row_count <= DATA_FILE_ROWS_MAX);
    file->facts = *facts;
    file->facts.location = memcpy(file + 1, location.data, location.size);
    if (partition.size > 0)
        file->facts.partition.data = memcpy(after_location, partition.data, partition.size);
    file->id = data_file_id(location);
    file->live_count = facts->row_count;
    return file;
}

DataFile *data_file_of_written(WrittenFile *written)
{
    /* It is newer than any delete file that we will read. */
    DataFile *file = data_file_create(&(LiveFile){.content = CONTENT_DATA,
                                                  .location = written->entry.location,
                                                  .row_count = written->entry.summary.row_count,
                                                  .file_bytes = written->entry.summary.file_bytes,
                                                  .sequence_number = SEQUENCE_UNSETTLED,
                                                  .partition = written->entry.partition,
                                                  .order = written->entry.order});

    file->unsealed = written;
    return file;
}

static roaring_bitmap_t *need_bitmap(roaring_bitmap_t **bitmap)
{
    if (*bitmap == NULL)
        *bitmap = memory_require(roaring_bitmap_create());
    return *bitmap;
}

static void drop_bitmap(roaring_bitmap_t **bitmap)
{
    if (*bitmap != NULL)
        roaring_bitmap_free(*bitmap);
    *bitmap = NULL;
}

void data_file_free(DataFile *file, const TableContext *context)
{
    written_file_remove(file->unsealed, context);
    drop_bitmap(&file->deleted);
    drop_bitmap(&file->deleted_in_round);
    free(file);
}

void data_files_free(DataFileList *files, const TableContext *context)
{
    for (size_t i = 0; i < files->count; i++)
        data_file_free(files->items[i], context);
    free(files->items);
    *files = (DataFileList){0};
}

bool data_file_is_live(const DataFile *file, uint32_t row)
{
    return file->live_count > 0 &&
           (file->deleted == NULL || !roaring_bitmap_contains(file->deleted, row));
}

void data_file_delete(DataFile *file, uint32_t row)
{
    bool was_live = roaring_bitmap_add_checked(need_bitmap(&file->deleted), row);

    CHECK(was_live && row < file->facts.row_count);
    roaring_bitmap_add(need_bitmap(&file->deleted_in_round), row);
    file->live_count--;
}

void data_file_note_deleted(DataFile *file, uint32_t row)
{
    file->live_count -= roaring_bitmap_add_checked(need_bitmap(&file->deleted), row);
}

void data_file_note_emptied(DataFile *file)
{
    roaring_bitmap_add_range(need_bitmap(&file->deleted), 0, file->facts.row_count);
    file->live_count = 0;
}

void data_file_delete_anew(DataFile *file, uint32_t row)
{
    data_file_note_deleted(file, row);
    roaring_bitmap_add(need_bitmap(&file->deleted_in_round), row);
}

static void note_all(DataFile *file, const roaring_bitmap_t *rows)
{
    roaring_bitmap_or_inplace(need_bitmap(&file->deleted), rows);
    file->live_count = file->facts.row_count - roaring_bitmap_get_cardinality(file->deleted);
}

void data_file_delete_all_anew(DataFile *file, const roaring_bitmap_t *rows)
{
    note_all(file, rows);
    roaring_bitmap_or_inplace(need_bitmap(&file->deleted_in_round), rows);
}

void data_file_touch(DataFile *file)
{
    (void)need_bitmap(&file->deleted_in_round);
}

void data_file_note_all_of(DataFile *file, const DataFile *other)
{
    if (other->deleted != NULL)
        note_all(file, other->deleted);
}

roaring_bitmap_t *data_file_deleted_since(const DataFile *file, const DataFile *earlier)
{
    if (file->deleted == NULL)
        return NULL;
    roaring_bitmap_t *rows = memory_require(roaring_bitmap_copy(file->deleted));

    if (earlier->deleted != NULL)
        roaring_bitmap_andnot_inplace(rows, earlier->deleted);
    if (roaring_bitmap_is_empty(rows))
        drop_bitmap(&rows);
    return rows;
}

void data_file_end_round(DataFile *file)
{
    drop_bitmap(&file->deleted_in_round);
    if (file->is_gone)
        drop_bitmap(&file->deleted);
}

static int compare_id(const void *id, const void *item)
{
    Key wanted = *(const Key *)id;
    Key found = (*(DataFile *const *)item)->id;

    return key_less(found, wanted) - key_less(wanted, found);
}

static int compare_files(const void *a, const void *b)
{
    return compare_id(&(*(DataFile *const *)a)->id, b);
}

void data_files_sort(DataFileList *files)
{
    if (files->count > 0)
        qsort(files->items, files->count, sizeof(DataFile *), compare_files);
}

DataFile *data_files_find(const DataFileList *files, Key id)
{
    if (files->count == 0)
        return NULL;
    DataFile **found = bsearch(&id, files->items, files->count, sizeof(DataFile *), compare_id);

    return found ? *found : NULL;
}

static int by_partition_and_age(const void *a, const void *b)
{
    const LiveFile *first = &(*(DataFile *const *)a)->facts;
    const LiveFile *second = &(*(DataFile *const *)b)->facts;
    int order = slice_compare(first->partition, second->partition);

    return order != 0 ? order
                      : (first->sequence_number > second->sequence_number) -
                            (first->sequence_number < second->sequence_number);
}

void data_files_group(DataFileList *files)
{
    if (files->count > 0)
        qsort(files->items, files->count, sizeof(DataFile *), by_partition_and_age);
}
