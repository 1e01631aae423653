/* Cells that MySQL 8.4 and MariaDB 10.11 wrote, each from the log and from a copy. */
#ifndef WALBERG_TESTS_UNIT_SOURCE_MYSQL_CELL_SAMPLES_H
#define WALBERG_TESTS_UNIT_SOURCE_MYSQL_CELL_SAMPLES_H

#include "row/hex.h"
#include "source/mysql/value/cell.h"

typedef struct {
    const char *declaration;
    BinlogType stored_as;
    const char *logged; /* in hex */
    const char *copied; /* in hex after \x */
} CellSample;

static const CellSample cell_samples[] = {
    {"tinyint", BINLOG_TYPE_TINY, "80", "-128"},
    {"tinyint", BINLOG_TYPE_TINY, "01", "1"},
    {"smallint unsigned", BINLOG_TYPE_SHORT, "ffff", "65535"},
    {"mediumint", BINLOG_TYPE_INT24, "000080", "-8388608"},
    {"int", BINLOG_TYPE_LONG, "00000080", "-2147483648"},
    {"int(5) zerofill", BINLOG_TYPE_LONG, "00000000", "00000"},
    {"int(5) zerofill", BINLOG_TYPE_LONG, "2a000000", "00042"},
    {"bigint", BINLOG_TYPE_LONGLONG, "0000000000000080", "-9223372036854775808"},
    {"bigint unsigned", BINLOG_TYPE_LONGLONG, "ffffffffffffffff", "18446744073709551615"},
    {"year", BINLOG_TYPE_YEAR, "00", "0000"},
    {"year", BINLOG_TYPE_YEAR, "ff", "2155"},
    {"bit(10)", BINLOG_TYPE_BIT, "0205", "\\x0205"},
    {"decimal(12,2)", BINLOG_TYPE_DECIMAL, "7ef204c72dfa", "-1234567890.05"},
    {"decimal(12,2)", BINLOG_TYPE_DECIMAL, "800000000032", "0.50"},
    {"decimal(9,9)", BINLOG_TYPE_DECIMAL, "7ffffffe", "-0.000000001"},
    {"decimal(6,2) zerofill", BINLOG_TYPE_DECIMAL, "800032", "0000.50"},
    {"decimal(38,10)", BINLOG_TYPE_DECIMAL, "76c4653600c4653600c4653600c4653600f6",
     "-9999999999999999999999999999.9999999999"},
    {"decimal(65,30)", BINLOG_TYPE_DECIMAL,
     "7ffffffffffffffffffffffffffffffee2329affffffffffffffffffffff",
     "-1.500000000000000000000000000000"},
    {"decimal(65,30)", BINLOG_TYPE_DECIMAL,
     "85f5e0ff3b9ac9ff3b9ac9ff3b9ac9ff3b9ac9ff3b9ac9ff3b9ac9ff03e7",
     "99999999999999999999999999999999999.999999999999999999999999999999"},
    {"float", BINLOG_TYPE_FLOAT, "cdcccc3d", "0.10000000149011612"},
    {"float", BINLOG_TYPE_FLOAT, "ffff7f7f", "3.4028234663852886e38"},
    {"double", BINLOG_TYPE_DOUBLE, "f64ae1c7022db544", "1e23"},
    {"double", BINLOG_TYPE_DOUBLE, "0000000000000080", "-0"},
    {"double", BINLOG_TYPE_DOUBLE, "1656e79eaf03d23c", "0.000000000000001"},
    {"double", BINLOG_TYPE_DOUBLE, "0100000000000000", "5e-324"},
    {"date", BINLOG_TYPE_DATE, "5dd00f", "2024-02-29"},
    {"date", BINLOG_TYPE_DATE, "000000", "0000-00-00"},
    {"date", BINLOG_TYPE_DATE, "5fce0f", "2023-02-31"},
    {"datetime", BINLOG_TYPE_DATETIME, "fef3ff7efb", "9999-12-31 23:59:59"},
    {"datetime(3)", BINLOG_TYPE_DATETIME, "99027f7efb2706", "1969-12-31 23:59:59.999"},
    {"datetime(3)", BINLOG_TYPE_DATETIME, "99a50a10830fa0", "2020-00-05 01:02:03.400"},
    {"timestamp(5)", BINLOG_TYPE_TIMESTAMP, "7fffffff0f4236", "2038-01-19 03:14:07.99999"},
    {"timestamp(5)", BINLOG_TYPE_TIMESTAMP, "00000000000000", "0000-00-00 00:00:00.00000"},
    {"time", BINLOG_TYPE_TIME, "4b9105", "-838:59:59"},
    {"time", BINLOG_TYPE_TIME, "818000", "24:00:00"},
    {"time(1)", BINLOG_TYPE_TIME, "7ffffff6", "-00:00:00.1"},
    {"time(4)", BINLOG_TYPE_TIME, "7fef7cfffc", "-01:02:03.0004"},
    {"time(6)", BINLOG_TYPE_TIME, "80c8b8000001", "12:34:56.000001"},
    {"char(5)", BINLOG_TYPE_STRING, "303037", "007"},
    {"varchar(40)", BINLOG_TYPE_VARCHAR, "c3a9f09f9880", "é😀"},
    {"varchar(40)", BINLOG_TYPE_VARCHAR, "", ""},
    {"binary(16)", BINLOG_TYPE_STRING, "00ff", "\\x00ff0000000000000000000000000000"},
    {"enum('a','','b')", BINLOG_TYPE_ENUM, "00", ""},
    {"enum('a','','b')", BINLOG_TYPE_ENUM, "02", ""},
    {"enum('a','','b')", BINLOG_TYPE_ENUM, "03", "b"},
    {"set('','a','b')", BINLOG_TYPE_SET, "07", "a,b"},
    {"set('','a','b')", BINLOG_TYPE_SET, "06", "a,b"},
    {"point", BINLOG_TYPE_GEOMETRY, "000000000101000000000000000000f03f0000000000000040",
     "\\x000000000101000000000000000000f03f0000000000000040"},
    {"json", BINLOG_TYPE_JSON,
     "000200380012000100130002000c150002190061626203010a2205001f0005010007130004010004"
     "00000b170090eefeff0000000000000040",
     "{\"a\": \"\\u0001\\n\\\"\", \"bb\": [1, -70000, true, null, 2.0]}"},
    {"json", BINLOG_TYPE_JSON,
     "02030027000f0d000f13000f1d00f604030280320a08000000000044a5190b08e05ef87cefffffff",
     "[0.50, \"2020-01-02\", \"-01:02:03.500000\"]"},
    {"json", BINLOG_TYPE_JSON, "02020018000f0a000f14000c08000000053144a5190f02cafe",
     "[\"2020-01-02 03:04:05.000000\", \"base64:type15:yv4=\"]"},
    {"json", BINLOG_TYPE_JSON, "0affffffffffffffff", "18446744073709551615"},
    {"json", BINLOG_TYPE_JSON, "0203001d00000d000211000b150000000400000004009c7500883ce437fe",
     "[{}, [], -1e300]"},
    {"inet4", BINLOG_TYPE_STRING, "0102", "1.2.0.0"},
    {"inet6", BINLOG_TYPE_STRING, "0001000000020003000400050006", "1::2:3:4:5:6:0"},
    {"inet6", BINLOG_TYPE_STRING, "00000000000000000000ffff01020304", "::ffff:1.2.3.4"},
    {"uuid", BINLOG_TYPE_STRING, "123e4567e89b12d3a45642665544",
     "123e4567-e89b-12d3-a456-426655440000"},
    {"year(2)", BINLOG_TYPE_YEAR, "32", "1950"},
    {"varchar(200) compressed", BINLOG_TYPE_COMPRESSED_VARCHAR, "89654b4ca4030000",
     "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
     "aaaaaaaaaaaaaaaaaaaaa"},
    {"varchar(200) compressed", BINLOG_TYPE_COMPRESSED_VARCHAR, "0062", "b"},
    {"time", BINLOG_TYPE_OLD_TIME, "3a2180", "-838:01:02"},
    {"datetime", BINLOG_TYPE_OLD_DATETIME, "45ece7335f120000", "2020-01-02 03:04:05"},
    {"timestamp", BINLOG_TYPE_OLD_TIMESTAMP, "a55d0d5e", "2020-01-02 03:04:05"},
};

