#include "source/kafka/broker/progress.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "source/kafka/broker/dealing.h"

enum {
    RETRY_PAUSE_MS = 1000
};

struct GroupProgress {
    Link *link;
    rd_kafka_queue_t *answers;
    size_t unanswered_count;
    int64_t retry_ms; /* 0 unless the last commit failed */
    rd_kafka_resp_err_t warned;

    Mutex mutex;
    Places places;
    bool is_new;
};

GroupProgress *group_progress_create(Link *link)
{
    GroupProgress *progress = NEW(GroupProgress);

    progress->link = link;
    progress->answers = rd_kafka_queue_new(link->handle);
    mutex_init(&progress->mutex);
    return progress;
}

void group_progress_free(GroupProgress *progress)
{
    rd_kafka_queue_destroy(progress->answers);
    mutex_destroy(&progress->mutex);
    places_free(&progress->places);
    free(progress);
}

void group_progress_note(GroupProgress *progress, const Places *places)
{
    mutex_lock(&progress->mutex);
    for (size_t i = 0; i < places->count; i++)
        place_merge(places_require(&progress->places, places->items[i].topic), &places->items[i]);
    progress->is_new = true;
    mutex_unlock(&progress->mutex);
}

static void list_offsets(const Places *places, const Deal *deal,
                         rd_kafka_topic_partition_list_t *out)
{
    for (size_t i = 0; i < places->count; i++) {
        const TopicPlace *place = &places->items[i];
        const DealtTopic *topic = dealing_find(deal->topics, deal->count, place->topic);

        for (size_t j = 0; topic != NULL && topic->is_ours && j < place->partitions.count; j++) {
            const PartitionPlace *partition = &place->partitions.items[j];

            if (partition->partition < topic->partition_count)
                rd_kafka_topic_partition_list_add(out, place->topic, partition->partition)->offset =
                    partition->offset + 1;
        }
    }
}

/* Kafka takes a member's commit for any partition, whomever it has assigned that to. */
static void commit(GroupProgress *progress, const Deal *deal, bool is_due)
{
    rd_kafka_topic_partition_list_t *offsets = rd_kafka_topic_partition_list_new(0);

    mutex_lock(&progress->mutex);
    if (progress->is_new || is_due)
        list_offsets(&progress->places, deal, offsets);
    progress->is_new = false;
    mutex_unlock(&progress->mutex);
    if (offsets->cnt > 0) {
        progress->retry_ms = 0;
        progress->unanswered_count +=
            rd_kafka_commit_queue(progress->link->handle, offsets, progress->answers, NULL, NULL) ==
            RD_KAFKA_RESP_ERR_NO_ERROR;
    }
    rd_kafka_topic_partition_list_destroy(offsets);
}

static void take_answer(GroupProgress *progress, rd_kafka_resp_err_t code)
{
    Error err;

    progress->unanswered_count--;
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
        return;
    progress->retry_ms = clock_monotonic_ms() + RETRY_PAUSE_MS;
    link_error(code, &err);
    error_wrap(&err, "cannot commit offsets to the group, so tools will show too much lag");
    /* The passing kinds come with each rebalance. */
    log_error(err.kind == ERROR_RETRY || code == progress->warned ? LOG_DEBUG : LOG_WARN, &err);
    progress->warned = code;
}

void group_progress_tend(GroupProgress *progress, const Deal *deal, int wait_ms)
{
    rd_kafka_event_t *event;

    if (progress->unanswered_count == 0 || wait_ms > 0)
        commit(progress, deal,
               progress->retry_ms != 0 &&
                   (wait_ms > 0 || clock_monotonic_ms() >= progress->retry_ms));
    while (progress->unanswered_count > 0 &&
           (event = rd_kafka_queue_poll(progress->answers, wait_ms)) != NULL) {
        take_answer(progress, rd_kafka_event_error(event));
        rd_kafka_event_destroy(event);
    }
}
