#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "following.h"
#include "row/print.h"
#include "source/kafka/decoder.h"
#include "source/kafka/follower/form.h"
#include "source/kafka/follower/round_trip.h"
#include "source/kafka/follower/untyped.h"
#include "support/seeded.h"

#define RECORD(expected, record) SEND(expected, .after = (record))

static void types_come_with_the_first_value(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_JSON, NULL, NULL);
    RECORD("bad: it has no value to make its table's first column of", "{'a':null,'l':[],'o':{}}");
    RECORD("PUT 1|true", "{'a':null,'n':1,'l':[null,[]],'o':{'x':{}},'b':true}");
    const SourceTable *first = follower_version(f.follower);

    RECORD("PUT 2|false", "{'b':false,'a':null,'n':2}");
    RECORD("PUT NULL|NULL", "{}");
    assert_ptr_equal(follower_version(f.follower), first);
    RECORD("PUT NULL|NULL|0.5|[[],[1]]|{'x':{'y':'z'}}",
           "{'a':0.5,'l':[[],[1]],'o':{'x':{'y':'z'}}}");
    RECORD("PUT NULL|NULL|NULL|[]|{'x':null,'w':[{'k':1},{'k':null},null]}",
           "{'l':[],'o':{'w':[{'k':1},{},null],'v':null}}");
    COLUMNS("n long, b boolean, a double, l list<list<long>>, "
            "o struct<x: struct<y: string>, w: list<struct<k: long>>>");
    following_free(&f);
}

static void another_kind_is_a_misfit(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_JSON, NULL, NULL);
    RECORD("PUT 1|true|x|[1]|{'k':1}|['1','a']",
           "{'n':1,'b':true,'s':'x','l':[1],'o':{'k':1},'m':[1,'a']}");
    const SourceTable *first = follower_version(f.follower);

    RECORD("PUT NULL|NULL|{'a':[1.0]}|NULL|NULL|NULL; !n=12; !b=1; !l={'k':1}; !o=[]",
           "{'n':'12','b':1,'s':{'a':[1.0]},'l':{'k':1},'o':[]}");
    RECORD("PUT NULL|NULL|7|[2,null]|{'k':null}|NULL; !l=[2,true]; !o={'k':'x'}",
           "{'s':7,'l':[2,true],'o':{'k':'x'}}");
    RECORD("PUT NULL|NULL|__debezium_unavailable_value|NULL|NULL|NULL", "{'s':" PLACEHOLDER "}");
    assert_ptr_equal(follower_version(f.follower), first);
    following_free(&f);
}

static void no_number_is_altered_in_silence(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_JSON, NULL, NULL);
    RECORD("PUT 1|1|1|{'k':9007199254740993,'j':1}",
           "{'a':1,'b':1,'c':1,'o':{'k':9007199254740993,'j':1}}");
    RECORD("PUT 0.5|-9007199254740993|18446744073709551615|NULL",
           "{'a':0.5,'b':-9007199254740993,'c':18446744073709551615}");
    assert_true(following_restart(&f, NULL, NULL));
    RECORD("PUT 3|2|2|{'k':1,'j':0.5}; !b=1.5; !c=1.5; !o={'k':0.5,'j':0.5}",
           "{'a':3,'b':1.5,'c':1.5,'o':{'k':0.5,'j':0.5}}");
    RECORD("PUT NaN|1000|NULL|NULL", "{'a':'NaN','b':1e3}");
    REFUSED("!a=9007199254740993", .after = "{'a':9007199254740993}");
    REFUSED("!a=0.12345678901234567", .after = "{'a':0.12345678901234567}");
    REFUSED("PUT NULL|NULL|NULL|NULL; !a=1e999", .after = "{'a':1e999}");
    REFUSED("!a=1e-999", .after = "{'a':1e-999}");
    RECORD("PUT 0.1|NULL|NULL|NULL|3.14159265358979323846|1e999",
           "{'a':0.10000000000000001,'pi':3.14159265358979323846,'e':1e999}");
    COLUMNS("a double, b long, c decimal(38,0), o struct<k: long, j: double>, pi string, e string");
    assert_true(following_restart(&f, NULL, "b double"));
    assert_non_null(f.cause);
    following_free(&f);
}

