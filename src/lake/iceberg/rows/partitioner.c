/* Rows are sorted by partition, on disk if they outgrow memory, so one file is open at a time.
 *
 * Rows that come clustered are spared the disk. When memory is full, a partition whose rows came in
 * long stretches is written at once. The latest of those stays open, and takes its further rows as
 * they come. A partition gets that chance once, so a wrong guess costs it one more file. */
#include "lake/iceberg/rows/partitioner.h"

#include <xxhash.h>

#include "lake/iceberg/rows/row_partition.h"
#include "lake/iceberg/sort/row_sorter.h"

enum {
    CLUSTERED_STRETCH_ROWS = 32, /* on average */
    SPILLED_SHARE_MAX = 1024,    /* the disk that it may fill, as a multiple of its memory */
};

struct Partitioner {
    FileSeries *series;
    size_t memory_bytes;
    SortKey key;
    RowSorter *sorter;
    roaring_bitmap_t *written; /* hashes of the partitions that have had their chance */
    bool has_open;             /* the series is in a partition that has no rows in memory */
    Column open_key;           /* that partition's spelling */
    Column keys;               /* these three are for one block of rows */
    LIST(uint32_t) of_open;
    LIST(uint32_t) of_others;
};

static bool is_clustered(RowView group)
{
    size_t stretch_count = 1;

    for (size_t i = 1; i < group.count; i++)
        stretch_count += row_view_at(group, i) != row_view_at(group, i - 1) + 1;
    return group.count >= stretch_count * CLUSTERED_STRETCH_ROWS;
}

static bool takes_chance(Partitioner *partitioner, RowView group, const Buffer *partition)
{
    return is_clustered(group) &&
           roaring_bitmap_add_checked(partitioner->written,
                                      (uint32_t)XXH3_64bits(partition->data, partition->size));
}

static int compare_ends(const void *a, const void *b)
{
    const RowView *left = a;
    const RowView *right = b;
    size_t left_end = row_view_at(*left, left->count - 1);
    size_t right_end = row_view_at(*right, right->count - 1);

    return (left_end > right_end) - (left_end < right_end);
}

/* Writes them in the order in which they ended, and leaves the last one open. */
static bool write_clusters(Partitioner *partitioner, RowView *groups, size_t count, Error *err)
{
    if (count == 0)
        return true;
    qsort(groups, count, sizeof *groups, compare_ends);
    for (size_t i = 0; i < count; i++)
        if (!file_series_append_grouped(partitioner->series, groups[i], err))
            return false;
    partitioner->has_open = true;
    column_truncate(&partitioner->open_key, 0);
    sort_key_spell(&partitioner->key, row_view_take(&groups[count - 1], 1), &partitioner->open_key);
    return true;
}

static bool skim_clusters(void *context, const Batch *batch, uint32_t *rows, size_t *count,
                          Error *err)
{
    Partitioner *partitioner = context;
    uint32_t *sorted = memcpy(NEW_ARRAY(uint32_t, *count), rows, *count * sizeof *rows);
    RowView left = {batch, sorted, 0, *count};
    LIST(RowView) clusters = {0};
    Buffer partition = {0};

    for (*count = 0; left.count > 0;) {
        RowView group = row_partition_take(partitioner->series->shape, &left, &partition);

        if (takes_chance(partitioner, group, &partition)) {
            LIST_PUSH(&clusters, group);
        } else {
            memcpy(rows + *count, sorted + group.first, group.count * sizeof *rows);
            *count += group.count;
        }
    }
    bool ok = write_clusters(partitioner, clusters.items, clusters.count, err);

    buffer_free(&partition);
    free(clusters.items);
    free(sorted);
    return ok;
}

