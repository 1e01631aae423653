/* Steps through SQL as MySQL, MariaDB and TiDB write it. It allocates nothing, and a copy of it can
 * look ahead. Comments are passed over, but for those that the server runs, whose contents count.
 * One that is for a later version is logged as a plain comment, so versions need no comparing. */
#ifndef WALBERG_SOURCE_MYSQL_TOKENS_H
#define WALBERG_SOURCE_MYSQL_TOKENS_H

#include "base/arena.h"

typedef enum {
    MYSQL_TOKEN_END,
    MYSQL_TOKEN_BROKEN, /* a quote or a comment that does not end; nothing follows */
    MYSQL_TOKEN_WORD,
    MYSQL_TOKEN_QUOTED,
    MYSQL_TOKEN_NUMBER,
    MYSQL_TOKEN_HEX, /* x'1F' or 0x1F */
    MYSQL_TOKEN_BITS,
    MYSQL_TOKEN_SYMBOL,
} MysqlTokenKind;

typedef enum {
    MYSQL_DIALECT_TIDB,
    MYSQL_DIALECT_MYSQL,
    MYSQL_DIALECT_MARIADB,
} MysqlDialect;

/* Bits of sql_mode. */
#define MYSQL_MODE_REAL_AS_FLOAT (UINT64_C(1) << 0)
#define MYSQL_MODE_ANSI_QUOTES (UINT64_C(1) << 2)
#define MYSQL_MODE_ORACLE (UINT64_C(1) << 9) /* these three are MariaDB's */
#define MYSQL_MODE_MSSQL (UINT64_C(1) << 10)
#define MYSQL_MODE_MAXDB (UINT64_C(1) << 12)
#define MYSQL_MODE_NO_BACKSLASH_ESCAPES (UINT64_C(1) << 20)
#define MYSQL_MODE_STRICT (UINT64_C(3) << 21) /* either of two */
#define MYSQL_MODE_PAD_CHAR (UINT64_C(1) << 31)

typedef struct {
    MysqlDialect dialect;
    uint64_t mode;
    MysqlTokenKind kind; /* of the token that is next */
    Slice text;          /* without its quotes or its prefix */
    uint8_t quote;       /* the closing one */
    Slice rest;
    bool is_in_comment;
    bool is_of_catalog;
} MysqlTokens;

MysqlTokens mysql_tokens_of_session(Slice sql, MysqlDialect dialect, uint64_t mode);

/* As TiDB reads it with no mode. */
MysqlTokens mysql_tokens_of_statement(Slice sql);

/* For a column's type as the catalog prints it, where most backslashes stand for themselves. */
MysqlTokens mysql_tokens_of_type(Slice text);

void mysql_tokens_advance(MysqlTokens *tokens);

/* Each of these takes what it names if that is next, and else nothing. */

/* The first that fits, in any case, of a list like "if exists, if not exists". */
bool mysql_take(MysqlTokens *tokens, const char *phrases);
bool mysql_take_symbol(MysqlTokens *tokens, char symbol);

/* It is not empty, and has no NUL. */
MUST_CHECK bool mysql_take_name(MysqlTokens *tokens, Arena *arena, const char **out);

/* A string, or the bytes of a literal in hex or in bits, with a NUL after them. */
MUST_CHECK bool mysql_take_bytes(MysqlTokens *tokens, Arena *arena, Slice *out);

bool mysql_is_at(const MysqlTokens *tokens, const char *phrases);
bool mysql_is_at_symbol(const MysqlTokens *tokens, char symbol);

/* Whether nothing more can be read. */
bool mysql_has_ended(const MysqlTokens *tokens);

/* Whether a comma, a closing bracket or the end of the statement is next. */
bool mysql_is_at_item_end(const MysqlTokens *tokens);

/* Passes one token, or a bracket with all that it holds. */
void mysql_skip(MysqlTokens *tokens);
void mysql_skip_item(MysqlTokens *tokens);

#endif