static bool holds(const char *text)
{
    NumberText number;

    assert_true(number_text_parse(slice_of_text(text), &number));
    return round_trip_holds(&number, number_text_to_double(&number));
}

/* The C library is the judge. */
static void doubles_round_trip_as_they_print(void **state)
{
    uint64_t seed = seeded_start();
    Buffer text = {0};

    (void)state;
    for (int i = 0; i < 6000; i++) {
        double fraction = i < 2000 ? 1
                                   : ldexp(seeded_draw(&seed, 1 << 30), -30) +
                                         ldexp(seeded_draw(&seed, 1 << 30), -60) + 1;
        double value = ldexp(fraction, i < 2000 ? i - 1070 : (int)seeded_draw(&seed, 100) - 40);
        char again[64];

        text.size = 0;
        print_double(&text, value, PRINT_SHORTEST);
        assert_true(holds(buffer_text(&text)));
        text.size = 0;
        buffer_printf(&text, "%.16e", value);
        assert_true(holds(buffer_text(&text)));
        text.data[17] = (uint8_t)('1' + seeded_draw(&seed, 9));
        (void)snprintf(again, sizeof again, "%.16e", strtod(buffer_text(&text), NULL));
        if (text_equal(again, buffer_text(&text)))
            assert_true(holds(again));
        else if (i >= 2000 && value < 1e9) /* where no double lies halfway between two texts */
            assert_false(holds(buffer_text(&text)));
    }
    buffer_free(&text);
}

static void draw_value(Buffer *out, unsigned depth, uint64_t *seed)
{
    static const char *const leaves[] = {
        "null", "true", "1",    "-7",    "9007199254740993",     "18446744073709551615", "0.5",
        "1e2",  "'a'",  "'12'", "1e400", "0.1234567890123456789"};
    uint32_t kind = depth > 0 ? seeded_draw(seed, 4) : 0;
    const char *separator = "";

    if (kind == 0) {
        buffer_append_text(out, leaves[seeded_draw(seed, COUNT_OF(leaves))]);
        return;
    }
    buffer_append_byte(out, kind == 1 ? '[' : '{');
    for (const char *name = "abc"; *name != '\0'; name++) {
        if (seeded_draw(seed, 2) == 0)
            continue;
        buffer_append_text(out, separator);
        if (kind > 1)
            buffer_printf(out, "'%c':", *name);
        draw_value(out, depth - 1, seed);
        separator = ",";
    }
    buffer_append_byte(out, kind == 1 ? ']' : '}');
}

static bool is_same_number(Slice a, Slice b)
{
    NumberText left;
    NumberText right;

    return number_text_parse(a, &left) && number_text_parse(b, &right) &&
           left.is_negative == right.is_negative && left.exponent == right.exponent &&
           number_text_leading(&left, left.digit_count) ==
               number_text_leading(&right, right.digit_count);
}

/* `stored` is NULL for a member that the table lacks. */
static void assert_kept(const Datum *sent, const Datum *stored)
{
    if (!form_is_told_by(sent))
        return;
    if (stored == NULL)
        STOP_TEST("a value was left out");
    if (sent->kind == stored->kind && sent->span > 1) {
        const Datum *element = stored + 1;

        assert_true(sent->kind == DATUM_OBJECT || sent->count == stored->count);
        DATUM_FOR_EACH(member, sent)
        {
            char name[] = {member->name.size > 0 ? (char)member->name.data[0] : '\0', '\0'};

            assert_kept(member, sent->kind == DATUM_OBJECT ? datum_member(stored, name) : element);
            element += sent->kind == DATUM_ARRAY ? element->span : 0;
        }
        return;
    }
    Buffer texts[2] = {0};

    untyped_spell(sent, &texts[0]);
    untyped_spell(stored, &texts[1]);
    assert_true(sent->kind != DATUM_STRING || stored->kind == DATUM_STRING);
    if (!is_same_number(buffer_slice(&texts[0]), buffer_slice(&texts[1])))
        assert_string_equal(buffer_text(&texts[0]), buffer_text(&texts[1]));
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
}

