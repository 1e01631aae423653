#include "query/sql/call.h"

#include <ctype.h>

#include "base/text.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/chance.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/grouping.h"

static const char *render(const Call *call, char how, size_t index)
{
    Translator *t = call->translator;

    CHECK(index < call->count);
    Expr argument = call->arguments[index];

    return how == 'k'   ? form_sort_key(t, argument)
           : how == 't' ? form_text(t, argument)
           : how == 'j' ? form_json(t, argument)
                        : argument.sql;
}

static const char *render_repeated(const Call *call, char how)
{
    Texts each = {0};
    size_t first = 0;

    for (const char *at = call->builtin->arguments; *at != '\0'; at++)
        first += *at == ',';
    for (size_t i = first; i < call->count; i++)
        SQL_PUSH(call->translator, &each, render(call, how, i));
    return sql_join(call->translator, &each, ", ");
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* `*at` is just past the dollar sign, and is moved past the rest. */
static const char *replacement(const Call *call, const char **at)
{
    char how = isalpha((unsigned char)**at) ? *(*at)++ : '\0';
    char what = *(*at)++;

    switch (what) {
    case '$':
        return "$";
    case '(':
        return call->is_distinct ? "(DISTINCT " : "(";
    case ')':
        return sql_format(call->translator, "%s)%s%s", or_empty(call->order),
                          or_empty(call->filter), or_empty(call->window));
    case '*':
        return render_repeated(call, how);
    default:
        return render(call, how, (size_t)(what - '1'));
    }
}

const char *call_expand(const Call *call, const char *pattern)
{
    Translator *t = call->translator;
    Texts parts = {0};

    for (const char *at = pattern; *at != '\0';) {
        size_t plain = strcspn(at, "$");

        SQL_PUSH(t, &parts, sql_format(t, "%.*s", (int)plain, at));
        at += plain;
        if (*at == '$') {
            at++;
            SQL_PUSH(t, &parts, replacement(call, &at));
        }
    }
    return sql_join(t, &parts, "");
}

bool call_return(Call *call, SqlType type, const char *pattern)
{
    Translator *t = call->translator;
    const char *sql = call_expand(call, pattern);

    if (type.base->form == FORM_RECORD)
        call->result = expr_make(type, sql_format(t, "(%s)", sql));
    else if (call->builtin->kind == BUILTIN_SET)
        call->result = expr_make(type, sql_format(t, "CAST(%s AS %s[])", sql, form_name(t, type)));
    else
        call->result = form_cast(t, type, sql);
    return true;
}

/* The body sees its arguments, and none of the caller's names. */
static Expr expand_body(Call *call)
{
    Translator *t = call->translator;
    const Tree *select = translator_parse(t, sql_format(t, "select %s", call->builtin->postgres));
    const Tree *target = tree_body(tree_item(tree_get(tree_body(select), "targetList"), 0));
    Expansion expansion;
    SqlType type = call->result_type;

    if (!expansion_begin(t, &expansion, call->arguments, call->count))
        return expr_null();
    Expr body = analyze_expr(t, tree_get(target, "val"));

    expansion_end(t, &expansion);
    if (call->builtin->kind == BUILTIN_SET)
        return expr_make(type, cast_hold(t, body, type_array_of(t, type)).sql);
    return expr_make(type, cast_hold(t, body, type).sql);
}

Expr call_translate(Call *call)
{
    Translator *t = call->translator;
    const Builtin *builtin = call->builtin;

    call->result = expr_null();
    if (builtin->kind != BUILTIN_SCALAR)
        t->dependencies |= DEPENDS_ON_RUN;
    if (builtin->duckdb != NULL)
        call_return(call, call->result_type, builtin->duckdb);
    else if (builtin->postgres != NULL)
        call->result = expand_body(call);
    else if (!builtin->rewrite(call))
        CHECK(t->failed);
    if (builtin->kind == BUILTIN_VOLATILE)
        call->result.sql = chance_draw(t, call->result.sql);
    if (builtin->kind == BUILTIN_SET) {
        call->result.rows = call->result.sql;
        call->result.sql = grouping_use_set(t, call->result.rows);
    }
    return t->failed ? expr_null() : call->result;
}

static Expr run(Translator *t, const char *name, bool is_operator, const Expr *arguments,
                size_t count)
{
    Call call = {.translator = t,
                 .name = name,
                 .is_operator = is_operator,
                 .arguments = SQL_ARRAY(t, Expr, count),
                 .count = count};

    for (size_t i = 0; i < count; i++)
        call.arguments[i] = arguments[i];
    return call_resolve(&call) ? call_translate(&call) : expr_null();
}

Expr call_function(Translator *t, const char *name, const Expr *arguments, size_t count)
{
    return run(t, name, false, arguments, count);
}

static bool matches_patterns(const char *symbol)
{
    symbol += *symbol == '!';
    return text_equal(symbol, "~") || text_equal(symbol, "~~");
}

Expr call_operator(Translator *t, const char *symbol, const Expr *left, Expr right)
{
    if (left == NULL)
        return run(t, symbol, true, &right, 1);
    if (type_is_citext(left->type) && matches_patterns(symbol))
        symbol = sql_format(t, "%s*", symbol);
    return run(t, symbol, true, (Expr[]){*left, right}, 2);
}
