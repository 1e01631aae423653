/* The wire values are those of Debezium 3.7 where it has the type, and else from its documents. */
#include "base/text.h"
#include "codec/base64.h"
#include "source/kafka/debezium/placeholder.h"
#include "source/kafka/decoder.h"
#include "support/assertions.h"

#define PLAIN(wire) "'type':'" wire "'"
#define NAMED(wire, name) PLAIN(wire) ",'name':'" name "'"
#define TIME(wire, name) NAMED(wire, "io.debezium.time." name)
#define DATA(wire, name) NAMED(wire, "io.debezium.data." name)
#define STRUCT(name) DATA("struct", name) ",'fields':[]"
#define CONNECT(wire, name) NAMED(wire, "org.apache.kafka.connect.data." name)
#define DECIMAL(precision, scale) \
    CONNECT("bytes", "Decimal")   \
    ",'parameters':{'scale':'" #scale "','connect.decimal.precision':'" #precision "'}"
#define ARRAY(items) PLAIN("array") ",'items':{" items "}"
#define HSTORE PLAIN("map") ",'keys':{'type':'string'},'values':{'type':'string'}"
#define SOURCE(type, more) ",'parameters':{'__debezium.source.column.type':'" type "'" more "}"
#define UNAVAILABLE "__debezium_unavailable_value"
#define UNAVAILABLE_BASE64 "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="
#define UNAVAILABLE_NUMBERS                                                                       \
    "[95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97," \
    "108,117,101]"

/* `expected` is as cast_format gives it, or NULL or UNCHANGED. A ~ leads what is not exact. */
typedef struct {
    const char *wire;
    const char *expected;
} Example;

static const TopicOptions options;
static Decoder *decoder;
static Event event;
static char *text;

