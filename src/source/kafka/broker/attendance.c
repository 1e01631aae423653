#include "source/kafka/broker/attendance.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/text.h"

static const char *make_suffix(const ClientOptions *options, Arena *arena)
{
    const char *work = arena_printf(arena, "%s\n%s", options->topics->topics,
                                    options->lake != NULL ? options->lake : "");

    return arena_printf(arena, "-%08" PRIx32, XXH32(work, strlen(work), options->topics->format));
}

const char *attendance_client_id(const ClientOptions *options, Arena *arena)
{
    const char *given = properties_get(options->topics->client_options, "client.id");

    return arena_printf(arena, "%s%s", given != NULL ? given : "walberg",
                        make_suffix(options, arena));
}

static void add_assignment(Attendance *attendance, const rd_kafka_MemberDescription_t *member,
                           const TopicFilter *filter)
{
    const rd_kafka_topic_partition_list_t *list =
        rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(member));

    for (int i = 0; list != NULL && i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *item = &list->elems[i];

        if (item->partition >= 0 && item->partition < INT32_MAX &&
            topic_filter_takes(filter, item->topic))
            listing_add(&attendance->assigned, item->topic, item->partition + 1);
    }
}

static void add_members(Link *link, const rd_kafka_ConsumerGroupDescription_t *group,
                        const TopicFilter *filter, Attendance *attendance)
{
    Arena *arena = &attendance->assigned.arena;
    const char *pattern = arena_printf(arena, "*%s", make_suffix(&link->options, arena));
    char *our_id = rd_kafka_memberid(link->handle);

    for (size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(group); i++) {
        const rd_kafka_MemberDescription_t *member =
            rd_kafka_ConsumerGroupDescription_member(group, i);
        const char *id = rd_kafka_MemberDescription_consumer_id(member);
        /* A static member's id changes when it restarts, and the others do not hear of it. */
        const char *instance = rd_kafka_MemberDescription_group_instance_id(member);

        add_assignment(attendance, member, filter);
        if (!text_matches(pattern, rd_kafka_MemberDescription_client_id(member)))
            continue;
        LIST_PUSH(&attendance->members, arena_text(arena, instance != NULL ? instance : id));
        if (text_equal(id, our_id))
            attendance->us = attendance->members.items[attendance->members.count - 1];
    }
    rd_kafka_mem_free(link->handle, our_id);
}

static rd_kafka_resp_err_t read_result(Link *link, rd_kafka_event_t *event,
                                       const TopicFilter *filter, Attendance *out)
{
    size_t count;

    if (rd_kafka_event_error(event) != RD_KAFKA_RESP_ERR_NO_ERROR)
        return rd_kafka_event_error(event);
    const rd_kafka_ConsumerGroupDescription_t **groups =
        rd_kafka_DescribeConsumerGroups_result_groups(
            rd_kafka_event_DescribeConsumerGroups_result(event), &count);

    CHECK(count == 1);
    const rd_kafka_error_t *failure = rd_kafka_ConsumerGroupDescription_error(groups[0]);

    if (failure != NULL)
        return rd_kafka_error_code(failure);
    out->is_stable =
        rd_kafka_ConsumerGroupDescription_state(groups[0]) == RD_KAFKA_CONSUMER_GROUP_STATE_STABLE;
    add_members(link, groups[0], filter, out);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

static bool ask(Link *link, rd_kafka_event_t **out, Error *err)
{
    const char *name = link->options.pipeline;
    rd_kafka_queue_t *queue = rd_kafka_queue_new(link->handle);
    rd_kafka_AdminOptions_t *options =
        link_aim(link, RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS, link->coordinator_turn);

    rd_kafka_DescribeConsumerGroups(link->handle, &name, 1, options, queue);
    bool ok = link_await(link, queue, out, err);

    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_queue_destroy(queue);
    return ok;
}

bool attendance_read(Link *link, const TopicFilter *filter, Attendance *out, Error *err)
{
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NOT_COORDINATOR;
    rd_kafka_event_t *event;

    *out = (Attendance){0};
    for (size_t i = 0; i < link->brokers.count && code == RD_KAFKA_RESP_ERR_NOT_COORDINATOR; i++) {
        if (!ask(link, &event, err))
            return false;
        code = read_result(link, event, filter, out);
        rd_kafka_event_destroy(event);
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
            return true;
        link->coordinator_turn++;
    }
    link_error(code, err);
    return error_wrap(err, "cannot describe the consumer group %s", link->options.pipeline);
}

void attendance_free(Attendance *attendance)
{
    free(attendance->members.items);
    listing_free(&attendance->assigned);
    *attendance = (Attendance){0};
}
