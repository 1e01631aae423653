#include "query/sql/expr/named_arguments.h"

#include "query/sql/builtin.h"
#include "query/sql/expr/literal.h"

static const char *const *parameters_of(const char *function)
{
    size_t count;
    const Builtin *const *overloads = builtin_find(function, &count);

    return count == 1 ? overloads[0]->parameters : NULL;
}

static void place_by_name(Translator *t, const char *const *names, const Tree *named,
                          Exprs *arguments)
{
    const char *name = tree_text(named, "name");

    for (size_t i = 0; names[i] != NULL; i++) {
        if (strcmp(names[i], name) == 0 && arguments->items[i].sql == NULL) {
            arguments->items[i] = analyze_expr(t, tree_get(named, "arg"));
            return;
        }
    }
    translator_fail(t, SQLSTATE_UNDEFINED_FUNCTION, "the function has no parameter \"%s\" left",
                    name);
}

Exprs analyze_named_arguments(Translator *t, const char *function, const Tree *nodes)
{
    const char *const *names = parameters_of(function);
    Exprs arguments = {0};
    size_t next = 0;

    for (; next < tree_count(nodes) && !tree_get(tree_item(nodes, next), "NamedArgExpr"); next++)
        SQL_PUSH(t, &arguments, analyze_expr(t, tree_item(nodes, next)));
    if (names == NULL) {
        if (next < tree_count(nodes))
            translator_refuse(t, "arguments by name for this function");
        return arguments;
    }
    for (size_t i = 0; names[i] != NULL; i++)
        if (i == arguments.count)
            SQL_PUSH(t, &arguments, (Expr){0});
    for (; next < tree_count(nodes); next++) {
        const Tree *named = tree_get(tree_item(nodes, next), "NamedArgExpr");

        if (named == NULL)
            translator_fail(t, SQLSTATE_SYNTAX_ERROR,
                            "positional argument cannot follow named argument");
        else
            place_by_name(t, names, named, &arguments);
    }
    for (size_t i = 0; i < arguments.count; i++)
        if (arguments.items[i].sql == NULL)
            arguments.items[i] = literal_unknown(t, "0");
    return arguments;
}
