/* Rows are picked one by one by their keys, and copied many at a time: when the block is full, or
 * before a stream replaces the rows that were picked from it. */
#include "lake/iceberg/sort/row_merge.h"

enum {
    PICKS_MAX = 1024 /* so that their rows stay in the processor's cache from column to column */
};

typedef struct {
    RowStream *stream;
    RowView view;
    size_t row_bytes; /* on average */
    Column keys;      /* of the view's rows */
    size_t next;
    Slice key; /* of that row */
} Cursor;

struct RowMerge {
    RowStreams streams;
    const SortKey *key;
    size_t block_bytes;
    Cursor *cursors;
    Cursor **heap; /* those that have rows left, with the next one to take from on top */
    size_t heap_count;
    size_t started_count;
    Buffer last_key;
    bool is_sorted;
    Batch blocks[2];
    size_t turn;
    RowPick picks[PICKS_MAX];
};

RowMerge *row_merge_create(RowStreams *streams, const Schema *schema, const SortKey *key,
                           size_t block_bytes)
{
    RowMerge *merge = NEW(RowMerge);

    merge->streams = *streams;
    merge->key = key;
    merge->block_bytes = block_bytes;
    merge->cursors = NEW_ARRAY(Cursor, streams->count);
    merge->heap = NEW_ARRAY(Cursor *, streams->count);
    merge->is_sorted = true;
    for (size_t i = 0; i < streams->count; i++) {
        merge->cursors[i].stream = streams->items[i];
        column_init(&merge->cursors[i].keys, (Type){.kind = TYPE_BINARY});
    }
    for (size_t i = 0; i < COUNT_OF(merge->blocks); i++)
        batch_init(&merge->blocks[i], schema);
    *streams = (RowStreams){0};
    return merge;
}

void row_merge_free(RowMerge *merge)
{
    for (size_t i = 0; i < merge->streams.count; i++)
        column_free(&merge->cursors[i].keys);
    for (size_t i = 0; i < COUNT_OF(merge->blocks); i++)
        batch_free(&merge->blocks[i]);
    row_streams_free(&merge->streams);
    buffer_free(&merge->last_key);
    free(merge->cursors);
    free(merge->heap);
    free(merge);
}

/* Most keys differ in their first eight bytes, which then need no call. */
static inline int compare_keys(Slice a, Slice b)
{
    uint64_t left;
    uint64_t right;

    if (a.size >= sizeof left && b.size >= sizeof right) {
        memcpy(&left, a.data, sizeof left);
        memcpy(&right, b.data, sizeof right);
        if (left != right)
            return __builtin_bswap64(left) < __builtin_bswap64(right) ? -1 : 1;
    }
    return slice_compare(a, b);
}

static inline bool comes_first(const Cursor *a, const Cursor *b)
{
    int order = compare_keys(a->key, b->key);

    return order == 0 ? a < b : order < 0;
}

static inline void sift_down(RowMerge *merge, size_t at)
{
    Cursor **heap = merge->heap;
    Cursor *sinking = heap[at];

    for (size_t child = 2 * at + 1; child < merge->heap_count; child = 2 * at + 1) {
        child += child + 1 < merge->heap_count && comes_first(heap[child + 1], heap[child]);
        if (comes_first(sinking, heap[child]))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sinking;
}

static inline void step_to(RowMerge *merge, Cursor *cursor, size_t next, Slice last_key)
{
    cursor->next = next;
    cursor->key = column_bytes(&cursor->keys, next);
    if (compare_keys(cursor->key, last_key) < 0)
        merge->is_sorted = false;
}

static bool refill(RowMerge *merge, Cursor *cursor, Error *err)
{
    merge->last_key.size = 0;
    buffer_append_slice(&merge->last_key, cursor->key);
    if (!cursor->stream->next(cursor->stream, &cursor->view, err))
        return false;
    if (cursor->view.count == 0)
        return true;
    cursor->row_bytes = row_view_size(cursor->view) / cursor->view.count;
    column_truncate(&cursor->keys, 0);
    sort_key_spell(merge->key, cursor->view, &cursor->keys);
    step_to(merge, cursor, 0, buffer_slice(&merge->last_key));
    return true;
}

static bool start(RowMerge *merge, Error *err)
{
    while (merge->started_count < merge->streams.count) {
        Cursor *cursor = &merge->cursors[merge->started_count++];

        if (!refill(merge, cursor, err))
            return false;
        if (cursor->view.count > 0)
            merge->heap[merge->heap_count++] = cursor;
    }
    for (size_t at = merge->heap_count / 2; at > 0; at--)
        sift_down(merge, at - 1);
    return true;
}

/* Picks rows until `*room` is used up, or the top cursor's view is. Returns how many. */
static size_t pick_rows(RowMerge *merge, size_t *room, bool *is_used_up)
{
    size_t left = *room;
    size_t count = 0;

    while (count < PICKS_MAX && left > 0) {
        Cursor *top = merge->heap[0];

        merge->picks[count++] =
            (RowPick){top->view.batch->columns, row_view_at(top->view, top->next)};
        left -= MIN_OF(left, top->row_bytes);
        if (top->next + 1 == top->view.count) {
            *is_used_up = true;
            break;
        }
        step_to(merge, top, top->next + 1, top->key);
        sift_down(merge, 0);
    }
    *room = left;
    return count;
}

bool row_merge_next(RowMerge *merge, const Batch **out, Error *err)
{
    Batch *block = &merge->blocks[merge->turn++ % COUNT_OF(merge->blocks)];
    size_t room = merge->block_bytes;

    *out = block;
    batch_clear_and_trim(block, 2 * merge->block_bytes);
    if (merge->started_count == 0 && !start(merge, err))
        return false;
    while (room > 0 && merge->heap_count > 0) {
        bool is_used_up = false;

        gather_picks(block, merge->picks, pick_rows(merge, &room, &is_used_up));
        if (!is_used_up)
            continue;
        if (!refill(merge, merge->heap[0], err))
            return false;
        if (merge->heap[0]->view.count == 0)
            merge->heap[0] = merge->heap[--merge->heap_count];
        sift_down(merge, 0);
    }
    return true;
}

bool row_merge_is_sorted(const RowMerge *merge)
{
    return merge->is_sorted;
}
