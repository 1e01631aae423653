/* Against librdkafka's mock broker, which keeps the last 5 MB of a partition. */
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include "base/clock.h"
#include "base/text.h"
#include "source/kafka/broker/config.h"
#include "source/kafka/fetcher.h"
#include "support/assertions.h"
#include "support/heap.h"

#define VALUE_BYTES KIB
#define MEMORY_BYTES MIB

enum {
    PARTITION_COUNT = 64,
    MESSAGE_COUNT = 300,
    WAIT_MS = 60000,
};

static struct {
    rd_kafka_t *producer;
    rd_kafka_mock_cluster_t *cluster;
    char *address;
} bed;

static void produce(const char *topic, int32_t partition, int64_t offset)
{
    int64_t value[VALUE_BYTES / sizeof(int64_t)] = {offset, partition};

    assert_int_equal(
        rd_kafka_producev(bed.producer, RD_KAFKA_V_TOPIC(topic), RD_KAFKA_V_PARTITION(partition),
                          RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                          RD_KAFKA_V_VALUE(value, sizeof value),
                          RD_KAFKA_V_HEADER("offset", &offset, sizeof offset), RD_KAFKA_V_END),
        RD_KAFKA_RESP_ERR_NO_ERROR);
}

static void fill(const char *topic, int32_t partition_count, int64_t message_count)
{
    assert_int_equal(rd_kafka_mock_topic_create(bed.cluster, topic, partition_count, 1), 0);
    for (int32_t partition = 0; partition < partition_count; partition++)
        for (int64_t offset = 0; offset < message_count; offset++)
            produce(topic, partition, offset);
    assert_int_equal(rd_kafka_flush(bed.producer, WAIT_MS), RD_KAFKA_RESP_ERR_NO_ERROR);
}

static int start_broker(void **state)
{
    (void)state;
    rd_kafka_conf_t *config = rd_kafka_conf_new();

    config_set(config, "test.mock.num.brokers", "1");
    config_set(config, "batch.num.messages", "20");
    config_set(config, "enable.idempotence", "true");
    config_set(config, "socket.nagle.disable", "true");
    config_set(config, "log_level", "0");
    bed.producer = memory_require(rd_kafka_new(RD_KAFKA_PRODUCER, config, NULL, 0));
    bed.cluster = rd_kafka_handle_mock_cluster(bed.producer);
    bed.address = text_format("kafka://%s", rd_kafka_mock_cluster_bootstraps(bed.cluster));
    return 0;
}

static int stop_broker(void **state)
{
    (void)state;
    rd_kafka_destroy(bed.producer);
    free(bed.address);
    return 0;
}

static Fetcher *open_fetcher(size_t cursor_count)
{
    /* The mock does not end its wait for a message. */
    static const Property quick = {"fetch.wait.max.ms", "1"};
    static const TopicOptions topics = {.client_options = {&quick, 1}};
    Fetcher *fetcher;
    Error err;

    ASSERT_SUCCEEDS(
        fetcher_open(&(ClientOptions){bed.address, "test", &topics, .cache_folder = P_tmpdir},
                     MEMORY_BYTES, cursor_count, &fetcher, &err));
    return fetcher;
}

static void poll_until(Fetcher *fetcher, Cursor *cursor, bool wants_end)
{
    int64_t deadline_ms = clock_monotonic_ms() + WAIT_MS;
    Error err;

    while (wants_end ? !cursor_is_at_end(cursor) : cursor_peek(cursor) == NULL) {
        assert_true(clock_monotonic_ms() < deadline_ms);
        ASSERT_SUCCEEDS(fetcher_poll(fetcher, 100, NULL, &err));
    }
}

static void check_message(const Message *message, int32_t partition, int64_t offset)
{
    int64_t value[VALUE_BYTES / sizeof(int64_t)] = {offset, partition};
    Slice header;

    assert_true(message->partition == partition && message->offset == offset);
    assert_null(message->key.data);
    assert_true(slice_equal(message->value, slice_make(value, sizeof value)));
    assert_true(message_header(message, "offset", &header));
    assert_true(slice_equal(header, slice_make(&offset, sizeof offset)));
    assert_false(message_header(message, "other", &header));
}

static void expect(Fetcher *fetcher, Cursor *cursor, int32_t partition, int64_t offset)
{
    assert_int_equal(cursor_offset(cursor), offset);
    poll_until(fetcher, cursor, false);
    assert_false(cursor_is_at_end(cursor));
    check_message(cursor_peek(cursor), partition, offset);
    cursor_pop(cursor);
}

