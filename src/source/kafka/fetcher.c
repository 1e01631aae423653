/* All partitions arrive in one short queue of librdkafka's, which fetches no more while that is
 * full. We empty it into the cursors' stocks when they run low, or when the caller is stuck: it
 * then waits for one partition while others are full. Only that can fill the memory. So what has
 * been left lying while half the budget came in is settled: a partition keeps its share of the
 * other half, and the rest goes to the disk. A broker sends whole batches, so to drop it and fetch
 * it again could take a megabyte for each message.
 *
 * A partition that has much on the disk is stopped. It starts again well before it runs dry, since
 * its first request may have to wait for one that idle partitions are keeping open. */
#include "source/kafka/fetcher.h"

#include <inttypes.h>
#include <poll.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/text.h"
#include "source/kafka/broker/offsets.h"
#include "source/kafka/broker/stock.h"

/* An answer stays below the size for which malloc maps new pages: see pipeline/budget.h. That
 * also limits the harm of one that unpacks to fifty times its size. */
#define ANSWER_BYTES_MAX (3 * MIB)
#define SHARED_ANSWER_BYTES_MAX (960 * KIB) /* where a partition's share cannot pin larger ones */
#define ANSWER_BYTES_MIN (16 * KIB)

enum {
    BATCH_COUNT = 256,
    QUEUED_ANSWERS = 4,
    FAULT_CHECK_MS = 250,
};

struct Cursor {
    Fetcher *fetcher;
    rd_kafka_topic_t *topic;
    int32_t partition;
    Stock stock;
    int64_t next_offset; /* what follows the stock */
    bool is_fetching;
    bool has_grown;   /* by the latest arrivals */
    bool has_met_end; /* after the stock */
};

struct Fetcher {
    Link link;
    rd_kafka_queue_t *queue;
    Flag has_arrivals;
    char *cluster;
    size_t memory_bytes;
    size_t queue_bytes; /* at which librdkafka's queue is full */
    bool may_pin;       /* as in a Stock */
    Scratch scratch;
    LIST(Cursor *) cursors;
    Cursor *recent; /* that had the last arrival */
    uint64_t arrived_bytes;
    uint64_t woken_bytes; /* as that was when librdkafka was last woken */
    bool has_popped;      /* since the last poll */
    bool has_failed;      /* in a peek, of which the next poll tells */
    Error failure;
};

static size_t find_share(const Fetcher *fetcher, size_t cursor_count)
{
    return fetcher->memory_bytes / 2 / MAX_OF(cursor_count, 1);
}

static size_t find_spill_limit(const Fetcher *fetcher)
{
    return MAX_OF(find_share(fetcher, fetcher->cursors.count), fetcher->queue_bytes);
}

static bool configure(Fetcher *fetcher, const ClientOptions *options, size_t cursor_count,
                      rd_kafka_conf_t **out, Error *err)
{
    size_t most = MIN_OF(MAX_OF(find_share(fetcher, cursor_count) / 2, SHARED_ANSWER_BYTES_MAX),
                         ANSWER_BYTES_MAX);
    size_t answer = MAX_OF(MIN_OF(fetcher->memory_bytes / 16, most), ANSWER_BYTES_MIN);
    /* Of the batches that are larger than this, an answer has only one. */
    size_t part = MAX_OF(MIN_OF(find_share(fetcher, cursor_count) / 2, answer), answer / 4);
    Arena arena = {0};

    fetcher->queue_bytes = QUEUED_ANSWERS * answer;
    fetcher->may_pin = find_share(fetcher, cursor_count) >= 2 * answer;
    const Property defaults[] = {
        {"fetch.max.bytes", arena_printf(&arena, "%zu", answer)},
        {"max.partition.fetch.bytes", arena_printf(&arena, "%zu", part)},
        {"message.max.bytes", arena_printf(&arena, "%zu", answer)}, /* limits only what we send */
        {"queued.max.messages.kbytes", arena_printf(&arena, "%zu", fetcher->queue_bytes / KIB + 1)},
        {"queued.min.messages",
         arena_printf(&arena, "%zu", fetcher->queue_bytes / MESSAGE_OVERHEAD_BYTES + 1)},
        /* A message ends the wait. It delays only other requests, and a partition that starts. */
        {"fetch.wait.max.ms", "100"},
        {"fetch.error.backoff.ms", "100"},
    };
    bool ok = config_make(options, (Properties){defaults, COUNT_OF(defaults)}, out, err);

    /* Only later versions know this, and there link_wake does not end the wait of a full queue. */
    if (ok)
        (void)rd_kafka_conf_set(*out, "fetch.queue.backoff.ms", "1", NULL, 0);
    arena_free(&arena);
    return ok;
}

