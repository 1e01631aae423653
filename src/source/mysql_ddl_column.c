#include "source/mysql_ddl_column.h"

#include "base/scan.h"
#include "base/text.h"

/* As in _utf8mb4'text'. */
static void skip_introducer(MysqlTokens *tokens)
{
    if (tokens->kind == MYSQL_TOKEN_WORD &&
        (tokens->text.data[0] == '_' || ascii_spells(tokens->text, "n")))
        mysql_tokens_advance(tokens);
}

static MysqlDefaultKind take_literal(MysqlTokens *tokens, Arena *arena, Slice *out)
{
    bool is_true = mysql_take(tokens, "true");

    if (is_true || mysql_take(tokens, "false")) {
        *out = slice_of_text(is_true ? "1" : "0");
        return MYSQL_DEFAULT_NUMBER;
    }
    if (mysql_take(tokens, "null"))
        return MYSQL_DEFAULT_NULL;
    bool is_negative = !mysql_take_symbol(tokens, '+') && mysql_take_symbol(tokens, '-');

    if (tokens->kind == MYSQL_TOKEN_NUMBER) {
        *out = slice_of_text(arena_printf(arena, "%s%s", is_negative ? "-" : "",
                                          arena_slice_text(arena, tokens->text)));
        mysql_tokens_advance(tokens);
        return MYSQL_DEFAULT_NUMBER;
    }
    skip_introducer(tokens);
    bool is_string = tokens->kind == MYSQL_TOKEN_QUOTED;

    /* A second string would be a part of the first. */
    if (is_negative || !mysql_take_bytes(tokens, arena, out) || tokens->kind == MYSQL_TOKEN_QUOTED)
        return MYSQL_DEFAULT_COMPUTED;
    return is_string ? MYSQL_DEFAULT_STRING : MYSQL_DEFAULT_BYTES;
}

/* A word, a call or a bracket. */
static void skip_value(MysqlTokens *tokens)
{
    if (mysql_is_at_item_end(tokens))
        return;
    mysql_skip(tokens);
    if (mysql_is_at_symbol(tokens, '('))
        mysql_skip(tokens);
}

static void take_default(MysqlTokens *tokens, Arena *arena, MysqlColumn *column)
{
    MysqlTokens ahead = *tokens;
    bool is_in_brackets = mysql_take_symbol(&ahead, '(');

    column->default_kind = take_literal(&ahead, arena, &column->default_value);
    if (is_in_brackets && !mysql_take_symbol(&ahead, ')'))
        column->default_kind = MYSQL_DEFAULT_COMPUTED;
    if (column->default_kind == MYSQL_DEFAULT_COMPUTED)
        skip_value(tokens);
    else
        *tokens = ahead;
}

static bool is_of_charset(int byte)
{
    return byte != '_';
}

const char *mysql_take_charset(MysqlTokens *tokens, Arena *arena)
{
    Slice text = tokens->text;

    if (tokens->kind != MYSQL_TOKEN_WORD && tokens->kind != MYSQL_TOKEN_QUOTED)
        return NULL;
    mysql_tokens_advance(tokens);
    char *name = arena_slice_text(arena, scan_while(&text, is_of_charset));

    for (char *at = name; *at != '\0'; at++)
        *at = (char)ascii_lower((uint8_t)*at);
    if (text_equal(name, "default") || text_equal(name, "uca1400"))
        return NULL;
    return text_equal(name, "utf8") ? "utf8mb3" : name;
}

/* What mysql_type_take passes over. */
static void note_attribute(MysqlTokens at, Arena *arena, MysqlColumn *column)
{
    const char *charset = NULL;

    if (mysql_take(&at, "character set, char set, charset, collate"))
        charset = mysql_take_charset(&at, arena);
    else if (mysql_take(&at, "national, nchar, nvarchar"))
        charset = "utf8mb3";
    else if (mysql_take(&at, "ascii"))
        charset = "latin1";
    else if (mysql_take(&at, "unicode"))
        charset = "ucs2";
    else if (mysql_take(&at, "byte"))
        charset = "binary";
    else if (mysql_take(&at, "compressed")) /* it takes a byte of the room for a value */
        column->has_unknown_option = true;
    if (column->charset == NULL)
        column->charset = charset;
}