/* The topic is twenty times the budget, and one partition is read while all others lie full. */
static void cursors_go_at_their_own_pace_in_bounded_memory(void **state)
{
    (void)state;
    Cursor *cursors[PARTITION_COUNT];
    const Message *heads[PARTITION_COUNT];

    fill("wide", PARTITION_COUNT, MESSAGE_COUNT);
    Fetcher *fetcher = open_fetcher(PARTITION_COUNT);

    for (int32_t i = 0; i < PARTITION_COUNT; i++)
        cursors[i] = cursor_open(fetcher, "wide", i, 0);
    size_t start_bytes = heap_bytes();

    for (int32_t i = 0; i < PARTITION_COUNT; i++) {
        poll_until(fetcher, cursors[i], false);
        heads[i] = cursor_peek(cursors[i]);
    }
    for (int64_t offset = 0; offset < MESSAGE_COUNT; offset++)
        expect(fetcher, cursors[0], 0, offset);
    poll_until(fetcher, cursors[0], true);
    for (int32_t i = 1; i < PARTITION_COUNT; i++)
        check_message(heads[i], i, 0);
    for (int64_t offset = 0; offset < MESSAGE_COUNT; offset++) {
        for (int32_t i = 1; i < PARTITION_COUNT; i++)
            expect(fetcher, cursors[i], i, offset);
        /* The mock's answers are larger than was asked, and are on this heap twice. */
        assert_in_range(heap_bytes(), 0, start_bytes + 6 * MEMORY_BYTES);
    }
    for (int32_t i = 0; i < PARTITION_COUNT; i++)
        cursor_close(cursors[i]);
    fetcher_close(fetcher);
}

static void a_full_queue_does_not_stall_the_next_fetch(void **state)
{
    (void)state;
    const int64_t count = 4000; /* fills it thirty times, and a stall is a second */

    fill("long", 1, count);
    Fetcher *fetcher = open_fetcher(1);
    Cursor *cursor = cursor_open(fetcher, "long", 0, 0);
    int64_t start_ms = clock_monotonic_ms();

    for (int64_t offset = 0; offset < count; offset++) {
        if (offset % 200 == 0)
            clock_sleep_ms(20);
        expect(fetcher, cursor, 0, offset);
    }
    assert_in_range(clock_monotonic_ms() - start_ms, 0, 8000);
    cursor_close(cursor);
    fetcher_close(fetcher);
}

static void an_offset_that_is_not_there_is_a_gap(void **state)
{
    (void)state;
    OffsetQuestion question = {"short", 0, 0};
    Error err;

    fill("short", 1, 10);
    Fetcher *fetcher = open_fetcher(1);
    Cursor *cursor = cursor_open(fetcher, "short", 0, 11);
    int64_t deadline_ms = clock_monotonic_ms() + WAIT_MS;

    while (fetcher_poll(fetcher, 100, NULL, &err))
        assert_true(clock_monotonic_ms() < deadline_ms && !cursor_is_at_end(cursor));
    assert_int_equal(err.kind, ERROR_GAP);
    ASSERT_HOLDS(err.message, "partition 0 of short does not have offset 11");
    cursor_close(cursor);

    ASSERT_SUCCEEDS(fetcher_find_offsets(fetcher, TIME_LATEST, &question, 1, &err));
    assert_int_equal(question.offset, 10);
    ASSERT_SUCCEEDS(fetcher_find_offsets(fetcher, TIME_EARLIEST, &question, 1, &err));
    assert_int_equal(question.offset, 0);
    cursor = cursor_open(fetcher, "short", 0, 7);
    assert_int_equal(cursor_backlog(cursor), INT64_MAX);
    for (int64_t offset = 7; offset < 10; offset++)
        expect(fetcher, cursor, 0, offset);
    poll_until(fetcher, cursor, true);
    assert_int_equal(cursor_backlog(cursor), 0);
    cursor_close(cursor);
    fetcher_close(fetcher);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cursors_go_at_their_own_pace_in_bounded_memory),
        cmocka_unit_test(a_full_queue_does_not_stall_the_next_fetch),
        cmocka_unit_test(an_offset_that_is_not_there_is_a_gap),
    };

    return cmocka_run_group_tests(tests, start_broker, stop_broker);
}
