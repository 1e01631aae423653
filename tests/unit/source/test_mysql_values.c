#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "row/cast.h"
#include "source/mysql/value/json.h"
#include "source/mysql/value/row.h"
#include "unit/source/mysql_cell_samples.h"

enum {
    UTF8MB3_COLLATION = 33,
    BINARY_COLLATION = 63,
    UTF8MB4_COLLATION = 255,
};

static Arena arena;
static MyScratch scratch;
static MyServer server;

/* The value as a cast prints it, then any reason, then the spelling if `with_spelling`. */
static const char *outcome(const MyCell *cell, Type type, Slice bytes, bool with_spelling)
{
    Buffer text = {0};
    Column column;
    Slice spelled;

    column_init(&column, type);
    const char *reason = cell->read(cell, bytes, &scratch, &column);

    assert_int_equal(column.count, 1);
    if (column.absent_count > 0)
        buffer_append_text(&text, "NULL");
    else
        cast_format(&column, 0, &text);
    if (reason != NULL)
        buffer_printf(&text, " (%s)", reason);
    if (with_spelling) {
        (void)my_cell_describe(cell, bytes, &scratch, &spelled);
        buffer_append_text(&text, " from ");
        buffer_append_slice(&text, spelled);
    }
    const char *kept = arena_slice_text(&arena, buffer_slice(&text));

    buffer_free(&text);
    column_free(&column);
    return kept;
}

static void the_copy_and_the_log_agree_in_every_type_of_the_lake(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cell_samples); i++) {
        const CellSample *sample = &cell_samples[i];
        MysqlType type = sample_type(sample->declaration, &arena);
        BinlogColumn logged = sample_column(&type, sample->stored_as, &arena);
        Slice bytes = sample_bytes(sample->logged, &arena);

        for (TypeKind kind = 0; kind <= TYPE_BINARY; kind++) {
            Field field = sample_field(&type, kind);
            Slice copied = text_starts_with(sample->copied, "\\x")
                               ? sample_bytes(sample->copied + 2, &arena)
                               : slice_of_text(sample->copied);

            if ((my_cell_kinds(&type) >> kind & 1) == 0)
                continue;
            if (type.labels.count > 0 && kind != TYPE_STRING)
                copied = slice_of_text(arena_printf(&arena, "%u", bytes.data[0]));
            MyCell of_copy = my_copy_cell(&type, sample_charset(&type), &field);
            MyCell of_log =
                my_log_cell(MY_FLAVOR_MYSQL, &type, sample_charset(&type), &logged, &field);

            assert_string_equal(outcome(&of_log, field.type, bytes, true),
                                outcome(&of_copy, field.type, copied, true));
        }
    }
}

