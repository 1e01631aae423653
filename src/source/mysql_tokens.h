/* Steps through SQL as MySQL and TiDB write it. It allocates nothing, and a copy of it can look
 * ahead. Comments are passed over, but for those that the server runs, whose contents count. */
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

typedef struct {
    MysqlTokenKind kind; /* of the token that is next */
    Slice text;          /* without its quotes or its prefix */
    uint8_t quote;
    Slice rest;
    bool is_in_comment;
    bool is_of_catalog;
} MysqlTokens;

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

/* Whether a comma, a closing bracket or the end of the statement is next. */
bool mysql_is_at_item_end(const MysqlTokens *tokens);

/* Passes one token, or a bracket with all that it holds. */
void mysql_skip(MysqlTokens *tokens);
void mysql_skip_item(MysqlTokens *tokens);

#endif