static void a_value_is_kept_or_reported(void **state)
{
    uint64_t seed = seeded_start();
    Document documents[2] = {0};
    Buffer record = {0};
    unsigned kept = 0;

    (void)state;
    for (unsigned round = 0; round < 150; round++) {
        Following f;

        following_start(&f, MESSAGES_JSON, NULL, NULL);
        for (unsigned step = 0; step < 6; step++) {
            record.size = 0;
            buffer_append_text(&record, "{'o':{'n':1,'v':");
            draw_value(&record, round % 4, &seed);
            buffer_append_text(&record, "}}");
            Sent sent = {.after = buffer_text(&record)};
            const char *row = arena_text(&f.arena, following_send(&f, sent));
            assert_true(following_restart(&f, NULL, NULL));
            const SourceTable *version = follower_version(f.follower);

            assert_string_equal(following_send(&f, sent), row);
            assert_ptr_equal(follower_version(f.follower), version);
            if (strchr(row, '!') != NULL)
                continue;
            assert_kept(following_parse(&f, sent.after, &documents[0]) + 1,
                        following_parse(&f, row + strlen("PUT "), &documents[1]));
            kept++;
        }
        following_free(&f);
    }
    assert_true(kept > 300);
    document_free(&documents[0]);
    document_free(&documents[1]);
    buffer_free(&record);
}

static void names_differ_for_every_engine(void **state)
{
    const char *record = "{'id':1,'ID':2,'Id':3,'':4,'a\\u0000b':5,'é':6,'É':7,'o.k':8,"
                         "'o':{'k':9,'K':10,'':11},'p':[12],'p.element':13}";
    const char *row = "PUT 1|2|3|4|5|6|7|8|{'k':9,'K_2':10,'_':11}|[12]|13";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_JSON, NULL, NULL);
    RECORD(row, record);
    COLUMNS("id long, ID_2 long, Id_3 long, _ long, a_b long, é long, É_2 long, o.k long, "
            "o_2 struct<k: long, K_2: long, _: long>, p list<long>, p_element long");
    assert_true(following_restart(&f, NULL, NULL));
    RECORD(row, record);
    following_free(&f);
}

static const char *repeat(Following *f, const char *start, const char *format, size_t count,
                          const char *end)
{
    Buffer text = {0};

    buffer_append_text(&text, start);
    for (size_t i = 0; i < count; i++)
        for (const char *next = format; *next != '\0'; next++)
            if (*next == '#')
                print_integer(&text, (int64_t)i);
            else
                buffer_append_byte(&text, (uint8_t)*next);
    buffer_append_text(&text, end);
    const char *kept = arena_text(&f->arena, buffer_text(&text));

    buffer_free(&text);
    return kept;
}

static const char *nest(Following *f, const char *start, size_t depth)
{
    return repeat(f, repeat(f, start, "[", depth, "1"), "]", depth, "}");
}

