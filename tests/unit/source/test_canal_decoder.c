#include "base/text.h"
#include "source/kafka/decoder.h"
#include "support/assertions.h"

#define TSO "463267587686400003"
#define EXTENSION ",\"_tidb\":{\"commitTs\":" TSO "}}"
#define HEAD(type) \
    "{\"id\":0,\"database\":\"zoo\",\"table\":\"Pet\",\"isDdl\":false,\"type\":\"" type "\","
#define KEYED "\"pkNames\":[\"k\"],\"mysqlType\":{\"k\":\"int\",\"v\":\"text\"},"
#define ROW "\"data\":[{\"k\":\"7\",\"v\":null}]"

typedef struct {
    TopicOptions options;
    Decoder *decoder;
    Message message;
    Event event;
    Buffer text;
    Buffer said;
} Rig;

static void use_zone(Rig *rig, const char *zone)
{
    Error err;

    if (rig->decoder != NULL)
        rig->decoder->free(rig->decoder);
    rig->options.time_zone = zone;
    ASSERT_SUCCEEDS(canal_decoder_create(&rig->options, NULL, &rig->decoder, &err));
}

static int set_up(void **state)
{
    *state = NEW(Rig);
    use_zone(*state, NULL);
    return 0;
}

static int tear_down(void **state)
{
    Rig *rig = *state;

    rig->decoder->free(rig->decoder);
    event_free(&rig->event);
    buffer_free(&rig->text);
    buffer_free(&rig->said);
    free(rig);
    return 0;
}

static bool decode(Rig *rig, const char *value, Error *err)
{
    rig->message.value = value != NULL ? slice_of_text(value) : (Slice){0};
    return rig->decoder->decode(rig->decoder, &rig->message, &rig->event, err);
}

/* The value, after ~ if it is only the nearest, or ! if it does not fit. */
static void say_value(Rig *rig, const ShapeField *field, const Datum *datum)
{
    Column column;

    column_init(&column, field->type);
    Fit fit = field->read(field, datum, &column);

    assert_int_equal(column.count, 1);
    buffer_append_text(&rig->said, fit == FIT_EXACT ? "" : fit == FIT_NEAREST ? "~" : "!");
    if (fit != FIT_NONE)
        cast_format(&column, 0, &rig->said);
    column_free(&column);
}

static void say_type(Rig *rig, const ShapeField *field)
{
    char type[TYPE_TEXT_SIZE];

    buffer_printf(&rig->said, "%s%s", type_format(field->type, type), field->is_vague ? "?" : "");
}

static const char *read_value(Rig *rig, const char *type, const char *json)
{
    Error err;

    rig->text.size = 0;
    rig->said.size = 0;
    buffer_append_text(&rig->text, HEAD("INSERT") "\"mysqlType\":{\"c\":");
    text_append_json(&rig->text, slice_of_text(type));
    buffer_printf(&rig->text, "},\"data\":[{\"c\":%s}]" EXTENSION, json);
    ASSERT_SUCCEEDS(decode(rig, buffer_text(&rig->text), &err));
    say_type(rig, &rig->event.shape->fields[0]);
    buffer_append_byte(&rig->said, ' ');
    say_value(rig, &rig->event.shape->fields[0], rig->event.after + 1);
    return buffer_text(&rig->said);
}

