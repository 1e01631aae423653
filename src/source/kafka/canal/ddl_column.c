#include "source/kafka/canal/ddl_column.h"

#include "base/scan.h"

enum {
    DECIMAL_DEFAULT_DIGITS = 10
};

/* As in _utf8mb4'text'. */
static void skip_introducer(MysqlTokens *tokens)
{
    if (tokens->kind == MYSQL_TOKEN_WORD &&
        (tokens->text.data[0] == '_' || ascii_spells(tokens->text, "n")))
        mysql_tokens_advance(tokens);
}

static DefaultKind take_literal(MysqlTokens *tokens, Arena *arena, Slice *out)
{
    bool is_true = mysql_take(tokens, "true");

    if (is_true || mysql_take(tokens, "false")) {
        *out = slice_of_text(is_true ? "1" : "0");
        return DEFAULT_NUMBER;
    }
    if (mysql_take(tokens, "null"))
        return DEFAULT_NULL;
    bool is_negative = !mysql_take_symbol(tokens, '+') && mysql_take_symbol(tokens, '-');

    if (tokens->kind == MYSQL_TOKEN_NUMBER) {
        *out = slice_of_text(arena_printf(arena, "%s%s", is_negative ? "-" : "",
                                          arena_slice_text(arena, tokens->text)));
        mysql_tokens_advance(tokens);
        return DEFAULT_NUMBER;
    }
    skip_introducer(tokens);
    bool is_string = tokens->kind == MYSQL_TOKEN_QUOTED;

    /* A second string would be a part of the first. */
    if (is_negative || !mysql_take_bytes(tokens, arena, out) || tokens->kind == MYSQL_TOKEN_QUOTED)
        return DEFAULT_COMPUTED;
    return is_string ? DEFAULT_STRING : DEFAULT_BYTES;
}

static void take_default(MysqlTokens *tokens, Arena *arena, DdlColumn *column)
{
    MysqlTokens ahead = *tokens;
    bool is_in_brackets = mysql_take_symbol(&ahead, '(');

    column->default_kind = take_literal(&ahead, arena, &column->default_value);
    if (is_in_brackets && !mysql_take_symbol(&ahead, ')'))
        column->default_kind = DEFAULT_COMPUTED;
    if (column->default_kind != DEFAULT_COMPUTED)
        *tokens = ahead;
}

/* The options that it passes over bear on no value. */
static void take_options(MysqlTokens *tokens, Arena *arena, DdlColumn *column)
{
    static const char counters[] = "auto_increment, auto_random, serial default value";
    static const char look_alikes[] =
        "unique key, column_format default, storage default, set default";
    bool is_computed = false;

    while (!mysql_is_at_item_end(tokens)) {
        if (mysql_take(tokens, "not null")) {
            column->not_null = true;
        } else if (mysql_take(tokens, "default")) {
            take_default(tokens, arena, column);
        } else if (mysql_take(tokens, counters)) {
            is_computed = true;
        } else if (mysql_take(tokens, "primary key, key")) {
            column->is_primary = true;
        } else if (mysql_take(tokens, "as")) {
            mysql_skip(tokens);
            is_computed = true;
            column->is_virtual = !mysql_take(tokens, "stored");
        } else if (!mysql_take(tokens, look_alikes) &&
                   !mysql_type_take_attribute(tokens, &column->type)) {
            (void)mysql_take(tokens, "after"); /* a name follows, which may be a word above */
            mysql_skip(tokens);
        }
    }
    if (is_computed)
        column->default_kind = DEFAULT_COMPUTED;
}

bool ddl_column_take(MysqlTokens *tokens, const Zone *zone, Arena *arena, DdlColumn *out)
{
    const char *name;

    *out = (DdlColumn){0};
    if (!mysql_take_name(tokens, arena, &name))
        return false;
    bool is_serial = ascii_spells(tokens->text, "serial");

    if (!mysql_type_take(tokens, arena, &out->type))
        return false;
    if (out->type.kind == MYSQL_DECIMAL && out->type.length == 0)
        out->type.length = DECIMAL_DEFAULT_DIGITS;
    if (out->type.kind == MYSQL_BIT && out->type.length == 0)
        out->type.length = 1;
    take_options(tokens, arena, out);
    if (is_serial)
        out->default_kind = DEFAULT_COMPUTED;
    out->field = canal_field(name, &out->type, zone);
    return true;
}