static void values_of_the_log(void **state)
{
    static const struct {
        const char *declaration;
        BinlogType stored_as;
        const char *logged;
        const char *wanted;
        const char *outcome;
    } cases[] = {
        {"tinyint", BINLOG_TYPE_TINY, "01", "boolean", "true"},
        {"tinyint", BINLOG_TYPE_TINY, "02", "boolean", "true (not a boolean)"},
        {"bit", BINLOG_TYPE_BIT, "00", "boolean", "false"},
        {"bit(10)", BINLOG_TYPE_BIT, "0005", "string", "0000000101"},
        {"bigint unsigned", BINLOG_TYPE_LONGLONG, "0000000000000080", "long",
         "NULL (number out of range)"},
        {"bigint", BINLOG_TYPE_LONGLONG, "0100000000002000", "double",
         "9.007199254740992e+15 (number rounded)"},
        {"float", BINLOG_TYPE_FLOAT, "cdcccc3d", "string", "0.1"},
        {"float", BINLOG_TYPE_FLOAT, "cdcccc3d", "double", "0.10000000149011612"},
        {"decimal(12,2)", BINLOG_TYPE_DECIMAL, "800000000032", "int", "1 (number rounded)"},
        {"date", BINLOG_TYPE_DATE, "000000", "date", "NULL (not a day of the calendar)"},
        {"date", BINLOG_TYPE_DATE, "000000", "string", "0000-00-00"},
        {"timestamp", BINLOG_TYPE_TIMESTAMP, "00000000", "timestamptz",
         "NULL (not a day of the calendar)"},
        {"datetime", BINLOG_TYPE_DATETIME, "fef3ff7efb", "date",
         "9999-12-31 (time of day dropped)"},
        {"datetime(1)", BINLOG_TYPE_DATETIME, "fef3ff7efb0c", "timestamp", "9999-12-31 23:59:59.1"},
        {"time", BINLOG_TYPE_TIME, "4b9105", "time", "NULL (not a time of day)"},
        {"binary(16)", BINLOG_TYPE_STRING, "ab", "uuid", "ab000000-0000-0000-0000-000000000000"},
        {"enum('a','b')", BINLOG_TYPE_ENUM, "02", "int", "2"},
        {"json", BINLOG_TYPE_JSON, "", "string", "null"},
        {"json", BINLOG_TYPE_JSON, "0ffd0161", "string", "\"a\""},
        {"json", BINLOG_TYPE_JSON, "0c01ff", "string", "\"\xEF\xBF\xBD\" (" REASON_BAD_BYTES ")"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MysqlType type = sample_type(cases[i].declaration, &arena);
        BinlogColumn logged = sample_column(&type, cases[i].stored_as, &arena);
        Field field = {0};
        Error err;

        assert_true(type_parse(cases[i].wanted, &field.type, &err));
        MyCell cell = my_log_cell(MY_FLAVOR_MYSQL, &type, sample_charset(&type), &logged, &field);

        assert_string_equal(
            outcome(&cell, field.type, sample_bytes(cases[i].logged, &arena), false),
            cases[i].outcome);
    }
}

static void bytes_that_no_server_writes_are_null_with_a_reason(void **state)
{
    static const CellSample cases[] = {
        {"decimal(2,0)", BINLOG_TYPE_DECIMAL, "e4", NULL},
        {"decimal(65,0)", BINLOG_TYPE_DECIMAL, "80", NULL},
        {"date", BINLOG_TYPE_DATE, "a1d10f", NULL},
        {"datetime", BINLOG_TYPE_DATETIME, "fef3ff7eff", NULL},
        {"timestamp(2)", BINLOG_TYPE_TIMESTAMP, "0000000164", NULL},
        {"enum('a')", BINLOG_TYPE_ENUM, "02", NULL},
        {"set('a')", BINLOG_TYPE_SET, "03", NULL},
        {"binary(1)", BINLOG_TYPE_STRING, "0102", NULL},
        {"text", BINLOG_TYPE_COMPRESSED_BLOB, "89664b4ca4030000", NULL},
        {"json", BINLOG_TYPE_JSON, "0403", NULL},
        {"json", BINLOG_TYPE_JSON, "0b000000000000f07f", NULL},
        {"json", BINLOG_TYPE_JSON, "03ffffffffffffffff", NULL},
        {"json", BINLOG_TYPE_JSON, "0201000700020000", NULL}, /* it holds itself */
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MysqlType type = sample_type(cases[i].declaration, &arena);
        BinlogColumn logged = sample_column(&type, cases[i].stored_as, &arena);
        Field field = {.type = mysql_type_in_lake(&type)};
        MyCell cell = my_log_cell(MY_FLAVOR_MYSQL, &type, sample_charset(&type), &logged, &field);

        assert_string_equal(
            outcome(&cell, field.type, sample_bytes(cases[i].logged, &arena), true),
            arena_printf(&arena, "NULL (" REASON_UNREADABLE ") from \\x%s", cases[i].logged));
    }
}

/* Arrays within arrays, whose `width` elements are all at one offset. */
static bool prints_nested(size_t depth, uint8_t width)
{
    size_t level_size = 4 + 3U * width;
    Buffer document = {0};
    Buffer text = {0};

    buffer_append_byte(&document, 2);
    for (size_t left = depth - 1; left > 0; left--) {
        buffer_append(&document, (uint16_t[]){width, (uint16_t)(left * level_size + 4)}, 4);
        for (size_t i = 0; i < width; i++)
            buffer_append(&document, (uint8_t[]){2, (uint8_t)level_size, 0}, 3);
    }
    buffer_append(&document, (uint16_t[]){0, 4}, 4);
    bool ok = my_json_print(buffer_slice(&document), &text);

    assert_true(text.size < 3 * document.size);
    buffer_free(&document);
    buffer_free(&text);
    return ok;
}

static void json_is_bounded_in_depth_and_by_its_size(void **state)
{
    (void)state;
    assert_true(prints_nested(100, 1));
    assert_false(prints_nested(101, 1));
    assert_false(prints_nested(60, 2));
}

static void unicode_is_converted_by_rule(void **state)
{
    static const char *const cases[][3] = {
        {"utf16", "0061d83dde00", "a😀"}, {"utf16le", "61003dd800de", "a😀"},
        {"utf32", "0001f600", "😀"},      {"ucs2", "20ac", "€"},
        {"utf8", "e282ac", "€"},         {"ucs2", "d83dde00", "��"},
        {"utf16", "d83d0061", "�a"},     {"utf16", "006100", "a�"},
        {"utf32", "00110000", "�"},      {"utf8mb4", "eda080", "���"},
    };
    Buffer text = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const MyCharset *charset;
        Error err;

        text.size = 0;
        assert_true(my_charset_named(server.charsets, NULL, cases[i][0], &charset, &err));
        assert_int_equal(my_charset_append(charset, sample_bytes(cases[i][1], &arena), &text),
                         strstr(cases[i][2], "�") == NULL);
        assert_string_equal(buffer_text(&text), cases[i][2]);
    }
    buffer_free(&text);
}

