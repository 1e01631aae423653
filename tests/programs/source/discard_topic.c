/* discard_topic BROKER TOPIC: the benchmark's baseline. It reads the topic's one partition to its
 * end, and drops each message. It joins no group, and commits nothing. */
#include <librdkafka/rdkafka.h>
#include <stdio.h>

#include "base/check.h"

enum {
    WAIT_MS = 60000
};

/* The defaults, but for those that hold it back: it would stall for a second on a full queue. */
static const char *const settings[][2] = {
    {"queued.min.messages", "10000000"},
    {"queued.max.messages.kbytes", "1048576"},
    {"enable.auto.offset.store", "false"},
    {"socket.nagle.disable", "true"},
};

static void discard(rd_kafka_message_t *message, void *next_offset)
{
    CHECK(message->err == RD_KAFKA_RESP_ERR_NO_ERROR);
    *(int64_t *)next_offset = message->offset + 1;
}

int main(int argc, char **argv)
{
    rd_kafka_conf_t *config = rd_kafka_conf_new();
    int64_t next_offset;
    int64_t end;

    CHECK(argc == 3);
    CHECK(rd_kafka_conf_set(config, "bootstrap.servers", argv[1], NULL, 0) == RD_KAFKA_CONF_OK);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        CHECK(rd_kafka_conf_set(config, settings[i][0], settings[i][1], NULL, 0) ==
              RD_KAFKA_CONF_OK);
    rd_kafka_t *consumer = rd_kafka_new(RD_KAFKA_CONSUMER, config, NULL, 0);

    CHECK(consumer != NULL);
    CHECK(rd_kafka_query_watermark_offsets(consumer, argv[2], 0, &next_offset, &end, WAIT_MS) ==
          RD_KAFKA_RESP_ERR_NO_ERROR);
    rd_kafka_topic_t *topic = rd_kafka_topic_new(consumer, argv[2], NULL);

    CHECK(topic != NULL && rd_kafka_consume_start(topic, 0, next_offset) == 0);
    while (next_offset < end)
        CHECK(rd_kafka_consume_callback(topic, 0, WAIT_MS, discard, &next_offset) > 0);
    CHECK(rd_kafka_consume_stop(topic, 0) == 0);
    rd_kafka_topic_destroy(topic);
    rd_kafka_destroy(consumer);
    return 0;
}
