#include "scene.h"

#include "base/text.h"

#define KAFKA "--source=kafka://a:9092,b:9092", "--topics=t"

static void they_reach_the_pipeline(void **state)
{
    (void)state;
    TopicOptions topics = PIPELINE(.flags = {KAFKA}).topics;

    assert_true(topics.format == MESSAGES_DEBEZIUM && topics.bad_records == BAD_RECORDS_QUARANTINE);
    assert_null(topics.start_position);
    PipelineConfig config = PIPELINE(.flags = {"--source=kafka://a", "--on-gap=skip",
                                               "--start-position=2026-01-01 10:00"},
                                     .variables = {"SECRET=hunter/2"},
                                     .yaml = "topics: [a, 'b,c']\n"
                                             "bad-records: fail\n"
                                             "schema-registry: https://ann:${env:SECRET}@registry\n"
                                             "source-option: {sasl.password: '${env:SECRET}'}\n");

    assert_string_equal(config.topics.topics, "a,b,c");
    assert_string_equal(config.topics.start_position, "2026-01-01 10:00");
    assert_string_equal(config.topics.schema_registry, "https://ann:hunter%2F2@registry");
    assert_string_equal(properties_get(config.topics.client_options, "sasl.password"), "hunter/2");
    assert_true(config.on_gap == ON_GAP_SKIP && config.topics.bad_records == BAD_RECORDS_FAIL);
    assert_holds(config.options, "\"topics\":[\"a\",\"b,c\"]");
    assert_null(strstr(config.options, "hunter"));
}

static void an_option_must_fit_the_source_and_the_format(void **state)
{
    (void)state;
    REFUSED("needs --topics", .flags = {"--source=kafka://a"});
    REFUSED("is empty", .flags = {"--source=kafka://a"}, .yaml = "topics: []");
    REFUSED("--slot is for Postgres", .flags = {KAFKA, "--slot=s"});
    REFUSED("--publication is for Postgres", .flags = {KAFKA}, .yaml = "publication: p");
    REFUSED("use --once", .flags = {KAFKA, "--copy=only"});
    REFUSED("--start-position latest", .flags = {KAFKA, "--copy=never"});
    REFUSED("--slot is for Postgres, but the source is MySQL",
            .flags = {"--source=mysql://app@db", "--slot=s"});
    REFUSED("--publication is for Postgres", .flags = {"--source=mariadb://app@db"},
            .yaml = "publication: p");
    REFUSED("--topics is for Kafka", .flags = {"--source=mysql://app@db", "--topics=t"});
    REFUSED("--topics is for Kafka", .flags = {"--topics=t"});
    REFUSED("--source-option is for Kafka", .flags = {"--source-option=a=b"});
    REFUSED("use --on-gap copy", .flags = {"--on-gap=skip"});
    REFUSED("--message-format canal-json", .flags = {KAFKA, "--source-time-zone=UTC"});
    REFUSED("--message-format debezium",
            .flags = {KAFKA, "--message-format=json", "--schema-registry=http://r"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_reach_the_pipeline),
        cmocka_unit_test(an_option_must_fit_the_source_and_the_format),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