static bool connect_fetcher(Fetcher *fetcher, const ClientOptions *options, size_t cursor_count,
                            Error *err)
{
    rd_kafka_conf_t *config;

    /* The group has been there first. */
    fetcher->link = (Link){.is_spoken_for = true, .has_answered = true};
    if (!flag_init(&fetcher->has_arrivals, err) ||
        !configure(fetcher, options, cursor_count, &config, err) ||
        !link_open(&fetcher->link, options, config, err) || !link_reach(&fetcher->link, err))
        return false;
    char *cluster = rd_kafka_clusterid(fetcher->link.handle, 0);

    fetcher->cluster = text_copy(cluster != NULL ? cluster : "");
    rd_kafka_mem_free(fetcher->link.handle, cluster);
    fetcher->queue = rd_kafka_queue_new(fetcher->link.handle);
    link_watch_queue(fetcher->queue, &fetcher->has_arrivals);
    return true;
}

bool fetcher_open(const ClientOptions *options, size_t memory_bytes, size_t cursor_count,
                  Fetcher **out, Error *err)
{
    Fetcher *fetcher = NEW(Fetcher);

    fetcher->memory_bytes = memory_bytes;
    fetcher->scratch.folder = options->cache_folder;
    if (!connect_fetcher(fetcher, options, cursor_count, err)) {
        fetcher_close(fetcher);
        return false;
    }
    *out = fetcher;
    return true;
}

void fetcher_close(Fetcher *fetcher)
{
    if (fetcher == NULL)
        return;
    CHECK(fetcher->cursors.count == 0);
    if (fetcher->queue != NULL)
        rd_kafka_queue_destroy(fetcher->queue);
    link_close(&fetcher->link);
    flag_destroy(&fetcher->has_arrivals);
    scratch_close(&fetcher->scratch);
    free(fetcher->cursors.items);
    free(fetcher->cluster);
    free(fetcher);
}

const char *fetcher_cluster(const Fetcher *fetcher)
{
    return fetcher->cluster;
}

bool fetcher_find_offsets(Fetcher *fetcher, int64_t time_ms, OffsetQuestion *questions,
                          size_t count, Error *err)
{
    return offsets_find(&fetcher->link, time_ms, questions, count, err);
}

static void start_fetching(Cursor *cursor)
{
    CHECK(rd_kafka_consume_start_queue(cursor->topic, cursor->partition, cursor->next_offset,
                                       cursor->fetcher->queue) == 0);
    cursor->is_fetching = true;
}

/* librdkafka drops what it has on the way. */
static void stop_fetching(Cursor *cursor)
{
    if (cursor->is_fetching)
        (void)rd_kafka_consume_stop(cursor->topic, cursor->partition);
    cursor->is_fetching = false;
    cursor->has_met_end = false;
}

static bool is_for(const Cursor *cursor, const rd_kafka_message_t *message)
{
    return cursor->topic == message->rkt && cursor->partition == message->partition;
}

static Cursor *find_cursor(Fetcher *fetcher, const rd_kafka_message_t *message)
{
    if (fetcher->recent != NULL && is_for(fetcher->recent, message))
        return fetcher->recent;
    for (size_t i = 0; i < fetcher->cursors.count; i++)
        if (is_for(fetcher->cursors.items[i], message))
            return fetcher->recent = fetcher->cursors.items[i];
    return NULL;
}

