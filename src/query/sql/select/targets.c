#include "query/sql/select/targets.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "query/sql/expr/forms.h"

/* SVFOP_CURRENT_TIMESTAMP_N is current_timestamp. */
const char *target_keyword(Translator *t, const Tree *function)
{
    char *word = arena_text(t->arena, tree_text(function, "op") + strlen("SVFOP_"));
    size_t size = strlen(word);

    for (size_t i = 0; i < size; i++)
        word[i] = (char)tolower((unsigned char)word[i]);
    if (strcmp(word + size - 2, "_n") == 0)
        word[size - 2] = '\0';
    return word;
}

static const char *last_field(const Tree *parts)
{
    const char *name = NULL;

    for (size_t i = tree_count(parts); i > 0 && name == NULL; i--)
        name = tree_string(tree_item(parts, i - 1));
    return name;
}

static const char *subquery_name(Translator *t, const Tree *link)
{
    const Tree *select = tree_body(tree_get(link, "subselect"));

    if (tree_is(link, "subLinkType", "EXISTS_SUBLINK"))
        return "exists";
    if (tree_is(link, "subLinkType", "ARRAY_SUBLINK"))
        return "array";
    if (!tree_is(link, "subLinkType", "EXPR_SUBLINK"))
        return NULL;
    while (tree_get(select, "larg") != NULL)
        select = tree_get(select, "larg");
    const Tree *first = tree_body(tree_item(tree_get(select, "targetList"), 0));

    if (first == NULL)
        return "column1";
    return tree_text(first, "name") ? tree_text(first, "name")
                                    : target_name(t, tree_get(first, "val"));
}

/* A strong name outlasts a cast or a CASE around it. NULL if there is none. */
static const char *strong_name(Translator *t, const Tree *node)
{
    static const char *const fixed[][2] = {
        {"GroupingFunc", "grouping"},
        {"A_ArrayExpr", "array"},
        {"RowExpr", "row"},
        {"CoalesceExpr", "coalesce"},
    };
    const char *kind = tree_kind(node);
    const Tree *body = tree_body(node);

    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (strcmp(kind, fixed[i][0]) == 0)
            return fixed[i][1];
    if (strcmp(kind, "ColumnRef") == 0)
        return last_field(tree_get(body, "fields"));
    if (strcmp(kind, "FuncCall") == 0)
        return tree_last_name(tree_get(body, "funcname"));
    if (strcmp(kind, "A_Indirection") == 0 && last_field(tree_get(body, "indirection")) != NULL)
        return last_field(tree_get(body, "indirection"));
    if (strcmp(kind, "A_Indirection") == 0 || strcmp(kind, "TypeCast") == 0 ||
        strcmp(kind, "CollateClause") == 0)
        return strong_name(t, tree_get(body, "arg"));
    if (strcmp(kind, "CaseExpr") == 0)
        return strong_name(t, tree_get(body, "defresult"));
    if (strcmp(kind, "MinMaxExpr") == 0)
        return tree_is(body, "op", "IS_GREATEST") ? "greatest" : "least";
    if (strcmp(kind, "SQLValueFunction") == 0)
        return target_keyword(t, body);
    if (strcmp(kind, "SubLink") == 0)
        return subquery_name(t, body);
    return tree_is(body, "kind", "AEXPR_NULLIF") ? "nullif" : NULL;
}

const char *target_name(Translator *t, const Tree *node)
{
    const char *name = strong_name(t, node);
    const Tree *body = tree_body(node);

    if (name != NULL)
        return name;
    if (tree_get(body, "typeName") != NULL)
        return tree_last_name(tree_get(tree_get(body, "typeName"), "names"));
    if (tree_get(body, "arg") != NULL &&
        (tree_get(node, "CollateClause") || tree_get(node, "A_Indirection")))
        return target_name(t, tree_get(body, "arg"));
    return tree_get(node, "CaseExpr") ? "case" : "?column?";
}

bool target_is_star(const Tree *node)
{
    const Tree *parts =
        tree_get(tree_body(node), tree_get(node, "ColumnRef") ? "fields" : "indirection");

    return tree_get(tree_item(parts, tree_count(parts) - 1), "A_Star") != NULL;
}