static void test_each_type_holds_its_extremes(void **state)
{
    static const char *const cases[][3] = {
        {"tinyint", "\"-128\"", "int -128"},
        {"tinyint(3) unsigned zerofill", "\"255\"", "int 255"},
        {"mediumint unsigned", "\"16777215\"", "int 16777215"},
        {"int(11)", "\"-2147483648\"", "int -2147483648"},
        {"int unsigned", "\"4294967295\"", "long 4294967295"},
        {"bigint", "\"-9223372036854775808\"", "long -9223372036854775808"},
        {"bigint unsigned", "\"18446744073709551615\"", "decimal(20,0) 18446744073709551615"},
        {"bit", "\"18446744073709551615\"",
         "string? 1111111111111111111111111111111111111111111111111111111111111111"},
        {"bit", "\"0\"", "string? 0"},
        {"bit(1)", "\"1\"", "string 1"},
        {"bit(10)", "\"5\"", "string 0000000101"},
        {"year(4) unsigned", "\"0\"", "int 0"},
        {"int", "\"2147483648\"", "int !"},
        {"int", "\"seven\"", "int !"},
        {"int", "[7]", "int !"},
        {"decimal(10, 4)", "\"-1.2500\"", "decimal(10,4) -1.2500"},
        {"decimal(4,1)", "\"1.25\"", "decimal(4,1) ~1.3"},
        {"decimal(65,30)", "\"0.100\"", "string 0.100"},
        {"decimal unsigned", "\"12.50\"", "string? 12.50"},
        {"float", "\"0.1\"", "float 0.1"},
        {"double", "\"-0.000000000000000000001\"", "double -1e-21"},
        {"varchar(5)", "\"é\"", "string é"},
        {"json", "\"{\\\"a\\\": 1}\"", "string {\"a\": 1}"},
        {"vector(2)", "\"[1,2]\"", "string [1,2]"},
        {"varbinary", "\"ÿ\\u0001\\u0000\\u0080a\"", "binary \\xff01008061"},
        {"blob", "\"\"", "binary \\x"},
        {"blob", "\"aĀ\"", "binary !"},
        {"enum", "\"2\"", "int? 2"},
        {"enum('a','it''s','c:\\d\\\\')", "\"2\"", "string it's"},
        {"enum('a','it''s','c:\\d\\\\')", "\"3\"", "string c:\\d\\"},
        {"enum('a')", "\"0\"", "string "},
        {"enum('a')", "\"2\"", "string !"},
        {"set", "\"18446744073709551615\"", "decimal(20,0)? 18446744073709551615"},
        {"set('a','b','c')", "\"5\"", "string a,c"},
        {"set('a','b','c')", "\"8\"", "string !"},
        {"time(3)", "\"-838:59:59.000\"", "string -838:59:59.000"},
        {"date", "\"9999-12-31\"", "date 9999-12-31"},
        {"date", "\"0000-00-00\"", "date !"},
        {"date", "\"2026-00-10\"", "date !"},
        {"date", "\"2026-02-30\"", "date !"},
        {"datetime", "\"0000-00-00 00:00:00\"", "timestamp !"},
        {"datetime(6)", "\"1000-01-01 00:00:00.000001\"", "timestamp 1000-01-01 00:00:00.000001"},
        {"timestamp", "\"0000-00-00 00:00:00\"", "timestamptz !"},
        {"timestamp", "\"2038-01-19 03:14:07\"", "timestamptz 2038-01-19 03:14:07+00"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(read_value(*state, cases[i][0], cases[i][1]), cases[i][2]);
}

static void test_a_timestamp_is_in_the_given_zone(void **state)
{
    static const char *const cases[][3] = {
        {"+08:00", "\"2026-01-01 08:00:00.5\"", "timestamptz 2026-01-01 00:00:00.5+00"},
        {"-3:30", "\"2026-01-01 08:00:00\"", "timestamptz 2026-01-01 11:30:00+00"},
        {"Europe/Berlin", "\"2026-07-01 08:00:00\"", "timestamptz 2026-07-01 06:00:00+00"},
        {"Europe/Berlin", "\"2026-10-25 01:59:59\"", "timestamptz 2026-10-24 23:59:59+00"},
        {"Europe/Berlin", "\"2026-10-25 02:30:00\"", "timestamptz ~2026-10-25 01:30:00+00"},
        {"Europe/Berlin", "\"2026-10-25 03:00:00\"", "timestamptz 2026-10-25 02:00:00+00"},
    };
    static const char *const refused[] = {"UTC+8", "Mars/Olympus", "+8", "+15:00", ""};
    Decoder *decoder;
    Error err;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        use_zone(*state, cases[i][0]);
        assert_string_equal(read_value(*state, "timestamp", cases[i][1]), cases[i][2]);
    }
    assert_string_equal(read_value(*state, "datetime", "\"2026-07-01 08:00:00\""),
                        "timestamp 2026-07-01 08:00:00");
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ASSERT_FAILS(
            canal_decoder_create(&(TopicOptions){.time_zone = refused[i]}, NULL, &decoder, &err),
            ERROR_USAGE, "--source-time-zone");
}

static void test_rows_and_watermarks(void **state)
{
    Rig *rig = *state;
    const Event *event = &rig->event;
    Error err;

    ASSERT_SUCCEEDS(decode(rig, HEAD("INSERT") KEYED ROW EXTENSION, &err));
    const Shape *shape = event->shape;

    assert_true(event->kind == EVENT_INSERT && event->before == NULL && event->after->count == 2);
    assert_true(slice_is(event->space, "zoo") && slice_is(event->table, "Pet"));
    assert_true(event->commit_ts == 463267587686400003 && event->key_names->count == 1);
    assert_int_equal(event->commit.time_us, 1767225600000000);

    ASSERT_SUCCEEDS(decode(rig,
                           HEAD("UPDATE") "\"mysqlType\":{\"v\":\"text\",\"k\":\"int\"},"
                                          "\"old\":[{\"v\":\"a\"}]," ROW EXTENSION,
                           &err));
    assert_ptr_equal(event->shape, shape);
    assert_true(event->has_sparse_before && event->key_names == NULL);

    ASSERT_SUCCEEDS(decode(
        rig, HEAD("INSERT") "\"mysqlType\":{\"v\":\"int\",\"k\":\"text\"}," ROW EXTENSION, &err));
    assert_int_equal(event->shape->fields[0].type.kind, TYPE_STRING);

    ASSERT_SUCCEEDS(decode(
        rig, HEAD("DELETE") KEYED ROW ",\"_tidb\":{\"commitTs\":9,\"onlyHandleKey\":true}}", &err));
    assert_true(event->kind == EVENT_DELETE && event->after == NULL && event->before != NULL);

    ASSERT_SUCCEEDS(decode(
        rig, HEAD("TIDB_WATERMARK") "\"_tidb\":{\"watermarkTs\":18446744073709551615}}", &err));
    assert_true(event->kind == EVENT_WATERMARK && event->commit_ts == UINT64_MAX);
}

static void test_messages_that_cannot_be_used(void **state)
{
    static const char *const bad[][2] = {
        {NULL, "no value"},
        {"[1]", "not canal-json"},
        {HEAD("UPSERT") KEYED ROW EXTENSION, "its type"},
        {HEAD("UPDATE") KEYED ROW EXTENSION, "\"old\""},
        {HEAD("INSERT") KEYED "\"data\":[{\"k\":\"1\"},{\"k\":\"2\"}]" EXTENSION, "one row"},
        {HEAD("INSERT") KEYED "\"data\":[{\"x\":\"1\"}]" EXTENSION, "lacks the column \"x\""},
        {HEAD("INSERT") KEYED "\"data\":[{}]" EXTENSION, "no columns"},
        {HEAD("INSERT") "\"mysqlType\":{\"k\":\"decimal(3,4)\"}," ROW EXTENSION, "is no type"},
        {HEAD("INSERT") ROW EXTENSION, "no mysqlType"},
        {HEAD("INSERT") KEYED ROW ",\"_tidb\":{\"commitTs\":4.6e17}}", "commitTs"},
        {HEAD("TIDB_WATERMARK") "\"_tidb\":{\"watermarkTs\":0}}", "watermarkTs"},
        {HEAD("INSERT") KEYED ROW ",\"_tidb\":{\"commitTs\":9,\"onlyHandleKey\":true}}",
         "max-message-bytes"},
        {HEAD("INSERT") KEYED ROW ",\"_tidb\":{\"commitTs\":9,\"claimCheckLocation\":\"s3://a\"}}",
         "only the key"},
    };
    static const char *const stops[][2] = {
        {HEAD("INSERT") KEYED ROW "}", "enable-tidb-extension=true"},
        {"\x04\x22\x4D\x18\x64\x70\xB9", "large-message-handle-compression"},
        {"\xAC\x02\xF0\x55{\"id\":0,\"database\"", "large-message-handle-compression"},
    };
    Error err;

    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ASSERT_FAILS(decode(*state, bad[i][0], &err), ERROR_FATAL, bad[i][1]);
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        ASSERT_FAILS(decode(*state, stops[i][0], &err), ERROR_DECISION, "");
        ASSERT_HOLDS(err.hint, stops[i][1]);
    }
}

