/* Reads partitions, each at its own pace, in bounded memory. It is no member of a group, sees only
 * what producers have committed, and never skips an offset that retention has taken. For one thread
 * at a time. ERROR_RETRY means: close it and open another. */
#ifndef WALBERG_SOURCE_KAFKA_FETCHER_H
#define WALBERG_SOURCE_KAFKA_FETCHER_H

#include "source/kafka/client.h"
#include "source/kafka/message.h"

typedef struct Fetcher Fetcher;
typedef struct Cursor Cursor;

/* It holds about `memory_bytes` ahead of its cursors, and always lets an empty one have more.
 * What a broker sends beyond that waits in the cache folder.
 * `cursor_count` is about how many there will be, by which it sizes its requests. */
MUST_CHECK bool fetcher_open(const ClientOptions *options, size_t memory_bytes, size_t cursor_count,
                             Fetcher **out, Error *err);

/* Close its cursors first. Takes NULL. */
void fetcher_close(Fetcher *fetcher);

/* The cluster's id. */
const char *fetcher_cluster(const Fetcher *fetcher);

#define TIME_EARLIEST (-2)
#define TIME_LATEST (-1)

typedef struct {
    const char *topic;
    int32_t partition;
    int64_t offset; /* the answer */
} OffsetQuestion;

/* For each: the first offset with that timestamp or a later one, or else the end. It asks for all
 * at once. */
MUST_CHECK bool fetcher_find_offsets(Fetcher *fetcher, int64_t time_ms, OffsetQuestion *questions,
                                     size_t count, Error *err);

/* Takes in what has arrived, waiting only if nothing has and nothing was popped since the last
 * call. `wake` ends the wait, and may be NULL. It fails with ERROR_GAP if a cursor's offset is not
 * in its partition. */
MUST_CHECK bool fetcher_poll(Fetcher *fetcher, int64_t timeout_ms, const Flag *wake, Error *err);

/* A partition has one cursor at a time. `topic` must outlive it and its messages. */
Cursor *cursor_open(Fetcher *fetcher, const char *topic, int32_t partition, int64_t offset);
void cursor_close(Cursor *cursor);

/* The next message, or NULL if it has not arrived. It is valid until it is popped. */
const Message *cursor_peek(Cursor *cursor);
void cursor_pop(Cursor *cursor);

/* Where the next message is at the earliest. It also passes offsets that have no message. */
int64_t cursor_offset(const Cursor *cursor);

/* Whether all has been popped that the broker had when it last answered. */
bool cursor_is_at_end(const Cursor *cursor);

/* How many of those are left at most; INT64_MAX until all have arrived. */
int64_t cursor_backlog(const Cursor *cursor);

#endif