static void a_record_past_a_limit_harms_nothing(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_JSON, NULL, "text string");
    REFUSED("bad: it nests", .after = nest(&f, "{'d':", TYPE_DEPTH_MAX + 1));
    REFUSED("bad: it has a name", .after = repeat(&f, "{'", "n", 1025, "':1}"));
    REFUSED("more than 2000", .after = repeat(&f, "{", "'#':1,", LEAVES_MAX, "'z':1}"));
    COLUMNS("");
    REFUSED("PUT", .after = nest(&f, "{'d':", TYPE_DEPTH_MAX));
    REFUSED("PUT", .after = nest(&f, "{'text':", 40));
    REFUSED("PUT", .after = repeat(&f, "{'l':[{", "'#':1,", LEAVES_MAX - 3, "'z':1}]}"));
    REFUSED("more than 2000", .after = "{'l':[{'more':1}]}");
    ASSERT_HOLDS(f.err.hint, "types: {COLUMN: string}");
    REFUSED("PUT NULL|NULL|NULL; !l=[{},", .after = repeat(&f, "{'l':[", "{},", 100, "{}]}"));
    following_free(&f);
}

static void the_placeholder_is_never_stored(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    SEND("UPDATE 1", .kind = EVENT_UPDATE, .key = "{'id':1}",
         .after = "{'id':1,'a':" PLACEHOLDER "}");
    SEND("PUT 1|x|{'k':'v'}", .key = "{'id':1}", .after = "{'id':1,'a':'x','h':{'k':'v'}}");
    SEND("UPDATE 1|UNCHANGED|UNCHANGED", .kind = EVENT_UPDATE, .key = "{'id':1}",
         .after = "{'id':1,'a':" PLACEHOLDER ",'h':{" PLACEHOLDER ":" PLACEHOLDER "}}");
    REFUSED("not exactly a long", .key = "{'id':1.5}", .after = "{'id':1.5,'new':1}");
    COLUMNS("id* long, a string, h struct<k: string>");

    /* Schemas may be turned on later. */
    SEND("PUT 1|x", .age = AGE_NEWEST, .shape = "id int, a string", .key = "{'id':1}",
         .after = "{'id':1,'a':'x'}");
    COLUMNS("id* long, a string");
    following_free(&f);

    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    SEND("PUT {'scale':0,'value':'AQ=='}", .key = "{'id':{'scale':0,'value':'AQ=='}}",
         .after = "{'id':{'scale':0,'value':'AQ=='}}");
    COLUMNS("id* string");
    following_free(&f);
}

static void pins_read_what_has_one_meaning(void **state)
{
    static const char *const cases[][3] = {
        {"date", "20454", "2026-01-01"},
        {"date", "'2026-01-01'", "2026-01-01"},
        {"date", "1767225600000", "NULL; !v=1767225600000"},
        {"timestamp", "1767225600", "2026-01-01 00:00:00"},
        {"timestamp", "1767225600001", "2026-01-01 00:00:00.001"},
        {"timestamp", "1767225600000001", "2026-01-01 00:00:00.000001"},
        {"timestamp", "1767225600000001001", "2026-01-01 00:00:00.000001; !v=1767225600000001001"},
        {"timestamp", "-315619200000", "1960-01-01 00:00:00"},
        {"timestamp", "253402214400000000", "9999-12-31 00:00:00"},
        {"timestamp", "253402300799999", "9999-12-31 23:59:59.999"},
        {"timestamp", "253402260000", "1978-01-11 21:31:00"},
        {"timestamp", "0", "1970-01-01 00:00:00"},
        {"timestamp", "86400", "NULL; !v=86400"},
        {"timestamp", "9223372036854775807", "NULL; !v=9223372036854775807"},
        {"timestamptz", "'2026-01-01T01:00:00+01:00'", "2026-01-01 00:00:00+00"},
        {"time", "3600000000", "01:00:00"},
        {"time", "3600000", "NULL; !v=3600000"},
        {"decimal(9,2)", "'BOI='", "12.50"},
        {"decimal(9,2)", "'12.5'", "12.50"},
        {"decimal(9,2)", "12", "12.00"},
        {"decimal(9,2)", "{'scale':1,'value':'fQ=='}", "12.50"},
        {"decimal(9,2)", "'1234'", "1234.00; !v=1234"},
        {"decimal(6,2)", "'1234'", "1234.00"},
        {"binary", "'AP8='", "\\x00ff"},
        {"binary", "'?'", "NULL; !v=?"},
        {"int", "'12'", "12"},
        {"int", "-2147483649", "NULL; !v=-2147483649"},
        {"double", "3.14159265358979323846", "3.141592653589793"},
        {"string", "[1,{}]", "[1,{}]"},
        {"list<date>", "[1,null]", "['1970-01-02',null]"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char pin[32];
        Following f;

        (void)snprintf(pin, sizeof pin, "v %s", cases[i][0]);
        following_start(&f, MESSAGES_DEBEZIUM, NULL, pin);
        RECORD("PUT NULL", "{}");
        RECORD(arena_printf(&f.arena, "PUT %s", cases[i][2]),
               arena_printf(&f.arena, "{'v':%s}", cases[i][1]));
        following_free(&f);
    }
}

static void a_new_pin_recasts_or_replays(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_JSON, NULL, NULL);
    RECORD("PUT 1|1767225600", "{'n':1,'at':1767225600}");
    assert_true(following_restart(&f, NULL, "n double"));
    assert_null(f.cause);
    assert_true(following_restart(&f, NULL, "at timestamp"));
    assert_non_null(f.cause);
    COLUMNS("n double, at long");
    follower_begin_replay(f.follower);
    RECORD("PUT 1|2026-01-01 00:00:00", "{'n':1,'at':1767225600}");
    follower_end_replay(f.follower);
    COLUMNS("n double, at timestamp");
    following_free(&f);
}