static void say_step(Rig *rig, const DdlStep *step)
{
    static const char *const kinds[] = {
        [DDL_ADD_COLUMN] = "add",        [DDL_DROP_COLUMN] = "remove",
        [DDL_CHANGE_COLUMN] = "change",  [DDL_CREATE_TABLE] = "create",
        [DDL_TRUNCATE] = "truncate",     [DDL_DROP_TABLE] = "drop",
        [DDL_DROP_SPACE] = "drop space", [DDL_RENAME_TABLE] = "rename",
        [DDL_UNFOLLOWABLE] = "stop"};
    Buffer *said = &rig->said;

    buffer_printf(said, "%s%s ", said->size > 0 ? "; " : "", kinds[step->kind]);
    if (step->column != NULL) {
        buffer_append_text(said, step->column);
    } else {
        buffer_append_slice(said, step->space);
        buffer_append_byte(said, '.');
        buffer_append_slice(said, step->table);
    }
    if (step->field != NULL) {
        buffer_printf(said, " %s ", step->kind == DDL_CHANGE_COLUMN ? step->field->name : "as");
        say_type(rig, step->field);
    }
    if (step->initial != NULL) {
        buffer_append_text(said, " = ");
        say_value(rig, step->field, step->initial);
    }
    if (step->detail != NULL && step->kind != DDL_UNFOLLOWABLE)
        buffer_printf(said, " to %s", step->detail);
}

