/* Rows pile up in one batch. A full pile is sorted and spilled. At the end, neighbouring spills are
 * merged until a block of each fits in memory, so larger values give a smaller fan-in. */
#include "lake/iceberg/sort/row_sorter.h"

#include "lake/iceberg/sort/spelling_sort.h"
#include "lake/iceberg/sort/spill.h"

#define BLOCK_BYTES_MIN (8 * KIB)
#define BLOCK_BYTES_MAX (256 * KIB)
#define SKIMMED_PILE_BYTES MIB /* which stays in the processor's cache */

enum {
    BLOCKS_IN_MEMORY = 128,
    SKIMMED_REST_SHARE = 16, /* while a skim leaves less than this part, piles are small */
    COLUMN_BYTES_MIN = 256,  /* in a block, beside which the column's head is small */
    ROW_OVERHEAD_BYTES = SPELLING_SORT_ROW_BYTES + sizeof(uint32_t),
};

typedef struct {
    RowStream stream;
    RowView left;
    size_t block_bytes;
} PileStream;

struct RowSorter {
    SorterOptions options;
    size_t block_bytes;
    size_t pile_bytes; /* when it is full */
    Batch pile;
    Column keys;  /* of the pile's rows */
    Buffer order; /* their numbers, once sorted */
    Scratch scratch;
    LIST(Spill) spills; /* oldest first */
};

RowSorter *row_sorter_create(SorterOptions options)
{
    RowSorter *sorter = NEW(RowSorter);
    size_t least = MAX_OF(BLOCK_BYTES_MIN, options.schema->count * COLUMN_BYTES_MIN);

    sorter->options = options;
    sorter->block_bytes =
        MAX_OF(MIN_OF(options.memory_bytes / BLOCKS_IN_MEMORY, BLOCK_BYTES_MAX), least);
    sorter->pile_bytes = options.memory_bytes;
    sorter->scratch.folder = options.context->options->cache_folder;
    batch_init(&sorter->pile, options.schema);
    column_init(&sorter->keys, (Type){.kind = TYPE_BINARY});
    return sorter;
}

void row_sorter_free(RowSorter *sorter)
{
    batch_free(&sorter->pile);
    column_free(&sorter->keys);
    buffer_free(&sorter->order);
    scratch_close(&sorter->scratch);
    free(sorter->spills.items);
    free(sorter);
}

size_t row_sorter_block_bytes(const RowSorter *sorter)
{
    return sorter->block_bytes;
}

uint64_t row_sorter_spilled_bytes(const RowSorter *sorter)
{
    return sorter->scratch.size;
}

/* Keeps the memory of columns up to that size. */
static void clear_pile(RowSorter *sorter, size_t bytes_max)
{
    batch_clear_and_trim(&sorter->pile, bytes_max);
    batch_clear_and_trim(&(Batch){&sorter->keys, 1, sorter->keys.count}, bytes_max);
}

void row_sorter_clear(RowSorter *sorter)
{
    clear_pile(sorter, sorter->options.memory_bytes);
    scratch_close(&sorter->scratch);
    sorter->spills.count = 0;
}

static uint32_t *sort_pile(RowSorter *sorter)
{
    uint32_t *rows = (void *)buffer_reserve(&sorter->order, sorter->pile.count * sizeof *rows);

    spelling_sort(&sorter->keys, rows);
    return rows;
}

static bool spill_rows(RowSorter *sorter, RowView left, Error *err)
{
    Spill spill = {0};
    Batch block;
    bool ok = true;

    batch_init(&block, sorter->options.schema);
    while (ok && left.count > 0) {
        batch_clear(&block);
        gather_view(&block, row_view_take_block(&left, sorter->block_bytes));
        ok = context_may_go_on(sorter->options.context, err) &&
             spill_append(&spill, &sorter->scratch, &block, err);
    }
    batch_free(&block);
    if (spill.size > 0)
        LIST_PUSH(&sorter->spills, spill);
    return ok;
}

static bool spill_pile(RowSorter *sorter, Error *err)
{
    const SorterOptions *options = &sorter->options;
    uint32_t *rows = sort_pile(sorter);
    size_t count = sorter->pile.count;

    if (options->skim != NULL &&
        !options->skim(options->skim_context, &sorter->pile, rows, &count, err))
        return false;
    sorter->pile_bytes = count < sorter->pile.count / SKIMMED_REST_SHARE
                             ? MIN_OF(options->memory_bytes, SKIMMED_PILE_BYTES)
                             : options->memory_bytes;
    return spill_rows(sorter, (RowView){&sorter->pile, rows, 0, count}, err);
}