/* In `schema` and `wire`, an apostrophe stands for a quotation mark. */
static const ShapeField *decode(const char *schema, const char *wire)
{
    Error err;

    free(text);
    text =
        text_format("{'schema':{'type':'struct','fields':[{%s,'field':'c'}]},'payload':{'c':%s}}",
                    schema, wire);
    for (char *at = text; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    Message message = {.topic = "t", .value = slice_of_text(text)};

    ASSERT_SUCCEEDS(decoder->decode(decoder, &message, &event, &err));
    return &event.shape->fields[0];
}

/* All go into one column, so that what one leaves behind spoils the next. */
static void expect(const char *schema, const char *type, const Example *examples, size_t count)
{
    const ShapeField *field = decode(schema, "null");
    char name[TYPE_TEXT_SIZE];
    Buffer found = {0};
    Column column;

    assert_string_equal(type_format(field->type, name), type);
    column_init(&column, field->type);
    for (size_t i = 0; i < count; i++) {
        assert_ptr_equal(decode(schema, examples[i].wire), field);
        Fit fit = field->read(field, event.after + 1, &column);
        ValueState state = column_state(&column, i);

        assert_int_equal(column.count, i + 1);
        assert_int_equal(fit == FIT_NONE, state == VALUE_NULL);
        found.size = 0;
        buffer_append_text(&found, fit == FIT_NEAREST ? "~" : "");
        if (state == VALUE_PRESENT)
            cast_format(&column, i, &found);
        else
            buffer_append_text(&found, state == VALUE_NULL ? "NULL" : "UNCHANGED");
        if (strcmp(buffer_text(&found), examples[i].expected) != 0)
            STOP_TEST("%s of %s gave %s", examples[i].wire, schema, buffer_text(&found));
    }
    column_free(&column);
    buffer_free(&found);
}

#define EXPECT(schema, type, ...) \
    expect(schema, type, (const Example[]){__VA_ARGS__}, COUNT_OF(((const Example[]){__VA_ARGS__})))

static void test_plain_values(void **state)
{
    (void)state;
    EXPECT(PLAIN("boolean"), "boolean", {"true", "true"}, {"false", "false"}, {"1", "NULL"});
    EXPECT(PLAIN("int8"), "int", {"-128", "-128"});
    EXPECT(PLAIN("int32"), "int", {"-2147483648", "-2147483648"}, {"2147483648", "NULL"},
           {"1.0", "1"}, {"1.5", "~2"}, {"'1'", "NULL"}, {"[1]", "NULL"});
    EXPECT(PLAIN("int64"), "long", {"9223372036854775807", "9223372036854775807"},
           {"9223372036854775808", "NULL"});
    EXPECT(PLAIN("float"), "float", {"0.1", "0.1"}, {"'NaN'", "NaN"}, {"-0.0", "-0"}, {"3", "3"},
           {"1.0E39", "NULL"}, {"'1.5'", "NULL"});
    EXPECT(PLAIN("double"), "double", {"1.0E23", "9.999999999999999e+22"},
           {"'-Infinity'", "-Infinity"}, {"4.9E-324", "5e-324"}, {"true", "NULL"});
    EXPECT(PLAIN("string"), "string", {"'\\u00e9\\n'", "\xC3\xA9\n"}, {"''", ""}, {"7", "~7"});
    EXPECT(PLAIN("bytes"), "binary", {"'AP8='", "\\x00ff"}, {"'AP8'", "NULL"}, {"''", "\\x"});
    EXPECT(NAMED("int64", "com.example.Unknown"), "long", {"5", "5"});
    EXPECT(TIME("string", "Date"), "string", {"'5'", "5"});
    EXPECT(TIME("int32", "Year"), "int", {"2026", "2026"});
}

static void test_decimals(void **state)
{
    (void)state;
    EXPECT(DECIMAL(12, 2), "decimal(12,2)", {"'BOI='", "12.50"}, {"'/w=='", "-0.01"},
           {"'AA=='", "0.00"}, {"'AOjUpQ//'", "9999999999.99"}, {"'AOjUpRAA'", "NULL"},
           {"'/////////////////////////w=='", "-0.01"}, {"''", "NULL"}, {"'12.5'", "NULL"},
           {"12.50", "12.50"}, {"-12", "-12.00"}, {"1E+3", "1000.00"}, {"0.125", "~0.13"},
           {"10000000000", "NULL"});
    EXPECT(DECIMAL(38, 10), "decimal(38,10)",
           {"'SztMqFqGxHoJiiI+1foOAA=='", "9999999999999999999999999999.5000000000"},
           {"'gAAAAAAAAAAAAAAAAAAAAA=='", "NULL"});
    EXPECT(DECIMAL(20, 0), "decimal(20,0)", {"'AP//////////'", "18446744073709551615"});
    EXPECT(DECIMAL(20, -2), "decimal(22,0)", {"'9A=='", "-1200"}, {"1.2E+3", "1200"});
    EXPECT(DECIMAL(3, 5), "decimal(5,5)", {"'ew=='", "0.00123"});
    EXPECT(CONNECT("bytes", "Decimal") ",'parameters':{'scale':'2'}", "decimal(38,2)",
           {"'AeJA'", "1234.56"});
    EXPECT(DECIMAL(45, 2), "string",
           {"'C3q8YnBQMFrfFKPZ5AAAAAAA'", "10000000000000000000000000000000000000000.00"},
           {"'9IVDnY+vz6Ug61wmHAAAAAAA'", "-10000000000000000000000000000000000000000.00"},
           {"'AA=='", "0.00"}, {"'/w=='", "-0.01"}, {"1.50E-7", "0.000000150"}, {"0E-2", "0.00"},
           {"-1.2E+3", "-1200"}, {"1E+999999999", "NULL"}, {"7", "7"});
    EXPECT(STRUCT("VariableScaleDecimal"), "string", {"{'scale':1,'value':'8Q=='}", "-1.5"},
           {"{'value':'AQ==','scale':30}", "0.000000000000000000000000000001"},
           {"{'scale':-3,'value':'DA=='}", "12000"}, {"{'scale':-3,'value':'AA=='}", "0"},
           {"{'scale':2,'value':'DA=='}", "0.12"},
           {"{'scale':0,'value':'gAAAAAAAAAAAAAAAAAAAAA=='}",
            "-170141183460469231731687303715884105728"},
           {"{'scale':2147483647,'value':'AQ=='}", "NULL"}, {"{'scale':1}", "NULL"});
    EXPECT(PLAIN("string") SOURCE("NUMERIC", ",'__debezium.source.column.length':'9',"
                                             "'__debezium.source.column.scale':'2'"),
           "decimal(9,2)", {"'12.50'", "12.50"}, {"'NAN'", "NULL"});
    EXPECT(PLAIN("string") SOURCE("NUMERIC", ""), "string", {"'-1.500'", "-1.500"},
           {"'NAN'", "NaN"}, {"'NEGATIVE_INFINITY'", "-Infinity"}, {"'x'", "NULL"});
}

/* numeric(5,-2) has the scale 2046, so 1200 is sent with as many zeroes more. */
static void test_negative_scale_of_postgres(void **state)
{
    uint8_t bytes[860] = {[858] = 1200 >> 8, [859] = 1200 & 0xFF};
    Buffer wire = {0};

    (void)state;
    for (int i = 0; i < 2046; i++) {
        unsigned carry = 0;

        for (size_t at = sizeof bytes; at-- > 0; carry >>= 8) {
            carry += bytes[at] * 10U;
            bytes[at] = (uint8_t)carry;
        }
    }
    buffer_append_byte(&wire, '"');
    base64_format(slice_make(bytes, sizeof bytes), &wire);
    buffer_append_byte(&wire, '"');
    EXPECT(DECIMAL(5, 2046), "decimal(7,0)", {buffer_text(&wire), "1200"}, {"'AA=='", "0"});
    buffer_free(&wire);
}

#define LAST_INSTANT "9999-12-31 23:59:59.999999"
#define FIRST_INSTANT "0001-01-01 00:00:00"

static void test_dates_and_timestamps(void **state)
{
    (void)state;
    EXPECT(TIME("int32", "Date"), "date", {"20455", "2026-01-02"}, {"-719495", "0000-02-03"},
           {"2146033979", "9999-12-31"}, {"-2147472692", "9999-12-31"},
           {"-2147472691", "0001-01-01"}, {"4294967296", "NULL"}, {"'0000-00-00'", "NULL"});
    EXPECT(CONNECT("int32", "Date"), "date", {"-1", "1969-12-31"});
    EXPECT(TIME("string", "IsoDate"), "date", {"'2026-01-02Z'", "2026-01-02"},
           {"'+5877611-06-21Z'", "9999-12-31"}, {"'-5877611-06-22Z'", "0001-01-01"});
    EXPECT(TIME("int64", "Timestamp"), "timestamp", {"-1", "1969-12-31 23:59:59.999"},
           {"9223372036825200000", LAST_INSTANT}, {"-9223372036832400000", FIRST_INSTANT},
           {"9223372036825200", LAST_INSTANT},
           {"9300000000000000", "~294247-01-10 04:00:54.775806"});
    EXPECT(CONNECT("int64", "Timestamp"), "timestamp", {"1500", "1970-01-01 00:00:01.5"});
    EXPECT(TIME("int64", "MicroTimestamp"), "timestamp",
           {"1767323045123456", "2026-01-02 03:04:05.123456"},
           {"9223372036854775807", LAST_INSTANT}, {"-9223372036854775808", FIRST_INSTANT},
           {"1.5", "NULL"});
    EXPECT(TIME("int64", "NanoTimestamp"), "timestamp", {"1000", "1970-01-01 00:00:00.000001"},
           {"-1", "~1969-12-31 23:59:59.999999"}, {"9223372036854775807", LAST_INSTANT});
    EXPECT(TIME("string", "IsoTimestamp"), "timestamp",
           {"'1582-10-10T01:02:03Z'", "1582-10-10 01:02:03"},
           {"'+292278994-08-16T23:00:00Z'", LAST_INSTANT},
           {"'-292275055-05-16T23:00:00Z'", FIRST_INSTANT}, {"5", "NULL"});
    EXPECT(TIME("string", "ZonedTimestamp"), "timestamptz",
           {"'2026-01-02T03:04:05.120000+05:30'", "2026-01-01 21:34:05.12+00"},
           {"'0000-12-31T23:59:59.000000Z'", "0000-12-31 23:59:59+00"},
           {"'+12000-06-15T10:00:00.500000Z'", "12000-06-15 10:00:00.5+00"},
           {"'2026-01-02T03:04:05.123456111Z'", "~2026-01-02 03:04:05.123456+00"},
           {"'infinity'", LAST_INSTANT "+00"}, {"'0000-00-00T00:00:00Z'", "NULL"});
}

static void test_times_and_intervals(void **state)
{
    (void)state;
    EXPECT(TIME("int32", "Time"), "string", {"3723500", "01:02:03.5"}, {"0", "00:00:00"});
    EXPECT(TIME("int64", "MicroTime"), "string", {"86400000000", "24:00:00"},
           {"-3020399000000", "-838:59:59"}, {"-500000", "-00:00:00.5"},
           {"9223372036854775807", "NULL"});
    EXPECT(TIME("int64", "NanoTime"), "string", {"1000000001", "00:00:01.000000001"});
    EXPECT(TIME("string", "IsoTime"), "string", {"'01:02:03.500Z'", "01:02:03.5"},
           {"'01:02:03+01:00'", "NULL"}, {"5", "NULL"});
    EXPECT(TIME("string", "ZonedTime"), "string", {"'06:30:00Z'", "06:30:00+00"},
           {"'06:30:00.120-05:30'", "06:30:00.12-05:30"}, {"'06:61:00Z'", "NULL"});
    EXPECT(TIME("int64", "MicroDuration"), "string", {"0", "PT0S"},
           {"-86399999999", "PT-23H-59M-59.999999S"}, {"93600000000", "PT26H"});
    EXPECT(TIME("double", "MicroDuration"), "string", {"1.5E6", "PT1.5S"}, {"0.75", "~PT0.000001S"},
           {"'NaN'", "NULL"}, {"1E30", "NULL"});
    EXPECT(TIME("string", "Interval"), "string", {"'P1Y2M3DT4H5M6.789S'", "P1Y2M3DT4H5M6.789S"},
           {"'P0Y0M-1DT0H0M0.000001S'", "P-1DT0.000001S"}, {"'P0Y0M0DT0H0M0S'", "PT0S"},
           {"'P0Y0M0DT0H0M-0.099999999S'", "PT-0.1S"}, {"'P0Y0M0DT0H0M0.0000014S'", "~PT0.000001S"},
           {"'P999999999Y0M0DT0H0M0S'", "NULL"}, {"'P1Y'", "NULL"});
}

static void test_values_with_parts(void **state)
{
    (void)state;
    EXPECT(DATA("bytes", "Bits") ",'parameters':{'length':'10'}", "string",
           {"'wQI='", "1011000001"}, {"''", "0000000000"}, {"'Ag=='", "0000000010"}, {"1", "NULL"});
    EXPECT(DATA("bytes", "Bits") ",'parameters':{'length':'2147483647'}", "string",
           {"'Ag=='", "10"}, {"''", "0"});
    EXPECT(STRUCT("geometry.Point"), "string", {"{'x':0.1,'y':2.0,'srid':null}", "(0.1,2)"},
           {"{'x':1,'y':2,'srid':4326}", "~(1,2)"}, {"{'x':1}", "NULL"});
    EXPECT(STRUCT("geometry.Geometry"), "string",
           {"{'wkb':'AQEAAAD/','srid':null}", "0101000000FF"},
           {"{'wkb':'AQEAAAD/','srid':4326}", "0101000020E6100000FF"},
           {"{'wkb':'AQEAACDmEAAA/w==','srid':4326}", "0101000020E6100000FF"},
           {"{'wkb':'AAAAAAH/','srid':4326}", "0020000001000010E6FF"}, {"{'wkb':'AQ=='}", "NULL"});
    EXPECT(HSTORE, "string", {"{'aa':'\\\\\\'','b':null}", "\"b\"=>NULL, \"aa\"=>\"\\\\\\\"\""},
           {"{}", ""}, {"{'a':[]}", "NULL"});
    EXPECT(PLAIN("struct") ",'fields':[]", "string", {"{'a': [1]}", "{\"a\":[1]}"});
    EXPECT(ARRAY(PLAIN("int32")), "list<int>", {"[1,null,3]", "[1,null,3]"}, {"[]", "[]"},
           {"[1,'x']", "~[1,null]"}, {"1", "NULL"});
    EXPECT(ARRAY(TIME("int32", "Date")), "list<date>", {"[20455]", "[\"2026-01-02\"]"});
    EXPECT(ARRAY(ARRAY(PLAIN("int32"))), "string", {"[[1],[]]", "[[1],[]]"});
}

static void test_a_short_array_cannot_fill_the_memory(void **state)
{
    Buffer wire = {0};

    (void)state;
    for (int i = 0; i < 2100; i++)
        buffer_printf(&wire, "%c{'scale':-131000,'value':'AQ=='}", i == 0 ? '[' : ',');
    buffer_append_byte(&wire, ']');
    EXPECT(ARRAY(STRUCT("VariableScaleDecimal")), "list<string>", {buffer_text(&wire), "NULL"},
           {"[{'scale':1,'value':'Dw=='}]", "[\"1.5\"]"});
    buffer_free(&wire);
}

static void test_the_placeholder(void **state)
{
    (void)state;
    EXPECT(PLAIN("string"), "string", {"'" UNAVAILABLE "'", "UNCHANGED"},
           {"'" UNAVAILABLE_BASE64 "'", "UNCHANGED"}, {"'" UNAVAILABLE " '", UNAVAILABLE " "},
           {"'5f5f646562657a69756d5f756e617661696c61626c655f76616c7565'", "UNCHANGED"});
    EXPECT(PLAIN("bytes"), "binary", {"'" UNAVAILABLE_BASE64 "'", "UNCHANGED"});
    EXPECT(DATA("string", "Json"), "string",
           {"'{\\'" UNAVAILABLE "\\':\\'" UNAVAILABLE "\\'}'", "UNCHANGED"});
    EXPECT(HSTORE, "string", {"{'" UNAVAILABLE "':'" UNAVAILABLE "'}", "UNCHANGED"});
    EXPECT(ARRAY(PLAIN("string")), "list<string>", {"['" UNAVAILABLE "']", "UNCHANGED"},
           {"['" UNAVAILABLE "','']", "[\"" UNAVAILABLE "\",\"\"]"});
    EXPECT(ARRAY(PLAIN("bytes")), "list<binary>", {"['" UNAVAILABLE_BASE64 "']", "UNCHANGED"});
    EXPECT(ARRAY(DATA("string", "Uuid")), "list<string>",
           {"['b68a35a7-17ad-35b3-af2a-ae46edb4545a']", "UNCHANGED"});
    EXPECT(ARRAY(PLAIN("int64")), "list<long>", {UNAVAILABLE_NUMBERS, "UNCHANGED"},
           {"[95,95]", "[95,95]"});
    EXPECT(ARRAY(TIME("int32", "Date")), "list<date>", {UNAVAILABLE_NUMBERS, "UNCHANGED"});
}

static void test_another_placeholder(void **state)
{
    Arena arena = {0};
    Placeholder placeholder = placeholder_make("hex:fbff", &arena);
    const Datum numbers[] = {{.kind = DATUM_ARRAY, .count = 2, .span = 3},
                             {.kind = DATUM_INTEGER, .integer = -5, .span = 1},
                             {.kind = DATUM_INTEGER, .integer = -1, .span = 1}};
    static const char *const spellings[] = {"+/8=", "-_8=", "fbff", UNAVAILABLE};

    (void)state;
    assert_true(placeholder_matches(&placeholder, numbers));
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Datum datum = {.kind = DATUM_STRING, .text = slice_of_text(spellings[i]), .span = 1};

        assert_int_equal(placeholder_matches(&placeholder, &datum), i < 3);
    }
    arena_free(&arena);
}

