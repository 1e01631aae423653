#include "source/kafka/broker/offsets.h"

#include <inttypes.h>

enum {
    OFFSETS_FIRST_MS = 1000,
    OFFSETS_MOST_MS = 16000,
};

static bool ask_offsets(Link *link, rd_kafka_topic_partition_list_t *list, Error *err)
{
    rd_kafka_resp_err_t code;

    /* The call cannot be interrupted, and does not tell a slow broker from a dead one. */
    for (int wait_ms = OFFSETS_FIRST_MS;; wait_ms *= 2) {
        code = rd_kafka_offsets_for_times(link->handle, list, wait_ms);
        if (code != RD_KAFKA_RESP_ERR__TIMED_OUT || wait_ms >= OFFSETS_MOST_MS)
            break;
        if (!link_reach(link, err))
            return false;
    }
    for (int i = 0; code == RD_KAFKA_RESP_ERR_NO_ERROR && i < list->cnt; i++)
        code = list->elems[i].err;
    return code == RD_KAFKA_RESP_ERR_NO_ERROR || link_error(code, err) ||
           error_wrap(err, "cannot look up offsets");
}

/* Asks those that have no answer yet. */
static bool answer_questions(Link *link, int64_t time_ms, OffsetQuestion *questions, size_t count,
                             Error *err)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);

    for (size_t i = 0; i < count; i++)
        if (questions[i].offset < 0)
            rd_kafka_topic_partition_list_add(list, questions[i].topic, questions[i].partition)
                ->offset = time_ms;
    bool ok = list->cnt == 0 || ask_offsets(link, list, err);

    for (size_t i = 0, at = 0; ok && i < count; i++)
        if (questions[i].offset < 0)
            questions[i].offset = list->elems[at++].offset;
    rd_kafka_topic_partition_list_destroy(list);
    return ok;
}

/* librdkafka leaves out the partitions that have no leader, and says nothing. */
static bool check_answered(const OffsetQuestion *questions, size_t count, int64_t time_ms,
                           Error *err)
{
    for (size_t i = 0; i < count; i++)
        if (questions[i].offset < 0 || (time_ms > 0 && questions[i].offset == time_ms))
            return error_set(err, ERROR_RETRY, "partition %" PRId32 " of %s has no leader",
                             questions[i].partition, questions[i].topic);
    return true;
}

bool offsets_find(Link *link, int64_t time_ms, OffsetQuestion *questions, size_t count, Error *err)
{
    OffsetQuestion *ends = NEW_ARRAY(OffsetQuestion, count + 1);

    for (size_t i = 0; i < count; i++) {
        questions[i].offset = -1;
        ends[i] = questions[i];
    }
    /* The ends come first, or a message that is written in between would be passed over. */
    bool ok = (time_ms < 0 || answer_questions(link, TIME_LATEST, ends, count, err)) &&
              answer_questions(link, time_ms, questions, count, err);

    for (size_t i = 0; i < count; i++)
        if (questions[i].offset < 0)
            questions[i].offset = ends[i].offset;
    free(ends);
    return ok && check_answered(questions, count, time_ms, err);
}