/* With nothing after them, so that a sanitizer sees a read past their end. */
static inline Slice sample_bytes(const char *hex, Arena *arena)
{
    size_t size = strlen(hex) / 2;
    uint8_t *bytes = arena_alloc(arena, size, 1);

    CHECK(hex_parse((const uint8_t *)hex, size, bytes));
    return slice_make(bytes, size);
}

static inline MysqlType sample_type(const char *declaration, Arena *arena)
{
    MysqlTokens tokens = mysql_tokens_of_statement(slice_of_text(declaration));
    MysqlType type;

    CHECK(mysql_type_take(&tokens, arena, &type) && tokens.kind == MYSQL_TOKEN_END);
    mysql_type_settle(&type);
    return type;
}

static inline BinlogColumn sample_column(const MysqlType *type, BinlogType stored_as, Arena *arena)
{
    Slice *labels = ARENA_ARRAY(arena, Slice, type->labels.count);

    for (size_t i = 0; i < type->labels.count; i++)
        labels[i] = slice_of_text(type->labels.items[i]);
    return (BinlogColumn){.type = stored_as, .labels = labels, .label_count = type->labels.count};
}

/* The lake's usual type if it is of that kind. */
static inline Field sample_field(const MysqlType *type, TypeKind kind)
{
    Type usual = mysql_type_in_lake(type);
    Type other = {.kind = kind, .precision = kind == TYPE_DECIMAL ? 9 : 0};

    return (Field){.name = "v", .type = usual.kind == kind ? usual : other};
}

static inline const MyCharset *sample_charset(const MysqlType *type)
{
    return my_column_holds_text(&(MyColumn){.type = *type}) ? my_charset_utf8() : NULL;
}

#endif
