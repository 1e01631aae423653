#include "source/kafka/mailbox.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "source/kafka/broker/attendance.h"
#include "source/kafka/broker/inbox.h"
#include "source/kafka/broker/letter.h"

enum {
    /* Two senders overwrite each other's letters, so they must not keep in step. */
    JITTER_MS_MAX = 300,
    POST_TIMEOUT_MS = 10000,
    POST_CHECK_MS = 100,
};

typedef struct {
    SourceLine base;
    Link link; /* its group is that of the letters, which it never joins */
    char *group;
    TopicFilter filter;
    size_t next_message;
} Mailbox;

static void close_line(SourceLine *line)
{
    Mailbox *mailbox = (Mailbox *)line;

    link_close(&mailbox->link);
    topic_filter_free(&mailbox->filter);
    free(mailbox->group);
    free(mailbox);
}

static bool open_link(Mailbox *mailbox, const SourceOptions *source, Error *err)
{
    ClientOptions options = {source->address, source->pipeline, source->topics,
                             .cancel = source->cancel, .lake = source->lake};
    rd_kafka_conf_t *config;

    if (!config_make(&options, (Properties){0}, &config, err))
        return false;
    config_set(config, "group.id", mailbox->group);
    return link_open(&mailbox->link, &options, config, err) && link_reach(&mailbox->link, err);
}

static bool open_line(const SourceOptions *options, SourceLine **out, Error *err)
{
    Mailbox *mailbox = NEW(Mailbox);

    mailbox->group = text_format(LETTER_GROUP_FORMAT, options->pipeline);
    if (!topic_filter_parse(options->topics->topics, &mailbox->filter, err) ||
        !open_link(mailbox, options, err)) {
        close_line(&mailbox->base);
        return false;
    }
    *out = &mailbox->base;
    return true;
}

static bool tell_now(SourceLine *line, char **position, Error *err)
{
    (void)line;
    (void)err;
    *position = text_format("resync-%016" PRIx64 ":0=0", random_u64());
    return true;
}

/* A refusal to name the coordinator comes as an event of the group's, and the commit just waits. */
static bool await_receipt(Link *link, rd_kafka_queue_t *queue, Error *err)
{
    int64_t deadline_ms = clock_monotonic_ms() + POST_TIMEOUT_MS;
    rd_kafka_event_t *event = NULL;

    while (event == NULL && clock_monotonic_ms() < deadline_ms) {
        if (!link_check_cancel(link, err))
            return false;
        event = rd_kafka_queue_poll(queue, POST_CHECK_MS);
    }
    rd_kafka_resp_err_t code =
        event != NULL ? rd_kafka_event_error(event) : RD_KAFKA_RESP_ERR__TIMED_OUT;

    rd_kafka_event_destroy(event);
    return code == RD_KAFKA_RESP_ERR_NO_ERROR || link_error(code, err);
}

/* The offset only tells one letter from the last. It is past any topic's end, so shows no lag. */
static bool post(Mailbox *mailbox, const char *topic, Slice letter, Error *err)
{
    rd_kafka_t *handle = mailbox->link.handle;
    rd_kafka_queue_t *queue = rd_kafka_queue_get_consumer(handle);
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_t *item = rd_kafka_topic_partition_list_add(list, topic, 0);

    item->offset = clock_wall_us();
    item->metadata = memcpy(rd_kafka_mem_malloc(handle, letter.size), letter.data, letter.size);
    item->metadata_size = letter.size;
    rd_kafka_resp_err_t code = rd_kafka_commit_queue(handle, list, queue, NULL, NULL);
    bool ok = code == RD_KAFKA_RESP_ERR_NO_ERROR ? await_receipt(&mailbox->link, queue, err)
                                                 : link_error(code, err);

    rd_kafka_topic_partition_list_destroy(list);
    rd_kafka_queue_destroy(queue);
    return ok || error_wrap(err, "cannot leave a request in the group %s", mailbox->group);
}

static bool write_and_post(Mailbox *mailbox, TextList messages, Error *err)
{
    Listing listing;
    Buffer letter = {0};

    clock_sleep_ms((int64_t)(random_u64() % JITTER_MS_MAX));
    bool ok = listing_read(&mailbox->link, &mailbox->filter, &listing, err) &&
              letter_write(messages, &mailbox->next_message, &letter, err) &&
              (listing.topics.count == 0 ||
               post(mailbox, listing.topics.items[0].name, buffer_slice(&letter), err));

    buffer_free(&letter);
    listing_free(&listing);
    return ok;
}

static bool send_messages(SourceLine *line, TextList messages, bool *is_attended, Error *err)
{
    Mailbox *mailbox = (Mailbox *)line;
    Attendance attendance;

    if (!attendance_read(&mailbox->link, &mailbox->filter, &attendance, err))
        return false;
    *is_attended = attendance.members.count > 0;
    attendance_free(&attendance);
    return !*is_attended || write_and_post(mailbox, messages, err);
}

const LineDriver mailbox_line = {
    .open = open_line,
    .close = close_line,
    .now = tell_now,
    .send = send_messages,
};

void mailbox_take(Group *group, MessageHandler *handle, void *context)
{
    inbox_take(group_inbox(group), handle, context);
}