static void records_are_objects(void **state)
{
    static const char *const cases[][2] = {
        {"{\"a\":1}", "{\"a\":1}"},
        {"{\"schema\":{\"type\":\"struct\",\"fields\":[]},\"payload\":{\"a\":1}}", "{\"a\":1}"},
        {"{\"schema\":\"v1\",\"payload\":{}}", "{\"schema\":\"v1\",\"payload\":{}}"},
        {"{\"schema\":null,\"payload\":null}", "notice"},
        {"null", "notice"},
        {NULL, "notice"},
        {"", "bad"},
        {"[{}]", "bad"},
        {"{} {}", "bad"},
    };
    TopicOptions options = {.format = MESSAGES_JSON};
    Buffer told = {0};
    Event event = {0};
    Decoder *decoder;
    Error err;

    (void)state;
    ASSERT_SUCCEEDS(records_decoder_create(&options, NULL, &decoder, &err));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Message message = {.topic = "web.clicks", .timestamp_ms = 5};

        if (cases[i][0] != NULL)
            message.value = slice_of_text(cases[i][0]);
        told.size = 0;
        if (!decoder->decode(decoder, &message, &event, &err)) {
            buffer_append_text(&told, err.kind == ERROR_FATAL ? "bad" : err.message);
        } else if (event.kind == EVENT_NOTICE) {
            buffer_append_text(&told, "notice");
        } else {
            assert_true(slice_is(event.space, "web") && slice_is(event.table, "clicks"));
            assert_int_equal(event.commit.time_us, 5000);
            datum_format(event.after, &told);
        }
        assert_string_equal(buffer_text(&told), cases[i][1]);
    }
    buffer_free(&told);
    event_free(&event);
    decoder->free(decoder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_come_with_the_first_value),
        cmocka_unit_test(another_kind_is_a_misfit),
        cmocka_unit_test(no_number_is_altered_in_silence),
        cmocka_unit_test(doubles_round_trip_as_they_print),
        cmocka_unit_test(a_value_is_kept_or_reported),
        cmocka_unit_test(names_differ_for_every_engine),
        cmocka_unit_test(a_record_past_a_limit_harms_nothing),
        cmocka_unit_test(the_placeholder_is_never_stored),
        cmocka_unit_test(pins_read_what_has_one_meaning),
        cmocka_unit_test(a_new_pin_recasts_or_replays),
        cmocka_unit_test(records_are_objects),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
