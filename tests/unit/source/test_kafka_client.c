#include "base/text.h"
#include "source/kafka/broker/dealing.h"
#include "source/kafka/broker/letter.h"
#include "source/kafka/client.h"
#include "support/assertions.h"

enum {
    TOPICS_MAX = 40,
    MEMBERS_MAX = 7,
};

static bool check(const char *address, const char *topics, Property given, Error *err)
{
    TopicOptions options = {.topics = topics, .client_options = {&given, given.key != NULL}};

    return client_check_options(&(ClientOptions){address, "walberg", .topics = &options}, err);
}

static void a_source_is_a_list_of_brokers(void **state)
{
    (void)state;
    static const char *const good[] = {"kafka://a", "kafka://a:1,b.c-d:65535/",
                                       "kafka://[::1]:9092,10.0.0.1"};
    static const char *const bad[] = {"kafka://",     "kafka://a,",           "kafka://a:0",
                                      "kafka://a:",   "kafka://a:65536",      "kafka://a:1/orders",
                                      "kafka://[::1", "kafka://u:hunter2@a:1"};
    Error err;

    for (size_t i = 0; i < COUNT_OF(good); i++)
        ASSERT_SUCCEEDS(check(good[i], "t", (Property){0}, &err));
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ASSERT_FAILS(check(bad[i], "t", (Property){0}, &err), ERROR_USAGE, "a list of brokers");
        assert_null(strstr(err.message, "hunter2"));
    }
}

static void keys_that_break_a_promise_or_do_nothing_are_refused(void **state)
{
    (void)state;
    static const struct {
        Property given;
        const char *cause;
        const char *cure;
    } cases[] = {
        {{"group.id", "hunter2"}, "group.id cannot be set", "--name"},
        {{"auto.offset.reset", "earliest"}, "cannot be set", "--on-gap"},
        {{"topic.auto.offset.reset", "earliest"}, "cannot be set", "--on-gap"},
        {{"enable.auto.commit", "true"}, "cannot be set", "in the lake"},
        {{"isolation.level", "read_uncommitted"}, "cannot be set", "committed"},
        {{"allow.auto.create.topics", "true"}, "cannot be set", "never creates"},
        {{"sasl.pasword", "hunter2"}, "unknown key \"sasl.pasword\"", "sasl.password"},
        {{"hunter2", ""}, "key number 1 is unknown", "librdkafka's"},
        {{"security.protocol", "hunter2"}, "value for security.protocol", "CONFIGURATION.md"},
        {{"debug", "all,hunter2"}, "value for debug", "CONFIGURATION.md"},
        {{"sasl.jaas.config", "hunter2"}, "sasl.jaas.config", "JAAS"},
    };
    Error err;

    ASSERT_SUCCEEDS(check("kafka://a", "t", (Property){"security.protocol", "SASL_SSL"}, &err));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_FAILS(check("kafka://a", "t", cases[i].given, &err), ERROR_USAGE, cases[i].cause);
        ASSERT_HOLDS(err.hint, cases[i].cure);
        assert_null(strstr(err.message, "hunter2"));
        assert_null(strstr(err.hint, "hunter2"));
    }
}

static bool takes(const char *topics, const char *topic)
{
    return client_subscribes_to(&(TopicOptions){.topics = topics}, topic);
}

static void topics_are_a_list_or_a_pattern(void **state)
{
    (void)state;
    Error err;

    assert_true(takes("a.b, c\n", "a.b") && takes("a.b, c\n", "c"));
    assert_false(takes("a.b,c", "axb") || takes("a.b,c", "a.b.c"));
    assert_true(takes("^shop\\.", "shop.public.orders") && takes("^a{1,2}$", "aa"));
    assert_false(takes("^shop\\.", "my.shop.x") || takes("^.*", "__consumer_offsets"));
    ASSERT_FAILS(check("kafka://a", "^a(", (Property){0}, &err), ERROR_USAGE, "regular");
    ASSERT_FAILS(check("kafka://a", "^a\\d", (Property){0}, &err), ERROR_USAGE, "POSIX");
    ASSERT_FAILS(check("kafka://a", "a,shop.*", (Property){0}, &err), ERROR_USAGE, "item 2");
    ASSERT_FAILS(check("kafka://a", " , ", (Property){0}, &err), ERROR_USAGE, "no topic");
}

