#include "base/log.h"
#include "following.h"
#include "source/kafka/follower/spelling.h"

#define ORIGIN "3e11fa47-71ca-11e1-9e33-c80aa9429562"
#define OTHER_ORIGIN "4e11fa47-71ca-11e1-9e33-c80aa9429562"

enum {
    BEGAN_MS = 5000,
    ENDED_MS = 9000,
};

static void events_lie_on_one_side_of_a_copy(void **state)
{
    static const struct {
        const char *position;
        const char *view;
        EventKind kind;
        const char *origin;
        Side side;
    } cases[] = {
        {"0/100", "5:9:5,7", EVENT_UPDATE, "{'lsn':255,'txId':6}", SIDE_WITHIN},
        {"0/100", "5:9:5,7", EVENT_UPDATE, "{'lsn':255,'txId':7}", SIDE_BEYOND},
        {"0/100", "5:9:5,7", EVENT_UPDATE, "{'lsn':255,'txId':9}", SIDE_BEYOND},
        {"0/100", "5:9:5,7", EVENT_UPDATE, "{'lsn':256,'txId':6}", SIDE_BEYOND},
        {"0/100", "5:9:5,7", EVENT_UPDATE, "{'lsn':255}", SIDE_UNKNOWN},
        {"0/100", "5:9:5,7", EVENT_UPDATE, "{'lsn':255,'txId':6,'ts_ms':69000}", SIDE_WITHIN},
        {"0/100", "5:9:5,7", EVENT_UPDATE, "{'lsn':255,'txId':6,'ts_ms':69001}", SIDE_BEYOND},
        {"0/100", "4294967290:4294967299:", EVENT_UPDATE, "{'lsn':9,'txId':4294967295}",
         SIDE_WITHIN},
        {"0/100", "4294967290:4294967295:", EVENT_UPDATE, "{'lsn':9,'txId':3}", SIDE_BEYOND},
        {"0/100", NULL, EVENT_UPDATE, "{'sequence':'[255,9]','txId':6}", SIDE_UNKNOWN},
        {"0/100", NULL, EVENT_UPDATE, "{'sequence':'[256,9]','txId':6}", SIDE_BEYOND},
        {"0/100", NULL, EVENT_READ, "{'lsn':256,'ts_ms':20000}", SIDE_WITHIN},
        {"0/100", NULL, EVENT_READ, "{'lsn':256,'ts_ms':70000}", SIDE_UNKNOWN},
        {"0/100", NULL, EVENT_READ, "{'lsn':257,'ts_ms':1000}", SIDE_LATER_SNAPSHOT},
        {"0/100", NULL, EVENT_READ, "{'snapshot':'incremental','ts_ms':6000}", SIDE_UNKNOWN},
        {"0/100", NULL, EVENT_TOMBSTONE, NULL, SIDE_UNKNOWN},
        {ORIGIN ":1-5:7", NULL, EVENT_UPDATE, "{'gtid':'" ORIGIN ":7'}", SIDE_WITHIN},
        {ORIGIN ":1-5:7", NULL, EVENT_UPDATE, "{'gtid':'" ORIGIN ":6'}", SIDE_BEYOND},
        {ORIGIN ":1-5:7", NULL, EVENT_UPDATE, "{'gtid':'" OTHER_ORIGIN ":1'}", SIDE_BEYOND},
        {ORIGIN ":1-5:7", NULL, EVENT_UPDATE, "{'file':'b.000001','pos':4}", SIDE_UNKNOWN},
        {ORIGIN ":1-5:7", NULL, EVENT_READ, "{'ts_ms':5000}", SIDE_WITHIN},
        {ORIGIN ":1-5:7", NULL, EVENT_READ, "{'ts_ms':5001}", SIDE_LATER_SNAPSHOT},
        {"none", NULL, EVENT_UPDATE, "{'gtid':'" ORIGIN ":1'}", SIDE_BEYOND},
        {"0-1-57,2-7-9", NULL, EVENT_UPDATE, "{'gtid':'0-3-56'}", SIDE_WITHIN},
        {"0-1-57,2-7-9", NULL, EVENT_UPDATE, "{'gtid':'2-7-10'}", SIDE_BEYOND},
        {"0-1-57,2-7-9", NULL, EVENT_UPDATE, "{'gtid':'" ORIGIN ":1'}", SIDE_UNKNOWN},
        {"b.000002:400", NULL, EVENT_UPDATE, "{'file':'b.000001','pos':900}", SIDE_WITHIN},
        {"b.000002:400", NULL, EVENT_UPDATE, "{'file':'b.000002','pos':399}", SIDE_WITHIN},
        {"b.000002:400", NULL, EVENT_UPDATE, "{'file':'b.000002','pos':400}", SIDE_BEYOND},
        {"b.000002:400", NULL, EVENT_READ, "{'file':'b.000002','pos':400}", SIDE_WITHIN},
        {"b.000002:400", NULL, EVENT_UPDATE, "{'file':'other.000001','pos':4}", SIDE_UNKNOWN},
    };
    Document document = {0};
    Following f;

    (void)state;
    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CopyRecord record = {cases[i].position, cases[i].view, BEGAN_MS, ENDED_MS};
        Cutoff *cutoff = cutoff_create(&record, "a.b");
        Event event = {.kind = cases[i].kind,
                       .origin = following_parse(&f, cases[i].origin, &document)};
        Side side = cutoff_side(cutoff, &event);

        if (side != cases[i].side)
            fail_msg("case %zu is on side %d", i, (int)side);
        cutoff_free(cutoff);
    }
    document_free(&document);
    following_free(&f);
}

