/* librdkafka takes no assignor of ours, so Kafka's assignment is used only as a list of facts that
 * all members share: who they are, and which topics there are. Nothing is fetched here.
 *
 * A deal outlasts a rebalance that leaves us the same topics. So for a moment two members may both
 * think a topic theirs, as a paused one always can; the tables' epochs make that safe. */
#include "source/kafka/group.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "source/kafka/broker/attendance.h"
#include "source/kafka/broker/dealing.h"
#include "source/kafka/broker/inbox.h"
#include "source/kafka/broker/progress.h"

enum {
    TICK_MS = 100,
    LIST_INTERVAL_MS = 1000,
    LIST_REST_FACTOR = 20, /* a large cluster is slow to list, and is asked less often */
    LIST_INTERVAL_MS_MAX = 10000,
    UNSTABLE_PAUSE_MS = 200,
    LEAVE_WAIT_MS = 2000,
    NOTICE_AFTER_MS = 4000,
    JOIN_WAIT_MS = 60000, /* beyond the session timeout */
};

struct Group {
    ClientOptions options;
    TopicFilter filter;
    int64_t session_ms;
    Thread thread;
    Flag wake;
    Flag is_leaving;
    atomic_bool wants_listing;
    Inbox *inbox;
    GroupProgress *progress;

    /* The thread's own. */
    Link link;
    rd_kafka_queue_t *events;
    Listing listing;
    bool has_listed;
    int64_t list_ms;
    Attendance attendance;
    bool wants_attendance;
    int64_t attendance_ms;

    /* Only the thread writes these, and with the mutex. */
    Mutex mutex;
    Condition has_changed;
    bool has_deal;
    Deal deal;
    Arena deal_arena;
    bool has_outage;
    Error outage;
    bool has_refusal;
    Error refusal;

    _Atomic uint64_t number;
    _Atomic int64_t awake_ms; /* when the thread last ran */
};

static void end_deal(Group *group)
{
    mutex_lock(&group->mutex);
    group->has_deal = false;
    atomic_fetch_add(&group->number, 1);
    mutex_unlock(&group->mutex);
    attendance_free(&group->attendance);
}

static void publish(Group *group, Deal deal)
{
    mutex_lock(&group->mutex);
    if (!group->has_deal || !dealing_is_same(&group->deal, &deal))
        atomic_fetch_add(&group->number, 1);
    deal.number = atomic_load(&group->number);
    arena_reset(&group->deal_arena);
    group->deal = dealing_copy(&deal, &group->deal_arena);
    group->has_deal = true;
    group->has_refusal = false;
    condition_broadcast(&group->has_changed);
    mutex_unlock(&group->mutex);
}

/* `failure` is NULL once it is over. */
static void note_trouble(Group *group, bool *is_set, Error *kept, const Error *failure)
{
    mutex_lock(&group->mutex);
    *is_set = failure != NULL;
    if (failure != NULL)
        *kept = *failure;
    condition_broadcast(&group->has_changed);
    mutex_unlock(&group->mutex);
}

static void deal_topics(Group *group)
{
    Attendance *attendance = &group->attendance;
    DealtTopic *topics = attendance->assigned.topics.items;
    size_t count = attendance->assigned.topics.count;

    if (group->listing.topics.count == 0) {
        publish(group, (Deal){.member_count = 1});
        return;
    }
    if (attendance->us == NULL)
        return;
    /* Only a topic's owner cares how many partitions it has, so that need not wait for Kafka. */
    for (size_t i = 0; i < count; i++) {
        const DealtTopic *listed =
            dealing_find(group->listing.topics.items, group->listing.topics.count, topics[i].name);

        if (listed != NULL)
            topics[i].partition_count = MAX_OF(topics[i].partition_count, listed->partition_count);
    }
    if (group->options.topics->format == MESSAGES_DEBEZIUM)
        dealing_find_transactions(topics, count);
    dealing_share(topics, count, (TextList){attendance->members.items, attendance->members.count},
                  attendance->us);
    publish(group,
            (Deal){.topics = topics, .count = count, .member_count = attendance->members.count});
}

static void list_topics(Group *group)
{
    int64_t start_ms = clock_monotonic_ms();
    Listing listing;
    Error err;

    if (!atomic_exchange(&group->wants_listing, false) && start_ms < group->list_ms)
        return;
    if (!listing_read(&group->link, &group->filter, &listing, &err)) {
        note_trouble(group, &group->has_outage, &group->outage, &err);
        return;
    }
    int64_t now_ms = clock_monotonic_ms();
    int64_t rest_ms = group->has_listed && !group->has_outage ? now_ms - start_ms : 0;

    group->list_ms =
        now_ms + MIN_OF(MAX_OF(LIST_REST_FACTOR * rest_ms, LIST_INTERVAL_MS), LIST_INTERVAL_MS_MAX);
    if (!group->has_listed || !listing_has_same_names(&listing, &group->listing)) {
        listing_tell_of_missing(&listing, group->has_listed ? &group->listing : NULL,
                                &group->filter);
        listing_subscribe(&listing, &group->link);
    }
    if (listing.topics.count == 0)
        attendance_free(&group->attendance);
    listing_free(&group->listing);
    group->listing = listing;
    group->has_listed = true;
    deal_topics(group);
    note_trouble(group, &group->has_outage, &group->outage, NULL);
}

