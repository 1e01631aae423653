#include "query/sql/builtins/catalog_lookup.h"

#include "base/text.h"
#include "query/catalog/facts.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"

const Relation *lookup_relation(Translator *t, const char *schema, const char *name)
{
    const Names *names = t->request->names;
    const Relation *found = NULL;

    if (!t->failed && !names->find_relation(names->context, schema, name, &found, t->err))
        t->failed = true;
    return t->failed ? NULL : found;
}

/* The targets of a fact's SELECT, as catalog/sheet.h writes it. NULL if there is no such fact. */
static const Tree *columns_of(Translator *t, const char *name)
{
    const Relation *fact =
        name != NULL && fact_find(name) != NULL ? lookup_relation(t, FACTS_SCHEMA, name) : NULL;

    if (fact == NULL)
        return NULL;
    return tree_get(tree_body(translator_parse(t, fact->definition)), "targetList");
}

/* The array that a target unnests. */
static Expr list_of(Translator *t, const Tree *target)
{
    size_t position = t->position;
    Expr list = analyze_expr(t, tree_item(tree_get(tree_body(tree_get(target, "val")), "args"), 0));

    t->position = position;
    return list;
}

bool lookup_rewrite(Call *call)
{
    Translator *t = call->translator;
    const Tree *columns = columns_of(t, call->arguments[0].literal);

    for (size_t at = 0; at < tree_count(columns); at++) {
        const Tree *column = tree_body(tree_item(columns, at));

        if (!text_equal(tree_text(column, "name"), call->arguments[1].literal))
            continue;
        Expr keys = list_of(t, tree_body(tree_item(columns, 0)));
        Expr values = list_of(t, column);
        Expr key = cast_convert(t, call->arguments[2], type_of_elements(keys.type));

        call->result = expr_make(type_of_elements(values.type),
                                 sql_format(t, "list_extract(%s, list_position(%s, %s))",
                                            values.sql, keys.sql, key.sql));
        return true;
    }
    translator_fail(t, SQLSTATE_INVALID_PARAMETER, "%s is for walberg's own use", call->name);
    return false;
}

bool lookup_bind_arguments(Call *call)
{
    Translator *t = call->translator;
    Expr *bound = SQL_ARRAY(t, Expr, call->count);
    Texts members = {0};

    for (size_t at = 0; at < call->count; at++) {
        SQL_PUSH(t, &members, sql_format(t, "'a%zu': %s", at, call->arguments[at].sql));
        bound[at] = expr_make(call->arguments[at].type, sql_format(t, "bound.a%zu", at));
    }
    Expr body = call_function(t, sql_format(t, "_%s", call->name), bound, call->count);

    call->result = expr_make(body.type, sql_format(t, "list_transform([{%s}], lambda bound: %s)[1]",
                                                   sql_join(t, &members, ", "), body.sql));
    return true;
}