bool row_sorter_add(RowSorter *sorter, RowView view, Error *err)
{
    Batch *pile = &sorter->pile;

    gather_view(pile, view);
    sort_key_spell(sorter->options.key, view, &sorter->keys);
    if (batch_size(pile) + column_size(&sorter->keys) + pile->count * ROW_OVERHEAD_BYTES <
        sorter->pile_bytes)
        return true;
    bool ok = spill_pile(sorter, err);

    clear_pile(sorter, sorter->options.memory_bytes);
    return ok;
}

/* How many spills from `first` on can be read side by side: two at least, if there are two. Each
 * takes a block, and perhaps as much again for its keys. */
static size_t fan_in(const RowSorter *sorter, size_t first)
{
    size_t bytes = 0;

    for (size_t count = 0; first + count < sorter->spills.count; count++) {
        bytes += 2 * sorter->spills.items[first + count].block_bytes_max;
        if (count >= 2 && bytes > sorter->options.memory_bytes)
            return count;
    }
    return sorter->spills.count - first;
}

static void read_spills(const RowSorter *sorter, size_t first, size_t count, RowStreams *out)
{
    for (size_t i = first; i < first + count; i++)
        LIST_PUSH(out,
                  spill_read(sorter->spills.items[i], &sorter->scratch, sorter->options.schema));
}

/* Replaces some neighbours with one. */
static bool merge_spills(RowSorter *sorter, size_t first, size_t count, Error *err)
{
    Spill *spills = sorter->spills.items + first;
    RowStreams streams = {0};
    Spill merged = {0};
    const Batch *block;
    bool ok;

    read_spills(sorter, first, count, &streams);
    RowMerge *merge = row_merge_create(&streams, sorter->options.schema, sorter->options.key,
                                       sorter->block_bytes);

    do
        ok = context_may_go_on(sorter->options.context, err) &&
             row_merge_next(merge, &block, err) &&
             (block->count == 0 || spill_append(&merged, &sorter->scratch, block, err));
    while (ok && block->count > 0);
    row_merge_free(merge);
    for (size_t i = 0; i < count; i++)
        scratch_forget(&sorter->scratch, spills[i].offset, spills[i].size);
    spills[0] = merged;
    memmove(spills + 1, spills + count, (sorter->spills.count - first - count) * sizeof *spills);
    sorter->spills.count -= count - 1;
    return ok;
}

static bool reduce_spills(RowSorter *sorter, Error *err)
{
    for (size_t first = 0; fan_in(sorter, 0) < sorter->spills.count; first++) {
        size_t excess = sorter->spills.count - fan_in(sorter, 0);

        if (first + 1 >= sorter->spills.count)
            first = 0;
        if (!merge_spills(sorter, first, MIN_OF(fan_in(sorter, first), excess + 1), err))
            return false;
    }
    return true;
}

static bool next_of_pile(RowStream *stream, RowView *out, Error *err)
{
    PileStream *self = (PileStream *)stream;

    (void)err;
    *out = row_view_take_block(&self->left, self->block_bytes);
    return true;
}

static void free_pile_stream(RowStream *stream)
{
    free(stream);
}

static RowStream *read_pile(RowSorter *sorter)
{
    PileStream *self = NEW(PileStream);

    *self = (PileStream){{next_of_pile, free_pile_stream},
                         {&sorter->pile, sort_pile(sorter), 0, sorter->pile.count},
                         sorter->block_bytes};
    return &self->stream;
}

bool row_sorter_finish(RowSorter *sorter, RowStreams *out, Error *err)
{
    if (sorter->spills.count == 0) {
        LIST_PUSH(out, read_pile(sorter));
        return true;
    }
    if (!spill_rows(sorter, (RowView){&sorter->pile, sort_pile(sorter), 0, sorter->pile.count},
                    err))
        return false;
    batch_free(&sorter->pile);
    batch_init(&sorter->pile, sorter->options.schema);
    clear_pile(sorter, 0);
    if (!reduce_spills(sorter, err))
        return false;
    read_spills(sorter, 0, sorter->spills.count, out);
    return true;
}
