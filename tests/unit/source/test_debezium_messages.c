#include "base/text.h"
#include "source/kafka/decoder.h"
#include "support/assertions.h"

/* In all of these an apostrophe stands for a quotation mark. */
#define KEY "{'id':1}"
#define SOURCE "'source':{'db':'shop','schema':'s','table':'t','txId':7,'ts_ms':5}"
#define ID_FIELD "{'type':'int32','field':'id'}"
#define ROW_SCHEMA(more) "{'type':'struct','fields':[" ID_FIELD more "]"
#define ENVELOPE_SCHEMA                       \
    "{'type':'struct','fields':[" ROW_SCHEMA( \
        "") ",'field':'after'},{'type':'string','field':'op'}]}"
#define INSERT "{'op':'c','after':{'id':1}}"

static const TopicOptions options;
static Decoder *decoder;
static Event event;
static Message message;
static Arena arena;
static const char *op_header;

static bool find_header(const Message *of, const char *name, Slice *out)
{
    (void)of;
    if (op_header == NULL || strcmp(name, "__op") != 0)
        return false;
    *out = slice_of_text(op_header);
    return true;
}

static Slice as_json(const char *text)
{
    if (text == NULL)
        return (Slice){0};
    char *json = arena_text(&arena, text);

    for (char *at = json; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    return slice_of_text(json);
}

static bool decode(const char *topic, const char *key, const char *value, Error *err)
{
    message = (Message){.topic = topic,
                        .timestamp_ms = 9,
                        .key = as_json(key),
                        .value = as_json(value),
                        .find_header = find_header};
    return decoder->decode(decoder, &message, &event, err);
}

static void describe_part(Buffer *out, const char *label, const Datum *datum, const Shape *shape)
{
    if (datum == NULL)
        return;
    buffer_printf(out, " %s", label);
    datum_format(datum, out);
    for (size_t i = 0; shape != NULL && i < shape->count; i++)
        buffer_printf(out, "/%s", shape->fields[i].name);
}

static void expect_in(const char *topic, const char *key, const char *value, const char *expected)
{
    static const char *const kinds[] = {
        [EVENT_INSERT] = "insert",     [EVENT_READ] = "read",           [EVENT_UPDATE] = "update",
        [EVENT_DELETE] = "delete",     [EVENT_TOMBSTONE] = "tombstone", [EVENT_END] = "end",
        [EVENT_TRUNCATE] = "truncate", [EVENT_BEGIN] = "begin",         [EVENT_NOTICE] = "notice"};
    Buffer found = {0};
    Error err;

    ASSERT_SUCCEEDS(decode(topic, key, value, &err));
    buffer_append_text(&found, kinds[event.kind]);
    if (event.kind <= EVENT_TRUNCATE) {
        buffer_printf(&found, " %.*s.%.*s", (int)event.space.size, event.space.data,
                      (int)event.table.size, event.table.data);
        describe_part(&found, "key", event.key, event.key_shape);
        describe_part(&found, "before", event.before, event.shape);
        describe_part(&found, "after", event.after, event.shape);
    }
    assert_string_equal(buffer_text(&found), (const char *)as_json(expected).data);
    buffer_free(&found);
}

static void expect(const char *key, const char *value, const char *expected)
{
    expect_in("pg.a.b", key, value, expected);
}

static void expect_bad(const char *key, const char *value, const char *reason)
{
    Error err;

    ASSERT_FAILS(decode("pg.a.b", key, value, &err), ERROR_FATAL, reason);
}

static void test_envelopes(void **state)
{
    (void)state;
    expect(KEY, "{'before':null,'after':{'id':1}," SOURCE ",'op':'r'}",
           "read s.t key{'id':1} after{'id':1}");
    assert_int_equal(event.commit.id, 7);
    assert_int_equal(event.commit.time_us, 5000);
    assert_true(event.origin != NULL && event.transaction == NULL);
    expect(NULL, "{'op':'u','before':{'n':1},'after':{'n':2}," SOURCE ",'transaction':{},'more':1}",
           "update s.t before{'n':1} after{'n':2}");
    assert_non_null(event.transaction);
    expect(KEY, "{'op':'d','before':null,'after':null," SOURCE "}", "delete s.t key{'id':1}");
    expect(NULL, "{'op':'t'," SOURCE "}", "truncate s.t");
    expect(NULL, "{'op':'c','after':{'n':1},'source':{'db':'d','table':'a.b','ts_us':3,'ts_ms':0}}",
           "insert d.a.b after{'n':1}");
    assert_int_equal(event.commit.time_us, 3);
    expect(NULL, "{'op':'c','after':{'n':1},'source':{'schema':'S','table':'T','txId':'0a'}}",
           "insert S.T after{'n':1}");
    assert_int_equal(event.commit.id, 0);
    assert_int_equal(event.commit.time_us, 9000);
    expect("{'id':1,'__dbz__physicalTableIdentifier':'x'}",
           "{'op':'c','after':{'id':1}," SOURCE "}",
           "insert a.b key{'id':1,'__dbz__physicalTableIdentifier':'x'} after{'id':1}");
}

static void test_names_by_topic(void **state)
{
    (void)state;
    expect_in("x.y.a.b", NULL, INSERT, "insert a.b after{'id':1}");
    expect_in("a.b", NULL, INSERT, "insert a.b after{'id':1}");
    expect_in("b", NULL, INSERT, "insert public.b after{'id':1}");
    expect_in("a.", NULL, INSERT, "insert public.a. after{'id':1}");
    expect_in("a..b", NULL, INSERT, "insert public.a..b after{'id':1}");
}

static void test_tombstones_and_keys(void **state)
{
    (void)state;
    expect(KEY, NULL, "tombstone a.b key{'id':1}");
    expect(KEY, "null", "tombstone a.b key{'id':1}");
    expect("{'schema':" ROW_SCHEMA("") "},'payload':" KEY "}", "{'schema':null,'payload':null}",
           "tombstone a.b key{'id':1}/id");
    expect("{'schema':" ROW_SCHEMA(",{'type':'int8','field':'__row'}") "},'payload':" KEY "}", NULL,
           "tombstone a.b key{'id':1}/id/__row");
    expect(NULL, NULL, "notice");
    expect("7", NULL, "tombstone a.b key{'':7}");
    expect("007", NULL, "tombstone a.b key{'':'007'}");
    expect("{'schema':{'type':'string'},'payload':'k'}", NULL, "tombstone a.b key{'':'k'}/");
    expect_bad("Struct{id=1}", INSERT, "its key: it is from StringConverter");
    expect_bad("{'id':", INSERT, "its key: it is not JSON");
    expect_bad("{}", INSERT, "its key has no columns");
    expect_bad("{'schema':" ROW_SCHEMA("") "},'payload':1}", INSERT, "its key is not the struct");
}

static void test_every_layout_gives_one_shape(void **state)
{
    static const char *const layouts[] = {
        "{'schema':" ENVELOPE_SCHEMA ",'payload':" INSERT "}",
        "{'payload':" INSERT ",'schema':" ENVELOPE_SCHEMA "}",
        "\n{ 'schema': " ENVELOPE_SCHEMA ",\n 'payload': " INSERT "\n}\n",
        "{'schema':" ENVELOPE_SCHEMA ",'p\\u0061yload' :" INSERT "}",
        "{'schema':" ENVELOPE_SCHEMA ",'payload':" INSERT ",'more':{}}",
        "{'schema':" ENVELOPE_SCHEMA ",'payload':1,'payload':" INSERT "}",
    };
    const Shape *shape = NULL;

    (void)state;
    for (size_t i = 0; i < 4 * COUNT_OF(layouts); i++) {
        expect(NULL, layouts[i / 2 % COUNT_OF(layouts)], "insert a.b after{'id':1}/id");
        assert_true(i == 0 || event.shape == shape);
        shape = event.shape;
    }
    expect_bad(NULL, "{'schema':" ENVELOPE_SCHEMA ",'payload':" INSERT, "it is not JSON");
    expect_bad(NULL, "{'schema':" ENVELOPE_SCHEMA ",'payload':}", "it is not JSON");
}

static void test_a_known_schema_is_not_parsed_again(void **state)
{
    static const char *const values[] = {
        "{'schema':" ENVELOPE_SCHEMA ",'payload':" INSERT "}",
        "{'schema': " ENVELOPE_SCHEMA ", 'payload': " INSERT "}\n",
    };

    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(values); i++) {
        expect(NULL, values[i / 2], "insert a.b after{'id':1}/id");
        assert_true(i % 2 == 0 || event.documents[1].nodes.count == 4);
    }
}

