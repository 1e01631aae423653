/* How the log describes a table, ahead of its rows. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_TABLE_MAP_H
#define WALBERG_SOURCE_MYSQL_BINLOG_TABLE_MAP_H

#include "source/mysql/definition.h"

/* The server's numbers. */
typedef enum {
    BINLOG_TYPE_TINY = 1,
    BINLOG_TYPE_SHORT = 2,
    BINLOG_TYPE_LONG = 3,
    BINLOG_TYPE_FLOAT = 4,
    BINLOG_TYPE_DOUBLE = 5,
    BINLOG_TYPE_OLD_TIMESTAMP = 7,
    BINLOG_TYPE_LONGLONG = 8,
    BINLOG_TYPE_INT24 = 9,
    BINLOG_TYPE_DATE = 10,
    BINLOG_TYPE_OLD_TIME = 11,
    BINLOG_TYPE_OLD_DATETIME = 12,
    BINLOG_TYPE_YEAR = 13,
    BINLOG_TYPE_VARCHAR = 15,
    BINLOG_TYPE_BIT = 16,
    BINLOG_TYPE_TIMESTAMP = 17,
    BINLOG_TYPE_DATETIME = 18,
    BINLOG_TYPE_TIME = 19,
    BINLOG_TYPE_COMPRESSED_BLOB = 140, /* these two are MariaDB's */
    BINLOG_TYPE_COMPRESSED_VARCHAR = 141,
    BINLOG_TYPE_VECTOR = 242,
    BINLOG_TYPE_JSON = 245,
    BINLOG_TYPE_DECIMAL = 246,
    BINLOG_TYPE_ENUM = 247,
    BINLOG_TYPE_SET = 248,
    BINLOG_TYPE_BLOB = 252,
    BINLOG_TYPE_STRING = 254,
    BINLOG_TYPE_GEOMETRY = 255,
} BinlogType;

typedef struct {
    const char *name;
    BinlogType type;     /* the real one, for an enum or a set */
    uint8_t size;        /* of each value; 0 if a length goes before it */
    uint8_t prefix_size; /* of that length */
    uint32_t length;     /* most bytes of a string, bits of a BIT, digits of a decimal */
    uint8_t scale;       /* of a decimal, or the digits of a second's fraction */
    bool is_unsigned;
    bool is_nullable;
    uint32_t collation;  /* 0 if it has none */
    const Slice *labels; /* in its character set */
    size_t label_count;
    unsigned key_place;
    bool may_be_hidden; /* it looks like one that the server makes, and keeps out of its catalog */
} BinlogColumn;

typedef struct {
    MyName table;
    const BinlogColumn *columns;
    size_t count;
    /* Why its rows cannot be read, as without full metadata. Then it has only its name. */
    const Error *obstacle;

    /* For keeping something beside it. Slots are small numbers that are used again, and two maps
     * with one serial are the same. No serial is 0. */
    size_t slot;
    uint64_t serial;
} TableMap;

#endif