static const char *read_ddl(Rig *rig, const char *prefix, const char *sql)
{
    char *statement = text_format("%s%s", prefix, sql);
    Error err;

    rig->text.size = 0;
    rig->said.size = 0;
    buffer_append_text(&rig->text,
                       "{\"database\":\"zoo\",\"table\":\"Pet\",\"isDdl\":true,\"sql\":");
    text_append_json(&rig->text, slice_of_text(statement));
    buffer_append_text(&rig->text, EXTENSION);
    free(statement);
    ASSERT_SUCCEEDS(decode(rig, buffer_text(&rig->text), &err));
    assert_int_equal(rig->event.kind, rig->event.step_count > 0 ? EVENT_DDL : EVENT_NOTICE);
    for (size_t i = 0; i < rig->event.step_count; i++)
        say_step(rig, &rig->event.steps[i]);
    return buffer_text(&rig->said);
}

static void test_statements(void **state)
{
    static const char *const cases[][2] = {
        {"CREATE TABLE `pet` (`k` BIGINT(20) UNSIGNED /*T![auto_rand] AUTO_RANDOM(5) */,"
         "`a``b` DECIMAL DEFAULT 1 COMMENT 'x, (y', `key` ENUM('a','b)') NOT NULL,"
         "v INT AS (k + 1), s INT GENERATED ALWAYS AS (k) STORED, 1st char(2) COLLATE binary,"
         "PRIMARY KEY(`k`) /*T![clustered_index] CLUSTERED */, KEY i (v, s)) ENGINE = InnoDB",
         "create zoo.Pet; add k as decimal(20,0); add a`b as decimal(10,0); add key as string; "
         "add s as int; add 1st as binary"},
        {"create table if not exists farm.t like pet", "create farm.t"},
        {"/* why */ TRUNCATE -- a\n # b\n \"ZOO\" . pet;", "truncate zoo.Pet"},
        {"DROP TABLE IF EXISTS a, `b c`.`d` CASCADE", "drop zoo.a; drop b c.d"},
        {"drop schema if exists ZOO", "drop space zoo."},
        {"RENAME TABLE a TO tmp, b TO x.a", "rename zoo.a to zoo.tmp; rename zoo.b to x.a"},
        {"ALTER TABLE old RENAME AS pet", "rename zoo.old to zoo.Pet"},
        {"CREATE UNIQUE INDEX i ON pet (a, b)", ""},
        {"DROP INDEX i ON pet", ""},
        {"CREATE ALGORITHM = UNDEFINED DEFINER = `a`@`%` VIEW v AS SELECT 1, 2", ""},
        {"CREATE DATABASE zoo", ""},
        {"DROP INDEX `PRIMARY` ON pet", "stop zoo.Pet"},
        {"FLASHBACK TABLE a TO pet", "stop zoo.Pet"},
        {"RECOVER TABLE BY JOB 5", "stop zoo.Pet"},
        {"IMPORT INTO pet FROM 'x'", "stop zoo.Pet"},
        {"CREATE VIEW v AS SELECT 1; TRUNCATE pet", "stop zoo.Pet"},
        {"TRUNCATE pet /* open", "stop zoo.Pet"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(read_ddl(*state, "", cases[i][0]), cases[i][1]);
}

static void test_clauses(void **state)
{
    static const char *const cases[][2] = {
        {"ADD a INT AFTER `key`, DROP COLUMN b, ADD INDEX (a, c), ALGORITHM = INSTANT",
         "add a as int; remove b"},
        {"ADD COLUMN (a INT UNIQUE KEY, b DOUBLE PRECISION)", "add a as int; add b as double"},
        {"ADD v INT AS (1) VIRTUAL", ""},
        {"CHANGE a B BIGINT NOT NULL FIRST, MODIFY c FLOAT(30)",
         "change a B long; change c c double"},
        {"RENAME COLUMN a TO b", "change a to b"},
        {"DROP `partition`", "remove partition"},
        {"RENAME INDEX a TO b, ALTER COLUMN c SET DEFAULT 1, COMMENT 'DROP a'", ""},
        {"ADD CONSTRAINT f FOREIGN KEY (a) REFERENCES b (c)", ""},
        {"REORGANIZE PARTITION a, b INTO (PARTITION c VALUES LESS THAN (9))", ""},
        {"ADD PARTITION (PARTITION c VALUES IN (1, 2))", ""},
        {"/*!80000 DROP a */", "remove a"},
        {"ADD a INT, DROP PARTITION p", "stop zoo.Pet"},
        {"TRUNCATE PARTITION p", "stop zoo.Pet"},
        {"FIRST PARTITION LESS THAN (5)", "stop zoo.Pet"},
        {"EXCHANGE PARTITION p WITH TABLE farm.t", "stop zoo.Pet; stop farm.t"},
        {"ADD PRIMARY KEY (a)", "stop zoo.Pet"},
        {"ADD CONSTRAINT c PRIMARY KEY (a)", "stop zoo.Pet"},
        {"DROP PRIMARY KEY", "stop zoo.Pet"},
        {"ADD a INT KEY", "stop zoo.Pet"},
        {"SHRED ROWS", "stop zoo.Pet"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(read_ddl(*state, "ALTER TABLE pet ", cases[i][0]), cases[i][1]);
}

static void test_what_old_rows_get_in_a_new_column(void **state)
{
    static const char *const cases[][2] = {
        {"INT DEFAULT NULL", "int"},
        {"INT NOT NULL", "int = 0"},
        {"INT DEFAULT -5 NOT NULL", "int = -5"},
        {"INT DEFAULT (_utf8mb4'5')", "int = 5"},
        {"BOOL DEFAULT TRUE", "int = 1"},
        {"BIT(9) DEFAULT b'100000001'", "string = 100000001"},
        {"BIT(8) DEFAULT 3", "string = 00000011"},
        {"DECIMAL(5,2) DEFAULT '1.5'", "decimal(5,2) = 1.50"},
        {"DECIMAL(60,3) NOT NULL", "string = 0.000"},
        {"DOUBLE DEFAULT 1.5e3", "double = 1500"},
        {"VARCHAR(9) DEFAULT _UTF8MB4'it''s\\n ' COLLATE utf8mb4_bin", "string = it's\n "},
        {"CHAR(9) DEFAULT \"a  \"", "string = a"},
        {"TEXT NOT NULL", "string = "},
        {"BINARY(3) DEFAULT 0xF01", "binary = \\x0f0100"},
        {"BINARY(2) NOT NULL", "binary = \\x0000"},
        {"VARBINARY(4) DEFAULT 'é'", "binary = \\xc3a9"},
        {"ENUM('2 ','1') NOT NULL", "string = 2"},
        {"ENUM('2','1') DEFAULT '1'", "string = 1"},
        {"SET('a','b','c') DEFAULT 'C,a'", "string = a,c"},
        {"SET('a') NOT NULL", "string = "},
        {"JSON NOT NULL", "string = null"},
        {"YEAR NOT NULL", "int = 0"},
        {"TIME(2) NOT NULL", "string = 00:00:00.00"},
        {"TIME DEFAULT '-100:00:01'", "string = -100:00:01"},
        {"DATE NOT NULL", "date"},
        {"DATETIME DEFAULT '0000-00-00 00:00:00'", "timestamp"},
        {"DATETIME DEFAULT '2026-01-02' ON UPDATE NOW()", "timestamp = 2026-01-02 00:00:00"},
    };
    static const char *const unknown[] = {
        "TIMESTAMP DEFAULT CURRENT_TIMESTAMP",
        "INT DEFAULT (1 + 1)",
        "INT DEFAULT 1.5",
        "CHAR(36) DEFAULT (UUID())",
        "INT AUTO_INCREMENT",
        "SERIAL",
        "INT AS (k) STORED",
        "DECIMAL(60,1) DEFAULT 1.25",
        "DATETIME DEFAULT '2026-01-02 00:00:00.6'",
        "TIME DEFAULT '1:2'",
        "YEAR DEFAULT 70",
        "TEXT DEFAULT 007",
        "TEXT DEFAULT 'a' 'b'",
        "TEXT DEFAULT x'FF'",
        "VECTOR(2) NOT NULL",
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *said = read_ddl(*state, "ALTER TABLE pet ADD c ", cases[i][0]);

        ASSERT_HOLDS(said, "add c as ");
        assert_string_equal(said + strlen("add c as "), cases[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        assert_string_equal(read_ddl(*state, "ALTER TABLE pet ADD c ", unknown[i]), "stop zoo.Pet");
        ASSERT_HOLDS(((Rig *)*state)->event.steps[0].detail, "get in a new column");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_each_type_holds_its_extremes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_timestamp_is_in_the_given_zone, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_rows_and_watermarks, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_messages_that_cannot_be_used, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_statements, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_clauses, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_what_old_rows_get_in_a_new_column, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