static void read_attendance(Group *group)
{
    Attendance attendance;
    Error err;

    if (!group->wants_attendance || group->listing.topics.count == 0 ||
        clock_monotonic_ms() < group->attendance_ms)
        return;
    if (!attendance_read(&group->link, &group->filter, &attendance, &err)) {
        log_error(LOG_DEBUG, &err);
        if (err.kind == ERROR_FATAL)
            note_trouble(group, &group->has_refusal, &group->refusal, &err);
        group->attendance_ms = clock_monotonic_ms() + UNSTABLE_PAUSE_MS;
    } else if (!attendance.is_stable || attendance.us == NULL) {
        attendance_free(&attendance);
        group->attendance_ms = clock_monotonic_ms() + UNSTABLE_PAUSE_MS;
    } else {
        attendance_free(&group->attendance);
        group->attendance = attendance;
        group->wants_attendance = false;
        deal_topics(group);
    }
}

static void take_rebalance(Group *group, bool is_assignment)
{
    rd_kafka_topic_partition_list_t *nothing = rd_kafka_topic_partition_list_new(0);

    if (!is_assignment && rd_kafka_assignment_lost(group->link.handle))
        end_deal(group);
    group->wants_attendance = is_assignment;
    group->attendance_ms = 0;
    (void)rd_kafka_assign(group->link.handle, is_assignment ? nothing : NULL);
    rd_kafka_topic_partition_list_destroy(nothing);
}

static void take_failure(Group *group, rd_kafka_resp_err_t code)
{
    Error err;

    link_error(code == RD_KAFKA_RESP_ERR__FATAL ? rd_kafka_fatal_error(group->link.handle, NULL, 0)
                                                : code,
               &err);
    error_wrap(&err, "cannot join the consumer group %s", group->options.pipeline);
    if (err.kind == ERROR_RETRY && code != RD_KAFKA_RESP_ERR__FATAL) {
        log_error(LOG_DEBUG, &err);
        return;
    }
    err.kind = ERROR_FATAL;
    note_trouble(group, &group->has_refusal, &group->refusal, &err);
    end_deal(group);
}

static void take_events(Group *group, int wait_ms)
{
    for (rd_kafka_event_t *event; (event = rd_kafka_queue_poll(group->events, wait_ms)) != NULL;
         wait_ms = 0) {
        rd_kafka_resp_err_t code = rd_kafka_event_error(event);

        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_REBALANCE)
            take_rebalance(group, code == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS);
        else if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
            take_failure(group, code);
        rd_kafka_event_destroy(event);
    }
}

/* Whether the thread has been away for so long that the group may have gone on without us. */
static bool has_lapsed(const Group *group)
{
    return clock_monotonic_ms() - atomic_load(&group->awake_ms) >= group->session_ms;
}

static void note_awake(Group *group)
{
    if (has_lapsed(group)) {
        end_deal(group);
        group->wants_attendance = true;
    }
    atomic_store(&group->awake_ms, clock_monotonic_ms());
}

/* Without this, the others would wait for the session to time out. */
static void say_goodbye(Group *group)
{
    int64_t deadline_ms = clock_monotonic_ms() + LEAVE_WAIT_MS;

    if (!group->has_listed || group->has_outage)
        return;
    group_progress_tend(group->progress, &group->deal, LEAVE_WAIT_MS);
    rd_kafka_error_t *failure = rd_kafka_consumer_close_queue(group->link.handle, group->events);

    while (failure == NULL && !rd_kafka_consumer_closed(group->link.handle) &&
           clock_monotonic_ms() < deadline_ms)
        take_events(group, 1);
    if (failure != NULL)
        rd_kafka_error_destroy(failure);
}

static void *run(void *argument)
{
    Group *group = argument;

    for (;;) {
        flag_lower(&group->wake);
        if (flag_is_raised(&group->is_leaving))
            break;
        note_awake(group);
        link_serve(&group->link);
        take_events(group, 0);
        read_attendance(group);
        list_topics(group);
        if (group->has_deal && !group->has_outage) {
            group_progress_tend(group->progress, &group->deal, 0);
            inbox_tend(group->inbox);
        }
        flag_wait(&group->wake, TICK_MS);
    }
    say_goodbye(group);
    return NULL;
}