static void test_flattened_rows(void **state)
{
    (void)state;
    expect(KEY, "{'id':1}", "update a.b key{'id':1} after{'id':1}");
    assert_false(event.may_be_stray);
    expect(NULL, "{'id':1}", "insert a.b after{'id':1}");
    assert_true(event.may_be_stray);
    expect(NULL, "{'id':1,'__deleted':'false'}", "insert a.b after{'id':1}");
    assert_false(event.may_be_stray);
    expect("1", "{'id':1}", "update a.b key{'':1} after{'id':1}");
    assert_false(event.may_be_stray);
    expect("2", "{'id':1}", "update a.b key{'':2} after{'id':1}");
    assert_true(event.may_be_stray);
    expect(KEY,
           "{'__op':'r','id':1,'__source_ts_ms':4,'l':[2],'__txId':3,'__deleted':'false','__id':5}",
           "read a.b key{'id':1} after{'id':1,'l':[2],'__id':5}");
    assert_int_equal(event.commit.id, 3);
    assert_int_equal(event.commit.time_us, 4000);
    assert_null(event.origin);
    assert_int_equal(event.added->count, 4);
    assert_int_equal(datum_member(event.added, "__txId")->integer, 3);
    expect(KEY, "{'id':1,'__deleted':'true'}", "delete a.b key{'id':1} before{'id':1}");
    expect(KEY, "{'id':1,'__op':'d'}", "delete a.b key{'id':1} before{'id':1}");
    expect(NULL,
           "{'schema':" ROW_SCHEMA(
               ",{'type':'boolean','field':'__deleted'}") "},"
                                                          "'payload':{'id':1,'__deleted':true}}",
           "delete a.b before{'id':1}/id");
    op_header = "\"c\"";
    expect(KEY, "{'id':1}", "insert a.b key{'id':1} after{'id':1}");
    op_header = "d";
    expect(KEY, "{'id':1}", "delete a.b key{'id':1} before{'id':1}");
    op_header = NULL;
}