Partitioner *partitioner_create(FileSeries *series, size_t memory_bytes)
{
    Partitioner *partitioner = NEW(Partitioner);
    const RowShape *shape = series->shape;

    partitioner->series = series;
    partitioner->memory_bytes = memory_bytes;
    sort_key_add(&partitioner->key, shape->arrangement.partitioning, &shape->schema);
    partitioner->sorter =
        row_sorter_create((SorterOptions){series->context, &shape->schema, &partitioner->key,
                                          memory_bytes, skim_clusters, partitioner});
    partitioner->written = memory_require(roaring_bitmap_create());
    column_init(&partitioner->open_key, (Type){.kind = TYPE_BINARY});
    column_init(&partitioner->keys, (Type){.kind = TYPE_BINARY});
    return partitioner;
}

/* Writes the block's rows of the open partition, and leaves it the others. */
static bool write_open(Partitioner *partitioner, RowView *block, Error *err)
{
    Slice open_key = column_bytes(&partitioner->open_key, 0);

    column_truncate(&partitioner->keys, 0);
    sort_key_spell(&partitioner->key, *block, &partitioner->keys);
    partitioner->of_open.count = 0;
    partitioner->of_others.count = 0;
    for (size_t i = 0; i < block->count; i++) {
        if (slice_equal(column_bytes(&partitioner->keys, i), open_key))
            LIST_PUSH(&partitioner->of_open, (uint32_t)row_view_at(*block, i));
        else
            LIST_PUSH(&partitioner->of_others, (uint32_t)row_view_at(*block, i));
    }
    RowView of_open = {block->batch, partitioner->of_open.items, 0, partitioner->of_open.count};

    if (of_open.count > 0)
        *block =
            (RowView){block->batch, partitioner->of_others.items, 0, partitioner->of_others.count};
    return file_series_append(partitioner->series, of_open, err);
}

bool partitioner_add(Partitioner *partitioner, RowView view, Error *err)
{
    RowSorter *sorter = partitioner->sorter;
    uint64_t spilled_bytes_max = (uint64_t)partitioner->memory_bytes * SPILLED_SHARE_MAX;

    while (view.count > 0) {
        RowView block = row_view_take_block(&view, row_sorter_block_bytes(sorter));

        if (partitioner->has_open && !write_open(partitioner, &block, err))
            return false;
        if (!row_sorter_add(sorter, block, err))
            return false;
        if (row_sorter_spilled_bytes(sorter) >= spilled_bytes_max &&
            !partitioner_flush(partitioner, err))
            return false;
    }
    return true;
}

static bool write_stream(FileSeries *series, RowStream *stream, Error *err)
{
    RowView view;

    do {
        if (!stream->next(stream, &view, err) || !file_series_append_grouped(series, view, err))
            return false;
    } while (view.count > 0);
    return true;
}

static bool write_merged(Partitioner *partitioner, RowStreams *streams, Error *err)
{
    FileSeries *series = partitioner->series;
    RowMerge *merge = row_merge_create(streams, &series->shape->schema, &partitioner->key,
                                       row_sorter_block_bytes(partitioner->sorter));
    const Batch *block;
    bool ok;

    do
        ok = row_merge_next(merge, &block, err) &&
             file_series_append_grouped(series, row_view_all(block), err);
    while (ok && block->count > 0);
    row_merge_free(merge);
    return ok;
}

bool partitioner_flush(Partitioner *partitioner, Error *err)
{
    RowStreams streams = {0};
    bool ok = row_sorter_finish(partitioner->sorter, &streams, err) &&
              (streams.count == 1 ? write_stream(partitioner->series, streams.items[0], err)
                                  : write_merged(partitioner, &streams, err));

    row_streams_free(&streams);
    row_sorter_clear(partitioner->sorter);
    partitioner->has_open = false;
    return ok;
}

void partitioner_free(Partitioner *partitioner)
{
    if (partitioner == NULL)
        return;
    row_sorter_free(partitioner->sorter);
    sort_key_free(&partitioner->key);
    roaring_bitmap_free(partitioner->written);
    column_free(&partitioner->open_key);
    column_free(&partitioner->keys);
    free(partitioner->of_open.items);
    free(partitioner->of_others.items);
    free(partitioner);
}
