/* All of fetcher.h, over partitions in memory. One file of a test program includes it, and the
 * linker then leaves the real one out. */
#ifndef WALBERG_TESTS_SUPPORT_FAKE_FETCHER_H
#define WALBERG_TESTS_SUPPORT_FAKE_FETCHER_H

#include "base/arena.h"
#include "source/kafka/fetcher.h"
#include "source/kafka/place.h"

/* A message's offset is its index. One with no topic stands for an offset that has none. */
typedef struct {
    const char *topic;
    int32_t partition;
    LIST(Message *) messages;
    size_t arrived; /* how many of them a cursor can see */
    size_t known;   /* how many the broker had when it last answered */
    bool has_cursor;
} FakePartition;

/* Zeroed is empty. */
struct Fetcher {
    LIST(FakePartition *) partitions;
    Arena arena;
};

struct Cursor {
    FakePartition *partition;
    size_t next;
};

typedef struct FakeHeader {
    const char *name;
    Slice value;
    struct FakeHeader *earlier;
} FakeHeader;

/* Makes it if need be. */
static inline FakePartition *fake_partition(Fetcher *fetcher, const char *topic, int32_t partition)
{
    for (size_t i = 0; i < fetcher->partitions.count; i++) {
        FakePartition *found = fetcher->partitions.items[i];

        if (found->partition == partition && strcmp(found->topic, topic) == 0)
            return found;
    }
    FakePartition *made = ARENA_NEW(&fetcher->arena, FakePartition);

    made->topic = arena_text(&fetcher->arena, topic);
    made->partition = partition;
    LIST_PUSH(&fetcher->partitions, made);
    return made;
}

static inline Slice fake_text(Fetcher *fetcher, const char *text)
{
    return text != NULL ? arena_slice(&fetcher->arena, slice_of_text(text)) : (Slice){0};
}

/* It copies the texts, which may be NULL. The message arrives with the next fetcher_poll, or when
 * the test raises `arrived` and `known`. */
static inline Message *fake_produce(Fetcher *fetcher, const char *topic, int32_t partition,
                                    int64_t timestamp_ms, const char *key, const char *value)
{
    FakePartition *log = fake_partition(fetcher, topic, partition);
    Message *message = ARENA_NEW(&fetcher->arena, Message);

    *message = (Message){
        .topic = log->topic,
        .partition = partition,
        .offset = (int64_t)log->messages.count,
        .timestamp_ms = timestamp_ms,
        .key = fake_text(fetcher, key),
        .value = fake_text(fetcher, value),
    };
    LIST_PUSH(&log->messages, message);
    return message;
}

/* Leaves its offset with no message, as compaction does. */
static inline void fake_remove(Message *message)
{
    message->topic = NULL;
}

static inline bool fake_find_header(const Message *message, const char *name, Slice *out)
{
    for (const FakeHeader *header = message->handle; header != NULL; header = header->earlier) {
        if (strcmp(header->name, name) == 0) {
            *out = header->value;
            return true;
        }
    }
    return false;
}

static inline void fake_add_header(Fetcher *fetcher, Message *message, const char *name,
                                   const char *value)
{
    FakeHeader *header = ARENA_NEW(&fetcher->arena, FakeHeader);

    *header =
        (FakeHeader){arena_text(&fetcher->arena, name), fake_text(fetcher, value), message->handle};
    message->handle = header;
    message->find_header = fake_find_header;
}

/* Adds to `out` each partition that it lacks, as not yet read. */
static inline void fake_starts(const Fetcher *fetcher, Places *out)
{
    for (size_t i = 0; i < fetcher->partitions.count; i++) {
        const FakePartition *log = fetcher->partitions.items[i];

        (void)place_require_partition(places_require(out, log->topic), log->partition);
    }
}

/* Sets each partition in `out` to its last offset. */
static inline void fake_ends(const Fetcher *fetcher, Places *out)
{
    for (size_t i = 0; i < fetcher->partitions.count; i++) {
        const FakePartition *log = fetcher->partitions.items[i];

        place_require_partition(places_require(out, log->topic), log->partition)->offset =
            (int64_t)log->messages.count - 1;
    }
}

bool fetcher_open(const ClientOptions *options, size_t memory_bytes, size_t cursor_count,
                  Fetcher **out, Error *err)
{
    (void)options;
    (void)memory_bytes;
    (void)cursor_count;
    (void)err;
    *out = NEW(Fetcher);
    return true;
}

void fetcher_close(Fetcher *fetcher)
{
    if (fetcher == NULL)
        return;
    for (size_t i = 0; i < fetcher->partitions.count; i++) {
        CHECK(!fetcher->partitions.items[i]->has_cursor);
        free(fetcher->partitions.items[i]->messages.items);
    }
    free(fetcher->partitions.items);
    arena_free(&fetcher->arena);
    free(fetcher);
}

const char *fetcher_cluster(const Fetcher *fetcher)
{
    (void)fetcher;
    return "fake";
}

bool fetcher_find_offsets(Fetcher *fetcher, int64_t time_ms, OffsetQuestion *questions,
                          size_t count, Error *err)
{
    (void)err;
    for (size_t i = 0; i < count; i++) {
        const FakePartition *log =
            fake_partition(fetcher, questions[i].topic, questions[i].partition);
        size_t at = time_ms == TIME_LATEST ? log->messages.count : 0;

        while (at < log->messages.count && log->messages.items[at]->timestamp_ms < time_ms)
            at++;
        questions[i].offset = (int64_t)at;
    }
    return true;
}

bool fetcher_poll(Fetcher *fetcher, int64_t timeout_ms, const Flag *wake, Error *err)
{
    (void)timeout_ms;
    (void)wake;
    (void)err;
    for (size_t i = 0; i < fetcher->partitions.count; i++) {
        FakePartition *log = fetcher->partitions.items[i];

        log->arrived = log->messages.count;
        log->known = log->messages.count;
    }
    return true;
}

Cursor *cursor_open(Fetcher *fetcher, const char *topic, int32_t partition, int64_t offset)
{
    Cursor *cursor = NEW(Cursor);

    *cursor = (Cursor){fake_partition(fetcher, topic, partition), (size_t)offset};
    CHECK(offset >= 0 && cursor->next <= cursor->partition->messages.count);
    CHECK(!cursor->partition->has_cursor);
    cursor->partition->has_cursor = true;
    return cursor;
}

void cursor_close(Cursor *cursor)
{
    cursor->partition->has_cursor = false;
    free(cursor);
}

int64_t cursor_offset(const Cursor *cursor)
{
    const FakePartition *log = cursor->partition;
    size_t at = cursor->next;

    while (at < log->arrived && log->messages.items[at]->topic == NULL)
        at++;
    return (int64_t)at;
}

const Message *cursor_peek(Cursor *cursor)
{
    const FakePartition *log = cursor->partition;

    cursor->next = (size_t)cursor_offset(cursor);
    return cursor->next < log->arrived ? log->messages.items[cursor->next] : NULL;
}

void cursor_pop(Cursor *cursor)
{
    CHECK(cursor_peek(cursor) != NULL);
    cursor->next++;
}

int64_t cursor_backlog(const Cursor *cursor)
{
    const FakePartition *log = cursor->partition;

    return log->arrived < log->known ? INT64_MAX : (int64_t)log->arrived - cursor_offset(cursor);
}

bool cursor_is_at_end(const Cursor *cursor)
{
    return (size_t)cursor_offset(cursor) >= cursor->partition->known;
}

#endif