static bool take_type(MysqlTokens *tokens, Arena *arena, MysqlColumn *column)
{
    MysqlTokens at = *tokens;

    if (!mysql_type_take(tokens, arena, &column->type))
        return false;
    if (mysql_is_at(&at, "real") && (at.mode & MYSQL_MODE_REAL_AS_FLOAT) != 0)
        column->type.kind = MYSQL_FLOAT;
    if (mysql_is_at(&at, "serial"))
        column->is_auto_increment = column->is_unique = column->not_null = true;
    while (!mysql_has_ended(&at) && (at.rest.size > tokens->rest.size || mysql_has_ended(tokens))) {
        note_attribute(at, arena, column);
        if (!mysql_type_take_attribute(&at, &(MysqlType){0}))
            mysql_skip(&at);
    }
    return true;
}

bool mysql_take_cascade(MysqlTokens *tokens)
{
    return mysql_take(tokens, "on delete cascade, on delete set null, on update cascade, "
                              "on update set null");
}

static bool take_constraint(MysqlTokens *tokens, MysqlColumn *column)
{
    if (mysql_take(tokens, "not null")) {
        column->not_null = true;
    } else if (mysql_take(tokens, "null")) {
        column->not_null = false;
        column->says_null = true;
    } else if (mysql_take(tokens, "unique key, unique")) {
        column->is_unique = true;
    } else if (mysql_take(tokens, "primary key, key")) {
        column->is_primary = true;
    } else if (mysql_take_cascade(tokens)) {
        column->cascades = true;
    } else if (mysql_take(tokens, "references")) {
        skip_value(tokens);
        if (mysql_take_symbol(tokens, '.'))
            skip_value(tokens);
    } else if (mysql_take(tokens, "constraint check, check, constraint")) {
        skip_value(tokens);
    } else {
        return mysql_take(tokens, "enforced, not enforced, match full, match partial, "
                                  "match simple, on delete restrict, on delete no action, "
                                  "on update restrict, on update no action, "
                                  "on delete set default, on update set default");
    }
    return true;
}

static bool take_origin_of_values(MysqlTokens *tokens, Arena *arena, MysqlColumn *column)
{
    if (mysql_take(tokens, "default")) {
        take_default(tokens, arena, column);
    } else if (mysql_take(tokens, "auto_increment, auto_random")) {
        column->is_auto_increment = column->not_null = true;
    } else if (mysql_take(tokens, "serial default value")) {
        column->is_auto_increment = column->is_unique = column->not_null = true;
    } else if (mysql_take(tokens, "generated always as, as")) {
        mysql_skip(tokens);
        column->is_generated = true;
        column->is_virtual = !mysql_take(tokens, "stored, persistent");
    } else {
        return false;
    }
    return true;
}

static bool take_harmless_option(MysqlTokens *tokens)
{
    if (!mysql_take(tokens, "on update, comment, column_format, storage, srid, ref_system_id, "
                            "engine_attribute, secondary_engine_attribute"))
        return mysql_take(tokens, "visible, invisible, virtual, not secondary");
    (void)mysql_take_symbol(tokens, '=');
    skip_value(tokens);
    return true;
}

static bool take_place(MysqlTokens *tokens, Arena *arena, MysqlColumn *column)
{
    if (mysql_take(tokens, "after"))
        return mysql_take_name(tokens, arena, &column->after);
    column->is_first = column->is_first || mysql_is_at(tokens, "first");
    return mysql_take(tokens, "first");
}

static void take_option(MysqlTokens *tokens, Arena *arena, MysqlColumn *column)
{
    MysqlTokens at = *tokens;

    if (mysql_type_take_attribute(tokens, &column->type)) {
        note_attribute(at, arena, column);
    } else if (!take_constraint(tokens, column) && !take_origin_of_values(tokens, arena, column) &&
               !take_harmless_option(tokens) && !take_place(tokens, arena, column)) {
        column->has_unknown_option = true;
        mysql_skip(tokens);
    }
}

bool mysql_column_take(MysqlTokens *tokens, Arena *arena, MysqlColumn *out)
{
    *out = (MysqlColumn){0};
    if (!mysql_take_name(tokens, arena, &out->name) || !take_type(tokens, arena, out))
        return false;
    while (!mysql_is_at_item_end(tokens) &&
           !mysql_is_at(tokens, "partition by, remove partitioning"))
        take_option(tokens, arena, out);
    if (out->is_generated || out->is_auto_increment)
        out->default_kind = MYSQL_DEFAULT_COMPUTED;
    mysql_type_settle(&out->type);
    return true;
}
