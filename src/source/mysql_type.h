/* The types of MySQL, MariaDB and TiDB, and what becomes of them in the lake. */
#ifndef WALBERG_SOURCE_MYSQL_TYPE_H
#define WALBERG_SOURCE_MYSQL_TYPE_H

#include "lake/source_columns.h"
#include "row/type.h"
#include "source/mysql_tokens.h"

typedef enum {
    MYSQL_OTHER, /* such as a vector, which only TiCDC sends as its text */
    MYSQL_INTEGER,
    MYSQL_YEAR,
    MYSQL_BIT,
    MYSQL_DECIMAL,
    MYSQL_FLOAT,
    MYSQL_DOUBLE,
    MYSQL_CHAR,
    MYSQL_TEXT,   /* VARCHAR too */
    MYSQL_BINARY, /* of a fixed length */
    MYSQL_BLOB,   /* VARBINARY too */
    MYSQL_JSON,
    MYSQL_ENUM,
    MYSQL_SET,
    MYSQL_DATE,
    MYSQL_TIME,
    MYSQL_DATETIME,
    MYSQL_TIMESTAMP,
    MYSQL_GEOMETRY, /* of any shape */
    MYSQL_INET4,    /* these three are MariaDB's */
    MYSQL_INET6,
    MYSQL_UUID,
} MysqlKind;

enum {
    MYSQL_DECIMAL_DIGITS_MAX = 65,
    MYSQL_SET_LABELS_MAX = 64,
    MYSQL_BITS_MAX = 64,
};

typedef struct {
    MysqlKind kind;
    unsigned bits; /* of an integer, or of a TEXT's or BLOB's length; 0 for VARCHAR, VARBINARY */
    bool is_unsigned;
    bool has_length;
    uint32_t length; /* the first number in its brackets: of a time, the digits of its fraction */
    uint32_t scale;  /* the second */
    TextList labels; /* none unless all are UTF-8 with no NUL */
} MysqlType;

/* Takes a type with its attributes. */
MUST_CHECK bool mysql_type_take(MysqlTokens *tokens, Arena *arena, MysqlType *out);

/* Takes UNSIGNED, a character set or the like, if one is next. */
bool mysql_type_take_attribute(MysqlTokens *tokens, MysqlType *type);

/* Gives one form to all spellings of a type: with the lengths that a statement may leave out, and
 * with no display width. TEXT(n) and BLOB(n) keep their n, which no catalog shows. */
void mysql_type_settle(MysqlType *type);

/* For settled types. */
bool mysql_type_equal(const MysqlType *a, const MysqlType *b);

/* As in "bigint unsigned". Through mysql_tokens_of_statement, it reads back as an equal type. */
const char *mysql_type_text(const MysqlType *type, Arena *arena);

/* Whether it is a decimal or a BIT with no length, or lacks its labels. */
bool mysql_type_is_vague(const MysqlType *type);

/* It holds each value of the type. Without labels that is the number which stands for them. */
Type mysql_type_in_lake(const MysqlType *type);

/* All but the name. It borrows the labels. */
SourceColumn mysql_type_shown(const MysqlType *type);

/* The same for a column that the lake holds as `held`. If the user chose that, clients are shown
 * it: Postgres's nearest type may lack the values, as its date lacks the zero date. */
SourceColumn mysql_type_shown_held(const MysqlType *type, Type held);

#endif
