#include "source/mysql/catalog/layout.h"

enum {
    KEY_COLUMNS_MAX = 64
};

static bool take_names(MysqlTokens *tokens, Arena *arena, TextList *out)
{
    const char *names[KEY_COLUMNS_MAX];
    size_t count = 0;

    if (!mysql_take_symbol(tokens, '('))
        return false;
    do {
        if (count == KEY_COLUMNS_MAX || !mysql_take_name(tokens, arena, &names[count++]))
            return false;
    } while (mysql_take_symbol(tokens, ','));
    const char **kept = ARENA_ARRAY(arena, const char *, count);

    for (size_t i = 0; i < count; i++)
        kept[i] = names[i];
    *out = (TextList){kept, count};
    return mysql_take_symbol(tokens, ')');
}

static bool take_parent(MysqlTokens *tokens, Arena *arena, MyName *out)
{
    if (!mysql_take_name(tokens, arena, &out->name))
        return false;
    if (!mysql_take_symbol(tokens, '.'))
        return true;
    out->space = out->name;
    return mysql_take_name(tokens, arena, &out->name);
}

/* InnoDB takes SET DEFAULT for RESTRICT. */
static bool take_rule(MysqlTokens *tokens, MyRule *out)
{
    if (mysql_take(tokens, "cascade"))
        *out = RULE_CASCADE;
    else if (mysql_take(tokens, "set null"))
        *out = RULE_SET_NULL;
    else
        return mysql_take(tokens, "restrict, no action, set default");
    return true;
}

static bool take_foreign_key(MysqlTokens *tokens, Arena *arena, MyLayout *layout)
{
    MyForeignKey *key = ARENA_NEW(arena, MyForeignKey);

    if (!take_names(tokens, arena, &key->columns) || !mysql_take(tokens, "references") ||
        !take_parent(tokens, arena, &key->parent) ||
        !take_names(tokens, arena, &key->parent_columns))
        return false;
    while (!mysql_is_at_item_end(tokens)) {
        bool is_of_delete = mysql_take(tokens, "on delete");

        if ((!is_of_delete && !mysql_take(tokens, "on update")) ||
            !take_rule(tokens, is_of_delete ? &key->on_delete : &key->on_update))
            return false;
    }
    if (key->on_delete != RULE_INERT || key->on_update != RULE_INERT) {
        key->next = layout->keys;
        layout->keys = key;
    }
    return true;
}

static bool take_item(MysqlTokens *tokens, Arena *arena, MyLayout *layout)
{
    layout->column_count += tokens->kind == MYSQL_TOKEN_QUOTED;
    if (mysql_take(tokens, "constraint") && tokens->kind == MYSQL_TOKEN_QUOTED)
        mysql_tokens_advance(tokens);
    if (mysql_take(tokens, "foreign key"))
        return take_foreign_key(tokens, arena, layout);
    mysql_skip_item(tokens);
    return true;
}

bool my_layout_parse(Slice statement, Arena *arena, MyLayout *out)
{
    MysqlTokens tokens = mysql_tokens_of_statement(statement);
    const char *name;

    *out = (MyLayout){0};
    if (!mysql_take(&tokens, "create table") || !mysql_take_name(&tokens, arena, &name) ||
        !mysql_take_symbol(&tokens, '('))
        return false;
    do {
        if (!take_item(&tokens, arena, out))
            return false;
    } while (mysql_take_symbol(&tokens, ','));
    return mysql_take_symbol(&tokens, ')');
}