static bool take_notice(Cursor *cursor, const rd_kafka_message_t *notice, Error *err)
{
    if (notice->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        cursor->next_offset = MAX_OF(cursor->next_offset, notice->offset);
        cursor->has_met_end = true;
        return true;
    }
    if (notice->err != RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
        link_error(notice->err, err);
        return error_wrap(err, "cannot read partition %" PRId32 " of %s from offset %" PRId64,
                          cursor->partition, cursor->stock.topic, cursor->next_offset);
    }
    /* This kind alone outlives the cursor that it was for. */
    if (notice->offset < cursor->next_offset)
        return true;
    error_set(err, ERROR_GAP, "partition %" PRId32 " of %s does not have offset %" PRId64,
              cursor->partition, cursor->stock.topic, notice->offset);
    return error_hint(err, "retention has removed it, or the topic was made anew");
}

/* Takes the message. */
static bool take_message(Fetcher *fetcher, rd_kafka_message_t *message, Error *err)
{
    Cursor *cursor = find_cursor(fetcher, message);
    bool is_wanted = cursor != NULL && cursor->is_fetching;

    fetcher->arrived_bytes += stock_weigh(message);
    if (is_wanted && message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        cursor->next_offset = message->offset + 1;
        cursor->has_grown = true;
        cursor->has_met_end = false;
        stock_push(&cursor->stock, (Loan){message, fetcher->arrived_bytes});
        return true;
    }
    bool ok = !is_wanted || take_notice(cursor, message, err);

    rd_kafka_message_destroy(message);
    return ok;
}

/* librdkafka tells of an end only after a further request has waited for more in vain. */
static void look_for_end(Cursor *cursor)
{
    int64_t start;
    int64_t end;

    cursor->has_met_end = rd_kafka_get_watermark_offsets(
                              cursor->fetcher->link.handle, cursor->stock.topic, cursor->partition,
                              &start, &end) == RD_KAFKA_RESP_ERR_NO_ERROR &&
                          end == cursor->next_offset;
}

static bool settle_cursors(Fetcher *fetcher, Error *err)
{
    size_t window = fetcher->memory_bytes / 2;
    uint64_t stale = fetcher->arrived_bytes - MIN_OF(window, fetcher->arrived_bytes);
    size_t share = find_share(fetcher, fetcher->cursors.count);

    for (size_t i = 0; i < fetcher->cursors.count; i++) {
        Cursor *cursor = fetcher->cursors.items[i];

        if (cursor->has_grown && !cursor->has_met_end)
            look_for_end(cursor);
        cursor->has_grown = false;
        if (!stock_settle(&cursor->stock, stale, share, err))
            return false;
        if (cursor->stock.spilled_bytes > find_spill_limit(fetcher))
            stop_fetching(cursor);
    }
    return true;
}

static bool take_arrivals(Fetcher *fetcher, Error *err)
{
    uint64_t enough_bytes = fetcher->arrived_bytes + fetcher->queue_bytes;
    ssize_t unseen_count = (ssize_t)rd_kafka_queue_length(fetcher->queue);
    rd_kafka_message_t *batch[BATCH_COUNT];
    bool ok = true;

    if (unseen_count == 0)
        return true;
    for (ssize_t count = 1; ok && count > 0 && fetcher->arrived_bytes < enough_bytes;) {
        count = rd_kafka_consume_batch_queue(fetcher->queue, 0, batch, BATCH_COUNT);
        unseen_count -= count;
        for (ssize_t i = 0; i < count; i++) {
            if (ok)
                ok = take_message(fetcher, batch[i], err);
            else
                rd_kafka_message_destroy(batch[i]);
        }
    }
    /* A thread that has found the queue full sleeps for a second, however soon there is room. What
     * filled it may also have been dropped unseen, as the messages of a stopped partition are. */
    if (unseen_count != 0 ||
        fetcher->arrived_bytes - fetcher->woken_bytes >= fetcher->queue_bytes) {
        fetcher->woken_bytes = fetcher->arrived_bytes;
        link_wake(&fetcher->link);
    }
    return ok && settle_cursors(fetcher, err);
}

/* Returns how much they have on loan. */
static size_t tend_cursors(Fetcher *fetcher)
{
    size_t lent_bytes = 0;
    bool has_spilled = false;

    for (size_t i = 0; i < fetcher->cursors.count; i++) {
        Cursor *cursor = fetcher->cursors.items[i];

        if (!cursor->is_fetching && cursor->stock.spilled_bytes <= find_spill_limit(fetcher) / 2)
            start_fetching(cursor);
        has_spilled |= cursor->stock.spilled_bytes > 0;
        lent_bytes += cursor->stock.lent_bytes;
    }
    if (!has_spilled && fetcher->scratch.size > 0)
        scratch_close(&fetcher->scratch);
    return lent_bytes;
}