static void texts_are_spelled_as_mysql_has_them(void **state)
{
    static const struct {
        const char *type_name;
        const char *sent;
        const char *spelled; /* bytes are in hex */
    } cases[] = {
        {"duration", "-01:02:03", "-01:02:03.000"},
        {"duration", "838:00:00.5", "838:00:00.500"},
        {"json", "{\"a\":[1,\"b,\\\":c \"],\"d\": {}}", "{\"a\": [1, \"b,\\\":c \"], \"d\": {}}"},
        {"spatial", "010700000000000000", "\\x00000000010700000000000000"},
        {"spatial", "0107000020110F000000000000", "\\x110f0000010700000000000000"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SourceColumn shown = {.type_name = cases[i].type_name, .modifier = 3};
        bool is_binary = cases[i].spelled[0] == '\\';
        EditionColumn column = {.type.kind = is_binary ? TYPE_BINARY : TYPE_STRING, .shown = shown};
        ShapeField field = {.type.kind = TYPE_STRING, .shown = shown};
        Edition edition = {.copy.database = DATABASE_MYSQL};
        Buffer text = {0};
        Column from;
        Column to;

        column_init(&from, field.type);
        column_init(&to, column.type);
        column_append_bytes(&from, slice_of_text(cases[i].sent));
        assert_int_equal(
            spelling_append(spelling_find(&edition, &column, &field), &column, &to, &from),
            FIT_EXACT);
        cast_format(&to, 0, &text);
        assert_string_equal(buffer_text(&text), cases[i].spelled);
        buffer_free(&text);
        column_free(&from);
        column_free(&to);
    }
}

static void inherit(Following *following, const char *position)
{
    Field fields[] = {
        {.name = "id", .type = {.kind = TYPE_DECIMAL, .precision = 20}, .is_key = true},
        {.name = "n", .type.kind = TYPE_INT},
        {.name = "unsent", .type.kind = TYPE_STRING},
    };
    CopiedTable copy = {.record.position = position, .schema = {fields, COUNT_OF(fields)}};

    following_start(following, MESSAGES_DEBEZIUM, NULL, NULL);
    assert_true(follower_inherit(following->follower, &copy, &following->cause, &following->err));
    assert_null(following->cause);
}

static void copied_columns_stay_until_their_fields_change(void **state)
{
    Following f;

    (void)state;
    inherit(&f, "0-1-5");
    SEND("PUT 1|2|NULL", .age = AGE_OLDER, .shape = "id long, n int", .key_names = "['id']",
         .after = "{'id':1,'n':2}");
    SEND("PUT 18446744073709551615|1", .age = AGE_NEWEST, .shape = "id long, n boolean",
         .key_names = "['id']", .after = "{'id':-1,'n':true}");
    COLUMNS("id* decimal(20,0), n int");

    assert_true(following_restart(&f, NULL, NULL));
    assert_string_equal(follower_copy(f.follower)->position, "0-1-5");
    SEND("PUT 18446744073709551614|5000000000", .age = AGE_NEWEST, .shape = "id long, n long",
         .key_names = "['id']", .after = "{'id':-2,'n':5000000000}");
    COLUMNS("id* decimal(20,0), n long");

    assert_false(follower_repeats_copy(f.follower));
    follower_begin_repeating(f.follower);
    assert_true(following_restart(&f, NULL, NULL));
    assert_true(follower_repeats_copy(f.follower));
    follower_start_anew(f.follower);
    assert_null(follower_copy(f.follower));
    following_free(&f);
}

static void an_unsigned_key_needs_no_schema(void **state)
{
    Field key = {.name = "id", .type = {.kind = TYPE_DECIMAL, .precision = 20}, .is_key = true};
    CopiedTable copy = {.record.position = "0-1-5", .schema = {&key, 1}};
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    assert_true(follower_inherit(f.follower, &copy, &f.cause, &f.err));
    SEND("PUT 18446744073709551615", .key_names = "['id']", .after = "{'id':-1}");
    SEND("PUT 255", .key_names = "['id']", .after = "{'id':'AP8='}");
    following_free(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_lie_on_one_side_of_a_copy),
        cmocka_unit_test(texts_are_spelled_as_mysql_has_them),
        cmocka_unit_test(copied_columns_stay_until_their_fields_change),
        cmocka_unit_test(an_unsigned_key_needs_no_schema),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
