#include "source/kafka/canal/held_queue.h"

#define READ_BYTES (16 * KIB)
#define WRITE_BYTES (256 * KIB)

enum {
    MERGE_WIDTH = 8 /* runs of one level, so that their number grows with the logarithm */
};

/* It is not empty, and its window has all of its first message. */
struct QueueRun {
    uint64_t start;
    uint64_t next; /* the first byte that is not in the window */
    uint64_t end;
    Buffer window;
    size_t at;
    unsigned level; /* how often its messages have been merged */
};

static const Held *held_at(const Buffer *bytes, size_t place)
{
    return (const Held *)(const void *)(bytes->data + place);
}

static bool precedes(const HeldQueue *queue, size_t a, size_t b)
{
    return held_precedes(held_at(&queue->bytes, a), held_at(&queue->bytes, b));
}

static void push_place(HeldQueue *queue, size_t place)
{
    size_t at = queue->heap.count;

    LIST_PUSH(&queue->heap, place);
    size_t *heap = queue->heap.items;

    for (; at > 0 && precedes(queue, place, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = place;
}

static void pop_place(HeldQueue *queue)
{
    size_t *heap = queue->heap.items;
    size_t count = --queue->heap.count;
    size_t at = 0;

    queue->popped_bytes += held_size(held_at(&queue->bytes, heap[0]));
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(queue, heap[child + 1], heap[child]);
        if (!precedes(queue, heap[child], heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
}

void held_queue_push(HeldQueue *queue, Held head, Slice identity, const Message *message)
{
    Buffer *bytes = &queue->bytes;
    size_t place = bytes->size;
    Held held = {
        .commit_ts = head.commit_ts,
        .offset = message->offset,
        .timestamp_ms = message->timestamp_ms,
        .sending = head.sending,
        .partition = message->partition,
        .rank = head.rank,
        .identity_size = (uint32_t)identity.size,
        .key_size = (uint32_t)message->key.size,
        .value_size = (uint32_t)message->value.size,
        .has_key = message->key.data != NULL,
        .has_value = message->value.data != NULL,
    };

    buffer_append(bytes, &held, sizeof held);
    buffer_append_slice(bytes, identity);
    if (held.has_key)
        buffer_append_slice(bytes, message->key);
    if (held.has_value)
        buffer_append_slice(bytes, message->value);
    while (bytes->size < place + held_size(&held))
        buffer_append_byte(bytes, 0);
    queue->spool->bytes_in_memory += held_size(&held);
    push_place(queue, place);
}

static const Held *first_of_run(const QueueRun *run)
{
    return held_at(&run->window, run->at);
}

static bool read_ahead(QueueRun *run, const Scratch *file, size_t size, Error *err)
{
    size_t kept = run->window.size - run->at;

    if (kept >= size)
        return true;
    size_t more = MIN_OF(MAX_OF(size - kept, READ_BYTES), run->end - run->next);

    if (kept > 0)
        memmove(run->window.data, run->window.data + run->at, kept);
    run->window.size = kept;
    run->at = 0;
    run->next += more;
    return scratch_read(file, run->next - more, buffer_extend(&run->window, more), more, err);
}

static bool load_first(QueueRun *run, const Scratch *file, Error *err)
{
    return read_ahead(run, file, sizeof(Held), err) &&
           read_ahead(run, file, held_size(first_of_run(run)), err);
}

static void release_run(Spool *spool, QueueRun *run)
{
    buffer_free(&run->window);
    scratch_forget(&spool->file, run->start, run->end - run->start);
    if (--spool->run_count == 0)
        scratch_close(&spool->file);
}

static bool pop_from_run(HeldQueue *queue, size_t index, Error *err)
{
    QueueRun *run = &queue->runs.items[index];

    run->at += held_size(first_of_run(run));
    if (run->at < run->window.size || run->next < run->end)
        return load_first(run, &queue->spool->file, err);
    release_run(queue->spool, run);
    memmove(run, run + 1, (--queue->runs.count - index) * sizeof *run);
    return true;
}

/* The first of the heap and of the runs from `first_run` on. `*source` is the run's index, or
 * SIZE_MAX. */
static const Held *find_first(const HeldQueue *queue, size_t first_run, size_t *source)
{
    const Held *first = queue->heap.count > 0 ? held_at(&queue->bytes, queue->heap.items[0]) : NULL;

    *source = SIZE_MAX;
    for (size_t i = first_run; i < queue->runs.count; i++) {
        const Held *held = first_of_run(&queue->runs.items[i]);

        if (first == NULL || held_precedes(held, first)) {
            first = held;
            *source = i;
        }
    }
    return first;
}

static bool pop_from(HeldQueue *queue, size_t source, Error *err)
{
    if (source != SIZE_MAX)
        return pop_from_run(queue, source, err);
    pop_place(queue);
    return true;
}

const Held *held_queue_peek(const HeldQueue *queue)
{
    size_t source;

    return find_first(queue, 0, &source);
}

bool held_queue_pop(HeldQueue *queue, Error *err)
{
    size_t source;

    CHECK(find_first(queue, 0, &source) != NULL);
    return pop_from(queue, source, err);
}

static bool write_merged(HeldQueue *queue, size_t first_run, Error *err)
{
    Scratch *file = &queue->spool->file;
    Buffer block = {0};
    bool ok = true;
    size_t source;

    for (const Held *held; ok && (held = find_first(queue, first_run, &source)) != NULL;) {
        buffer_append(&block, held, held_size(held));
        ok = pop_from(queue, source, err);
        if (ok && block.size >= WRITE_BYTES) {
            ok = scratch_append(file, buffer_slice(&block), err);
            block.size = 0;
        }
    }
    ok = ok && scratch_append(file, buffer_slice(&block), err);
    buffer_free(&block);
    return ok;
}

static bool ends_in_full_level(const HeldQueue *queue, size_t count, unsigned level)
{
    return count >= MERGE_WIDTH - 1 && queue->runs.items[count - (MERGE_WIDTH - 1)].level <= level;
}

bool held_queue_spill(HeldQueue *queue, Error *err)
{
    Spool *spool = queue->spool;
    QueueRun run = {.start = spool->file.size, .next = spool->file.size};
    size_t first_run = queue->runs.count;

    if (queue->heap.count == 0)
        return true;
    for (; ends_in_full_level(queue, first_run, run.level); run.level++)
        first_run -= MERGE_WIDTH - 1;
    spool->run_count++; /* which keeps the file open while the merged runs end */
    bool ok = write_merged(queue, first_run, err);

    run.end = spool->file.size;
    ok = ok && load_first(&run, &spool->file, err);
    LIST_PUSH(&queue->runs, run);
    held_queue_shrink(queue);
    return ok;
}

void held_queue_shrink(HeldQueue *queue)
{
    Buffer kept = {0};

    if (queue->popped_bytes <= queue->bytes.size / 2)
        return;
    for (size_t i = 0; i < queue->heap.count; i++) {
        const Held *held = held_at(&queue->bytes, queue->heap.items[i]);

        queue->heap.items[i] = kept.size;
        buffer_append(&kept, held, held_size(held));
    }
    if (queue->heap.count == 0) {
        free(queue->heap.items);
        memset(&queue->heap, 0, sizeof queue->heap);
    }
    queue->spool->bytes_in_memory -= queue->popped_bytes;
    queue->popped_bytes = 0;
    buffer_free(&queue->bytes);
    queue->bytes = kept;
}

void held_queue_free(HeldQueue *queue)
{
    for (size_t i = 0; i < queue->runs.count; i++)
        release_run(queue->spool, &queue->runs.items[i]);
    queue->spool->bytes_in_memory -= queue->bytes.size;
    buffer_free(&queue->bytes);
    free(queue->heap.items);
    free(queue->runs.items);
}