/* Returns whether the wait should go on. */
static bool await_arrivals(Fetcher *fetcher, int64_t deadline_ms, const Flag *wake)
{
    int64_t left_ms = deadline_ms - clock_monotonic_ms();
    struct pollfd watched[] = {{.fd = fetcher->has_arrivals.descriptor, .events = POLLIN},
                               {.fd = wake != NULL ? wake->descriptor : -1, .events = POLLIN}};

    if (left_ms <= 0)
        return false;
    flag_lower(&fetcher->has_arrivals);
    if (rd_kafka_queue_length(fetcher->queue) == 0)
        (void)poll(watched, COUNT_OF(watched), (int)MIN_OF(left_ms, FAULT_CHECK_MS));
    return wake == NULL || !flag_is_raised(wake);
}

bool fetcher_poll(Fetcher *fetcher, int64_t timeout_ms, const Flag *wake, Error *err)
{
    int64_t deadline_ms = clock_monotonic_ms() + timeout_ms;
    uint64_t arrived_bytes = fetcher->arrived_bytes;
    bool is_stuck = !fetcher->has_popped;

    if (fetcher->has_failed) {
        *err = fetcher->failure;
        return false;
    }
    fetcher->has_popped = false;
    if (tend_cursors(fetcher) >= fetcher->queue_bytes && !is_stuck)
        return true;
    do {
        if (!take_arrivals(fetcher, err))
            return false;
        if (!is_stuck || fetcher->arrived_bytes != arrived_bytes)
            return true;
        link_serve(&fetcher->link);
        if (fetcher->link.is_down && !link_reach(&fetcher->link, err))
            return false;
    } while (await_arrivals(fetcher, deadline_ms, wake));
    return true;
}

Cursor *cursor_open(Fetcher *fetcher, const char *topic, int32_t partition, int64_t offset)
{
    Cursor *cursor = NEW(Cursor);

    CHECK(partition >= 0 && offset >= 0);
    *cursor = (Cursor){
        .fetcher = fetcher,
        .topic = memory_require(rd_kafka_topic_new(fetcher->link.handle, topic, NULL)),
        .partition = partition,
        .stock = {.topic = topic,
                  .partition = partition,
                  .scratch = &fetcher->scratch,
                  .may_pin = fetcher->may_pin},
        .next_offset = offset,
    };
    LIST_PUSH(&fetcher->cursors, cursor);
    start_fetching(cursor);
    return cursor;
}

void cursor_close(Cursor *cursor)
{
    Fetcher *fetcher = cursor->fetcher;
    size_t at = 0;

    while (fetcher->cursors.items[at] != cursor)
        at++;
    fetcher->cursors.items[at] = fetcher->cursors.items[--fetcher->cursors.count];
    fetcher->recent = NULL;
    stop_fetching(cursor);
    stock_free(&cursor->stock);
    rd_kafka_topic_destroy(cursor->topic);
    free(cursor);
}

const Message *cursor_peek(Cursor *cursor)
{
    Fetcher *fetcher = cursor->fetcher;
    Stock *stock = &cursor->stock;

    if (UNLIKELY(stock->first == NULL && stock->spilled_bytes > 0))
        fetcher->has_failed = fetcher->has_failed || !stock_restore(stock, &fetcher->failure);
    return stock_peek(stock);
}

void cursor_pop(Cursor *cursor)
{
    stock_pop(&cursor->stock);
    cursor->fetcher->has_popped = true;
}

int64_t cursor_offset(const Cursor *cursor)
{
    return stock_is_empty(&cursor->stock) ? cursor->next_offset : stock_offset(&cursor->stock);
}

bool cursor_is_at_end(const Cursor *cursor)
{
    return cursor->has_met_end && stock_is_empty(&cursor->stock);
}

int64_t cursor_backlog(const Cursor *cursor)
{
    return cursor->has_met_end ? cursor->next_offset - cursor_offset(cursor) : INT64_MAX;
}