static void test_what_is_shown(void **state)
{
    const ShapeField *field = decode(DECIMAL(12, 2) ",'optional':false,'default':'AA=='", "null");

    (void)state;
    assert_string_equal(field->shown.type_name, "numeric");
    assert_int_equal(field->shown.modifier, (12 << 16 | 2) + 4);
    assert_true(field->shown.not_null && field->has_default);

    field = decode(
        ARRAY(DATA("string", "Enum") ",'parameters':{'allowed':'a,b\\\\,c,'}") ",'optional':true",
        "null");
    assert_true(field->shown.is_array && !field->shown.not_null && !field->has_default);
    assert_int_equal(field->shown.category, 'E');
    assert_int_equal(field->shown.labels.count, 3);
    assert_string_equal(field->shown.labels.items[1], "b,c");
    assert_string_equal(field->shown.labels.items[2], "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_plain_values),
        cmocka_unit_test(test_decimals),
        cmocka_unit_test(test_negative_scale_of_postgres),
        cmocka_unit_test(test_dates_and_timestamps),
        cmocka_unit_test(test_times_and_intervals),
        cmocka_unit_test(test_values_with_parts),
        cmocka_unit_test(test_a_short_array_cannot_fill_the_memory),
        cmocka_unit_test(test_the_placeholder),
        cmocka_unit_test(test_another_placeholder),
        cmocka_unit_test(test_what_is_shown),
    };
    Error err;

    CHECK(debezium_decoder_create(&options, NULL, &decoder, &err));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    decoder->free(decoder);
    event_free(&event);
    free(text);
    return failures;
}
