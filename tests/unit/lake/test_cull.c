/* Snapshot n has the id and the sequence number n, and was made at n seconds. */
#include "base/text.h"
#include "lake/iceberg/expiry/cull.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "support/assertions.h"

#define NOW_MS INT64_C(1000000)

typedef struct {
    const char *parents; /* a digit for each snapshot, from the first; 0 for none */
    int current;
    const char *refs;
    const char *properties;
    int staged;
    int64_t retention_ms;
    int64_t pin;
    bool pins_may_lag;
    const char *expired;
} Case;

static json_t *snapshot_json(const Case *given, int id)
{
    int parent = given->parents[id - 1] - '0';
    json_t *json = json_build("{s:i, s:i, s:i, s:s, s:{s:s}}", "snapshot-id", id, "sequence-number",
                              id, "timestamp-ms", id * 1000, "manifest-list", "list", "summary",
                              id == given->staged ? "wap.id" : "operation", "append");

    if (parent != 0)
        json_build_set(json, "parent-snapshot-id", json_integer(parent));
    return json;
}

static TableMetadata *make_metadata(const Case *given)
{
    Field field = {.name = "n", .type = {.kind = TYPE_LONG}};
    TableMetadata *empty = metadata_create("/t", &(Schema){&field, 1}, (Properties){0});
    json_t *root = json_deep_copy(empty->root);
    TableMetadata *metadata;
    Error err;

    for (int id = 1; id <= (int)strlen(given->parents); id++)
        json_build_append(json_object_get(root, "snapshots"), snapshot_json(given, id));
    json_build_set(root, "last-sequence-number", json_integer(9));
    json_build_set(root, "current-snapshot-id", json_integer(given->current));
    json_build_set(root, "refs", json_loads(given->refs ? given->refs : "{}", 0, NULL));
    json_build_set(root, "properties",
                   json_loads(given->properties ? given->properties : "{}", 0, NULL));
    ASSERT_SUCCEEDS(metadata_from_json(root, &metadata, &err));
    metadata_free(empty);
    return metadata;
}

static void check(Case given)
{
    TableMetadata *metadata = make_metadata(&given);
    SnapshotPins pins = {&given.pin, 1, 1};
    CullRules rules = {thinning_rule(NOW_MS, given.retention_ms), &pins, given.pins_may_lag};
    char expired[10] = {0};

    rules.thinning.unbroken = 1;
    Cull cull = cull_choose(metadata, &rules);

    for (size_t i = 0; i < cull.ids.count; i++)
        expired[i] = (char)('0' + cull.ids.items[i]);
    assert_string_equal(expired, given.expired);
    free(cull.ids.items);
    metadata_free(metadata);
}

#define REF(name, type, id, more) \
    "{\"" name "\":{\"type\":\"" type "\",\"snapshot-id\":" #id more "}}"
#define ANCHOR(id)                                                                          \
    "{\"walberg.owner\":\"p\",\"walberg.epoch\":\"1\",\"walberg.snapshot-id\":\"" #id "\"," \
    "\"walberg.sequence-number\":\"" #id "\"}"

static void a_snapshot_goes_by_when_it_was_replaced(void **state)
{
    (void)state;
    check((Case){"01234", 5, .expired = "1234"});
    check((Case){"012", 3, .retention_ms = NOW_MS - 2500, .expired = "1"});
    check((Case){"01234", 5, .retention_ms = NOW_MS, .expired = "234"});
    check((Case){"01234", 5, .properties = "{\"gc.enabled\":\"False\"}", .expired = ""});
}

static void refs_keep_what_their_settings_say(void **state)
{
    (void)state;
    check((Case){"01234", 5, REF("t", "tag", 2, ""), .expired = "134"});
    check((Case){"01232", 5, REF("b", "branch", 4, ""), .expired = "123"});
    check(
        (Case){"01232", 5, REF("b", "branch", 4, ",\"min-snapshots-to-keep\":3"), .expired = "1"});
    check((Case){"01232", 5, REF("b", "branch", 4, ",\"max-snapshot-age-ms\":997000"),
                 .expired = "12"});
    check((Case){"01234", 5, REF("main", "branch", 5, ",\"max-snapshot-age-ms\":997000"),
                 .expired = "12"});
    check((Case){"01232", 5, REF("b", "branch", 4, ""),
                 "{\"history.expire.max-snapshot-age-ms\":\"997000\"}", .expired = "12"});
    check((Case){"01234", 5, .properties = "{\"history.expire.min-snapshots-to-keep\":\"3\"}",
                 .expired = "12"});
    check((Case){"01234", 5, .properties = "{\"history.expire.min-snapshots-to-keep\":\"many\"}",
                 .expired = ""});
}

static void what_is_not_of_main_is_not_thinned(void **state)
{
    (void)state;
    check((Case){"01224", 5, .staged = 3, .retention_ms = NOW_MS, .expired = "24"});
    check((Case){"01234", 3, .retention_ms = NOW_MS, .expired = "2"});
    check((Case){"01234", 3, .expired = "1245"});
}

static void checkpoints_keep_their_snapshots(void **state)
{
    (void)state;
    check((Case){"01234", 5, .pin = 2, .expired = "134"});
    check((Case){"01234", 5, .pin = 2, .pins_may_lag = true, .expired = "1"});
}

static void the_evidence_of_other_engines_work_stays(void **state)
{
    (void)state;
    check((Case){"01234", 5, .properties = ANCHOR(5), .expired = "1234"});
    check((Case){"01234", 5, .properties = ANCHOR(2), .expired = "12"});
    check((Case){"01234", 2, .properties = ANCHOR(5), .expired = "134"});
    check((Case){"01234", 5, .properties = "{\"walberg.format-version\":\"99\"}", .expired = ""});
}

static void parents_in_a_circle_end(void **state)
{
    (void)state;
    check((Case){"312", 3, .expired = "12"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_goes_by_when_it_was_replaced),
        cmocka_unit_test(refs_keep_what_their_settings_say),
        cmocka_unit_test(what_is_not_of_main_is_not_thinned),
        cmocka_unit_test(checkpoints_keep_their_snapshots),
        cmocka_unit_test(the_evidence_of_other_engines_work_stays),
        cmocka_unit_test(parents_in_a_circle_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