/* (record).* */
static void expand_record(Translator *t, const Tree *node, Targets *targets)
{
    Expr record = analyze_expr(t, node);

    for (size_t i = 0; i < record.type.field_count; i++)
        SQL_PUSH(t, targets,
                 (Target){.name = record.type.fields[i].name,
                          .value = form_field(t, record, i),
                          .is_analyzed = true});
}

Targets targets_list(Translator *t, const Tree *nodes)
{
    Targets targets = {0};

    for (size_t i = 0; i < tree_count(nodes) && !t->failed; i++) {
        const Tree *result = tree_body(tree_item(nodes, i));
        const Tree *value = tree_get(result, "val");
        const char *name = tree_text(result, "name");

        if (target_is_star(value) && tree_get(value, "ColumnRef") != NULL)
            scope_expand_star(t, tree_body(value), &targets);
        else if (target_is_star(value))
            expand_record(t, value, &targets);
        else
            SQL_PUSH(t, &targets,
                     (Target){.name = name ? name : target_name(t, value), .node = value});
        if (targets.count > COLUMNS_MAX)
            translator_fail(t, SQLSTATE_TOO_MANY_COLUMNS,
                            "target lists can have at most %d entries", COLUMNS_MAX);
    }
    return targets;
}

void target_analyze(Translator *t, Target *target)
{
    if (target->is_analyzed)
        return;
    target->value = target->node ? analyze_expr(t, target->node)
                                 : scope_use(t, target->column_scope, target->column);
    target->is_analyzed = true;
}

static Target *find_numbered(Translator *t, Targets *targets, const Tree *constant,
                             const char *clause)
{
    int64_t number = tree_number(tree_get(constant, "ival"), "ival");

    if (number >= 1 && (size_t)number <= targets->count)
        return &targets->items[number - 1];
    if (tree_get(constant, "ival") == NULL)
        translator_fail(t, SQLSTATE_SYNTAX_ERROR, "non-integer constant in %s", clause);
    translator_fail(t, SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "%s position %" PRId64 " is not in select list", clause, number);
    return NULL;
}

/* Apart from their places in the text. */
static bool are_alike(const Tree *a, const Tree *b)
{
    if (!json_is_array(a) && !json_is_object(a))
        return json_equal(a, b) != 0;
    if (tree_count(a) != tree_count(b) || json_object_size(a) != json_object_size(b))
        return false;
    for (size_t i = 0; i < tree_count(a); i++)
        if (!are_alike(tree_item(a, i), tree_item(b, i)))
            return false;
    for (void *at = json_object_iter((Tree *)a); at != NULL;
         at = json_object_iter_next((Tree *)a, at)) {
        const char *member = json_object_iter_key(at);

        if (strcmp(member, "location") != 0 && !are_alike(tree_get(a, member), tree_get(b, member)))
            return false;
    }
    return true;
}

/* Two translations of one expression can differ, as in the aliases of a subquery. */
static Target *find_repeated(Targets *targets, const Tree *node)
{
    for (size_t i = 0; i < targets->count; i++)
        if (are_alike(node, targets->items[i].node))
            return &targets->items[i];
    return NULL;
}

Target *targets_find(Translator *t, Targets *targets, const Tree *node, const char *clause)
{
    const Tree *fields = tree_get(tree_get(node, "ColumnRef"), "fields");
    const char *name = tree_count(fields) == 1 ? tree_last_name(fields) : NULL;
    Target *found = NULL;

    translator_point_at(t, tree_body(node));
    if (tree_get(node, "A_Const") != NULL)
        return find_numbered(t, targets, tree_body(node), clause);
    if (name == NULL)
        return find_repeated(targets, node);
    if (strcmp(clause, "GROUP BY") == 0 && scope_has_column(t, name))
        return NULL;
    for (size_t i = 0; i < targets->count; i++) {
        Target *target = &targets->items[i];

        if (strcmp(target->name, name) != 0)
            continue;
        if (found != NULL &&
            !(found->is_analyzed && text_equal(found->value.sql, target->value.sql)))
            translator_fail(t, SQLSTATE_AMBIGUOUS_COLUMN, "%s \"%s\" is ambiguous", clause, name);
        found = target;
    }
    return found;
}
