#include "source/kafka/broker/inbox.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "source/kafka/broker/letter.h"

enum {
    LOOK_INTERVAL_MS = 500,
    REFUSED_PAUSE_MS = 30000,
    MESSAGES_MAX = 1024, /* past which they are lost, and resync sends them again */
};

typedef LIST(char *) Messages;

struct Inbox {
    Link *link;
    char *group;
    rd_kafka_queue_t *answers;
    bool is_looking;
    int64_t look_ms;
    size_t turn;                           /* as in link_aim */
    rd_kafka_topic_partition_list_t *seen; /* NULL before the first look */

    Mutex mutex;
    Messages messages;
};

Inbox *inbox_create(Link *link)
{
    Inbox *inbox = NEW(Inbox);

    inbox->link = link;
    inbox->group = text_format(LETTER_GROUP_FORMAT, link->options.pipeline);
    inbox->answers = rd_kafka_queue_new(link->handle);
    mutex_init(&inbox->mutex);
    return inbox;
}

void inbox_free(Inbox *inbox)
{
    for (size_t i = 0; i < inbox->messages.count; i++)
        free(inbox->messages.items[i]);
    free(inbox->messages.items);
    if (inbox->seen != NULL)
        rd_kafka_topic_partition_list_destroy(inbox->seen);
    rd_kafka_queue_destroy(inbox->answers);
    mutex_destroy(&inbox->mutex);
    free(inbox->group);
    free(inbox);
}

static void keep(void *context, const char *message)
{
    Inbox *inbox = context;

    mutex_lock(&inbox->mutex);
    if (inbox->messages.count < MESSAGES_MAX)
        LIST_PUSH(&inbox->messages, text_copy(message));
    mutex_unlock(&inbox->mutex);
}

/* What is there at the first look was left for an earlier process. */
static void open_letters(Inbox *inbox, const rd_kafka_topic_partition_list_t *letters)
{
    for (int i = 0; inbox->seen != NULL && i < letters->cnt; i++) {
        const rd_kafka_topic_partition_t *letter = &letters->elems[i];
        const rd_kafka_topic_partition_t *former =
            rd_kafka_topic_partition_list_find(inbox->seen, letter->topic, letter->partition);

        if (former == NULL || former->offset != letter->offset)
            letter_read(slice_make(letter->metadata, letter->metadata_size), keep, inbox);
    }
    if (inbox->seen != NULL)
        rd_kafka_topic_partition_list_destroy(inbox->seen);
    inbox->seen = rd_kafka_topic_partition_list_copy(letters);
}

static void take_answer(Inbox *inbox, rd_kafka_event_t *event)
{
    rd_kafka_resp_err_t code = rd_kafka_event_error(event);
    int64_t pause_ms = LOOK_INTERVAL_MS;
    size_t count;

    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        const rd_kafka_group_result_t **groups = rd_kafka_ListConsumerGroupOffsets_result_groups(
            rd_kafka_event_ListConsumerGroupOffsets_result(event), &count);

        CHECK(count == 1);
        open_letters(inbox, rd_kafka_group_result_partitions(groups[0]));
    } else {
        log_debug("cannot look for resync's requests in the group %s: %s", inbox->group,
                  rd_kafka_err2str(code));
        inbox->turn++;
        if (code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED)
            pause_ms = REFUSED_PAUSE_MS;
        else if (code == RD_KAFKA_RESP_ERR_NOT_COORDINATOR)
            pause_ms = 0;
    }
    inbox->look_ms = clock_monotonic_ms() + pause_ms;
    inbox->is_looking = false;
}

static void look(Inbox *inbox)
{
    rd_kafka_t *handle = inbox->link->handle;
    rd_kafka_ListConsumerGroupOffsets_t *question =
        rd_kafka_ListConsumerGroupOffsets_new(inbox->group, NULL);
    rd_kafka_AdminOptions_t *options =
        link_aim(inbox->link, RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS, inbox->turn);

    rd_kafka_ListConsumerGroupOffsets(handle, &question, 1, options, inbox->answers);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_ListConsumerGroupOffsets_destroy(question);
    inbox->is_looking = true;
}

void inbox_tend(Inbox *inbox)
{
    rd_kafka_event_t *event = inbox->is_looking ? rd_kafka_queue_poll(inbox->answers, 0) : NULL;

    if (event != NULL)
        take_answer(inbox, event);
    rd_kafka_event_destroy(event);
    if (!inbox->is_looking && clock_monotonic_ms() >= inbox->look_ms)
        look(inbox);
}

void inbox_take(Inbox *inbox, MessageHandler *handle, void *context)
{
    mutex_lock(&inbox->mutex);
    Messages messages = inbox->messages;

    inbox->messages = (Messages){0};
    mutex_unlock(&inbox->mutex);
    for (size_t i = 0; i < messages.count; i++) {
        handle(context, messages.items[i]);
        free(messages.items[i]);
    }
    free(messages.items);
}