static void a_type_has_one_form_and_reads_back(void **state)
{
    static const char *const cases[][2] = {
        {"INT(11) ZEROFILL", "int unsigned"},
        {"numeric", "decimal(10,0)"},
        {"float(30)", "double"},
        {"float(10)", "float"},
        {"real(7,0)", "double(7,0)"},
        {"char byte", "binary(1)"},
        {"char(0)", "char(0)"},
        {"long varbinary", "mediumblob"},
        {"varchar(9) compressed = zlib", "varchar(9)"},
        {"datetime(0)", "datetime"},
        {"year(4)", "year"},
        {"multipoint", "geometry"},
        {"enum('a''b ', \"\\\\\")", "enum('a''b','\\\\')"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MysqlType type = sample_type(cases[i][0], &arena);
        MysqlType again = sample_type(cases[i][1], &arena);

        assert_string_equal(mysql_type_text(&type, &arena), cases[i][1]);
        assert_true(mysql_type_equal(&type, &again));
    }
}

static const MyTable *make_table(const char *declaration, unsigned key_place)
{
    MyColumn columns[] = {
        {.name = "id", .type = sample_type("int", &arena), .key_place = 1, .origin = 1},
        {.name = "v",
         .type = sample_type(declaration, &arena),
         .key_place = key_place,
         .origin = 2},
    };
    MyDefinition definition = {
        .table = {"d", "t"}, .columns = columns, .count = 2, .identity = "t", .highest = 2};

    columns[1].charset = my_column_holds_text(&columns[1]) ? "utf8mb4" : NULL;
    return my_table_make(&definition, &(Selection){0}, 0);
}

#define ID                                                                \
    {                                                                     \
        .name = "id", .type = BINLOG_TYPE_LONG, .size = 4, .key_place = 1 \
    }
#define V(kind, ...)                                         \
    {                                                        \
        .name = "v", .type = BINLOG_TYPE_##kind, __VA_ARGS__ \
    }
#define LABELS(...)                                                   \
    .collation = UTF8MB4_COLLATION, .labels = (Slice[]){__VA_ARGS__}, \
    .label_count = COUNT_OF(((Slice[]){__VA_ARGS__}))

static void a_map_must_be_the_tables_in_all_that_bears_on_values(void **state)
{
    const struct {
        const char *declaration;
        BinlogColumn columns[3];
        const char *conflict;
    } cases[] = {
        {"int", {ID, V(LONG, .size = 4, .is_nullable = true)}, NULL},
        {"text", {ID, V(COMPRESSED_VARCHAR, .collation = 45)}, NULL},
        {"float unsigned", {ID, V(FLOAT, .size = 4)}, NULL},
        {"uuid", {ID, V(STRING, .length = 16, .collation = BINARY_COLLATION)}, NULL},
        {"enum('?')", {ID, V(ENUM, LABELS(slice_of_text("😀")))}, NULL},
        {"year", {ID, V(YEAR, .is_unsigned = true), {.name = "h", .may_be_hidden = true}}, NULL},
        {"year", {ID, {.name = "V", .type = BINLOG_TYPE_YEAR}}, NULL},
        {"int", {ID}, "lacks its column v"},
        {"int", {ID, V(LONG, .size = 4), {.name = "w"}}, "a column w that it lacks"},
        {"int", {V(LONG, .size = 4), ID}, "the column v in another place"},
        {"int", {ID, V(LONG, .size = 4, .key_place = 2)}, "the column v in its key"},
        {"int", {ID, V(LONG, .size = 4, .is_unsigned = true)}, "as int unsigned, and not as int"},
        {"int", {ID, V(INT24, .size = 3)}, "as mediumint"},
        {"decimal(5,2)", {ID, V(DECIMAL, .length = 5, .scale = 1)}, "as decimal(5,1)"},
        {"bit(3)", {ID, V(BIT, .length = 4)}, "as bit(4)"},
        {"time(3)", {ID, V(OLD_TIME, .size = 3)}, "as time, and not as time(3)"},
        {"datetime", {ID, V(TIMESTAMP, .size = 4)}, "as timestamp"},
        {"binary(2)", {ID, V(STRING, .length = 3, .collation = BINARY_COLLATION)}, "as binary(3)"},
        {"text", {ID, V(BLOB, .collation = BINARY_COLLATION)}, "as varbinary"},
        {"text", {ID, V(STRING, .collation = UTF8MB4_COLLATION)}, "as char"},
        {"text", {ID, V(BLOB, .collation = UTF8MB3_COLLATION)}, "in utf8mb3, and not in utf8mb4"},
        {"set('a','b')", {ID, V(SET, LABELS(slice_of_text("a")))}, "other labels"},
        {"enum('a')", {ID, V(ENUM, LABELS(slice_of_text("A")))}, "other labels"},
        {"vector(3)", {ID, V(VECTOR, .prefix_size = 4)}, "as unknown"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const MyTable *table = make_table(cases[i].declaration, 0);
        TableMap map = {.columns = cases[i].columns};
        MyBinding *binding;
        Error err = {0};

        while (map.count < COUNT_OF(cases[i].columns) && map.columns[map.count].name != NULL)
            map.count++;
        bool ok = my_bind_log(&server, NULL, table, &map, &binding, &err);

        if (cases[i].conflict == NULL
                ? !ok
                : ok || err.kind != ERROR_CONFLICT || !strstr(err.message, cases[i].conflict))
            fail_msg("case %zu, %s: %s", i, cases[i].declaration, err.message);
        my_binding_free(binding);
        source_table_release(&table->base);
    }
}

static void labels_that_print_alike_are_never_one_key(void **state)
{
    static const struct {
        const char *declaration;
        uint8_t number;
        bool is_refused;
    } cases[] = {
        {"enum('a','b')", 0, false}, {"enum('a','')", 0, true},  {"enum('a','')", 2, false},
        {"enum('a','a')", 1, false}, {"enum('a','a')", 2, true}, {"set('','a')", 2, false},
        {"set('','a')", 3, true},    {"set('a','a')", 2, true},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MysqlType type = sample_type(cases[i].declaration, &arena);
        BinlogColumn logged = sample_column(&type, BINLOG_TYPE_ENUM, &arena);
        Field field = {.type.kind = TYPE_STRING, .is_key = true};
        MyCell cell = my_log_cell(MY_FLAVOR_MYSQL, &type, my_charset_utf8(), &logged, &field);

        assert_true(cell.checks_key);
        assert_int_equal(my_cell_check_key(&cell, slice_make(&cases[i].number, 1), &scratch) !=
                             NULL,
                         cases[i].is_refused);
    }
}

static void an_override_that_holds_nothing_names_those_that_do(void **state)
{
    MyColumn column = {.type = sample_type("datetime", &arena)};
    Type type;
    Error err;

    (void)state;
    assert_false(my_type_override(&column, (Type){.kind = TYPE_LONG}, &type, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_non_null(strstr(err.hint, "one of: date, timestamp, timestamptz, string"));
    assert_false(
        my_type_override(&column, (Type){.kind = TYPE_DATE, .is_list = true}, &type, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_copy_and_the_log_agree_in_every_type_of_the_lake),
        cmocka_unit_test(values_of_the_log),
        cmocka_unit_test(bytes_that_no_server_writes_are_null_with_a_reason),
        cmocka_unit_test(json_is_bounded_in_depth_and_by_its_size),
        cmocka_unit_test(unicode_is_converted_by_rule),
        cmocka_unit_test(a_type_has_one_form_and_reads_back),
        cmocka_unit_test(a_map_must_be_the_tables_in_all_that_bears_on_values),
        cmocka_unit_test(labels_that_print_alike_are_never_one_key),
        cmocka_unit_test(an_override_that_holds_nothing_names_those_that_do),
    };

    server.charsets = my_charsets_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    my_charsets_free(server.charsets);
    my_scratch_free(&scratch);
    arena_free(&arena);
    return failures;
}