static void test_columns_may_have_any_name(void **state)
{
    static const char *const rows[] = {
        "{'id':1,'op':'c','before':null,'after':null,'source':'web'}",
        "{'op':'d','after':'lunch'}",
        "{'id':1,'op':'c','after':{'x':1,'y':2}}",
        "{'schema':'public','payload':'{}'}",
        "{'schema':null,'payload':'x'}",
        "{'id':1,'schema':null,'payload':null}",
        "{'ts_ms':1}",
        "{'id':'1','status':'END'}",
        "{'id':'1','type':'execute-snapshot','data':'{}'}",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect(NULL, rows[i], arena_printf(&arena, "insert a.b after%s", rows[i]));
}

static void test_messages_that_change_no_table(void **state)
{
    (void)state;
    expect("{'serverName':'pg'}", "{'ts_ms':1}", "notice");
    expect_in("__debezium-heartbeat.pg", NULL, "{'ts_ms':1}", "notice");
    expect(NULL, "{'op':'m','source':{'connector':'postgresql','table':''},'message':{}}",
           "notice");
    expect("{'databaseName':''}", "{'source':{'connector':'mysql'},'ddl':'DROP TABLE t'}",
           "notice");
    assert_non_null(event.origin);
    expect("pg", "{'type':'execute-snapshot','data':{'data-collections':[]}}", "notice");
    expect(KEY, "{'id':'1','type':'STARTED','aggregate_type':'x','additional_data':{}}", "notice");
    expect(KEY, "{'status':'BEGIN','id':'7:1','event_count':null,'data_collections':null}",
           "begin");
    expect_in("pg.transaction", NULL, "{'status':'END','id':'7:2','event_count':0}", "end");
    assert_non_null(datum_member(event.transaction, "event_count"));
}

static void test_bad_messages(void **state)
{
    (void)state;
    expect_bad(KEY, "", "it is not JSON");
    expect_bad(KEY, "[1]", "its value is not an object");
    expect_bad(NULL, "{}", "has no columns");
    expect_bad(KEY, "{'schema':" ENVELOPE_SCHEMA ",'payload':{'op':'c','after':{'id':1,'n':2}}}",
               "more columns than its schema");
    expect_bad(KEY, "{'hello':'world'}", "nor a row with its key's columns");
    expect_bad(KEY, "{'op':'x','after':{'id':1}," SOURCE "}", "its op is \"x\"");
    expect_bad(KEY, "{'id':1,'__op':'upsert'}", "its op is \"upsert\"");
    expect_bad(KEY, "{'after':{'id':1}," SOURCE "}", "an envelope with no op");
    expect_bad(KEY, "{'op':'u','before':null,'after':null}", "it has no `after`");
    expect_bad(NULL, "{'op':'d','before':null," SOURCE "}", "REPLICA IDENTITY FULL");
    expect_bad(KEY, "{'op':'c','after':'{}','source':{'collection':'c'}}", "MongoDB");
    expect_bad(KEY, "{'op':'t','source':{'db':'d','table':'\\u0000'}}", "holds a NUL");
    expect_bad(NULL, "{'database':'d','isDdl':false,'data':[]}", "--message-format canal-json");
    expect_bad(NULL, "{'database':'d','table':'t','type':'insert','data':{}}", "Maxwell");
    expect_bad(NULL, "{'schema':{'type':'uuid'},'payload':{}}", "a type that Kafka Connect lacks");
    expect_bad(NULL, "{'schema':" ROW_SCHEMA("," ID_FIELD) "},'payload':{}}", "of one name");
    expect_bad(NULL, "{'schema':" ROW_SCHEMA(",{'type':'int8'}") "},'payload':{}}", "is empty");
}

static void test_avro_with_no_registry(void **state)
{
    Message avro = {.topic = "new", .value = slice_make("\0\0\0\0\1\2", 6)};
    Error err;

    (void)state;
    ASSERT_FAILS(decoder->decode(decoder, &avro, &event, &err), ERROR_USAGE, "--schema-registry");
    expect_in("new", NULL, INSERT, "insert public.new after{'id':1}");
    ASSERT_FAILS(decoder->decode(decoder, &avro, &event, &err), ERROR_FATAL, "--schema-registry");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_envelopes),
        cmocka_unit_test(test_names_by_topic),
        cmocka_unit_test(test_tombstones_and_keys),
        cmocka_unit_test(test_every_layout_gives_one_shape),
        cmocka_unit_test(test_a_known_schema_is_not_parsed_again),
        cmocka_unit_test(test_flattened_rows),
        cmocka_unit_test(test_columns_may_have_any_name),
        cmocka_unit_test(test_messages_that_change_no_table),
        cmocka_unit_test(test_bad_messages),
        cmocka_unit_test(test_avro_with_no_registry),
    };
    Error err;

    CHECK(debezium_decoder_create(&options, NULL, &decoder, &err));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    decoder->free(decoder);
    event_free(&event);
    arena_free(&arena);
    return failures;
}