/* Has each member deal for itself, with the members in an order of its own. */
static void find_owners(DealtTopic *topics, size_t count, size_t member_count, size_t *owners)
{
    static const char *const names[MEMBERS_MAX] = {"a", "b", "c", "d", "e", "f", "g"};
    const char *members[MEMBERS_MAX];
    size_t dealt_count = 0;

    for (size_t member = 0; member < member_count; member++) {
        for (size_t i = 0; i < member_count; i++)
            members[i] = names[(member + i) % member_count];
        dealing_share(topics, count, (TextList){members, member_count}, names[member]);
        for (size_t i = 0; i < count; i++) {
            if (topics[i].is_ours)
                owners[i] = member;
            dealt_count += topics[i].is_ours;
        }
    }
    assert_int_equal(dealt_count, count);
}

static void members_agree_on_an_even_deal_that_changes_little(void **state)
{
    (void)state;
    DealtTopic topics[TOPICS_MAX];
    Arena arena = {0};

    for (size_t i = 0; i < TOPICS_MAX; i++)
        topics[i] = (DealtTopic){.name = arena_printf(&arena, "t%02zu", i)};
    for (size_t members = 1; members <= MEMBERS_MAX; members++) {
        size_t former[TOPICS_MAX] = {0};
        size_t moved_count = 0;

        for (size_t count = 1; count <= TOPICS_MAX; count++) {
            size_t owners[TOPICS_MAX];
            size_t loads[MEMBERS_MAX] = {0};

            memset(owners, 0xff, sizeof owners);
            find_owners(topics, count, members, owners);
            for (size_t i = 0; i < count; i++) {
                assert_in_range(owners[i], 0, members - 1);
                loads[owners[i]]++;
                moved_count += i < count - 1 && owners[i] != former[i];
                former[i] = owners[i];
            }
            for (size_t member = 0; member < members; member++)
                assert_in_range(loads[member], count / members, (count + members - 1) / members);
        }
        assert_in_range(moved_count, 0, 2 * TOPICS_MAX);
    }
    arena_free(&arena);
}

static void a_transaction_topic_goes_with_its_tables(void **state)
{
    (void)state;
    static const char *const expected[][2] = {
        {"lone.transaction", NULL},
        {"pg.eu.public.a", "pg.eu.transaction"},
        {"pg.eu.transaction", "pg.eu.transaction"},
        {"pg.message", NULL},
        {"pg.public.a", "pg.transaction"},
        {"pg.public.transaction", "pg.transaction"},
        {"pg.transaction", "pg.transaction"},
        {"pg2.public.a", NULL},
        {"plain", NULL},
    };
    DealtTopic topics[COUNT_OF(expected)];
    size_t owners[COUNT_OF(expected)] = {0};

    for (size_t i = 0; i < COUNT_OF(expected); i++)
        topics[i] = (DealtTopic){.name = expected[i][0]};
    dealing_find_transactions(topics, COUNT_OF(topics));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_true(text_equal(topics[i].transactions, expected[i][1]));
    find_owners(topics, COUNT_OF(topics), 6, owners);
    assert_true(owners[1] == owners[2] && owners[2] != owners[6]);
    assert_true(owners[4] == owners[6] && owners[5] == owners[6]);
}

static void count_message(void *context, const char *message)
{
    unsigned *counts = context;

    assert_int_equal(strlen(message), 300);
    counts[strtol(message, NULL, 10)]++;
}

static void many_messages_take_turns_in_a_letter(void **state)
{
    (void)state;
    const char *messages[30];
    unsigned counts[COUNT_OF(messages)] = {0};
    Buffer letter = {0};
    Arena arena = {0};
    size_t next = 0;
    Error err;

    for (size_t i = 0; i < COUNT_OF(messages); i++)
        messages[i] = arena_printf(&arena, "%0300zu", i);
    for (size_t turn = 0; turn < 3; turn++, letter.size = 0) {
        ASSERT_SUCCEEDS(
            letter_write((TextList){messages, COUNT_OF(messages)}, &next, &letter, &err));
        letter_read(buffer_slice(&letter), count_message, counts);
    }
    letter_read(slice_of_text("walberg 2\nlater\n"), count_message, counts);
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        assert_int_equal(counts[i], i < 9 ? 2 : 1);
    messages[0] = arena_printf(&arena, "%04000d", 0);
    ASSERT_FAILS(letter_write((TextList){messages, 1}, &next, &letter, &err), ERROR_FATAL, "long");
    buffer_free(&letter);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_source_is_a_list_of_brokers),
        cmocka_unit_test(keys_that_break_a_promise_or_do_nothing_are_refused),
        cmocka_unit_test(topics_are_a_list_or_a_pattern),
        cmocka_unit_test(members_agree_on_an_even_deal_that_changes_little),
        cmocka_unit_test(a_transaction_topic_goes_with_its_tables),
        cmocka_unit_test(many_messages_take_turns_in_a_letter),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