static bool open_link(Group *group, Error *err)
{
    static const Property defaults[] = {
        {"session.timeout.ms", "10000"},
        {"heartbeat.interval.ms", "1000"},
    };
    ClientOptions options = group->options;
    rd_kafka_conf_t *config;
    Arena arena = {0};

    options.cancel = &group->is_leaving;
    if (!config_make(&options, (Properties){defaults, COUNT_OF(defaults)}, &config, err))
        return false;
    config_set(config, "group.id", options.pipeline);
    config_set(config, "client.id", attendance_client_id(&options, &arena));
    rd_kafka_conf_set_events(config, RD_KAFKA_EVENT_REBALANCE);
    group->session_ms = config_get_number(config, "session.timeout.ms");
    arena_free(&arena);
    return link_open(&group->link, &options, config, err);
}

static void group_free(Group *group)
{
    link_close(&group->link);
    attendance_free(&group->attendance);
    listing_free(&group->listing);
    topic_filter_free(&group->filter);
    arena_free(&group->deal_arena);
    flag_destroy(&group->wake);
    flag_destroy(&group->is_leaving);
    condition_destroy(&group->has_changed);
    mutex_destroy(&group->mutex);
    free(group);
}

bool group_join(const ClientOptions *options, Group **out, Error *err)
{
    Group *group = NEW(Group);

    group->options = *options;
    group->wake.descriptor = group->is_leaving.descriptor = -1;
    mutex_init(&group->mutex);
    condition_init(&group->has_changed);
    if (!flag_init(&group->wake, err) || !flag_init(&group->is_leaving, err) ||
        !topic_filter_parse(options->topics->topics, &group->filter, err) ||
        !open_link(group, err)) {
        group_free(group);
        return false;
    }
    group->events = rd_kafka_queue_get_consumer(group->link.handle);
    link_watch_queue(group->events, &group->wake);
    group->inbox = inbox_create(&group->link);
    group->progress = group_progress_create(&group->link);
    atomic_store(&group->awake_ms, clock_monotonic_ms());
    group->thread = thread_start("kafka-group", run, group);
    *out = group;
    return true;
}

void group_leave(Group *group)
{
    if (group == NULL)
        return;
    flag_raise(&group->is_leaving);
    flag_raise(&group->wake);
    thread_join(group->thread);
    group_progress_free(group->progress);
    inbox_free(group->inbox);
    link_watch_queue(group->events, NULL);
    rd_kafka_queue_destroy(group->events);
    group_free(group);
}

/* With the mutex. */
static bool check_worth_waiting(const Group *group, int64_t waited_ms, Error *err)
{
    if (group->options.cancel != NULL && flag_is_raised(group->options.cancel))
        return error_set(err, ERROR_CANCELLED, "stopped while joining the consumer group");
    if (group->has_outage || group->has_refusal) {
        *err = group->has_outage ? group->outage : group->refusal;
        return false;
    }
    if (waited_ms < group->session_ms + JOIN_WAIT_MS)
        return true;
    error_set(err, ERROR_RETRY, "the consumer group %s has not let us join",
              group->options.pipeline);
    return error_hint(err, "check that its coordinator can be reached at the address that it "
                           "advertises; --log-level debug shows more");
}

bool group_await_deal(Group *group, Arena *arena, Deal *out, Error *err)
{
    int64_t start_ms = clock_monotonic_ms();
    bool has_told = false;
    bool ok;

    mutex_lock(&group->mutex);
    while ((ok = check_worth_waiting(group, clock_monotonic_ms() - start_ms, err)) &&
           (!group->has_deal || has_lapsed(group))) {
        if (!has_told && clock_monotonic_ms() - start_ms >= NOTICE_AFTER_MS) {
            log_info("waiting to join the consumer group %s, which takes up to %d s after a "
                     "member has died",
                     group->options.pipeline, (int)(group->session_ms / 1000));
            has_told = true;
        }
        condition_wait_ms(&group->has_changed, &group->mutex, TICK_MS);
    }
    if (ok)
        *out = dealing_copy(&group->deal, arena);
    mutex_unlock(&group->mutex);
    return ok;
}

bool group_deal_stands(const Group *group, uint64_t number)
{
    return !has_lapsed(group) && atomic_load(&group->number) == number;
}

void group_refresh(Group *group)
{
    atomic_store(&group->wants_listing, true);
    flag_raise(&group->wake);
}

void group_commit(Group *group, const Places *places)
{
    group_progress_note(group->progress, places);
    flag_raise(&group->wake);
}

Inbox *group_inbox(Group *group)
{
    return group->inbox;
}
